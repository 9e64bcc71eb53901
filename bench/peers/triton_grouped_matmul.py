"""out[p] = x[picks[p]] weights[experts[p / 128]]^T in Triton. A pick beyond x gives zeros."""

from typing import Any

import triton
import triton.language as tl
from triton_blocks import DEPTH, corner, load_block, span, store_block
from triton_launch import Config, Variants

RUN = 128  # rows of out that share an expert
CONFIGS = (
    Config(RUN, 128, 4, 3),
    Config(RUN, 256, 8, 3),
    Config(RUN, 256, 8, 4),
    Config(RUN, 256, 8, 3, tma=True),
    Config(RUN, 256, 8, 4, tma=True),
)


@triton.jit
def grouped_matmul(
    out: tl.tensor,
    x: tl.tensor,
    weights: tl.tensor,
    picks: tl.tensor,
    experts: tl.tensor,
    tokens: tl.constexpr,
    m: tl.constexpr,
    n: tl.constexpr,
    k: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
    tma: tl.constexpr,
) -> None:
    """Hopper's TMA cannot gather, so x always comes through pointers."""
    top, left = corner(tl.program_id(0), m, n, rows, columns)
    pick = tl.load(picks + top + tl.arange(0, rows))[:, None]
    expert = tl.load(experts + top // rows)
    sums = tl.zeros((rows, columns), tl.float32)
    for step in range(0, k, DEPTH):
        along, inside = span(step, DEPTH, k)
        x_block = tl.load(x + pick * k + along[None, :], (pick < tokens) & inside[None, :], 0)
        if tma:
            block = weights.load([expert, left, step]).reshape(columns, DEPTH)
        else:
            block = load_block(weights + expert * (n * k), left, step, n, k, columns, DEPTH, False)
        sums = tl.dot(x_block, block.T, sums)
    store_block(out, sums, top, left, m, n, tma)


def variants(out: Any, x: Any, weights: Any, picks: Any, experts: Any) -> Variants:
    return {
        str(config): config.launch(
            grouped_matmul,
            (config.blocks(*out.shape),),
            config.operand(out, config.rows, config.columns),
            x,
            config.operand(weights, 1, config.columns, DEPTH.value),
            picks,
            experts,
            len(x),
            *out.shape,
            x.shape[1],
        )
        for config in CONFIGS
    }
