/* What the readers and writers of signatures share. */
#ifndef CUBE_HOST_SIGNATURE_TREE_H
#define CUBE_HOST_SIGNATURE_TREE_H

#include <cube/signature.h>

#include "../core/error.h"
#include "buffer.h"
#include "unicode.h"

/* An axis's predicates, in the order of a clause. */
enum { EXTENT, EXTENT_DIVISOR, STRIDE, STRIDE_DIVISOR, STRIDE_MIN, PREDICATES };
#define PREDICATE_LETTERS "sitvl"

typedef struct promises {
    bool given[PREDICATES];
    int64_t value[PREDICATES];
} promises;

/* One axis of an array, with its defaults resolved. */
promises cube__promises_of(const cube_parameter *array, uint32_t axis);

/* Drops what a fixed extent or stride implies, and gives null; or gives what it contradicts. */
const char *cube__drop_implied(promises *axis);

/* The dtype with this code, or CUBE_NO_DTYPE. */
cube_dtype cube__dtype_with_code(const char *code, size_t length);

/* The value of decimal digits. False if it does not fit. */
bool cube__decimal_value(uint64_t *value, const char *digits, size_t count);

/* Gives a magnitude its sign. False if the result does not fit. */
bool cube__signed_value(int64_t *value, uint64_t magnitude, bool negative);

static inline uint64_t magnitude_of(int64_t value) {
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

/* These make a caller's tree safe to walk: its pointers, codes, text and size. The rules of the
 * format are the reader's to check. */
cube_status cube__check_signature(const cube_signature *signature);
cube_status cube__check_parameter(const cube_parameter *parameter);

/* Writes an array's clauses. */
void cube__write_clauses(buffer *to, const cube_parameter *array);

/* The canonical symbol; or, if only its groups keep a signature from having one, the symbol with
 * the groups as they are numbered. So every tree that was demangled has one. */
cube_status cube__normal_symbol(char **symbol, const cube_signature *signature);

/* Clears a call's result, which must have a place. */
#define CLEAR_RESULT(result) \
    do { \
        if (!(result)) \
            return FAIL(CUBE_ERROR_INVALID, "%s: '%s' is null", __func__, #result); \
        *(result) = 0; \
    } while (0)

#endif
