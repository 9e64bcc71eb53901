/* One wgmma instruction. Inline PTX names every register, so macros spell out the lists. */
#ifndef CUBE_DETAIL_TARGET_CUDA_WGMMA_INSTRUCTION_H
#define CUBE_DETAIL_TARGET_CUDA_WGMMA_INSTRUCTION_H

// clang-format off
#define CUBE__SUM_NAMES_8 "%0, %1, %2, %3, %4, %5, %6, %7"
#define CUBE__SUM_NAMES_16 CUBE__SUM_NAMES_8 ", %8, %9, %10, %11, %12, %13, %14, %15"
#define CUBE__SUM_NAMES_32 CUBE__SUM_NAMES_16 ", " \
    "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define CUBE__SUM_NAMES_48 CUBE__SUM_NAMES_32 ", " \
    "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47"
#define CUBE__SUM_NAMES_64 CUBE__SUM_NAMES_48 ", " \
    "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define CUBE__SUM_NAMES_96 CUBE__SUM_NAMES_64 ", " \
    "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, " \
    "%81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define CUBE__SUM_NAMES_128 CUBE__SUM_NAMES_96 ", " \
    "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, " \
    "%111, %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, " \
    "%125, %126, %127"

/* The operands that follow the sums: two descriptors, the flag, two transposes and four words. */
#define CUBE__LATER_NAMES_8 "%8", "%9", "%10", "%11", "%12", "{%13, %14, %15, %16}"
#define CUBE__LATER_NAMES_16 "%16", "%17", "%18", "%19", "%20", "{%21, %22, %23, %24}"
#define CUBE__LATER_NAMES_32 "%32", "%33", "%34", "%35", "%36", "{%37, %38, %39, %40}"
#define CUBE__LATER_NAMES_48 "%48", "%49", "%50", "%51", "%52", "{%53, %54, %55, %56}"
#define CUBE__LATER_NAMES_64 "%64", "%65", "%66", "%67", "%68", "{%69, %70, %71, %72}"
#define CUBE__LATER_NAMES_96 "%96", "%97", "%98", "%99", "%100", "{%101, %102, %103, %104}"
#define CUBE__LATER_NAMES_128 "%128", "%129", "%130", "%131", "%132", "{%133, %134, %135, %136}"
// clang-format on

#define CUBE__SUMS_4(kind, i) kind(sums[i]), kind(sums[i + 1]), kind(sums[i + 2]), kind(sums[i + 3])
#define CUBE__SIXTEEN_SUMS(kind, i) \
    CUBE__SUMS_4(kind, i), CUBE__SUMS_4(kind, i + 4), CUBE__SUMS_4(kind, i + 8), \
        CUBE__SUMS_4(kind, i + 12)
#define CUBE__SUMS_8(kind) CUBE__SUMS_4(kind, 0), CUBE__SUMS_4(kind, 4)
#define CUBE__SUMS_16(kind) CUBE__SIXTEEN_SUMS(kind, 0)
#define CUBE__SUMS_48(kind) CUBE__SUMS_32(kind), CUBE__SIXTEEN_SUMS(kind, 32)
#define CUBE__SUMS_32(kind) CUBE__SIXTEEN_SUMS(kind, 0), CUBE__SIXTEEN_SUMS(kind, 16)
#define CUBE__SUMS_64(kind) \
    CUBE__SUMS_32(kind), CUBE__SIXTEEN_SUMS(kind, 32), CUBE__SIXTEEN_SUMS(kind, 48)
#define CUBE__SUMS_96(kind) \
    CUBE__SUMS_64(kind), CUBE__SIXTEEN_SUMS(kind, 64), CUBE__SIXTEEN_SUMS(kind, 80)
#define CUBE__SUMS_128(kind) \
    CUBE__SUMS_96(kind), CUBE__SIXTEEN_SUMS(kind, 96), CUBE__SIXTEEN_SUMS(kind, 112)

