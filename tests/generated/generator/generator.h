/* Writes random kernels whose results are the same, bit for bit, from every compiler and backend.
 *
 *   main.c        the file, and kernels of units
 *   tiles.c       tile kernels
 *   forms.c       the operations, as patterns
 *   expression.c  fills patterns in */
#ifndef CUBE_TESTS_GENERATOR_H
#define CUBE_TESTS_GENERATOR_H

#include <stdbool.h>
#include <stdio.h>

#include "../sizes.h"

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))
#define ONE_OF(array) (array)[below(LENGTH(array))]

/* In the order of EACH_INPUT. Those from LANE_TYPES on are only stored, and load as f32. */
enum { I8, I16, I32, I64, U8, U16, U32, U64, F32, F64, LANE_TYPES, ELEMENT_TYPES = LANE_TYPES + 4 };
extern const char *const type_names[ELEMENT_TYPES];

typedef struct type {
    int lane;
    int lanes; /* 1 for a scalar */
} type;

/* A form suits a type if it has the bits of both its class and its shape. */
enum { SIGNED = 1, UNSIGNED = 2, REAL = 4, INTEGER = SIGNED | UNSIGNED, NUMBER = INTEGER | REAL };
enum { SCALAR = 8, VECTOR = 16, EITHER = SCALAR | VECTOR };

typedef struct form {
    unsigned suits;
    const char *pattern;
} form;

/* Each table ends with a null pattern. */
extern const form leaves[], operations[], conditions[], statements[];

/* What an expression may name. */
typedef struct scope {
    bool has_inputs; /* as flat views; else it is a tile's expression */
    int number;      /* of the value that is being made */
    int count;
    struct {
        type of;
        char name[8];
    } variables[VALUES];
} scope;

void seed_with(unsigned long long seed);
int below(int limit);

void add_variable(scope *in, type of, char letter, int number);
const char *pattern_for(const form *table, type of);
void write_pattern(const scope *in, const char *pattern, type of, int depth);
void write_tile_kernel(int index);

#endif
