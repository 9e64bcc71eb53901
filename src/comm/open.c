/* A communicator's life. */
#include <string.h>

#include "comm.h"

static cube_status check_ranks(MPI_Comm ranks) {
    int started = 0, finished = 0, joins_two_groups = 0;
    (void)MPI_Initialized(&started);
    (void)MPI_Finalized(&finished);
    if (!started || finished)
        return cube_fail(CUBE_ERROR_INVALID, "call it between MPI_Init and MPI_Finalize");
    if (ranks == MPI_COMM_NULL)
        return cube_fail(CUBE_ERROR_INVALID, "the MPI communicator is MPI_COMM_NULL");
    TRY(MPI(Comm_test_inter, ranks, &joins_two_groups));
    if (joins_two_groups)
        return cube_fail(CUBE_ERROR_INVALID, "the MPI communicator is an intercommunicator");
    return CUBE_OK;
}

/* All that can fail on one rank alone. */
static cube_status prepare(cube_comm *comm, cube_comm **place, cube_device_info *info) {
    const char *setting = getenv("CUBE_COMM_CHECKED");
    if (setting && *setting && strcmp(setting, "0") != 0 && strcmp(setting, "1") != 0)
        return cube_fail(CUBE_ERROR_INVALID, "CUBE_COMM_CHECKED is \"%s\", not 0 or 1", setting);
    comm->checked = comm->checked || (setting && *setting == '1');
    if (!place)
        return cube_fail(CUBE_ERROR_INVALID, "the place for the communicator is NULL");
    TRY(cube_info(comm->client, info));
    if (info->backend == CUBE_BACKEND_OPENCL)
        return cube_fail(CUBE_ERROR_UNSUPPORTED, "neither MPI nor NCCL can reach the memory of %s",
                         info->device);
    TRY(cube_wait(comm->client));
    *place = malloc(sizeof **place);
    comm->scratch = malloc(PIECE_BYTES);
    if (!*place || !comm->scratch)
        return cube_fail(CUBE_ERROR_MEMORY, "the host is out of memory");
    return CUBE_OK;
}

static cube_status meet(cube_comm *comm, cube_comm **place) {
    cube_device_info info = {0};
    TRY(MPI(Comm_set_errhandler, comm->ranks, MPI_ERRORS_RETURN));
    TRY(MPI(Comm_rank, comm->ranks, &comm->rank));
    TRY(MPI(Comm_size, comm->ranks, &comm->size));
    const cube_status status = prepare(comm, place, &info);
    const bool on_gpu = info.backend == CUBE_BACKEND_CUDA;
    TRY(cube__comm_agree(comm, on_gpu ? "cube_comm_open on a GPU" : "cube_comm_open on the host",
                         status));
    TRY(MPI(Allreduce, MPI_IN_PLACE, &comm->checked, 1, MPI_C_BOOL, MPI_LOR, comm->ranks));
    return on_gpu ? cube__comm_open_nccl(comm) : CUBE_OK;
}

static cube_status release(cube_comm *comm) {
    int finished = 0;
    (void)MPI_Finalized(&finished);
    if (!finished)
        (void)MPI_Comm_free(&comm->ranks);
    free(comm->scratch);
    return cube__comm_close_nccl(comm);
}

static cube_status open_comm(cube_comm **place, cube_comm fresh, MPI_Comm ranks) {
    TRY(check_ranks(ranks));
    TRY(MPI(Comm_dup, ranks, &fresh.ranks));
    const cube_status status = meet(&fresh, place);
    if (status != CUBE_OK) {
        fresh.deserted = true;
        (void)release(&fresh);
    } else if (place && *place) {
        **place = fresh;
    }
    return status;
}

cube_status cube_comm_open(cube_comm **comm, cube_client *client, MPI_Comm ranks,
                           const cube_comm_options *options) {
    const cube_comm fresh = {.client = client, .checked = options && options->checked};
    cube_comm *made = NULL;
    const cube_status status = open_comm(comm ? &made : NULL, fresh, ranks);
    if (comm)
        *comm = status == CUBE_OK ? made : NULL;
    if (status == CUBE_OK)
        return CUBE_OK;
    free(made);
    return cube_fail(status, "%s: %s", __func__, cube_last_error());
}

static cube_status close_comm(cube_comm *comm) {
    /* Only a capture makes the wait invalid, and then the communicator stays open. */
    cube_status status = cube_wait(comm->client);
    const bool captured = status == CUBE_ERROR_INVALID;
    cube_status met = check_ranks(comm->ranks);
    if (met == CUBE_OK && comm->checked && !comm->deserted)
        met = cube__comm_agree(comm, CLOSING, captured ? status : CUBE_OK);
    status = met == CUBE_OK ? status : met;
    if (captured)
        return status;
    const cube_status released = release(comm);
    free(comm);
    return released == CUBE_OK ? status : released;
}

cube_status cube_comm_close(cube_comm *comm) {
    const cube_status status = comm ? close_comm(comm) : CUBE_OK;
    return status == CUBE_OK ? CUBE_OK : cube_fail(status, "%s: %s", __func__, cube_last_error());
}

int cube_comm_rank(const cube_comm *comm) {
    return comm ? comm->rank : -1;
}

int cube_comm_size(const cube_comm *comm) {
    return comm ? comm->size : 0;
}
