"""out = silu(x gate^T) * (x up^T) in Triton, with both matmuls in one loop."""

from typing import Any

import triton
import triton.language as tl
from triton_blocks import DEPTH, corner, load_block, store_block
from triton_launch import Config, Variants

CONFIGS = (
    Config(128, 128, 8, 3),
    Config(128, 128, 8, 4),
    Config(128, 64, 4, 3, tma=True),
    Config(128, 128, 8, 3, tma=True),
    Config(128, 128, 8, 4, tma=True),
)


@triton.jit
def swiglu(
    out: tl.tensor,
    x: tl.tensor,
    gate: tl.tensor,
    up: tl.tensor,
    m: tl.constexpr,
    n: tl.constexpr,
    k: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
    tma: tl.constexpr,
) -> None:
    top, left = corner(tl.program_id(0), m, n, rows, columns)
    gates = tl.zeros((rows, columns), tl.float32)
    ups = tl.zeros((rows, columns), tl.float32)
    for step in range(0, k, DEPTH):
        x_block = load_block(x, top, step, m, k, rows, DEPTH, tma)
        gate_block = load_block(gate, left, step, n, k, columns, DEPTH, tma)
        up_block = load_block(up, left, step, n, k, columns, DEPTH, tma)
        gates = tl.dot(x_block, gate_block.T, gates)
        ups = tl.dot(x_block, up_block.T, ups)
    store_block(out, gates * tl.sigmoid(gates) * ups, top, left, m, n, tma)


def variants(out: Any, x: Any, gate: Any, up: Any) -> Variants:
    return {
        str(config): config.launch(
            swiglu,
            (config.blocks(*out.shape),),
            config.operand(out, config.rows, config.columns),
            config.operand(x, config.rows, DEPTH.value),
            config.operand(gate, config.columns, DEPTH.value),
            config.operand(up, config.columns, DEPTH.value),
            *out.shape,
            x.shape[1],
        )
        for config in CONFIGS
    }
