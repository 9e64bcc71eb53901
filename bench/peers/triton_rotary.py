"""Rotary embedding in Triton. A program turns some heads of one token."""

from typing import Any

import triton
import triton.language as tl
from triton_blocks import span
from triton_launch import Launch, Variants

CONFIGS = ((8, 2), (16, 4), (32, 4), (32, 8))  # heads a program, and warps


@triton.jit
def rotary(
    out: tl.tensor,
    q: tl.tensor,
    cosines: tl.tensor,
    sines: tl.tensor,
    heads: tl.constexpr,
    half: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
) -> None:
    token = tl.program_id(0) // tl.cdiv(heads, rows)
    head, has_head = span(tl.program_id(0) % tl.cdiv(heads, rows) * rows, rows, heads)
    column, has_column = span(0, columns, half)
    places = (token * heads + head[:, None]) * (2 * half) + column[None, :]
    inside = has_head[:, None] & has_column[None, :]
    low = tl.load(q + places, inside).to(tl.float32)
    high = tl.load(q + places + half, inside).to(tl.float32)
    cosine = tl.load(cosines + token * half + column, has_column)[None, :]
    sine = tl.load(sines + token * half + column, has_column)[None, :]
    tl.store(out + places, low * cosine - high * sine, inside)
    tl.store(out + places + half, high * cosine + low * sine, inside)


def variants(out: Any, q: Any, cosines: Any, sines: Any) -> Variants:
    tokens, heads, dim = q.shape
    made = {}
    for rows, warps in CONFIGS:
        given = (out, q, cosines, sines, heads, dim // 2, rows, triton.next_power_of_2(dim // 2))
        grid = (tokens * triton.cdiv(heads, rows),)
        made[f"{rows} heads, {warps} warps"] = [Launch(rotary, grid, given, warps)]
    return made
