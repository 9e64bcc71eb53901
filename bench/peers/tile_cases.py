"""For each tile example: its random operands, its reference in f32, and its Triton variants."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import triton_attention
import triton_convolution
import triton_cross_entropy
import triton_grouped_matmul
import triton_matmul
import triton_q4_matmul
import triton_rms_norm_backward
import triton_rotary
import triton_swiglu
from torch.nn import functional
from triton_launch import Variants, processors

CALLS = 3  # in one graph


@dataclass
class Case:
    """`calls` holds the arguments of each call in a graph, with the outputs first. `expected` gives
    the last call's outputs. One call counts as `amount` operations or bytes."""

    calls: list[tuple[Any, ...]]
    expected: Callable[[], tuple[Any, ...]]
    variants: Callable[..., Variants]
    amount: float
    unit: str = "TFLOP/s"
    scratch: tuple[Any, ...] = ()  # further arguments of cube's launcher


def normal(*shape: int, deviation: float = 1) -> Any:
    return torch.empty(shape, dtype=torch.bfloat16).normal_(0, deviation)


def empty(*shape: int) -> Any:
    return torch.empty(shape, dtype=torch.bfloat16)


def matmul(m: int, n: int, k: int) -> Case:
    """As in gpu/matmul.c, each call has its own operands, so that none finds them in L2."""
    calls = [
        (empty(m, n), empty(m, k).uniform_(-4, 4), empty(k, n).uniform_(-4, 4))
        for _ in range(CALLS)
    ]
    _, a, b = calls[-1]
    return Case(calls, lambda: (a.float() @ b.float(),), triton_matmul.variants, 2 * m * n * k)


def attention(heads: int, length: int, dim: int, window: int | None = None) -> Case:
    reach = min(window or length, length)
    q, k, v = (normal(heads, length, dim) for _ in range(3))

    def expected() -> tuple[Any, ...]:
        age = torch.arange(length)[:, None] - torch.arange(length)
        hidden = (age < 0) | (age >= reach)
        out = torch.empty(q.shape)
        for head in range(heads):
            scores = q[head].float() @ k[head].float().T * dim**-0.5
            out[head] = scores.masked_fill_(hidden, -torch.inf).softmax(1) @ v[head].float()
        return (out,)

    pairs = length * reach - reach * (reach - 1) // 2
    calls = [(torch.empty_like(q), q, k, v, reach)] * CALLS
    return Case(calls, expected, triton_attention.variants, 4 * heads * pairs * dim)


def swiglu(m: int, n: int, k: int) -> Case:
    x = normal(m, k)
    gate, up = (normal(n, k, deviation=k**-0.5) for _ in range(2))

    def expected() -> tuple[Any, ...]:
        return (functional.silu(x.float() @ gate.float().T) * (x.float() @ up.float().T),)

    calls = [(empty(m, n), x, gate, up)] * CALLS
    return Case(calls, expected, triton_swiglu.variants, 4 * m * n * k)


