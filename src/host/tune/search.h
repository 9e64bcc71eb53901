/* A search: every row runs on copies of the arguments, is checked against the others, and timed.
 */
#ifndef CUBE_HOST_TUNE_SEARCH_H
#define CUBE_HOST_TUNE_SEARCH_H

#include "tune.h"

/* Each row runs from two starts: the caller's data, and a variation of it. An element that a row
 * never writes shows in one of them, whatever it held. */
typedef enum start_kind { GIVEN, VARIED, STARTS } start_kind;

enum { MOST_ROUNDS = 15 };

/* A scratch tensor that is put back before a run. On the host its elements lie packed, at `offset`
 * in an image, which holds all such tensors. */
typedef struct tracked {
    cube_tensor tensor;
    const char *name;
    size_t offset;
    size_t count;
    size_t element_bytes;
    bool varied;
    bool compared;
} tracked;

/* The copies belong to a client of their own, so its faults and the caller's never mix. */
typedef struct scratch {
    cube_client *client;
    cube_argument arguments[CUBE__MAX_PARAMETERS];
    tracked tensors[CUBE__MAX_PARAMETERS];
    size_t tensor_count;
    size_t image_bytes;
    char *starts[STARTS];
} scratch;

typedef struct candidate {
    const cube_kernel *kernel, *instance;
    cube_tune_row row;
    cube_tune_verdict verdict; /* 0 while it is in the running */
    cube_status status;        /* of a row that was refused or faulted */
    text reason;
    /* The first row with the same outputs. Only that one keeps its images, and counts the votes. */
    struct candidate *leader;
    char *results[STARTS]; /* the second is null if the row faulted on the variation */
    size_t votes;
    size_t batch;
    double samples[MOST_ROUNDS];
    double seconds;
} candidate;

typedef struct search {
    const tune_call *call;
    scratch copies;
    size_t count;
    candidate candidates[];
} search;

/* How two rows' outputs differ, in elements. Index 0 is for the first row. */
typedef struct difference {
    size_t missed[2]; /* left alone by this row, and written by the other */
    size_t nans[2];   /* NaN from this row, and a number from the other */
    size_t unequal;   /* written by both, with different values */
    size_t compared;
    text first_missed;  /* by the first row */
    text first_unequal; /* or missed by the second row */
} difference;

/* scratch.c. Closing is needed even after a failure to open. */
cube_status cube__open_scratch(search *self);
void cube__close_scratch(scratch *copies);
cube_status cube__restore(scratch *copies, start_kind start);

/* A new image of the compared tensors, which the caller frees, even after a failure. */
cube_status cube__take_image(scratch *copies, char **image);

/* compare.c. Gives every element of the tensor, in the image, another value. */
void cube__vary(const tracked *tensor, char *image);
difference cube__compare(const search *self, const candidate *first, const candidate *second);

/* timing.c. Launches the row `runs` times, waits, and gives the time of one. */
cube_status cube__run_row(search *self, const candidate *trial, size_t runs, double *seconds);

/* Drops the row, for the thread's last error. Gives CUBE_OK unless no row can run any more. */
cube_status cube__drop_row(candidate *trial, cube_status status);

/* Sets `seconds` in each row that is still in the running. */
cube_status cube__time_rows(search *self);

/* verify.c. Runs each row from both starts, and drops those that fail or are wrong. */
cube_status cube__check_rows(search *self);

#endif
