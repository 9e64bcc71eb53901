"""RMS norm's gradients in Triton. Each program takes many rows, and sums its own share of the
weights' gradient. A second kernel adds the shares."""

from typing import Any

import triton
import triton.language as tl
from triton_launch import Launch, Variants, processors

# Programs for each processor, warps, and stages.
CONFIGS = ((1, 16, 4), (2, 8, 1), (2, 8, 3), (2, 16, 3), (4, 8, 1))
STRIP = 32


@triton.jit
def by_rows(
    dx: tl.tensor,
    shares: tl.tensor,
    dy: tl.tensor,
    x: tl.tensor,
    weight: tl.tensor,
    scales: tl.tensor,
    rows: tl.constexpr,
    columns: tl.constexpr,
    block: tl.constexpr,
    stages: tl.constexpr,
) -> None:
    column = tl.arange(0, block)
    inside = column < columns
    weights = tl.load(weight + column, inside, 0).to(tl.float32)
    share = tl.zeros((block,), tl.float32)
    for row in tl.range(tl.program_id(0), rows, tl.num_programs(0), num_stages=stages):
        places = row * columns + column
        scale = tl.load(scales + row)
        normed = tl.load(x + places, inside, 0).to(tl.float32) * scale
        slopes = tl.load(dy + places, inside, 0).to(tl.float32)
        share += slopes * normed
        slopes *= weights
        mean = tl.sum(slopes * normed) / columns
        tl.store(dx + places, (slopes - normed * mean) * scale, inside)
    tl.store(shares + tl.program_id(0) * columns + column, share, inside)


@triton.jit
def add_shares(
    dweight: tl.tensor,
    shares: tl.tensor,
    count: tl.tensor,
    columns: tl.constexpr,
    height: tl.constexpr,
    strip: tl.constexpr,
) -> None:
    row = tl.arange(0, height)[:, None]
    column = tl.program_id(0) * strip + tl.arange(0, strip)
    inside = (row < count) & (column < columns)[None, :]
    block = tl.load(shares + row * columns + column[None, :], inside, 0)
    tl.store(dweight + column, tl.sum(block, 0), column < columns)


def variants(dx: Any, dweight: Any, dy: Any, x: Any, weight: Any, scales: Any) -> Variants:
    rows, columns = x.shape
    block = triton.next_power_of_2(columns)
    made = {}
    for each, warps, stages in CONFIGS:
        count = each * processors()
        shares = dweight.new_empty(count, columns)
        first = (dx, shares, dy, x, weight, scales, rows, columns, block, stages)
        second = (dweight, shares, count, columns, triton.next_power_of_2(count), STRIP)
        made[f"{count} programs, {warps} warps, {stages} stages"] = [
            Launch(by_rows, (count,), first, warps, stages),
            Launch(add_shares, (triton.cdiv(columns, STRIP),), second, 8),
        ]
    return made
