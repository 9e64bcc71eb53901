/* The four collectives: their checks, and the choice of engine. */
#include <string.h>

#include "../host/core/float_mode.h"
#include "comm.h"

static const char *const names[] = {[ALL_REDUCE] = "cube_comm_all_reduce",
                                    [ALL_GATHER] = "cube_comm_all_gather",
                                    [REDUCE_SCATTER] = "cube_comm_reduce_scatter",
                                    [BROADCAST] = "cube_comm_broadcast"};

/* "f32[2, 3]", for a valid tensor. */
typedef struct spelling {
    char text[32 + 22 * CUBE_MAX_RANK];
} spelling;

static spelling spell(const cube_tensor *tensor) {
    spelling made;
    char *end = made.text + sprintf(made.text, "%s", cube_dtype_name(tensor->dtype));
    if (strcmp(made.text, "struct") == 0)
        end += sprintf(end, " of %zu bytes", cube_dtype_size(tensor->dtype));
    *end++ = '[';
    for (uint32_t axis = 0; axis < tensor->rank; axis++)
        end += sprintf(end, "%s%zu", axis ? ", " : "", tensor->shape[axis]);
    memcpy(end, "]", 2);
    return made;
}

static void describe(char *words, const request *call, const cube_tensor *out,
                     const cube_tensor *x) {
    static const char *const ops[] = {" with CUBE_SUM", " with CUBE_PROD", " with CUBE_MIN",
                                      " with CUBE_MAX", " with CUBE_MEAN"};
    if (call->kind == BROADCAST)
        (void)snprintf(words, WORDS_BYTES, "%s of %s from root %d", names[call->kind],
                       spell(out).text, call->root);
    else
        (void)snprintf(words, WORDS_BYTES, "%s of %s into %s%s", names[call->kind], spell(x).text,
                       spell(out).text, reduces(call) ? ops[call->op] : "");
}

static cube_status locate(cube_comm *comm, const char *name, const cube_tensor *tensor,
                          void **memory) {
    if (cube_is_none(*tensor))
        return cube_fail(CUBE_ERROR_INVALID, "'%s' is CUBE_NONE", name);
    const cube_status status = cube_validate(comm->client, *tensor);
    if (status != CUBE_OK)
        return cube_fail(status, "'%s': %s", name, cube_last_error());
    if (cube_traits_of(tensor->dtype).kind == CUBE_CLASS_QUANTISED)
        return cube_fail(CUBE_ERROR_INVALID, "'%s' is %s; pass its bytes, from cube_reinterpret",
                         name, cube_dtype_name(tensor->dtype));
    if (!cube_is_contiguous(*tensor))
        return cube_fail(CUBE_ERROR_INVALID, "'%s' is not contiguous; pack it with cube_copy",
                         name);
    return cube_data(comm->client, *tensor, memory);
}

/* Whether `whole` has the shape of `part` from its axis `first` on, with `parts` times the rows. */
static bool repeats(const cube_tensor *whole, uint32_t first, const cube_tensor *part,
                    size_t parts) {
    bool same = whole->rank == part->rank + first && (parts == 1 || part->rank > 0);
    for (uint32_t axis = 0; same && axis < part->rank; axis++)
        same = whole->shape[first + axis] == part->shape[axis] * (axis ? 1 : parts);
    return same;
}

static cube_status check_shapes(const cube_comm *comm, const request *call, const cube_tensor *out,
                                const cube_tensor *x) {
    const bool gathers = call->kind == ALL_GATHER;
    const cube_tensor *whole = gathers ? out : x, *part = gathers ? x : out;
    const size_t size = (size_t)comm->size;
    if (out->dtype != x->dtype)
        return cube_fail(CUBE_ERROR_INVALID, "'out' is %s and 'x' is %s, but they need one dtype",
                         spell(out).text, spell(x).text);
    if (call->kind == ALL_REDUCE || call->kind == BROADCAST) {
        if (repeats(whole, 0, part, 1))
            return CUBE_OK;
        return cube_fail(CUBE_ERROR_INVALID, "'out' is %s and 'x' is %s, but they need one shape",
                         spell(out).text, spell(x).text);
    }
    if (repeats(whole, 0, part, size) || (repeats(whole, 1, part, 1) && whole->shape[0] == size))
        return CUBE_OK;
    return cube_fail(CUBE_ERROR_INVALID, "'%s' is %s, which is not %zu of '%s', %s, along axis 0",
                     gathers ? "out" : "x", spell(whole).text, size, gathers ? "x" : "out",
                     spell(part).text);
}

static cube_status check_overlap(const cube_comm *comm, const request *call, const cube_tensor *out,
                                 const cube_tensor *x) {
    const size_t own = (size_t)comm->rank * call->count * cube_dtype_size(call->dtype);
    const bool in_place = (uintptr_t)call->out + (call->kind == ALL_GATHER ? own : 0) ==
                          (uintptr_t)call->x + (call->kind == REDUCE_SCATTER ? own : 0);
    if (in_place || !cube_overlaps(comm->client, *out, *x))
        return CUBE_OK;
    return cube_fail(CUBE_ERROR_INVALID, "'out' overlaps 'x', but %s",
                     call->kind == ALL_GATHER       ? "'x' is not this rank's part of it"
                     : call->kind == REDUCE_SCATTER ? "is not this rank's part of it"
                                                    : "is not the same view");
}

