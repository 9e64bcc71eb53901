/* Positions, faults and barriers on the GPU. */
#ifndef CUBE_DETAIL_TARGET_CUDA_UNIT_H
#define CUBE_DETAIL_TARGET_CUDA_UNIT_H

#define CUBE__ON_AXIS(vector, axis) ((axis) == 0 ? vector.x : (axis) == 1 ? vector.y : vector.z)

CUBE__INLINE uint32_t cube__unit_at(int axis) {
    return CUBE__ON_AXIS(threadIdx, axis);
}

CUBE__INLINE uint32_t cube__units_on(int axis) {
    return CUBE__ON_AXIS(blockDim, axis);
}

CUBE__INLINE size_t cube__cube_at(int axis) {
    return CUBE__ON_AXIS(blockIdx, axis);
}

CUBE__INLINE size_t cube__cubes_on(int axis) {
    return CUBE__ON_AXIS(gridDim, axis);
}

CUBE__INLINE uint32_t cube__units(void) {
    const uint32_t units = blockDim.x * blockDim.y * blockDim.z;
    __builtin_assume(units - 1 < 1024);
    return units;
}

CUBE__INLINE uint32_t cube__unit(void) {
    const uint32_t unit = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    __builtin_assume(unit < 1024);
    return unit;
}

CUBE__INLINE size_t cube__cube(void) {
    return blockIdx.x + (size_t)gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
}

CUBE__INLINE size_t cube__absolute(void) {
    return cube__cube() * cube__units() + cube__unit();
}

/* Helpers have no parameter that leads to the client's fault record. So each kernel starts by
 * declaring PTX registers, which its inlined helpers name. ptxas prints the name of one that is
 * missing, so the names explain the two ways in which that happens. */
#define CUBE__STATE "cube_kernel_code_must_be_in_a_cube_kernel_or_a_cube_fn"
#define CUBE__STATE_FOR_BOUNDS "cube_deny_checks_but_a_bounds_check_is_left"

CUBE__INLINE void cube__begin_kernel(cube__header header, bool deny_checks) {
    asm volatile(".reg .b64 " CUBE__STATE ", cube_running_kernel;\n"
                 ".reg .b32 cube_slot_turn, cube_given_bytes, cube_flight, cube_newest, "
                 "cube_polls, cube_plane, cube_pool<4>;\n"
                 "mov.u32 cube_given_bytes, %%dynamic_smem_size; mov.b32 cube_flight, 0;\n"
                 "mov.b32 cube_pool0, 0; mov.b32 cube_pool1, 0; mov.b32 cube_newest, 0;\n"
                 "mov.b32 cube_pool2, 0; mov.b32 cube_pool3, 0; mov.b32 cube_plane, 0;\n"
                 "mov.b64 " CUBE__STATE ", %0;\n"
                 "mov.b64 cube_running_kernel, %1;\n"
                 "mov.b32 cube_polls, 0;\n"
                 "mov.b32 cube_slot_turn, 0;" ::"l"(header.state),
                 "l"(header.kernel));
    if (!deny_checks || !CUBE__FOLDS)
        asm volatile(".reg .b64 " CUBE__STATE_FOR_BOUNDS ";");
}

CUBE__INLINE cube__gpu_state *cube__state(void) {
    cube__gpu_state *state;
    asm volatile("mov.b64 %0, " CUBE__STATE ";" : "=l"(state));
    return state;
}

CUBE__INLINE uint64_t cube__launch_mark(void) {
    uint64_t id;
    asm("mov.u64 %0, %%gridid;" : "=l"(id));
    return id + 1;
}

/* Keeps the end of a text that is too long, since that holds a file's name. */
CUBE__INLINE void cube__copy_text(char *to, uint32_t size, const char *from) {
    uint32_t length = 0;
#pragma unroll 1
    while (from[length])
        length++;
#pragma unroll 1
    for (uint32_t i = length < size ? 0 : length - size + 1; i <= length; i++)
        *to++ = from[i];
}

/* Of all the units that get here before the host clears the state, the first writes the report. */
static __device__ __noinline__ CUBE__UNUSED void
cube__record(cube__gpu_state *state, const struct cube_kernel *kernel, uint32_t kind_and_axis,
             const char *file, uint32_t line, const char *name, uint64_t index, uint64_t extent) {
    const uint64_t mark = cube__launch_mark();
    if (*(volatile uint64_t *)&state->stopped == mark ||
        atomicExch((unsigned long long *)&state->stopped, mark) != 0)
        return;
    cube_fault *fault = &state->report->fault;
    fault->kind = (cube_fault_kind)(kind_and_axis & 0xff);
    fault->axis = kind_and_axis >> 8;
    fault->index = index;
    fault->extent = extent;
    fault->at.line = line;
    for (int axis = 0; axis < 3; axis++) {
        fault->at.cube[axis] = (uint32_t)cube__cube_at(axis);
        fault->at.unit[axis] = cube__unit_at(axis);
    }
    cube__copy_text(fault->view, sizeof fault->view, name);
    cube__copy_text(fault->at.file, sizeof fault->at.file, file);
    state->report->kernel = kernel;
    __threadfence_system();
    *(volatile uint32_t *)&state->report->ready = 1;
}

CUBE__INLINE bool cube__in_kernel(void) {
    return true;
}

/* A unit that exits no longer counts at barriers and shuffles, and the context lives on. */
CUBE__INLINE __attribute__((noreturn)) void cube__exit(void) {
    asm volatile("exit;");
    __builtin_unreachable();
}