def q4_matmul(m: int, n: int, k: int) -> Case:
    run = triton_q4_matmul.RUN.value
    x = normal(m, k)
    weights = torch.randint(256, (n, k // 2), dtype=torch.uint8)
    scales = empty(n, k // run).uniform_(0.01, 0.1)

    def expected() -> tuple[Any, ...]:
        nibbles = torch.stack((weights & 15, weights >> 4), 2).view(n, -1, run)
        unpacked = ((nibbles.float() - 8) * scales.float()[:, :, None]).bfloat16()
        return (x.float() @ unpacked.view(n, k).float().T,)

    calls = [(empty(m, n), x, weights, scales)] * CALLS
    return Case(calls, expected, triton_q4_matmul.variants, 2 * m * n * k)


def grouped_matmul(tokens: int, n: int, k: int, count: int = 8, chosen: int = 2) -> Case:
    """Each token goes to `chosen` of `count` experts. The padding does not count as work."""
    run = triton_grouped_matmul.RUN
    x, weights = normal(tokens, k), normal(count, n, k)
    choices = torch.rand(tokens, count).topk(chosen).indices
    groups = [(choices == expert).any(1).nonzero()[:, 0] for expert in range(count)]
    groups = [functional.pad(group, (0, -len(group) % run), value=tokens) for group in groups]
    picks = torch.cat(groups).int()
    owners = [expert for expert, group in enumerate(groups) for _ in range(len(group) // run)]
    experts = torch.tensor(owners, dtype=torch.int32)

    def expected() -> tuple[Any, ...]:
        padded = functional.pad(x.float(), (0, 0, 0, 1))
        return (torch.cat([padded[group] @ w.float().T for group, w in zip(groups, weights)]),)

    calls = [(empty(len(picks), n), x, weights, picks, experts)] * CALLS
    return Case(calls, expected, triton_grouped_matmul.variants, 2 * chosen * tokens * n * k)


def convolution(images: int, height: int, width: int, channels: int, filters: int) -> Case:
    x, weights = normal(images, height, width, channels), normal(9, channels, filters)
    out = empty(images, height, width, filters)

    def expected() -> tuple[Any, ...]:
        padded = functional.pad(x.float(), (0, 0, 1, 1, 1, 1))
        sums = torch.zeros(out.shape)
        for tap in range(9):
            dy, dx = divmod(tap, 3)
            sums += padded[:, dy : dy + height, dx : dx + width].contiguous() @ weights[tap].float()
        return (sums,)

    calls = [(out, x, weights)] * CALLS
    return Case(calls, expected, triton_convolution.variants, 18 * out.numel() * channels)


def cross_entropy(rows: int, columns: int) -> Case:
    """The logits are spread widely, or the labels' -1 would be nearly all of the gradient."""
    logits = normal(rows, columns, deviation=4)
    labels = torch.randint(columns, (rows,), dtype=torch.int32)

    def expected() -> tuple[Any, ...]:
        logs = logits.float().log_softmax(1)
        at_labels = (torch.arange(rows), labels.long())
        losses = -logs[at_labels]
        logs.exp_()[at_labels] -= 1
        return losses, logs

    calls = [(torch.empty(rows), torch.empty_like(logits), logits, labels)] * CALLS
    return Case(calls, expected, triton_cross_entropy.variants, 2 * logits.nbytes, "GB/s")


def rms_norm_backward(rows: int, columns: int) -> Case:
    """dy leans towards x, or the term of dx that comes from the norm would be too small to check."""
    x, weight = normal(rows, columns, deviation=2), empty(columns).uniform_(0.5, 1.5)
    dy = normal(rows, columns) + x / 4
    scales = x.float().square().mean(1).add(1e-5).rsqrt()

    def expected() -> tuple[Any, ...]:
        normed, slopes = x.float() * scales[:, None], dy.float() * weight.float()
        dx = (slopes - normed * (slopes * normed).mean(1, keepdim=True)) * scales[:, None]
        return dx, (dy.float() * normed).sum(0)

    calls = [(torch.empty_like(x), torch.empty(columns), dy, x, weight, scales)] * CALLS
    shares = torch.empty(2 * processors(), columns)
    return Case(calls, expected, triton_rms_norm_backward.variants, 3 * x.nbytes, "GB/s", (shares,))


def rotary(tokens: int, heads: int, dim: int) -> Case:
    q = normal(tokens, heads, dim)
    angles = torch.arange(tokens)[:, None] * 10000 ** (torch.arange(dim // 2) * (-2 / dim))
    cosines, sines = angles.cos(), angles.sin()

    def expected() -> tuple[Any, ...]:
        low, high = q.float().chunk(2, 2)
        cosine, sine = cosines[:, None], sines[:, None]
        return (torch.cat((low * cosine - high * sine, high * cosine + low * sine), 2),)

    calls = [(torch.empty_like(q), q, cosines, sines)] * CALLS
    return Case(calls, expected, triton_rotary.variants, 2 * (q.nbytes + sines.nbytes), "GB/s")
