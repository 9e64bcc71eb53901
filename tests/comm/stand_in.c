/* NCCL's interface on MPI and host memory, so that cube-comm's calls to it are tested with several
 * ranks and no GPU. It says nothing of NCCL itself, streams or graphs. mk/comm.mk sends the
 * library's calls to the functions named stand_in_*. */
#include <cube/detail/abi/companion.h>
#include <dlfcn.h>
#include <nccl.h>

#include "harness.h"

/* Before 2.24, nccl.h names ncclBfloat16 only for C++. */
enum { DEVICE = 1, BFLOAT16 = 9 };

struct ncclComm {
    MPI_Comm ranks;
    int rank, size;
};

// clang-format off
#define EACH_TYPE(X) \
    X(ncclInt8, i8) X(ncclInt32, i32) X(ncclInt64, i64) X(ncclUint8, u8) X(ncclUint32, u32) \
    X(ncclUint64, u64) X(ncclFloat16, f16) X((ncclDataType_t)BFLOAT16, bf16) X(ncclFloat32, f32) \
    X(ncclFloat64, f64)
// clang-format on

static size_t size_of(ncclDataType_t type) {
#define SIZE(name, T) [name] = sizeof(T),
    static const size_t sizes[] = {EACH_TYPE(SIZE)};
    return sizes[type];
}

/* An id is the place in MPI_COMM_WORLD of the rank that made it. */
static ncclResult_t GetUniqueId(ncclUniqueId *id) {
    id->internal[sizeof *id - 1] = (char)(rank + 1);
    return ncclSuccess;
}

static ncclResult_t CommInitRank(ncclComm_t *made, int count, ncclUniqueId id, int mine) {
    ck_assert_int_eq(stand_in.device, DEVICE);
    ncclComm_t group = *made = malloc(sizeof *group);
    MPI_Comm_split(MPI_COMM_WORLD, id.internal[sizeof id - 1], mine, &group->ranks);
    MPI_Comm_rank(group->ranks, &group->rank);
    MPI_Comm_size(group->ranks, &group->size);
    ck_assert(group->rank == mine && group->size == count);
    stand_in.open++;
    return ncclSuccess;
}

/* After a failed link another thread calls this, and may use neither MPI nor Check. */
static ncclResult_t CommAbort(ncclComm_t group) {
    if (stand_in.device != DEVICE)
        abort();
    if (!stand_in.link_down)
        MPI_Comm_free(&group->ranks);
    free(group);
    stand_in.open--;
    return ncclSuccess;
}

static ncclResult_t CommDestroy(ncclComm_t group) {
    MPI_Barrier(group->ranks);
    return CommAbort(group);
}

static ncclResult_t CommGetAsyncError(ncclComm_t group, ncclResult_t *state) {
    (void)group;
    *state = stand_in.link_down ? ncclSystemError : ncclSuccess;
    return ncclSuccess;
}

static const char *GetErrorString(ncclResult_t result) {
    return result == ncclSystemError ? "a system error" : "another error";
}

static const char *GetLastError(ncclComm_t group) {
    (void)group;
    return "The link is down.";
}

/* Every rank's x, in order. */
static char *gathered(const void *x, size_t bytes, ncclComm_t group, cudaStream_t stream) {
    ck_assert(stand_in.device == DEVICE && stream == cube_stream(client));
    OK(cube_wait(client));
    char *all = malloc(bytes * (size_t)group->size);
    MPI_Allgather(x, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, group->ranks);
    return all;
}

static ncclResult_t AllGather(const void *x, void *out, size_t count, ncclDataType_t type,
                              ncclComm_t group, cudaStream_t stream) {
    char *all = gathered(x, count * size_of(type), group, stream);
    memcpy(out, all, count * size_of(type) * (size_t)group->size);
    free(all);
    return ncclSuccess;
}

