"""Blocks of a packed matrix in Triton, through a pointer or a TMA descriptor.

Sizes are constants, which is Triton's best case: it then knows that rows are aligned, and an axis
that the blocks divide needs no mask.
"""

import triton
import triton.language as tl

DEPTH = tl.constexpr(64)
GROUP = tl.constexpr(8)  # rows of blocks that run together, and share an operand in L2


@triton.jit
def corner(
    index: tl.tensor,
    height: tl.constexpr,
    width: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
) -> tl.tuple:
    in_group = GROUP * tl.cdiv(width, columns)
    first = index // in_group * GROUP
    down = tl.minimum(tl.cdiv(height, rows) - first, GROUP)
    return (first + index % in_group % down) * rows, index % in_group // down * columns


@triton.jit
def span(first: tl.tensor, count: tl.constexpr, extent: tl.constexpr) -> tl.tuple:
    """The indices from `first`, which is a multiple of `count`, and which of them are inside."""
    indices = tl.multiple_of(first + tl.arange(0, count), count)
    return indices, tl.full((count,), True, tl.int1) if extent % count == 0 else indices < extent


@triton.jit
def load_block(
    matrix: tl.tensor,
    top: tl.tensor,
    left: tl.tensor,
    height: tl.constexpr,
    width: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
    tma: tl.constexpr,
) -> tl.tensor:
    if tma:
        block = matrix.load([top, left])
    else:
        row, has_row = span(top, rows, height)
        column, has_column = span(left, columns, width)
        inside = has_row[:, None] & has_column[None, :]
        block = tl.load(matrix + row[:, None] * width + column[None, :], inside, 0)
    return block


@triton.jit
def store_block(
    matrix: tl.tensor,
    block: tl.tensor,
    top: tl.tensor,
    left: tl.tensor,
    height: tl.constexpr,
    width: tl.constexpr,
    tma: tl.constexpr,
) -> None:
    if tma:
        matrix.store([top, left], block.to(matrix.dtype))
    else:
        row, has_row = span(top, block.shape[0], height)
        column, has_column = span(left, block.shape[1], width)
        inside = has_row[:, None] & has_column[None, :]
        tl.store(matrix + row[:, None] * width + column[None, :], block, inside)
