/* What a kernel did wrong, as a struct. */
#ifndef CUBE_FAULT_RECORD_H
#define CUBE_FAULT_RECORD_H

#include "types.h"

typedef enum cube_fault_kind {
    CUBE_FAULT_NONE = 0,
    CUBE_FAULT_LOAD = 1,       /* a load outside its view */
    CUBE_FAULT_STORE = 2,      /* a store or an atomic outside its view */
    CUBE_FAULT_VIEW = 3,       /* cube_sub or cube_row outside its view */
    CUBE_FAULT_AXIS = 4,       /* `index` is an axis that a view of rank `extent` lacks */
    CUBE_FAULT_MISALIGNED = 5, /* a vector at `index` is not aligned to `extent` bytes */
    CUBE_FAULT_STRIDED = 6,    /* a vector along an axis whose stride is `extent` */
    CUBE_FAULT_ASSERT = 7,     /* `view` holds the condition */
    CUBE_FAULT_DIVISION = 8,   /* a zero divisor */
    CUBE_FAULT_SHARED = 9,     /* `index` bytes of shared memory, where `extent` fit */
    CUBE_FAULT_DEADLOCK = 10,
    /* Only the simulator finds the rest. Offsets count elements from the start of the view. */
    CUBE_FAULT_RACE = 11,          /* at offset `index`, with the access in `other` */
    CUBE_FAULT_UNINITIALISED = 12, /* a read at offset `index`, which nothing wrote */
    CUBE_FAULT_BARRIER = 13,       /* `other` misses a barrier or a cube-wide operation */
    CUBE_FAULT_PLANE = 14,         /* `other` misses a plane operation */
    CUBE_FAULT_UNFENCED = 15,      /* the store in `other` lacks a cube_fence_async */
    CUBE_FAULT_UNFINISHED = 16,    /* a cube may end before this access to its shared memory */
    CUBE_FAULT_EARLY = 17,         /* an access before cube_wait_for_earlier */
    CUBE_FAULT_UNSTARTED = 18,     /* a cube may start after this access to its shared memory */
    /* In these, a place that is no line of a kernel has line 0, and its work's name as its file. */
    CUBE_FAULT_UNORDERED = 19, /* `other` is the work of another client */
    CUBE_FAULT_PINNED = 20,    /* the host changed byte `index` of `extent` during a copy */
    CUBE_FAULT_LONE_PLANE = 21 /* with CUBE_PORTABLE=1: other planes miss a plane operation */
} cube_fault_kind;

typedef enum cube_access {
    CUBE_ACCESS_NONE = 0,
    CUBE_ACCESS_LOAD = 1,
    CUBE_ACCESS_STORE = 2,
    CUBE_ACCESS_ATOMIC_LOAD = 3,
    CUBE_ACCESS_ATOMIC_STORE = 4, /* or any other atomic that writes */
    CUBE_ACCESS_ASYNC_COPY = 5,   /* small or bulk */
    CUBE_ACCESS_PRODUCT = 6       /* of a group */
} cube_access;

/* One unit at one line. */
typedef struct cube_fault_place {
    char file[256];
    uint32_t line;
    uint32_t cube[3];
    uint32_t unit[3];
    cube_access access; /* in a race, and in a read of unwritten memory */
} cube_fault_place;

typedef struct cube_fault {
    cube_fault_kind kind;
    uint32_t axis;
    uint64_t index;
    uint64_t extent;
    char kernel[128];
    char view[128];
    cube_fault_place at;
    cube_fault_place
        other; /* the second party; its line is 0 if there is none or it has returned */
    uint64_t reserved[5];
} cube_fault;

CUBE__REQUIRE(sizeof(cube_fault) == 896, "cube_fault has one size in C and C++");

#endif
