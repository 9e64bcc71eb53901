"""A matmul and a transpose in Triton, for packed squares whose side the blocks divide."""

from typing import Any

import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

DEPTH = tl.constexpr(64)
GROUP = tl.constexpr(8)  # rows of blocks that run together, and share b in L2


@triton.jit
def corner(side: tl.constexpr, rows: tl.constexpr, columns: tl.constexpr) -> tl.tuple:
    in_group = GROUP * (side // columns)
    program = tl.program_id(0)
    row = program // in_group * GROUP + program % GROUP
    return row * rows, program % in_group // GROUP * columns


@triton.jit
def matmul_by_pointers(
    out: tl.tensor,
    a: tl.tensor,
    b: tl.tensor,
    side: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
) -> None:
    top, left = corner(side, rows, columns)
    row = top + tl.arange(0, rows)[:, None]
    column = left + tl.arange(0, columns)[None, :]
    sums = tl.zeros((rows, columns), tl.float32)
    for step in range(0, side, DEPTH):
        k = step + tl.arange(0, DEPTH)
        a_block = tl.load(a + row * side + k[None, :])
        sums = tl.dot(a_block, tl.load(b + k[:, None] * side + column), sums)
    tl.store(out + row * side + column, sums)


@triton.jit
def matmul_by_tma(
    out: tl.tensor_descriptor,
    a: tl.tensor_descriptor,
    b: tl.tensor_descriptor,
    side: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
) -> None:
    top, left = corner(side, rows, columns)
    sums = tl.zeros((rows, columns), tl.float32)
    for step in range(0, side, DEPTH):
        sums = tl.dot(a.load([top, step]), b.load([step, left]), sums)
    out.store([top, left], sums.to(out.dtype))


@triton.jit
def transpose_blocks(out: tl.tensor, x: tl.tensor, side: tl.constexpr, block: tl.constexpr) -> None:
    row = tl.program_id(0) * block + tl.arange(0, block)[:, None]
    column = tl.program_id(1) * block + tl.arange(0, block)[None, :]
    tl.store(out + column * side + row, tl.load(x + row * side + column))


def matmul(out: Any, a: Any, b: Any, tma: bool, config: tuple[int, int, int, int]) -> None:
    rows, columns, warps, stages = config
    side = len(out)
    if tma:
        out = TensorDescriptor.from_tensor(out, [rows, columns])
        a = TensorDescriptor.from_tensor(a, [rows, DEPTH.value])
        b = TensorDescriptor.from_tensor(b, [DEPTH.value, columns])
    kernel = matmul_by_tma if tma else matmul_by_pointers
    grid = (side // rows * (side // columns),)
    kernel[grid](out, a, b, side, rows, columns, num_warps=warps, num_stages=stages)


def transpose(out: Any, x: Any, block: int, warps: int) -> None:
    blocks = len(x) // block
    transpose_blocks[(blocks, blocks)](out, x, len(x), block, num_warps=warps)