/* What comes after the flag: floats have two signs, and halves a transpose for each view. */
#define CUBE__AFTER_INTEGERS(flip_a, flip_b) ""
#define CUBE__AFTER_FLOATS(flip_a, flip_b) ", 1, 1"
#define CUBE__AFTER_HALVES(flip_a, flip_b) ", 1, 1" flip_a ", " flip_b

#define CUBE__WGMMA(count, shape, kind, a_text, b_text, flag, after) \
    asm volatile("{.reg .pred adds; setp.ne.b32 adds, " flag ", 0;\n" \
                 "wgmma.mma_async.sync.aligned." shape " {" CUBE__SUM_NAMES_##count \
                 "}, " a_text ", " b_text ", adds" after ";}" \
                 : CUBE__SUMS_##count(kind) \
                 : "l"(a), "l"(b), "r"(adds), "n"(transposes & CUBE_TRANSPOSE_A ? 1 : 0), \
                   "n"(transposes & CUBE_TRANSPOSE_B ? 1 : 0), "r"(held ? words[0] : 0), \
                   "r"(held ? words[1] : 0), "r"(held ? words[2] : 0), "r"(held ? words[3] : 0))

#define CUBE__WGMMA_FROM(...) CUBE__WGMMA_FROM_NOW(__VA_ARGS__)
#define CUBE__WGMMA_FROM_NOW(count, shape, kind, after, a_text, b_text, flag, flip_a, flip_b, \
                             words_text) \
    if constexpr (held) \
        CUBE__WGMMA(count, shape, kind, words_text, b_text, flag, after("", flip_b)); \
    else \
        CUBE__WGMMA(count, shape, kind, a_text, b_text, flag, after(", " flip_a, flip_b));

#define CUBE__WGMMA_OF(count, columns, tag, types, kind, after) \
    if constexpr (lanes == count && dtype == CUBE_##tag) { \
        CUBE__WGMMA_FROM(count, "m64n" #columns types, kind, after, CUBE__LATER_NAMES_##count) \
    }

#define CUBE__WGMMA_OF_HALVES(count, columns) \
    CUBE__WGMMA_OF(count, columns, F16, "k16.f32.f16.f16", "+f", CUBE__AFTER_HALVES) \
    CUBE__WGMMA_OF(count, columns, BF16, "k16.f32.bf16.bf16", "+f", CUBE__AFTER_HALVES)
#define CUBE__WGMMA_WIDE(count, columns) \
    CUBE__WGMMA_OF_HALVES(count, columns) \
    CUBE__WGMMA_OF(count, columns, E4M3, "k32.f32.e4m3.e4m3", "+f", CUBE__AFTER_FLOATS) \
    CUBE__WGMMA_OF(count, columns, E5M2, "k32.f32.e5m2.e5m2", "+f", CUBE__AFTER_FLOATS) \
    CUBE__WGMMA_OF(count, columns, F32, "k8.f32.tf32.tf32", "+f", CUBE__AFTER_FLOATS) \
    CUBE__WGMMA_OF(count, columns, I8, "k32.s32.s8.s8", "+r", CUBE__AFTER_INTEGERS)

/* sums = a x b, plus sums if it `adds`. With `held`, a is four words in registers. */
template <int dtype, int lanes, bool held, int transposes, class Lane>
CUBE__INLINE void cube__wgmma(Lane *sums, const uint32_t *words, uint64_t a, uint64_t b,
                              uint32_t adds) {
    CUBE__WGMMA_OF_HALVES(8, 16)
    CUBE__WGMMA_OF_HALVES(16, 32)
    CUBE__WGMMA_OF_HALVES(48, 96)
    CUBE__WGMMA_WIDE(32, 64)
    CUBE__WGMMA_WIDE(64, 128)
    CUBE__WGMMA_WIDE(96, 192)
    CUBE__WGMMA_WIDE(128, 256)
}

#endif
