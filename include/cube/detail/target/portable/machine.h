/* All that differs between SPIR-V, PTX and AMD's instructions. */
#ifndef CUBE_DETAIL_TARGET_PORTABLE_MACHINE_H
#define CUBE_DETAIL_TARGET_PORTABLE_MACHINE_H

#define CUBE__GLOBAL __attribute__((address_space(1)))
#define CUBE__LOCAL __attribute__((address_space(3)))
#define CUBE__BY_AXIS(axis, name) ((axis) == 0 ? name##x() : (axis) == 1 ? name##y() : name##z())

#if defined __NVPTX__

#define CUBE__UNIT_AT(axis) CUBE__BY_AXIS(axis, __nvvm_read_ptx_sreg_tid_)
#define CUBE__UNITS_ON(axis) CUBE__BY_AXIS(axis, __nvvm_read_ptx_sreg_ntid_)
#define CUBE__CUBE_AT(axis) CUBE__BY_AXIS(axis, __nvvm_read_ptx_sreg_ctaid_)
#define CUBE__CUBES_ON(axis) CUBE__BY_AXIS(axis, __nvvm_read_ptx_sreg_nctaid_)
#define CUBE__SYNC_CUBE() __syncthreads()
#define CUBE__SYNC_PLANE() __nvvm_bar_warp_sync(UINT32_MAX)
#define CUBE__EXCHANGE_WORD(word, lane) __nvvm_shfl_sync_idx_i32(UINT32_MAX, word, lane, 31)
#define CUBE__FENCE_CUBE() __nvvm_membar_cta()
#define CUBE__FENCE_DEVICE() __nvvm_membar_gl()
#define CUBE__STOP() \
    asm volatile("exit;"); \
    __builtin_unreachable()
#define CUBE__BOUNDS(units, resident) __attribute__((launch_bounds(units, resident)))

#elif defined __AMDGCN__

#define CUBE__UNIT_AT(axis) CUBE__BY_AXIS(axis, __builtin_amdgcn_workitem_id_)
#define CUBE__UNITS_ON(axis) CUBE__BY_AXIS(axis, __builtin_amdgcn_workgroup_size_)
#define CUBE__CUBE_AT(axis) CUBE__BY_AXIS(axis, __builtin_amdgcn_workgroup_id_)
#define CUBE__CUBES_ON(axis) \
    (CUBE__BY_AXIS(axis, __builtin_amdgcn_grid_size_) / CUBE__UNITS_ON(axis))
#define CUBE__SYNC_CUBE() (CUBE__FENCE_CUBE(), __builtin_amdgcn_s_barrier(), CUBE__FENCE_CUBE())
#define CUBE__SYNC_PLANE() \
    (__builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront"), __builtin_amdgcn_wave_barrier())
/* A wave of 64 is two planes. */
#define CUBE__EXCHANGE_WORD(word, lane) \
    __builtin_amdgcn_ds_bpermute(4 * ((cube__unit() & (__AMDGCN_WAVEFRONT_SIZE__ - 32)) + (lane)), \
                                 word)
#define CUBE__FENCE_CUBE() __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup")
#define CUBE__FENCE_DEVICE() __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent")
#define CUBE__STOP() (void)0
#define CUBE__HIDE(...) asm volatile("" : __VA_ARGS__)
#define CUBE__IN_REGISTER "+v"
#define CUBE__IN_PAIR "+v"
#define CUBE__BOUNDS(units, resident) __attribute__((amdgpu_flat_work_group_size(1, units ?: 1024)))

#else

/* llvm-spirv turns these names into instructions. */
__device__ __attribute__((const)) size_t __spirv_BuiltInLocalInvocationId(int);
__device__ __attribute__((const)) size_t __spirv_BuiltInGlobalOffset(int);
__device__ __attribute__((const)) size_t __spirv_BuiltInWorkgroupId(int);
__device__ __attribute__((const)) size_t __spirv_BuiltInNumWorkgroups(int);
__device__ void __spirv_ControlBarrier(int, int, int);
__device__ void __spirv_MemoryBarrier(int, int);
__device__ unsigned __spirv_GroupNonUniformShuffle(int, unsigned, unsigned);

/* libcube makes a call of these a return; of the first, only in a kernel whose units never meet. */
extern "C" __device__ __attribute__((nothrow)) void cube__stop_if_alone(void);
extern "C" __device__ __attribute__((nothrow)) void cube__stop_anyway(void);

/* SPIR-V's scopes, and sequential consistency for shared and global memory. */
enum { CUBE__DEVICE_SCOPE = 1, CUBE__CUBE_SCOPE, CUBE__PLANE_SCOPE, CUBE__ALL_MEMORY = 0x310 };

/* A driver may end a sub-group where a row of units ends, so a cube is one row. */
#define CUBE__FLAT_UNIT (uint32_t) __spirv_BuiltInLocalInvocationId(0)
#define CUBE__UNIT_AT(axis) \
    (CUBE__UNITS_ON(1) == 1 && CUBE__UNITS_ON(2) == 1 ? ((axis) == 0 ? CUBE__FLAT_UNIT : 0) \
     : (axis) == 0                                    ? CUBE__FLAT_UNIT % CUBE__UNITS_ON(0) \
     : (axis) == 1 ? CUBE__FLAT_UNIT / CUBE__UNITS_ON(0) % CUBE__UNITS_ON(1) \
                   : CUBE__FLAT_UNIT / CUBE__UNITS_ON(0) / CUBE__UNITS_ON(1))
#define CUBE__UNITS_ON(axis) (uint32_t) __spirv_BuiltInGlobalOffset(axis)
#define CUBE__CUBE_AT(axis) __spirv_BuiltInWorkgroupId(axis)
#define CUBE__CUBES_ON(axis) __spirv_BuiltInNumWorkgroups(axis)
#define CUBE__SYNC_CUBE() \
    __spirv_ControlBarrier(CUBE__CUBE_SCOPE, CUBE__CUBE_SCOPE, CUBE__ALL_MEMORY)
#define CUBE__SYNC_PLANE() \
    __spirv_ControlBarrier(CUBE__PLANE_SCOPE, CUBE__PLANE_SCOPE, CUBE__ALL_MEMORY)
#define CUBE__EXCHANGE_WORD(word, lane) \
    __spirv_GroupNonUniformShuffle(CUBE__PLANE_SCOPE, word, lane)
#define CUBE__FENCE_CUBE() __spirv_MemoryBarrier(CUBE__CUBE_SCOPE, CUBE__ALL_MEMORY)
#define CUBE__FENCE_DEVICE() __spirv_MemoryBarrier(CUBE__DEVICE_SCOPE, CUBE__ALL_MEMORY)
/* On a CPU each shuffle is two barriers, which are slow to build. */
#define CUBE__PLANE_LOOP CUBE__KEEP_LOOP
/* A unit that goes on may be in a loop that only its fault would end. */
#define CUBE__STOP() \
    cube__stop_if_alone(); \
    if (++*(volatile uint32_t *)&cube__now.faults >> 20) \
    cube__stop_anyway()
#define CUBE__BOUNDS(units, resident)

#endif

#ifndef CUBE__HIDE
#define CUBE__HIDE(...) (void)0
#endif

#ifndef CUBE__FLAT_UNIT
#define CUBE__PLANE_LOOP CUBE__LANE_LOOP
#define CUBE__FLAT_UNIT \
    (CUBE__UNIT_AT(0) + \
     CUBE__UNITS_ON(0) * (CUBE__UNIT_AT(1) + CUBE__UNITS_ON(1) * CUBE__UNIT_AT(2)))
#endif

#endif
