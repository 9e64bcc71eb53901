"""Causal flash attention with a window in Triton, on tensors of heads x length x dim.

A block's extents are powers of two. So a head such as 96 is either padded to 128, or cut into a
front of 64 and a back of 32, each with its own loads and sums.
"""

import math
from typing import Any

import triton
import triton.language as tl
from triton_blocks import span
from triton_launch import Config, Variants

# A block's rows are queries, and its columns are keys.
CONFIGS = (
    Config(128, 64, 8, 3),
    Config(64, 64, 4, 3, tma=True),
    Config(128, 64, 4, 2, tma=True),
    Config(128, 64, 8, 3, tma=True),
    Config(128, 128, 8, 3, tma=True),
)
PADDED = CONFIGS[-1]


@triton.jit
def places(first: tl.tensor, left: tl.constexpr, shape: tl.tuple, block: tl.tuple) -> tl.tuple:
    row, has_row = span(first, block[0], shape[0])
    column, has_column = span(left, block[1], shape[1])
    offsets = (tl.program_id(1) * shape[0] + row[:, None]) * shape[1] + column[None, :]
    return offsets, has_row[:, None], has_column[None, :]


@triton.jit
def fetch(
    source: tl.tensor,
    first: tl.tensor,
    left: tl.constexpr,
    shape: tl.tuple,
    block: tl.tuple,
    masked: tl.constexpr,
    tma: tl.constexpr,
) -> tl.tensor:
    if tma:
        values = source.load([tl.program_id(1), first, left]).reshape(block[0], block[1])
    else:
        offsets, has_row, has_column = places(first, left, shape, block)
        values = tl.load(source + offsets, has_row & has_column if masked else has_column, 0)
    return values


@triton.jit
def put(
    out: tl.tensor,
    values: tl.tensor,
    first: tl.tensor,
    left: tl.constexpr,
    shape: tl.tuple,
    tma: tl.constexpr,
) -> None:
    if tma:
        out.store([tl.program_id(1), first, left], values.to(out.dtype)[None, :, :])
    else:
        offsets, has_row, has_column = places(first, left, shape, values.shape)
        tl.store(out + offsets, values, has_row & has_column)


@triton.jit
def attention(
    out: tl.tensor,
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    out_back: tl.tensor,
    q_back: tl.tensor,
    k_back: tl.tensor,
    v_back: tl.tensor,
    length: tl.constexpr,
    dim: tl.constexpr,
    window: tl.constexpr,
    scale: tl.constexpr,
    front: tl.constexpr,
    back: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
    tma: tl.constexpr,
) -> None:
    top = (tl.num_programs(0) - 1 - tl.program_id(0)) * rows  # the longest blocks start first
    queries = fetch(q, top, 0, (length, dim), (rows, front), True, tma)
    sums = tl.zeros((rows, front), tl.float32)
    if back:
        queries_back = fetch(q_back, top, front, (length, dim), (rows, back), True, tma)
        sums_back = tl.zeros((rows, back), tl.float32)
    highest = tl.full((rows,), -1e30, tl.float32)
    total = tl.zeros((rows,), tl.float32)

    # Three phases: the window's edge, the keys that every query sees, and the diagonal.
    oldest = tl.maximum(top - window + 1, 0) // columns * columns
    clear = tl.minimum(tl.cdiv(tl.maximum(top + rows - window, 0), columns) * columns, top)
    ends = (oldest, clear if window < length else 0, top, tl.minimum(top + rows, length))
    for phase in tl.static_range(0 if window < length else 1, 3):
        for first in range(ends[phase], ends[phase + 1], columns):
            keys = fetch(k, first, 0, (length, dim), (columns, front), phase == 2, tma)
            scores = tl.dot(queries, keys.T)
            if back:
                keys_back = fetch(
                    k_back, first, front, (length, dim), (columns, back), phase == 2, tma
                )
                scores = tl.dot(queries_back, keys_back.T, scores)
            if phase != 1:
                age = (top + tl.arange(0, rows))[:, None] - (first + tl.arange(0, columns))[None, :]
                seen = (age >= 0) & (age < window) if window < length else age >= 0
                scores = tl.where(seen, scores, -float("inf"))
            higher = tl.maximum(highest, tl.max(scores, 1) * scale)
            powers = tl.exp2(scores * scale - higher[:, None])
            fade = tl.exp2(highest - higher)
            total = total * fade + tl.sum(powers, 1)
            highest = higher
            values = fetch(v, first, 0, (length, dim), (columns, front), phase == 2, tma)
            shares = powers.to(values.dtype)
            sums = tl.dot(shares, values, sums * fade[:, None])
            if back:
                values_back = fetch(
                    v_back, first, front, (length, dim), (columns, back), phase == 2, tma
                )
                sums_back = tl.dot(shares, values_back, sums_back * fade[:, None])

    put(out, sums * (1 / total)[:, None], top, 0, (length, dim), tma)
    if back:
        put(out_back, sums_back * (1 / total)[:, None], top, front, (length, dim), tma)


def variants(out: Any, q: Any, k: Any, v: Any, window: int) -> Variants:
    heads, length, dim = q.shape
    padded = triton.next_power_of_2(dim)
    plans = [(config, padded, 0) for config in CONFIGS]
    if dim != padded:
        cut = (padded // 2, max(triton.next_power_of_2(dim - padded // 2), 16))
        plans = [*((config, *cut) for config in CONFIGS), (PADDED, padded, 0)]
    scale = math.log2(math.e) / math.sqrt(dim)
    made = {}
    for config, front, back in plans:
        heights = (config.rows, config.rows, config.columns, config.columns)
        operands = [
            config.operand(tensor, 1, height, width)
            for width in (front, back or front)
            for tensor, height in zip((out, q, k, v), heights)
        ]
        grid = (triton.cdiv(length, config.rows), heads)
        name = f"{config}, heads cut in two" if back else str(config)
        made[name] = config.launch(
            attention, grid, *operands, length, dim, window, scale, front, back
        )
    return made
