"""out = x W^T in Triton, where W has 4 bits an element and a scale for each run of 128."""

from typing import Any

import triton
import triton.language as tl
from triton_blocks import corner, load_block, span, store_block
from triton_launch import Config, Variants

RUN = tl.constexpr(128)

# With a step's depth, and whether it sums out^T. wgmma takes only its first operand from
# registers, so that form spares the unpacked weights a trip through shared memory.
CONFIGS = (
    (Config(256, 128, 8, 4), 64, True),
    (Config(256, 128, 8, 4, tma=True), 64, True),
    (Config(256, 128, 8, 3, tma=True), 128, True),
    (Config(256, 64, 4, 3, tma=True), 64, True),
    (Config(128, 128, 4, 4, tma=True), 64, True),
    (Config(256, 128, 8, 3, tma=True), 64, False),
)


@triton.jit
def centred(nibbles: tl.tensor) -> tl.tensor:
    """nibble - 8, with no conversion: 0x4300 is 128 in bf16, whose last bit is worth 1."""
    biased = (nibbles.to(tl.uint16) | 0x4300).to(tl.bfloat16, bitcast=True)
    return biased - tl.full((), 136, tl.bfloat16)


@triton.jit
def q4_matmul(
    out: tl.tensor,
    x: tl.tensor,
    weights: tl.tensor,
    scales: tl.tensor,
    m: tl.constexpr,
    n: tl.constexpr,
    k: tl.constexpr,
    depth: tl.constexpr,
    transposed: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
    tma: tl.constexpr,
) -> None:
    top, left = corner(tl.program_id(0), m, n, rows, columns)
    column, has_column = span(left, columns, n)
    sums = tl.zeros((columns, rows) if transposed else (rows, columns), tl.float32)
    for step in range(0, k, depth):
        x_block = load_block(x, top, step, m, k, rows, depth, tma)
        pairs = load_block(weights, left, step // 2, n, k // 2, columns, depth // 2, tma)
        scale = tl.load(scales + column * (k // RUN) + step // RUN, has_column, 0)
        unpacked = tl.interleave(centred(pairs & 15), centred(pairs >> 4)) * scale[:, None]
        if transposed:
            sums = tl.dot(unpacked, x_block.T, sums)
        else:
            sums = tl.dot(x_block, unpacked.T, sums)
    store_block(out, sums.T if transposed else sums, top, left, m, n, tma)


def variants(out: Any, x: Any, weights: Any, scales: Any) -> Variants:
    return {
        f"{config}, depth {depth}{', transposed' if transposed else ''}": config.launch(
            q4_matmul,
            (config.blocks(*out.shape),),
            config.operand(out, config.rows, config.columns),
            config.operand(x, config.rows, depth),
            config.operand(weights, config.columns, depth // 2),
            scales,
            *out.shape,
            x.shape[1],
            depth,
            transposed,
        )
        for config, depth, transposed in CONFIGS
    }
