/* exp, log, tanh and erf for the CPU. They have no branches and no calls, so loops over them
 * vectorise. docs/numerics.md gives their measured error. */
#ifndef CUBE_DETAIL_TARGET_CPU_ELEMENTARY_H
#define CUBE_DETAIL_TARGET_CPU_ELEMENTARY_H

#include "../../number/bits.h"

/* Chebyshev fits, highest power first:
 *   EXP    (exp(r) - 1 - r) / r^2            for |r| <= log(2) / 2
 *   EXP2   (exp2(r) - 1) / r                 for |r| <= 1 / 2
 *   LOG    (2 atanh(s) / s - 2) / s^2        in s^2, for |s| <= 0.1716
 *   TANH   (tanh(x) / x - 1) / x^2           in x^2, for |x| <= 0.625
 *   ERF    erf(x) / x - 1                    in x^2, for |x| <= 1
 *   ERFC   erfc(x) exp(x^2)                  in 1 / (x + 2) - 1 / 4, for 1 <= x <= 6 */
#define CUBE__EXP_f32 1.39262508e-3F, 8.36323288e-3F, 4.16665542e-2F, 1.66665767e-1F, 5.0e-1F
#define CUBE__EXP_f64 \
    2.5100472505694996e-8, 2.7620201591031549e-7, 2.7557268276905696e-6, 2.4801521057868205e-5, \
        1.9841269863171556e-4, 1.3888888917367081e-3, 8.3333333333300382e-3, \
        4.1666666666623821e-2, 1.6666666666666667e-1, 5.000000000000001e-1
#define CUBE__EXP2_f32 \
    1.32647273e-3F, 9.67151299e-3F, 5.55073358e-2F, 2.40222424e-1F, 6.93147004e-1F
#define CUBE__LOG_f32 2.95800462e-1F, 3.99887784e-1F, 6.6666685e-1F
#define CUBE__LOG_f64 \
    1.4616576421644386e-1, 1.5331711346672996e-1, 1.8182889433757516e-1, 2.2222211130560726e-1, \
        2.8571428626001426e-1, 3.9999999999899447e-1, 6.6666666666666697e-1
#define CUBE__TANH_f32 \
    -6.09671417e-3F, 2.0997179e-2F, -5.38509096e-2F, 1.33327697e-1F, -3.33333289e-1F
#define CUBE__TANH_f64 \
    6.4851634827931131e-6, -3.12011014257974e-5, 9.2571161295567683e-5, -2.375906496055562e-4, \
        5.8966065777570433e-4, -1.4557754120478055e-3, 3.5921217511549623e-3, \
        -8.8632351032408779e-3, 2.1869488519008306e-2, -5.3968253967896992e-2, \
        1.3333333333333042e-1, -3.3333333333333333e-1
#define CUBE__ERF_f32 \
    7.87587506e-5F, -8.01686429e-4F, 5.18908742e-3F, -2.6854212e-2F, 1.12835947e-1F, \
        -3.76126267e-1F, 1.28379166e-1F
#define CUBE__ERF_f64 \
    -7.7958988270021422e-10, 1.3720064546777686e-8, -1.6208483801871706e-7, 1.6447424703317362e-6, \
        -1.492473690741966e-5, 1.2055294904839708e-4, -8.5483259753896921e-4, \
        5.2239776071164227e-3, -2.686617064323777e-2, 1.1283791670945006e-1, \
        -3.761263890318354e-1, 1.2837916709551257e-1
#define CUBE__ERFC_f32 \
    -5.52335455F, -7.00752594F, 9.79199157e-1F, 5.05419441F, 3.86646293F, 1.70874374F, \
        2.55395705e-1F
#define CUBE__ERFC_f64 \
    2.3924359154423946e+2, 1.1130145172794721e+3, -1.2478405966087505e+2, -2.3767173049181665e+2, \
        1.1593361526636037e+2, 2.8899124452186719e+1, -4.57086789412631e+1, 2.8542667062102477, \
        1.6088712994391188e+1, -3.4698982315685206, -7.1654008209413885, 9.5562045482405073e-1, \
        5.0546291850056124, 3.866531107879802, 1.708743389655834, 2.5539567631050572e-1

