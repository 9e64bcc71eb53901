/* What the files of cube-comm share. */
#ifndef CUBE_COMM_PRIVATE_H
#define CUBE_COMM_PRIVATE_H

#include <cube/comm.h>

#define TRY CUBE_TRY

/* MPI(Bcast, ...) is MPI_Bcast(...), as a status. */
#define MPI(name, ...) cube__comm_mpi_status("MPI_" #name, MPI_##name(__VA_ARGS__))
cube_status cube__comm_mpi_status(const char *name, int code);

/* The most that one MPI call moves for a rank. MPI counts in ints, and sizes its buffers by it. */
enum { PIECE_BYTES = 16 << 20 };

struct cube_comm {
    cube_client *client;
    MPI_Comm ranks;
    int rank;
    int size;
    bool checked;
    bool deserted;     /* a rank has closed while others made another call */
    char *scratch;     /* PIECE_BYTES */
    struct nccl *nccl; /* or null on the host */
};

typedef enum collective { ALL_REDUCE, ALL_GATHER, REDUCE_SCATTER, BROADCAST } collective;

/* A checked call. */
typedef struct request {
    collective kind;
    cube_op op;
    int root;
    cube_dtype dtype;
    size_t count; /* the elements of one rank's part */
    char *out;
    const char *x;
} request;

static inline bool reduces(const request *call) {
    return call->kind == ALL_REDUCE || call->kind == REDUCE_SCATTER;
}

/* agree.c. Each rank gives its call in words, and its status so far. All return CUBE_OK only if
 * all gave that and the same words. */
enum { WORDS_BYTES = 512 };
#define CLOSING "cube_comm_close"
cube_status cube__comm_agree(cube_comm *comm, const char *words, cube_status status);

/* combine.c. Null for a dtype that is no number. `op` is one of the first four. */
MPI_User_function *cube__comm_combiner(cube_dtype dtype, cube_op op);

/* out = x / divisor, where `out` may be x. Null for a dtype that is no float. */
typedef void divider(void *out, const void *x, size_t count, int divisor);
divider *cube__comm_divider(cube_dtype dtype);

/* mpi.c. On host memory; it returns when done. */
cube_status cube__comm_run_mpi(cube_comm *comm, const request *call);

/* nccl.c, or no_nccl.c. Every rank opens together. Running queues on the client's stream. */
cube_status cube__comm_open_nccl(cube_comm *comm);
cube_status cube__comm_check_nccl(const cube_comm *comm); /* fails once a link has */
cube_status cube__comm_run_nccl(cube_comm *comm, const request *call);
cube_status cube__comm_close_nccl(cube_comm *comm);

#endif
