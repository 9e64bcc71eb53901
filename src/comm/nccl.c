/* The collectives on a GPU. NCCL is loaded when a CUDA client first needs it. */
#include <cube/detail/abi/companion.h>
#include <dlfcn.h>
#include <nccl.h>

#include "watch.h"

// clang-format off
#define EACH_FUNCTION(X) \
    X(GetUniqueId) X(CommInitRank) X(CommDestroy) X(CommAbort) X(GetErrorString) X(GetLastError) \
    X(CommGetAsyncError) X(AllReduce) X(AllGather) X(ReduceScatter) X(Broadcast)
// clang-format on

#define FIELD(name) __typeof__(nccl##name) *name;
struct nccl {
    EACH_FUNCTION(FIELD)
    ncclComm_t ranks;
    cube_client *client;
    watch watch;
    pthread_mutex_t lock; /* NCCL takes one call at a time on `ranks` */
    _Atomic bool failed;  /* and then the watch aborts `ranks` */
    char failure[WORDS_BYTES];
};

/* Before 2.24 nccl.h names the first only for C++, and before 2.14 it lacks the second. */
#define BFLOAT16 ((ncclDataType_t)9)
#define IN_PROGRESS ((ncclResult_t)7)

/* NCCL(nccl, AllReduce, ...) is ncclAllReduce(...), as a status. */
#define NCCL(nccl, name, ...) status_of(nccl, "nccl" #name, (nccl)->name(__VA_ARGS__))

static cube_status status_of(const struct nccl *nccl, const char *name, ncclResult_t result) {
    if (result == ncclSuccess)
        return CUBE_OK;
    return cube_fail(CUBE_ERROR_DEVICE, "%s failed: %s. %s", name, nccl->GetErrorString(result),
                     nccl->GetLastError(NULL));
}

/* NCCL has threads of its own, so it is never unloaded. */
static cube_status load(struct nccl *nccl) {
    void *library = dlopen("libnccl.so.2", RTLD_NOW);
    bool whole = library != NULL;
#define FIND(name) whole = whole && (nccl->name = dlsym(library, "nccl" #name)) != NULL;
    EACH_FUNCTION(FIND)
    if (whole)
        return CUBE_OK;
    (void)cube_fail(CUBE_OK, "a CUDA client needs NCCL 2.13 or later: %s", dlerror());
    return CUBE_ERROR_UNSUPPORTED;
}

/* NCCL works in the thread's current context, which the caller must find as it was. */
#define ON_DEVICE(nccl, call) \
    __extension__({ \
        void *before; \
        cube_status outcome = cube__enter_device((nccl)->client, &before); \
        if (outcome == CUBE_OK) { \
            outcome = (call); \
            cube__leave_device((nccl)->client, before); \
        } \
        outcome; \
    })

/* When a link fails, NCCL's kernels wait until the communicator is aborted, and so does whatever
 * waits for them. The failure is announced first, so that no such wait ends well. */
static bool check_links(void *context) {
    struct nccl *nccl = context;
    ncclResult_t state = ncclSuccess;
    pthread_mutex_lock(&nccl->lock);
    const ncclResult_t asked = nccl->CommGetAsyncError(nccl->ranks, &state);
    state = asked == ncclSuccess ? state : asked;
    if (state != ncclSuccess && state != IN_PROGRESS) {
        (void)snprintf(nccl->failure, sizeof nccl->failure,
                       "a collective failed, and its communicator can only be closed: %s. %s",
                       nccl->GetErrorString(state), nccl->GetLastError(NULL));
        cube__announce_failure(nccl->client, nccl->failure);
        nccl->failed = true;
    }
    pthread_mutex_unlock(&nccl->lock);
    if (nccl->failed)
        (void)ON_DEVICE(nccl, NCCL(nccl, CommAbort, nccl->ranks));
    return !nccl->failed;
}

static cube_status prepare(cube_comm *comm, ncclUniqueId *id) {
    struct nccl *nccl = comm->nccl = calloc(1, sizeof *nccl);
    if (!nccl)
        return cube_fail(CUBE_ERROR_MEMORY, "the host is out of memory");
    nccl->client = comm->client;
    pthread_mutex_init(&nccl->lock, NULL);
    TRY(load(nccl));
    return ON_DEVICE(nccl, comm->rank == 0 ? NCCL(nccl, GetUniqueId, id) : CUBE_OK);
}