/* CUBE__HORNER(x, a, b, c) is (((a) * x + b) * x + c). */
#define CUBE__HORNER(x, ...) CUBE__HORNER_NOW(x, __VA_ARGS__)
#define CUBE__HORNER_NOW(x, first, ...) \
    (CUBE__EACH(CUBE__HORNER_OPEN, ~, __VA_ARGS__) \
         first CUBE__EACH(CUBE__HORNER_STEP, x, __VA_ARGS__))
// clang-format off
#define CUBE__HORNER_OPEN(c, index, coefficient) (
#define CUBE__HORNER_STEP(x, index, coefficient) * x + coefficient)
// clang-format on

/* Fast-math flags let a compiler regroup arithmetic whose order carries precision, and assume that
 * nothing is NaN. CUBE__IN_ORDER stops the first with an integer step that changes only a NaN's
 * last bit; gcc's own barrier is lost when a loop vectorises. CUBE__KEEPING_NAN undoes the second.
 */
#if defined __FAST_MATH__ || defined __ASSOCIATIVE_MATH__ || __FINITE_MATH_ONLY__
#define CUBE__IN_ORDER(name, x) \
    __extension__({ \
        const CUBE__LET cube__kept = cube__##name##_bits(x); \
        cube__bits_##name(cube__kept - (~cube__kept == 0)); \
    })
#define CUBE__KEEPING_NAN(name, x, result) cube__choose_##name(cube__##name##_is_nan(x), x, result)
#else
#define CUBE__IN_ORDER(name, x) (x)
#define CUBE__KEEPING_NAN(name, x, result) (result)
#endif

/* log(2) in two parts. The first is short enough for its product with an exponent to be exact. */
#define CUBE__LN2_HIGH 0.693145751953125
#define CUBE__LN2_LOW 1.42860682030941723212e-6
#define CUBE__LOG2_E 1.44269504088896340736

/* `Bits` and `Signed` are as wide as the float, which has `mantissa` stored bits and this bias. */
#define CUBE__DEFINE_CPU_MATH(name, tag, Real, Bits, Signed, mantissa, bias) \
    CUBE__INLINE Real cube__power_of_two_##name(int32_t exponent) { \
        return cube__bits_##name((Bits)((uint32_t)exponent + (bias)) << (mantissa)); \
    } \