/* Completes the request. */
static cube_status check(cube_comm *comm, request *call, const cube_tensor *out,
                         const cube_tensor *x) {
    void *written = NULL, *read = NULL;
    if (call->root < 0 || call->root >= comm->size)
        return cube_fail(CUBE_ERROR_INVALID, "the root is %d, but the ranks are 0 to %d",
                         call->root, comm->size - 1);
    if ((unsigned)call->op > CUBE_MEAN)
        return cube_fail(
            CUBE_ERROR_INVALID,
            "the operation must be CUBE_SUM, CUBE_PROD, CUBE_MIN, CUBE_MAX or CUBE_MEAN");
    TRY(locate(comm, "out", out, &written));
    if (cube_is_read_only(*out))
        return cube_fail(CUBE_ERROR_INVALID, "'out' is read-only");
    TRY(locate(comm, "x", x, &read));
    TRY(check_shapes(comm, call, out, x));
    if (call->op == CUBE_MEAN && !cube__comm_divider(x->dtype))
        return cube_fail(CUBE_ERROR_INVALID, "'x' is %s, but CUBE_MEAN takes f16, bf16, f32 or f64",
                         spell(x).text);
    if (reduces(call) && !cube__comm_combiner(x->dtype, CUBE_SUM))
        return cube_fail(CUBE_ERROR_INVALID,
                         "'x' is %s, but it takes integers, f16, bf16, f32 or f64", spell(x).text);
    call->dtype = x->dtype;
    call->count = cube_elements(call->kind == ALL_GATHER ? *x : *out);
    call->out = written;
    call->x = read;
    return check_overlap(comm, call, out, x);
}

/* NCCL has no 16-bit integers, so MPI reduces a copy on the host, in place. */
static bool needs_copy(const cube_comm *comm, const request *call) {
    return comm->nccl && reduces(call) && call->count > 0 &&
           (call->dtype == CUBE_I16 || call->dtype == CUBE_U16);
}

/* MPI works at once, so the client's work must be done. That wait also refuses a capture. */
static cube_status make_ready(cube_comm *comm, request *call, const cube_tensor *x, char **copy) {
    if (!comm->nccl)
        return cube_wait(comm->client);
    TRY(cube__comm_check_nccl(comm));
    if (!needs_copy(comm, call))
        return CUBE_OK;
    const size_t bytes = cube_elements(*x) * sizeof(int16_t);
    call->x = call->out = *copy = malloc(bytes);
    if (!*copy)
        return cube_fail(CUBE_ERROR_MEMORY, "the host has no room for %zu bytes", bytes);
    if (call->kind == REDUCE_SCATTER)
        call->out += (size_t)comm->rank * call->count * sizeof(int16_t);
    return cube_read(comm->client, *x, *copy, bytes);
}

static cube_status run(cube_comm *comm, const request *call, const cube_tensor *out) {
    if (call->count == 0)
        return CUBE_OK;
    if (!needs_copy(comm, call))
        return (comm->nccl ? cube__comm_run_nccl : cube__comm_run_mpi)(comm, call);
    TRY(cube__comm_run_mpi(comm, call));
    return cube_write(comm->client, *out, call->out, call->count * sizeof(int16_t));
}

static cube_status perform(cube_comm *comm, request call, const cube_tensor *out,
                           const cube_tensor *x) {
    const char *name = names[call.kind];
    char *copy = NULL;
    int finished = 0;
    if (!comm)
        return cube_fail(CUBE_ERROR_INVALID, "%s: the communicator is NULL", name);
    (void)MPI_Finalized(&finished);
    if (finished)
        return cube_fail(CUBE_ERROR_INVALID, "%s: call it before MPI_Finalize", name);
    cube_status status = check(comm, &call, out, x);
    if (status == CUBE_OK)
        status = make_ready(comm, &call, x, &copy);
    if (comm->checked) {
        char words[WORDS_BYTES] = "";
        if (status == CUBE_OK)
            describe(words, &call, out, x);
        status = cube__comm_agree(comm, words, status);
    }
    if (status == CUBE_OK)
        status = IN_DEFAULT_FLOAT_MODE(run(comm, &call, out));
    free(copy);
    return status == CUBE_OK ? CUBE_OK : cube_fail(status, "%s: %s", name, cube_last_error());
}

cube_status cube_comm_all_reduce(cube_comm *comm, cube_tensor out, cube_tensor x, cube_op op) {
    return perform(comm, (request){.kind = ALL_REDUCE, .op = op}, &out, &x);
}

cube_status cube_comm_all_gather(cube_comm *comm, cube_tensor out, cube_tensor x) {
    return perform(comm, (request){.kind = ALL_GATHER}, &out, &x);
}

cube_status cube_comm_reduce_scatter(cube_comm *comm, cube_tensor out, cube_tensor x, cube_op op) {
    return perform(comm, (request){.kind = REDUCE_SCATTER, .op = op}, &out, &x);
}

cube_status cube_comm_broadcast(cube_comm *comm, cube_tensor out, cube_tensor x, int root) {
    return perform(comm, (request){.kind = BROADCAST, .root = root}, &out,
                   cube_comm_rank(comm) == root ? &x : &out);
}
