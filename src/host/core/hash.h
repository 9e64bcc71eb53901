/* The hash that keys and builds are made of. The tuning cache's files depend on it. */
#ifndef CUBE_HOST_CORE_HASH_H
#define CUBE_HOST_CORE_HASH_H

#include <stdint.h>

static inline uint64_t cube__mix(uint64_t hash, uint64_t word) {
    const __uint128_t product =
        (__uint128_t)(hash ^ word ^ 0xa0761d6478bd642fU) * 0x9e3779b97f4a7c15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

#endif