/* A kernel for Hopper reports all its faults from one place, since ptxas cannot call one function
 * from groups with different numbers of registers. And where a unit may stop with a product
 * running, ptxas would finish each product before it starts the next; a wait on the way out spares
 * that. But the wait is for a whole plane, and a tile's elements fault one by one. So a tile kernel
 * has it only where a plane is known to leave together. */
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define CUBE__END_PRODUCTS "@cube_for_hopper wgmma.wait_group.sync.aligned 0;"
#define CUBE__END_TILE_PRODUCTS "@cube_in_groups wgmma.wait_group.sync.aligned 0;"

CUBE__INLINE void cube__place_report(bool for_hopper, bool tiles_in_groups) {
    uint32_t never, kind_and_axis, line;
    const char *file, *name;
    const struct cube_kernel *kernel;
    uint64_t index, extent;
    asm volatile(".reg .pred cube_for_hopper, cube_in_groups;\n"
                 ".reg .b32 cube_word<2>; .reg .b64 cube_long<4>;\n"
                 "setp.ne.u32 cube_in_groups, %2, 0;\n"
                 "setp.ne.u32 cube_for_hopper, %1, 0; mov.b32 %0, 0;"
                 : "=r"(never)
                 : "r"((uint32_t)for_hopper), "r"((uint32_t)tiles_in_groups));
    if (!never)
        return;
    asm volatile("cube_report: mov.b32 %0, cube_word0; mov.b32 %1, cube_word1;\n"
                 "mov.b64 %2, cube_long0; mov.b64 %3, cube_long1; mov.b64 %4, cube_long2;\n"
                 "mov.b64 %5, cube_long3; mov.b64 %6, cube_running_kernel;"
                 : "=r"(kind_and_axis), "=r"(line), "=l"(file), "=l"(name), "=l"(index),
                   "=l"(extent), "=l"(kernel));
    cube__record(cube__state(), kernel, kind_and_axis, file, line, name, index, extent);
    cube__exit();
}

CUBE__INLINE void cube__jump_to_report(uint32_t kind_and_axis, cube__site site, const char *name,
                                       uint64_t index, uint64_t extent) {
    asm volatile(CUBE__END_PRODUCTS
                 "mov.b32 cube_word0, %0; mov.b32 cube_word1, %1; mov.b64 cube_long0, %2;\n"
                 "mov.b64 cube_long1, %3; mov.b64 cube_long2, %4; mov.b64 cube_long3, %5;\n"
                 "@cube_for_hopper bra cube_report;" ::"r"(kind_and_axis),
                 "r"(site.line), "l"(site.file), "l"(name), "l"(index), "l"(extent));
}
#else
#define CUBE__END_PRODUCTS ""
#define CUBE__END_TILE_PRODUCTS ""
#define cube__place_report(...) (void)0
#define cube__jump_to_report(...) (void)0
#endif

CUBE__INLINE __attribute__((noreturn)) void cube__fail(cube_fault_kind kind, cube__site site,
                                                       const char *name, uint32_t axis,
                                                       uint64_t index, uint64_t extent) {
    const struct cube_kernel *kernel;
    cube__jump_to_report(kind | axis << 8, site, name, index, extent);
    asm volatile("mov.b64 %0, cube_running_kernel;" : "=l"(kernel));
    cube__record(cube__state(), kernel, kind | axis << 8, site.file, site.line, name, index,
                 extent);
    cube__exit();
}

CUBE__INLINE __attribute__((noreturn)) void cube__fail_bounds(cube_fault_kind kind, cube__site site,
                                                              cube__origin origin, uint32_t axis,
                                                              uint64_t index, uint64_t extent) {
    asm volatile("mov.b64 " CUBE__STATE_FOR_BOUNDS ", 0;");
    cube__fail(kind, site, origin.name, axis, index, extent);
}

/* Follows each atomic. A unit that may be spinning gives up if the one it waits for has faulted. */
CUBE__INLINE void cube__poll(cube__site, bool may_spin) {
    if (!may_spin)
        return;
    uint64_t stopped;
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(stopped) : "l"(&cube__state()->stopped));
    if (stopped == cube__launch_mark())
        cube__exit();
}

/* A unit may spin on any update whose old value it uses, so it looks after every 256 of those. The
 * asm is not volatile, and goes away with a word that nothing uses. */
CUBE__INLINE uint64_t cube__poll_if_used(uint64_t word) {
    asm("{.reg .pred p; .reg .b64 stopped, mine;\n"
        "add.u32 cube_polls, cube_polls, 1 << 24; setp.ne.u32 p, cube_polls, 0; @p bra DONE;\n"
        "ld.relaxed.gpu.global.u64 stopped, [" CUBE__STATE "];\n"
        "mov.u64 mine, %%gridid; add.u64 mine, mine, 1;\n"
        "setp.ne.u64 p, stopped, mine; @p bra DONE;\n" CUBE__END_PRODUCTS "exit;\n"
        "DONE:}"
        : "+l"(word));
    return word;
}

CUBE__INLINE void cube__barrier(cube__site, bool whole_cube) {
    if (whole_cube)
        __syncthreads();
    else
        __syncwarp();
}

#define CUBE__NOTE_IN_ELEMENT(inside) (void)0
#define CUBE__IN_ELEMENT false

#define CUBE__PRINT printf
#define CUBE__TRAP __trap

/* The cube_feature bits of the architecture that this pass builds for. */
#define CUBE__TARGET_FEATURES \
    (CUBE_FEATURE_GPU | (__CUDA_ARCH__ >= 800 ? CUBE_FEATURE_SM80 : 0) | \
     (__CUDA_ARCH__ >= 900 ? CUBE_FEATURE_SM90 : 0) | CUBE__HOPPER_FEATURE)
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define CUBE__HOPPER_FEATURE CUBE_FEATURE_SM90A
#else
#define CUBE__HOPPER_FEATURE 0
#endif

#include "memory.h"

#include "instructions.h"

#include "../gpu/collective.h"

#endif
