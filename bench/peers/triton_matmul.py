"""out = a x b in Triton."""

from typing import Any

import triton
import triton.language as tl
from triton_blocks import DEPTH, corner, load_block, store_block
from triton_launch import Config, Variants, processors

CONFIGS = (
    Config(128, 256, 8, 3),
    Config(128, 256, 8, 4),
    Config(128, 128, 4, 3, tma=True),
    Config(128, 256, 8, 3, tma=True),
    Config(128, 256, 8, 4, tma=True),
)
PERSISTENT = Config(128, 256, 8, 3, tma=True)


@triton.jit
def one_block(
    index: tl.tensor,
    out: tl.tensor,
    a: tl.tensor,
    b: tl.tensor,
    m: tl.constexpr,
    n: tl.constexpr,
    k: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
    tma: tl.constexpr,
) -> None:
    top, left = corner(index, m, n, rows, columns)
    sums = tl.zeros((rows, columns), tl.float32)
    for step in range(0, k, DEPTH):
        a_block = load_block(a, top, step, m, k, rows, DEPTH, tma)
        sums = tl.dot(a_block, load_block(b, step, left, k, n, DEPTH, columns, tma), sums)
    store_block(out, sums, top, left, m, n, tma)


@triton.jit
def matmul(
    out: tl.tensor,
    a: tl.tensor,
    b: tl.tensor,
    m: tl.constexpr,
    n: tl.constexpr,
    k: tl.constexpr,
    persistent: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
    tma: tl.constexpr,
) -> None:
    if persistent:
        blocks = tl.cdiv(m, rows) * tl.cdiv(n, columns)
        for index in tl.range(tl.program_id(0), blocks, tl.num_programs(0), flatten=True):
            one_block(index, out, a, b, m, n, k, rows, columns, tma)
    else:
        one_block(tl.program_id(0), out, a, b, m, n, k, rows, columns, tma)


def variants(out: Any, a: Any, b: Any) -> Variants:
    made = {}
    for config, persistent in (*((each, False) for each in CONFIGS), (PERSISTENT, True)):
        operands = (
            config.operand(out, config.rows, config.columns),
            config.operand(a, config.rows, DEPTH.value),
            config.operand(b, DEPTH.value, config.columns),
        )
        grid = (processors() if persistent else config.blocks(*out.shape),)
        name = f"{config}, persistent" if persistent else str(config)
        made[name] = config.launch(matmul, grid, *operands, *out.shape, len(b), persistent)
    return made
