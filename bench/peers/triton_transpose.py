"""A transpose in Triton, for packed squares whose side the blocks divide."""

from typing import Any

import triton
import triton.language as tl


@triton.jit
def transpose_blocks(out: tl.tensor, x: tl.tensor, side: tl.constexpr, block: tl.constexpr) -> None:
    row = tl.program_id(0) * block + tl.arange(0, block)[:, None]
    column = tl.program_id(1) * block + tl.arange(0, block)[None, :]
    tl.store(out + column * side + row, tl.load(x + row * side + column))


def transpose(out: Any, x: Any, block: int, warps: int) -> None:
    blocks = len(x) // block
    transpose_blocks[(blocks, blocks)](out, x, len(x), block, num_warps=warps)
