/* What a reduction or a scan does. Numbers are ABI and only grow. */
#ifndef CUBE_OP_H
#define CUBE_OP_H

#include "detail/abi/abi.h"

typedef enum cube_op {
    CUBE_SUM = 0,
    CUBE_PROD = 1,
    CUBE_MIN = 2,
    CUBE_MAX = 3,
    CUBE_MEAN = 4, /* for cube_reduce and the collectives */
    /* These two are for cube_reduce alone. */
    CUBE_ARGMIN = 5,
    CUBE_ARGMAX = 6
} cube_op;

CUBE__REQUIRE((int)CUBE_SUM == CUBE__ADD && (int)CUBE_PROD == CUBE__MULTIPLY &&
                  (int)CUBE_MIN == CUBE__MIN && (int)CUBE_MAX == CUBE__MAX,
              "the first four stand for the private operations");

/* Two numbers combined by one of the first four; and the value of a Type that leaves another as it
 * is. */
#define cube_combine(op, a, b) \
    CUBE__VALUE(({ \
        CUBE__BIND_OP(cube__combining, op); \
        CUBE__COMBINED(CUBE__FOR_NUMBERS, cube__combining, a, b); \
    }))
#define cube_identity(Type, op) CUBE__IDENTITY(cube_compute(Type), op)

#define CUBE__OP_RULE "the operation is CUBE_SUM, CUBE_PROD, CUBE_MIN or CUBE_MAX"
#define CUBE__BIND_OP(name, op) \
    const int name = (op); \
    CUBE__REQUIRE((unsigned)CUBE__IF_CONSTANT(name, op) <= CUBE_MAX, CUBE__OP_RULE)

#endif