static ncclResult_t Broadcast(const void *x, void *out, size_t count, ncclDataType_t type, int root,
                              ncclComm_t group, cudaStream_t stream) {
    const size_t bytes = count * size_of(type);
    char *all = gathered(x, bytes, group, stream);
    memcpy(out, all + (size_t)root * bytes, bytes);
    free(all);
    return ncclSuccess;
}

/* Reduces `count` elements from `first` on, of an x that has `length`. */
static ncclResult_t reduce(const void *x, size_t length, void *out, size_t first, size_t count,
                           ncclDataType_t type, ncclRedOp_t op, ncclComm_t group,
                           cudaStream_t stream) {
    static const cube_op ops[] = {[ncclSum] = CUBE_SUM,
                                  [ncclProd] = CUBE_PROD,
                                  [ncclMin] = CUBE_MIN,
                                  [ncclMax] = CUBE_MAX,
                                  [ncclAvg] = CUBE_SUM};
    if (stand_in.failing)
        return ncclSystemError;
    char *all = gathered(x, length * size_of(type), group, stream);
#define REDUCE(name, T) \
    for (size_t i = 0; type == (name) && i < count; i++) { \
        cube_compute(T) total = cube_identity(T, ops[op]); \
        for (size_t from = 0; from < (size_t)group->size; from++) \
            total = \
                cube_combine(ops[op], total, \
                             cube_cast(cube_compute(T), ((T *)all)[from * length + first + i])); \
        ((T *)out)[i] = cube_cast(T, total / (cube_compute(T))(op == ncclAvg ? group->size : 1)); \
    }
    EACH_TYPE(REDUCE)
    free(all);
    return ncclSuccess;
}

static ncclResult_t AllReduce(const void *x, void *out, size_t count, ncclDataType_t type,
                              ncclRedOp_t op, ncclComm_t group, cudaStream_t stream) {
    return reduce(x, count, out, 0, count, type, op, group, stream);
}

static ncclResult_t ReduceScatter(const void *x, void *out, size_t count, ncclDataType_t type,
                                  ncclRedOp_t op, ncclComm_t group, cudaStream_t stream) {
    return reduce(x, count * (size_t)group->size, out, count * (size_t)group->rank, count, type, op,
                  group, stream);
}

void *stand_in_dlopen(const char *name, int flags) {
    if (stand_in.on && !stand_in.missing)
        return &stand_in;
    return dlopen(stand_in.missing ? "libno-nccl.so" : name, flags);
}

void *stand_in_dlsym(void *library, const char *name) {
#define FIND(function) \
    if (library == &stand_in && strcmp(name, "nccl" #function) == 0) \
        return (__typeof__(nccl##function) *){function};
    // clang-format off
    FIND(GetUniqueId) FIND(CommInitRank) FIND(CommDestroy) FIND(CommAbort) FIND(GetErrorString)
    FIND(GetLastError) FIND(AllReduce) FIND(AllGather) FIND(ReduceScatter) FIND(Broadcast)
    FIND(CommGetAsyncError)
    return library == &stand_in ? NULL : dlsym(library, name);
    // clang-format on
}

cube_status stand_in_cube_info(cube_client *asked, cube_device_info *info) {
    CUBE_TRY(cube_info(asked, info));
    if (stand_in.on) {
        info->backend = CUBE_BACKEND_CUDA;
        (void)snprintf(info->device, sizeof info->device, "cuda:%d", DEVICE);
    }
    return CUBE_OK;
}

/* The device's number stands for its context. */
cube_status stand_in_cube__enter_device(cube_client *entered, void **before) {
    static int devices[] = {0, DEVICE};
    if (!stand_in.on)
        return cube__enter_device(entered, before);
    *before = &devices[stand_in.device];
    stand_in.device = DEVICE;
    return CUBE_OK;
}

void stand_in_cube__leave_device(cube_client *entered, void *before) {
    if (stand_in.on)
        stand_in.device = *(int *)before;
    else
        cube__leave_device(entered, before);
}
