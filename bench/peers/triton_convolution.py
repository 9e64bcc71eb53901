"""A 3 x 3 convolution in Triton, as an implicit matmul. Channels are the last axis."""

from typing import Any

import triton
import triton.language as tl
from triton_blocks import DEPTH, load_block, span, store_block
from triton_launch import Config, Variants

SIDE = tl.constexpr(8)  # with TMA, a block's rows are a square of this side from several images
CONFIGS = (
    Config(128, 128, 4, 3),
    Config(128, 256, 8, 3),
    Config(128, 256, 8, 4),
    Config(128, 128, 4, 3, tma=True),
    Config(128, 256, 8, 3, tma=True),
    Config(128, 256, 8, 4, tma=True),
)


@triton.jit
def by_pointers(
    out: tl.tensor,
    x: tl.tensor,
    weights: tl.tensor,
    images: tl.constexpr,
    height: tl.constexpr,
    width: tl.constexpr,
    channels: tl.constexpr,
    filters: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
    tma: tl.constexpr,
) -> None:
    pixels: tl.constexpr = images * height * width
    top = tl.program_id(0) // tl.cdiv(filters, columns) * rows
    left = tl.program_id(0) % tl.cdiv(filters, columns) * columns
    pixel, has_pixel = span(top, rows, pixels)
    y, across = pixel // width % height, pixel % width
    steps: tl.constexpr = (channels + DEPTH - 1) // DEPTH
    sums = tl.zeros((rows, columns), tl.float32)
    for step in range(9 * steps):
        tap, first = step // steps, step % steps * DEPTH
        dy, dx = tap // 3 - 1, tap % 3 - 1
        inside = (y + dy >= 0) & (y + dy < height) & (across + dx >= 0) & (across + dx < width)
        channel, has_channel = span(first, DEPTH, channels)
        places = (pixel + dy * width + dx)[:, None] * channels + channel[None, :]
        x_block = tl.load(x + places, (inside & has_pixel)[:, None] & has_channel[None, :], 0)
        matrix = weights + tap * (channels * filters)
        block = load_block(matrix, first, left, channels, filters, DEPTH, columns, tma)
        sums = tl.dot(x_block, block, sums)
    store_block(out, sums, top, left, pixels, filters, tma)


@triton.jit
def by_tma(
    out: tl.tensor,
    x: tl.tensor,
    weights: tl.tensor,
    images: tl.constexpr,
    height: tl.constexpr,
    width: tl.constexpr,
    channels: tl.constexpr,
    filters: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
    tma: tl.constexpr,
) -> None:
    """TMA reads zeros outside an image, which is the padding."""
    stack: tl.constexpr = rows // (SIDE * SIDE)
    across = tl.program_id(0) // tl.cdiv(filters, columns) * SIDE
    left = tl.program_id(0) % tl.cdiv(filters, columns) * columns
    y, image = tl.program_id(1) * SIDE, tl.program_id(2) * stack
    steps: tl.constexpr = (channels + DEPTH - 1) // DEPTH
    sums = tl.zeros((rows, columns), tl.float32)
    for step in range(9 * steps):
        tap, first = step // steps, step % steps * DEPTH
        x_block = x.load([image, y + tap // 3 - 1, across + tap % 3 - 1, first])
        block = weights.load([tap, first, left])
        sums = tl.dot(x_block.reshape(rows, DEPTH), block.reshape(DEPTH, columns), sums)
    out.store([image, y, across, left], sums.to(out.dtype).reshape(stack, SIDE, SIDE, columns))


def variants(out: Any, x: Any, weights: Any) -> Variants:
    images, height, width, filters = out.shape
    side, depth = SIDE.value, DEPTH.value
    made = {}
    for config in CONFIGS:
        stack = config.rows // side**2
        grid: tuple[int, ...] = (config.blocks(images * height * width, filters),)
        if config.tma:
            across = triton.cdiv(width, side) * triton.cdiv(filters, config.columns)
            grid = (across, triton.cdiv(height, side), triton.cdiv(images, stack))
        made[str(config)] = config.launch(
            by_tma if config.tma else by_pointers,
            grid,
            config.operand(out, stack, side, side, config.columns),
            config.operand(x, stack, side, side, depth),
            config.operand(weights, 1, depth, config.columns),
            *x.shape,
            filters,
        )
    return made
