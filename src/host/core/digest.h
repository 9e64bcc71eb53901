/* A hash of 128 bits that names contents. It guards against accidents, and not against attack. */
#ifndef CUBE_HOST_CORE_DIGEST_H
#define CUBE_HOST_CORE_DIGEST_H

#include <stdbool.h>
#include <string.h>

#include "hash.h"

typedef struct digest {
    uint64_t words[2];
} digest;

/* Each step can be undone, so no word makes it forget those before. */
static inline void cube__digest_word(digest *sum, uint64_t word) {
    sum->words[0] += cube__mix(sum->words[1], word);
    sum->words[1] ^= cube__mix(sum->words[0], ~word);
}

static inline void cube__digest_bytes(digest *sum, const void *bytes, size_t size) {
    cube__digest_word(sum, size);
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (size - at >= sizeof word)
            memcpy(&word, (const char *)bytes + at, sizeof word);
        else
            memcpy(&word, (const char *)bytes + at, size - at);
        cube__digest_word(sum, word);
    }
}

/* It may be null, which differs from "". */
static inline void cube__digest_text(digest *sum, const char *characters) {
    cube__digest_bytes(sum, characters, characters ? strlen(characters) + 1 : 0);
}

static inline digest cube__digest_of(const void *bytes, size_t size) {
    digest sum = {{0, 0}};
    cube__digest_bytes(&sum, bytes, size);
    return sum;
}

static inline bool cube__same_digest(digest a, digest b) {
    return a.words[0] == b.words[0] && a.words[1] == b.words[1];
}

#endif