\
    /* exp(x) / 2^n, for the n nearest x / log(2). Adding `shift` leaves n in the low bits. */ \
    CUBE__INLINE Real cube__exp_reduced_##name(Real x, int32_t *n) { \
        const Real shift = (Real)1.5 * (Real)((Bits)1 << (mantissa)); \
        const Bits shifted = cube__##name##_bits(x * (Real)CUBE__LOG2_E + shift); \
        *n = (int32_t)(uint32_t)(shifted - cube__##name##_bits(shift)); \
        const Real coarse = CUBE__IN_ORDER(name, x - (Real)*n * (Real)CUBE__LN2_HIGH); \
        const Real r = coarse - (Real)*n * (Real)CUBE__LN2_LOW; \
        return 1 + (r + r * r * CUBE__HORNER(r, CUBE__EXP_##name)); \
    } \
\
    /* Scales in two steps, so that subnormal results and overflow come out right. */ \
    CUBE__INLINE Real cube__vector_exp_##name(Real x) { \
        const Real limit = (Real)(((bias) + (mantissa) + 1) / CUBE__LOG2_E); \
        const Real bounded = cube__choose_##name(x > limit, limit, x); \
        int32_t n; \
        const Real reduced = \
            cube__exp_reduced_##name(cube__choose_##name(x < -limit, 0, bounded), &n); \
        const Real half_way = CUBE__IN_ORDER(name, reduced * cube__power_of_two_##name(n >> 1)); \
        const Real scaled = half_way * cube__power_of_two_##name(n - (n >> 1)); \
        return CUBE__KEEPING_NAN(name, x, cube__choose_##name(x < -limit, 0, scaled)); \
    } \
\
    /* x is 2^n (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). */ \
    CUBE__INLINE Real cube__vector_log_##name(Real x) { \
        const Signed given = (Signed)cube__##name##_bits(x); \
        const bool subnormal = given < (Signed)1 << (mantissa); \
        const Real normal = \
            x * cube__choose_##name(subnormal, cube__power_of_two_##name(mantissa), 1); \
        const Bits root_half = cube__##name##_bits((Real)0.70710678118654752440); \
        const Bits moved = cube__##name##_bits(normal) + (cube__##name##_bits(1) - root_half); \
        const Real n = (Real)((int32_t)(moved >> (mantissa)) - (bias)) - \
                       cube__choose_##name(subnormal, mantissa, 0); \
        const Real f = cube__bits_##name((moved & (((Bits)1 << (mantissa)) - 1)) + root_half) - 1; \
        const Real s = f / (2 + f); \
        const Real z = s * s; \
        const Real small = \
            s * (f - z * CUBE__HORNER(z, CUBE__LOG_##name)) - n * (Real)CUBE__LN2_LOW; \
        const Real finite = n * (Real)CUBE__LN2_HIGH + CUBE__IN_ORDER(name, f - small); \
        const Real large = \
            cube__choose_##name(given >= (Signed)CUBE__##tag##_INFINITY, x, finite); \
        const Real nan = cube__bits_##name(~CUBE__##tag##_SIGN); \
        return cube__choose_##name((Bits)given << 1 == 0, \
                                   cube__bits_##name(CUBE__##tag##_INFINITY | CUBE__##tag##_SIGN), \
                                   cube__choose_##name(given < 0, nan, large)); \
    } \
\
    /* |x|, but at most `limit`. NaN stays. */ \
    CUBE__INLINE Real cube__magnitude_##name(Real x, Real limit) { \
        const Real magnitude = cube__bits_##name(cube__##name##_bits(x) & ~CUBE__##tag##_SIGN); \
        return cube__choose_##name(magnitude > limit, limit, magnitude); \
    } \
\
    CUBE__INLINE Real cube__with_sign_##name(Real magnitude, Real x) { \
        const Bits sign = cube__##name##_bits(x) & CUBE__##tag##_SIGN; \
        return CUBE__KEEPING_NAN(name, x, \
                                 cube__bits_##name(cube__##name##_bits(magnitude) | sign)); \
    } \
\
    /* exp(x), where the result is known to be a normal number. */ \
    CUBE__INLINE Real cube__tame_exp_##name(Real x) { \
        int32_t n; \
        const Real reduced = cube__exp_reduced_##name(x, &n); \
        return reduced * cube__power_of_two_##name(n); \
    } \
\
    CUBE__INLINE Real cube__vector_tanh_##name(Real x) { \
        const Real a = cube__magnitude_##name(x, 20); \
        const Real z = a * a; \
        const Real near = a + a * z * CUBE__HORNER(z, CUBE__TANH_##name); \
        const Real far = 1 - 2 / (cube__tame_exp_##name(2 * a) + 1); \
        return cube__with_sign_##name(cube__choose_##name(a < (Real)0.625, near, far), x); \
    } \
\
    CUBE__INLINE Real cube__vector_erf_##name(Real x) { \
        const Real a = cube__magnitude_##name(x, 6); \
        const Real z = a * a; \
        const Real t = 1 / (a + 2) - (Real)0.25; \
        const Real near = a + a * CUBE__HORNER(z, CUBE__ERF_##name); \
        const Real far = 1 - cube__tame_exp_##name(-z) * CUBE__HORNER(t, CUBE__ERFC_##name); \
        return cube__with_sign_##name(cube__choose_##name(a < 1, near, far), x); \
    }

CUBE__DEFINE_CPU_MATH(f32, F32, float, uint32_t, int32_t, 23, 127)
CUBE__DEFINE_CPU_MATH(f64, F64, double, uint64_t, int64_t, 52, 1023)

/* At these bounds the power of two is 0 or infinity, so one step of scaling will do. */
CUBE__INLINE float cube__short_exp(float x) {
    const float raised = cube__choose_f32(x < -88, -88, x);
    return cube__tame_exp_f32(cube__choose_f32(raised > 89, 89, raised));
}

/* Adding `shift` leaves the nearest integer in the low bits. */
CUBE__INLINE float cube__short_exp2(float x) {
    const float raised = cube__choose_f32(x < -127, -127, x);
    const float bounded = cube__choose_f32(x > 128, 128, raised);
    const float shift = 0x1.8p23F;
    const int32_t n = (int32_t)(cube__f32_bits(bounded + shift) - cube__f32_bits(shift));
    const float r = bounded - (float)n;
    return (1 + r * CUBE__HORNER(r, CUBE__EXP2_f32)) * cube__power_of_two_f32(n);
}

#endif
