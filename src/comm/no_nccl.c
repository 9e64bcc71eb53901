/* Stands for nccl.c in a build without NCCL's header. */
#include "comm.h"

static cube_status refuse(void) {
    return cube_fail(CUBE_ERROR_UNSUPPORTED, "a CUDA client needs NCCL, and cube-comm was built "
                                             "without nccl.h; set NCCL_HOME and build it again");
}

cube_status cube__comm_open_nccl(cube_comm *comm) {
    return cube__comm_agree(comm, "cube_comm_open", refuse());
}

cube_status cube__comm_check_nccl(const cube_comm *comm) {
    (void)comm;
    return refuse();
}

cube_status cube__comm_run_nccl(cube_comm *comm, const request *call) {
    (void)comm;
    (void)call;
    return refuse();
}

cube_status cube__comm_close_nccl(cube_comm *comm) {
    (void)comm;
    return CUBE_OK;
}
