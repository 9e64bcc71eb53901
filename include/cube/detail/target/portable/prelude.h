/* Comes before a source that clang compiles for the portable target. It gives kernels the part of
 * libc that nvcc gives them. It must come first, or <cmath>'s functions would be the device's too.
 */
#ifndef CUBE_DETAIL_TARGET_PORTABLE_PRELUDE_H
#define CUBE_DETAIL_TARGET_PORTABLE_PRELUDE_H

#define CUBE__PORTABLE
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define CUBE__DEVICE static inline __attribute__((device, always_inline, unused))

/* The names of a function of f32 and of f64 in each machine's library. */
#if defined __NVPTX__
#define CUBE__NATIVE(Real, name, suffix, bits, ...) \
    extern "C" __device__ __attribute__((const)) Real __nv_##name##suffix(__VA_ARGS__);
#define CUBE__NATIVE_NAME(name, suffix, bits) __nv_##name##suffix
#define __nv_sqrtf __nv_fsqrt_rn /* as clang links libdevice, the plain one approximates */
#elif defined __AMDGCN__
#define CUBE__NATIVE(Real, name, suffix, bits, ...) \
    extern "C" __device__ __attribute__((const)) Real __ocml_##name##_f##bits(__VA_ARGS__);
#define CUBE__NATIVE_NAME(name, suffix, bits) __ocml_##name##_f##bits
#else
#define CUBE__NATIVE(Real, name, suffix, bits, ...) \
    __device__ __attribute__((const)) Real __spirv_ocl_##name(__VA_ARGS__);
#define CUBE__NATIVE_NAME(name, suffix, bits) __spirv_ocl_##name
#endif

#define CUBE__OFFER(name, parameters, ...) \
    CUBE__NATIVE(float, name, f, 32, parameters(float)) \
    CUBE__NATIVE(double, name, , 64, parameters(double)) \
    CUBE__DEVICE float name##f(parameters(float)) { \
        return CUBE__NATIVE_NAME(name, f, 32)(__VA_ARGS__); \
    } \
    CUBE__DEVICE float name(parameters(float)) { \
        return CUBE__NATIVE_NAME(name, f, 32)(__VA_ARGS__); \
    } \
    CUBE__DEVICE double name(parameters(double)) { \
        return CUBE__NATIVE_NAME(name, , 64)(__VA_ARGS__); \
    }
#define CUBE__ONE_REAL(Real) Real x
#define CUBE__TWO_REALS(Real) Real x, Real y
#define CUBE__THREE_REALS(Real) Real x, Real y, Real z
#define CUBE__REAL_AND_POWER(Real) Real x, int power
#define CUBE__OFFER_1(name) CUBE__OFFER(name, CUBE__ONE_REAL, x)
#define CUBE__OFFER_2(name) CUBE__OFFER(name, CUBE__TWO_REALS, x, y)

// clang-format off
CUBE__OFFER_1(acos) CUBE__OFFER_1(acosh) CUBE__OFFER_1(asin) CUBE__OFFER_1(asinh) CUBE__OFFER_1(atan)
CUBE__OFFER_1(atanh) CUBE__OFFER_1(cbrt) CUBE__OFFER_1(ceil) CUBE__OFFER_1(cos) CUBE__OFFER_1(cosh)
CUBE__OFFER_1(erf) CUBE__OFFER_1(erfc) CUBE__OFFER_1(exp) CUBE__OFFER_1(exp2) CUBE__OFFER_1(expm1)
CUBE__OFFER_1(fabs) CUBE__OFFER_1(floor) CUBE__OFFER_1(lgamma) CUBE__OFFER_1(log) CUBE__OFFER_1(log10)
CUBE__OFFER_1(log1p) CUBE__OFFER_1(log2) CUBE__OFFER_1(rint) CUBE__OFFER_1(round) CUBE__OFFER_1(rsqrt)
CUBE__OFFER_1(sin) CUBE__OFFER_1(sinh) CUBE__OFFER_1(sqrt) CUBE__OFFER_1(tan) CUBE__OFFER_1(tanh)
CUBE__OFFER_1(tgamma) CUBE__OFFER_1(trunc) CUBE__OFFER_1(exp10) CUBE__OFFER_1(logb)
CUBE__OFFER_2(atan2) CUBE__OFFER_2(copysign) CUBE__OFFER_2(fmax) CUBE__OFFER_2(fmin)
CUBE__OFFER_2(fmod) CUBE__OFFER_2(hypot) CUBE__OFFER_2(pow) CUBE__OFFER_2(fdim)
CUBE__OFFER_2(nextafter) CUBE__OFFER_2(remainder)
CUBE__OFFER(ldexp, CUBE__REAL_AND_POWER, x, power)
CUBE__OFFER(fma, CUBE__THREE_REALS, x, y, z)

/* These follow from the ones above. */
#define CUBE__DERIVE(Real, suffix) \
    CUBE__DEVICE Real nearbyint##suffix(Real x) { return rint(x); } \
    CUBE__DEVICE Real scalbn##suffix(Real x, int power) { return ldexp(x, power); } \
    CUBE__DEVICE long lrint##suffix(Real x) { return (long)rint(x); } \
    CUBE__DEVICE long lround##suffix(Real x) { return (long)round(x); } \
    CUBE__DEVICE long long llrint##suffix(Real x) { return (long long)rint(x); } \
    CUBE__DEVICE long long llround##suffix(Real x) { return (long long)round(x); } \
    CUBE__DEVICE Real frexp##suffix(Real x, int *power) { \
        *power = x == 0 || !__builtin_isfinite(x) ? 0 : (int)logb(x) + 1; \
        return ldexp(x, -*power); \
    }
CUBE__DERIVE(float, f) CUBE__DERIVE(float, ) CUBE__DERIVE(double, )

CUBE__DEVICE void *memcpy(void *to, const void *from, __SIZE_TYPE__ bytes) {
    return __builtin_memcpy(to, from, bytes);
}
// clang-format on

CUBE__DEVICE void *memset(void *to, int byte, __SIZE_TYPE__ bytes) {
    return __builtin_memset(to, byte, bytes);
}

CUBE__DEVICE int abs(int x) {
    return x < 0 ? -x : x;
}

CUBE__DEVICE long labs(long x) {
    return x < 0 ? -x : x;
}

CUBE__DEVICE long long llabs(long long x) {
    return x < 0 ? -x : x;
}

#endif
