/* Hopper's tensor cores. A group is four planes in a row, which multiply together while they go on
 * with other work. All of this needs CUBE_FEATURE_SM90A. */
#ifndef CUBE_OPS_GROUP_MMA_H
#define CUBE_OPS_GROUP_MMA_H

#include "../detail/tile/wgmma.h"

/* The unit's group in its cube: u32. Whole planes must read it together. */
#define CUBE_GROUP_POS cube__group_pos()
#define CUBE_GROUP_DIM CUBE__GROUP_UNITS

/* Declares a matrix of zeros, of 64 rows and 64, 128, 192 or 256 columns of f32 or i32, spread over
 * a group's registers. For products of f16 or bf16 it may also have 16 or 32. */
#define cube_fragment(Type, name, columns) \
    CUBE__DECLARE_FRAGMENT(CUBE__UNUSED, Type, columns) name = CUBE__ZEROS

/* Names the type of a fragment, for helpers. A variable of it must start as {}. */
#define cube_fragment_type(name, Type, columns) CUBE__DECLARE_FRAGMENT(typedef, Type, columns) name

/* How many elements a unit holds, one of them as an lvalue, and where that lies in the matrix. For
 * the registers' sake, `index` should be constant once loops are unrolled. */
#define cube_fragment_len(fragment) ((uint32_t)(sizeof(fragment).cube__lanes / 4))
#define cube_fragment_at(fragment, index) CUBE__FRAGMENT_AT(fragment, #fragment, index)
#define cube_fragment_row(index) cube__fragment_row(index)
#define cube_fragment_column(index) cube__fragment_column(index)

/* A plane stores its 16 rows, from a first column on, to a swizzled view of 16 rows. */
#define cube_fragment_store(view, fragment, column) CUBE__STORE_FRAGMENT(view, fragment, column)

/* The reverse. A view of one row serves for all 16. */
#define cube_fragment_load(fragment, view, column) CUBE__LOAD_FRAGMENT(fragment, view, column)

/* Starts fragment = a x b, plus what it holds if it `adds`, over 128 bytes of depth: 64 terms of
 * f16 or bf16, 128 of e4m3, e5m2 or i8, or 32 of f32, whose last 13 bits are ignored. Both are
 * swizzled views with a row for each of the fragment's rows or columns. The constant `transposes`
 * may hold CUBE_TRANSPOSE_A and CUBE_TRANSPOSE_B: each 64 rows of that view then have a row for
 * each term instead. */
#define cube_group_mma(fragment, a, b, transposes, adds) \
    CUBE__GROUP_VIEWS(fragment, a, b, transposes, adds)

/* The same, with `a` in the registers of a cube_operand variable. */
#define cube_group_mma_operand(fragment, a, b, transposes, adds) \
    CUBE__GROUP_OPERAND(fragment, a, b, transposes, adds)

/* Fills a cube_operand from a swizzled view of 64 rows, or from 64 columns of a fragment, rounded
 * to f16 or bf16. */
#define cube_operand_load(operand, view) CUBE__LOAD_OPERAND(operand, view)
#define cube_operand_pack(Type, operand, fragment, column) \
    CUBE__PACK_OPERAND(Type, operand, fragment, column)

/* Commits the products so far as a batch. A wait leaves at most `pending` of the newest batches
 * unfinished, and frees the fragments, operands and views of the rest. */
#define cube_group_commit() cube__commit_products()
#define cube_group_wait(pending) \
    __extension__({ \
        CUBE__REQUIRE_PENDING(pending); \
        CUBE__DRAIN_PRODUCTS(pending); \
    })

/* A whole group lowers its registers for each unit to `count`, or waits until others have given up
 * enough to raise them to it. The kernel needs cube_units and cube_resident. */
#define cube_give_registers(count) CUBE__MOVE_REGISTERS(count, false)
#define cube_take_registers(count) CUBE__MOVE_REGISTERS(count, true)

#endif