static cube_status join(cube_comm *comm, const ncclUniqueId *id) {
    struct nccl *nccl = comm->nccl;
    ncclComm_t ranks = NULL;
    TRY(ON_DEVICE(nccl, NCCL(nccl, CommInitRank, &ranks, comm->size, *id, comm->rank)));
    nccl->ranks = ranks;
    return cube__comm_start_watch(&nccl->watch, check_links, nccl);
}

cube_status cube__comm_open_nccl(cube_comm *comm) {
    ncclUniqueId id = {{0}};
    TRY(cube__comm_agree(comm, "cube_comm_open", prepare(comm, &id)));
    TRY(MPI(Bcast, &id, sizeof id, MPI_BYTE, 0, comm->ranks));
    return cube__comm_agree(comm, "cube_comm_open", join(comm, &id));
}

cube_status cube__comm_check_nccl(const cube_comm *comm) {
    return comm->nccl->failed ? cube_fail(CUBE_ERROR_DEVICE, "%s", comm->nccl->failure) : CUBE_OK;
}

static cube_status queue(const struct nccl *nccl, const request *call, cudaStream_t stream) {
    static const ncclRedOp_t ops[] = {[CUBE_SUM] = ncclSum,
                                      [CUBE_PROD] = ncclProd,
                                      [CUBE_MIN] = ncclMin,
                                      [CUBE_MAX] = ncclMax,
                                      [CUBE_MEAN] = ncclAvg};
    static const ncclDataType_t types[] = {
        [CUBE_I8] = ncclInt8,     [CUBE_I32] = ncclInt32,  [CUBE_I64] = ncclInt64,
        [CUBE_U8] = ncclUint8,    [CUBE_U32] = ncclUint32, [CUBE_U64] = ncclUint64,
        [CUBE_F16] = ncclFloat16, [CUBE_BF16] = BFLOAT16,  [CUBE_F32] = ncclFloat32,
        [CUBE_F64] = ncclFloat64};
    const size_t bytes = call->count * cube_dtype_size(call->dtype);
    if (call->kind == BROADCAST)
        return NCCL(nccl, Broadcast, call->x, call->out, bytes, ncclUint8, call->root, nccl->ranks,
                    stream);
    if (call->kind == ALL_GATHER)
        return NCCL(nccl, AllGather, call->x, call->out, bytes, ncclUint8, nccl->ranks, stream);
    if (call->kind == ALL_REDUCE)
        return NCCL(nccl, AllReduce, call->x, call->out, call->count, types[call->dtype],
                    ops[call->op], nccl->ranks, stream);
    return NCCL(nccl, ReduceScatter, call->x, call->out, call->count, types[call->dtype],
                ops[call->op], nccl->ranks, stream);
}

cube_status cube__comm_run_nccl(cube_comm *comm, const request *call) {
    struct nccl *nccl = comm->nccl;
    pthread_mutex_lock(&nccl->lock);
    cube_status status = cube__comm_check_nccl(comm);
    if (status == CUBE_OK)
        status = ON_DEVICE(nccl, queue(nccl, call, cube_stream(comm->client)));
    pthread_mutex_unlock(&nccl->lock);
    return status;
}

/* ncclCommDestroy may wait for the other ranks, and ncclCommAbort does not. */
static cube_status part(struct nccl *nccl, bool alone) {
    cube__comm_stop_watch(&nccl->watch);
    if (nccl->failed)
        cube__withdraw_failure(nccl->client);
    if (nccl->failed || !nccl->ranks)
        return CUBE_OK;
    return ON_DEVICE(nccl, alone ? NCCL(nccl, CommAbort, nccl->ranks)
                                 : NCCL(nccl, CommDestroy, nccl->ranks));
}

cube_status cube__comm_close_nccl(cube_comm *comm) {
    struct nccl *nccl = comm->nccl;
    if (!nccl)
        return CUBE_OK;
    const cube_status status = part(nccl, comm->deserted);
    pthread_mutex_destroy(&nccl->lock);
    free(nccl);
    return status;
}
