"""Softmax and the norms in Triton, with one program for each row, in two variants."""

from functools import partial
from typing import Any

import triton
import triton.language as tl
from binding import Run

EPS = tl.constexpr(1e-5)
WIDEST_BLOCK = 32768
LOOPS = ((2048, 8), (4096, 16), (8192, 16), (8192, 32))  # elements a step, and warps


@triton.jit
def finish(
    values: tl.tensor,
    shift: tl.tensor,
    scale: tl.tensor,
    weights: tl.tensor,
    biases: tl.tensor,
    inside: tl.tensor,
    kind: tl.constexpr,
) -> tl.tensor:
    """`shift` is the row's maximum or its mean."""
    if kind == "softmax":
        result = tl.exp(values - shift) * scale
    elif kind == "layer norm":
        result = (values - shift) * scale * tl.load(weights, inside) + tl.load(biases, inside)
    else:
        result = values * scale * tl.load(weights, inside)
    return result


@triton.jit
def whole_row(
    x: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    out: tl.tensor,
    columns: tl.tensor,
    kind: tl.constexpr,
    block: tl.constexpr,
) -> None:
    """Reads a row once, and holds it in registers."""
    column = tl.arange(0, block)
    inside = column < columns
    places = tl.program_id(0).to(tl.int64) * columns + column
    row = tl.load(x + places, inside, -float("inf") if kind == "softmax" else 0).to(tl.float32)
    if kind == "softmax":
        powers = tl.exp(row - tl.max(row))
        result = powers * (1 / tl.sum(powers))
    else:
        mean = tl.sum(row) / columns if kind == "layer norm" else 0.0
        scale = tl.rsqrt(tl.sum(row * row) / columns - mean * mean + EPS)
        result = finish(row, mean, scale, weight + column, bias + column, inside, kind)
    tl.store(out + places, result, inside)


@triton.jit
def in_steps(
    x: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    out: tl.tensor,
    columns: tl.tensor,
    kind: tl.constexpr,
    block: tl.constexpr,
    aligned: tl.constexpr,
) -> None:
    """Reads a row twice, the second time from L2. Its softmax is the online one.

    Triton uses 16-byte accesses only where it can prove them aligned. So the steps cover the row's
    aligned body, and the up to 7 elements at either end are one small block, `edge`.
    """
    padding: tl.constexpr = -float("inf") if kind == "softmax" else 0
    start = tl.program_id(0).to(tl.int64) * columns
    body = start if aligned else tl.multiple_of((start + 7) // 8 * 8, 8)
    head = 0 if aligned else (body - start).to(tl.int32)
    length = columns if aligned else tl.multiple_of((columns - head) // 8 * 8, 8)
    lane = tl.arange(0, 16)
    edge = tl.where(lane < 8, lane, head + length + lane - 8)
    on_edge = tl.where(lane < 8, lane < head, edge < columns)
    ends = tl.load(x + start + edge, on_edge, padding).to(tl.float32)

    top = tl.maximum(tl.max(ends), -1e30)
    sums = tl.zeros((block,), tl.float32)
    squares = tl.zeros((block,), tl.float32)
    for step in range(0, length, block):
        at = step + tl.arange(0, block)
        part = tl.load(x + body + at, at < length, padding, eviction_policy="evict_last")
        values = part.to(tl.float32)
        if kind == "softmax":
            higher = tl.maximum(top, tl.max(values))
            sums = sums * tl.exp(top - higher) + tl.exp(values - higher)
            top = higher
        else:
            sums += values
            squares += values * values

    if kind == "softmax":
        shift = top
        scale = 1 / (tl.sum(sums) + tl.sum(tl.exp(ends - top)))
    else:
        shift = (tl.sum(sums) + tl.sum(ends)) / columns if kind == "layer norm" else 0.0
        scale = tl.rsqrt((tl.sum(squares) + tl.sum(ends * ends)) / columns - shift * shift + EPS)

    ends = finish(ends, shift, scale, weight + edge, bias + edge, on_edge, kind)
    tl.store(out + start + edge, ends, on_edge)
    for step in range(0, length, block):
        at = step + tl.arange(0, block)
        inside = at < length
        values = tl.load(x + body + at, inside, eviction_policy="evict_first").to(tl.float32)
        values = finish(values, shift, scale, weight + head + at, bias + head + at, inside, kind)
        tl.store(out + body + at, values, inside, eviction_policy="evict_first")


def launch(kernel: Any, tensors: tuple[Any, ...], *constants: object, warps: int) -> None:
    rows, columns = tensors[0].shape
    kernel[(rows,)](*tensors, columns, *constants, num_warps=warps)


def variants(kind: str, tensors: tuple[Any, ...]) -> dict[str, Run]:
    """The tensors are x, weight, bias and out."""
    columns = tensors[0].shape[1]
    block = triton.next_power_of_2(columns)
    made: dict[str, Run] = {}
    for warps in (1, 2, 4, 8, 16, 32):
        if block <= WIDEST_BLOCK and 8 <= block // (32 * warps) <= 64:
            made[f"a whole row, {warps} warps"] = partial(
                launch, whole_row, tensors, kind, block, warps=warps
            )
    for step, warps in LOOPS:
        if columns > 4096:
            made[f"steps of {step}, {warps} warps"] = partial(
                launch, in_steps, tensors, kind, step, columns % 16 == 0, warps=warps
            )
    return made
