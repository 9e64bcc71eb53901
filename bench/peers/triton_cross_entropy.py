"""Cross entropy and its gradient in Triton, with one program for each row, in two forms."""

from typing import Any

import triton
import triton.language as tl
from triton_launch import Launch, Variants

WIDEST_BLOCK = 32768
LOOPS = ((8192, 16), (8192, 32), (16384, 32), (32768, 32))  # elements a step, and warps


@triton.jit
def whole_row(
    losses: tl.tensor,
    gradient: tl.tensor,
    logits: tl.tensor,
    labels: tl.tensor,
    columns: tl.constexpr,
    block: tl.constexpr,
) -> None:
    """Reads a row once, and holds it in registers."""
    start = tl.program_id(0).to(tl.int64) * columns
    column = tl.arange(0, block)
    label = tl.load(labels + tl.program_id(0))
    row = tl.load(logits + start + column, column < columns, -float("inf")).to(tl.float32)
    picked = tl.load(logits + start + label).to(tl.float32)
    top = tl.max(row)
    powers = tl.exp(row - top)
    total = tl.sum(powers)
    tl.store(gradient + start + column, powers * (1 / total), column < columns)
    finish(losses, gradient + start + label, picked, top + tl.log(total))


@triton.jit
def in_steps(
    losses: tl.tensor,
    gradient: tl.tensor,
    logits: tl.tensor,
    labels: tl.tensor,
    columns: tl.constexpr,
    block: tl.constexpr,
) -> None:
    """Reads a row twice, the second time from L2. As in triton_rows.py, the steps cover the row's
    aligned body, and the up to 7 elements at either end are one small block."""
    start = tl.program_id(0).to(tl.int64) * columns
    label = tl.load(labels + tl.program_id(0))
    body = tl.multiple_of((start + 7) // 8 * 8, 8)
    head = (body - start).to(tl.int32)
    length = tl.multiple_of((columns - head) // 8 * 8, 8)
    lane = tl.arange(0, 16)
    edge = tl.where(lane < 8, lane, head + length + lane - 8)
    on_edge = tl.where(lane < 8, lane < head, edge < columns)
    ends = tl.load(logits + start + edge, on_edge, -float("inf")).to(tl.float32)
    picked = tl.load(logits + start + label).to(tl.float32)

    top = tl.maximum(tl.max(ends), -1e30)
    total = tl.sum(tl.exp(ends - top))
    for step in range(0, length, block):
        at = step + tl.arange(0, block)
        part = tl.load(logits + body + at, at < length, -float("inf"), eviction_policy="evict_last")
        values = part.to(tl.float32)
        higher = tl.maximum(top, tl.max(values))
        total = total * tl.exp(top - higher) + tl.sum(tl.exp(values - higher))
        top = higher

    shift = top + tl.log(total)
    tl.store(gradient + start + edge, tl.exp(ends - shift), on_edge)
    for step in range(0, length, block):
        at = step + tl.arange(0, block)
        part = tl.load(logits + body + at, at < length, eviction_policy="evict_first")
        shares = tl.exp(part.to(tl.float32) - shift)
        tl.store(gradient + body + at, shares, at < length, eviction_policy="evict_first")
    finish(losses, gradient + start + label, picked, shift)


@triton.jit
def finish(losses: tl.tensor, at_label: tl.tensor, picked: tl.tensor, shift: tl.tensor) -> None:
    tl.debug_barrier()  # another thread has stored the label's share
    tl.store(at_label, tl.exp(picked - shift) - 1)
    tl.store(losses + tl.program_id(0), shift - picked)


def variants(losses: Any, gradient: Any, logits: Any, labels: Any) -> Variants:
    rows, columns = logits.shape
    given = (losses, gradient, logits, labels, columns)
    made = {
        f"steps of {step}, {warps} warps": [Launch(in_steps, (rows,), (*given, step), warps)]
        for step, warps in LOOPS
    }
    block = triton.next_power_of_2(columns)
    for warps in (16, 32) if block <= WIDEST_BLOCK else ():
        made[f"a whole row, {warps} warps"] = [Launch(whole_row, (rows,), (*given, block), warps)]
    return made
