/* Tuning: finding the fastest of a kernel's CUBE_CONFIGS rows. See docs/tuning.md. */
#ifndef CUBE_TUNE_H
#define CUBE_TUNE_H

#include "launch.h"

CUBE__BEGIN_C

/* One row of CUBE_CONFIGS, and how to launch it. `prepare` may set the fields from `grid` on. */
typedef struct cube_tune_row {
    size_t constant_count;
    int64_t constants[8]; /* cube_const(0), cube_const(1), ... */
    cube_grid grid;       /* at first the call's own */
    size_t shared_bytes;  /* at first the call's cube_shared_bytes, or 0 */
    bool skip;            /* leaves the row out */
    bool reference;       /* its outputs are right, so the other rows must agree with it */
    uint64_t reserved[5];
} cube_tune_row;

/* What became of a row. Numbers are ABI and only grow. */
typedef enum cube_tune_verdict {
    CUBE_TUNE_BEST = 1,
    CUBE_TUNE_SLOWER = 2,
    CUBE_TUNE_SKIPPED = 3,    /* by `prepare` */
    CUBE_TUNE_REFUSED = 4,    /* its launch returned an error */
    CUBE_TUNE_FAULTED = 5,    /* it raised a fault */
    CUBE_TUNE_INCOMPLETE = 6, /* it left alone an element that another row writes */
    CUBE_TUNE_DISAGREED = 7   /* it gave other values than the rows that were kept */
} cube_tune_verdict;

/* "CUBE_TUNE_BEST", and so on; "unknown" for a value that is no verdict. */
CUBE__API const char *cube_tune_verdict_name(cube_tune_verdict verdict);

typedef struct cube_tune_report {
    cube_tune_row row;
    cube_tune_verdict verdict;
    const char *reason; /* why the row was dropped, or ""; it lasts until `report` returns */
    double seconds;     /* of one launch, or 0 if the row was dropped */
    uint64_t reserved[5];
} cube_tune_report;

/* Zero means the default in every field. The callbacks run on the caller's thread. */
typedef struct cube_tune_options {
    /* Adjusts each row before it runs, and the remembered row when the cache answers. */
    void (*prepare)(cube_tune_row *row, void *context);
    /* Hears of each row, in the file's order, unless the cache answers. */
    void (*report)(const cube_tune_report *report, void *context);
    void *context;
    uint64_t tag;     /* calls with different tags do not share an answer */
    double tolerance; /* relative, for float outputs; by default it goes by the dtype */
    double seconds;   /* about the most to spend on timing; by default 1 */
    /* Bit i marks argument i, from 0, as a workspace: it is not compared, and every run finds in it
     * what the caller left there. */
    uint32_t workspaces;
    bool retune;      /* times the rows even if an answer is cached, and replaces it */
    bool memory_only; /* neither reads nor writes the cache file */
    uint64_t reserved[9];
} cube_tune_options;

typedef enum cube_tune_source {
    CUBE_TUNE_MEASURED = 1,
    CUBE_TUNE_FROM_MEMORY = 2,
    CUBE_TUNE_FROM_FILE = 3
} cube_tune_source;

/* The fastest row: cube_launch(c, name, best.grid, arguments..., best.config) runs it. */
typedef struct cube_tune_result {
    cube_argument config; /* stands for cube_config(constants...) */
    cube_grid grid;
    size_t shared_bytes;
    size_t constant_count;
    int64_t constants[8];
    double seconds; /* of one launch, when it was measured */
    cube_tune_source source;
    uint64_t reserved[12];
} cube_tune_result;

CUBE__REQUIRE(sizeof(cube_tune_row) == 192, "cube_tune_row has one size in C and C++");
CUBE__REQUIRE(sizeof(cube_tune_report) == 256, "cube_tune_report has one size in C and C++");
CUBE__REQUIRE(sizeof(cube_tune_options) == 128, "cube_tune_options has one size in C and C++");
CUBE__REQUIRE(sizeof(cube_tune_result) == 768, "cube_tune_result has one size in C and C++");

/* cube_tune(client, &best, options, name, grid, arguments...) checks and times the launch
 * cube_launch(client, name, grid, arguments...) with each row, on copies of the tensors. `options`
 * may be NULL. A cube_part takes a plain tensor here, which is cut to each row's own shape. On
 * failure *best is zeroed. cube_tune_ref takes the kernel as a value. */
#define cube_tune(client, best, options, name, ...) \
    cube_tune_ref(client, best, options, CUBE__NEAREST(name), __VA_ARGS__)
#define cube_tune_ref(client, best, options, kernel, ...) \
    CUBE__TUNE(client, best, options, kernel, CUBE__FIRST(__VA_ARGS__), CUBE__REST(__VA_ARGS__))

/* The same, with an array of cube_box(argument). */
CUBE__API cube_status cube_tune_boxed(cube_client *client, cube_tune_result *best,
                                      const cube_tune_options *options, const cube_kernel *kernel,
                                      cube_grid grid, const cube_argument *arguments, size_t count);

#define CUBE__TUNE(client, best, options, kernel, grid, ...) \
    CUBE__VALUE(({ \
        cube_argument cube__arguments[CUBE__COUNT(__VA_ARGS__) + 1]; \
        cube__arguments[0].kind = 0; \
        CUBE__EACH(CUBE__BOX_ITEM, ~, __VA_ARGS__) \
        cube_tune_boxed(client, best, options, kernel, grid, cube__arguments, \
                        CUBE__COUNT(__VA_ARGS__)); \
    }))

CUBE__END_C

#endif
