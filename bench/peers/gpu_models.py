"""The kernel library on the shapes of real models, which lie beside the round ones."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from binding import Client
from cube import library
from library_cases import FEWEST_CALLS, Case, attention, matmul, normal, repeated, sets_for
from q4_blocks import random_q4
from timing import Row, compare, compare_unlike, fastest_copy

LENGTH = 4096


def cases(client: Client) -> Iterator[Case]:
    for rows in (8, 32, 128, 512):
        yield matmul(client, "bf16", rows, 4096, 14336, "NT")
        yield matmul(client, "bf16", rows, 6144, 4096, "NT")
    for epilogue in ("", "bias", "bias and GELU"):
        yield matmul(client, "bf16", 16384, 3072, 768, "NT", epilogue)
    yield matmul(client, "bf16", 768, 768, 16384, "TN")
    yield matmul(client, "bf16", 128, 128, 262144, "TN")
    yield matmul(client, "bf16", 32, 32, 32, "NN", batch=16384)
    yield matmul(client, "tf32", 4096, 4096, 4096, "NN")
    for dim in (56, 72, 96, 120, 192, 256):
        yield attention(client, (2, 16, LENGTH, dim), LENGTH, 16, causal=True)
    yield attention(client, (1, 32, 1, 128), 1024, 8)
    yield attention(client, (64, 32, 1, 128), 2048, 8)


def compare_option(client: Client, name: str, tensors: list[Any], seen: Any, **given: Any) -> None:
    """Beside the plain causal call, for each pair of a query and a key that is seen."""
    out, q, k, v = tensors
    scores = q[:, :1].float() @ k[:, :1].float().mT * q.shape[3] ** -0.5
    if cap := given.get("soft_cap"):
        scores = cap * torch.tanh(scores / cap)
    expected = scores.masked_fill(~seen, -torch.inf).softmax(3) @ v[:, :1].float()
    ours, plain = (
        client.graph(
            [client.bind(library.attention, *tensors, causal=True, **options)] * FEWEST_CALLS
        )
        for options in (given, {})
    )
    all_pairs = LENGTH * (LENGTH + 1) // 2
    pairs = int(seen.sum()) if "window" in given else all_pairs
    amount = FEWEST_CALLS * 4 * out.numel() * pairs / LENGTH
    row = Row(
        f"model attention 2x16x4096x128, {name}", ours, out[:, :1], expected, amount, "TFLOP/s"
    )
    compare_unlike(client, row, "the plain call", plain, all_pairs / pairs)


def compare_scales(client: Client, kind: str, m: int, n: int, k: int) -> None:
    """Beside the same matmul without scales for its rows and columns."""
    out, a, b = torch.empty(m, n, dtype=torch.bfloat16), normal(kind, m, k), normal(kind, n, k).T
    rows, columns = torch.rand(m), torch.rand(n)
    ours, plain = (
        client.graph([client.bind(library.matmul, out, a, b, **options)] * FEWEST_CALLS)
        for options in ({"row_scales": rows, "column_scales": columns}, {})
    )
    name = f"model matmul {kind} {m}x{n}x{k} NT, scales"
    expected = a.float() @ b.float() * rows[:, None] * columns
    row = Row(name, ours, out, expected, FEWEST_CALLS * 2 * m * n * k, "TFLOP/s")
    compare_unlike(client, row, "the plain call", plain, 1)


def compare_q4_matvec(client: Client, rows: int, columns: int) -> None:
    """The example's bytes of weights, beside those that a large copy reads and writes."""
    weights, values = random_q4(rows, columns // 32)
    x, y = torch.randn(columns), torch.empty(rows)
    sets = repeated([weights.clone() for _ in range(sets_for(weights.nbytes))])
    ours = client.graph(
        [client.bind(client.example("launch_example_q4_matvec"), y, each, x) for each in sets]
    )
    amount = len(sets) * weights.nbytes
    copy, copied = fastest_copy(client)
    name = f"model q4_matvec.cu {rows}x{columns}"
    row = Row(name, ours, y, values @ x, amount, tolerance=1e-2)
    compare_unlike(client, row, "a copy", copy, copied / amount)


def run(build: Path) -> None:
    torch.set_default_device("cuda")
    client = Client(build, "cuda")
    for case in cases(client):
        compare(client, replace(case.row, name=f"model {case.row.name}"), case.peer, case.variants)
    compare_scales(client, "bf16", 16384, 3072, 768)
    compare_scales(client, "e4m3", 4096, 4096, 4096)
    compare_q4_matvec(client, 14336, 4096)
    compare_q4_matvec(client, 28672, 8192)

    tensors = [normal("bf16", 2, 16, LENGTH, 128) for _ in range(4)]
    causal = torch.ones(LENGTH, LENGTH, dtype=torch.bool).tril()
    kept = (torch.rand(LENGTH, LENGTH) < 0.9).fill_diagonal_(True)
    mask = torch.where(kept, 0, -torch.inf).bfloat16()
    compare_option(client, "window 1024", tensors, causal.triu(-1023), window=1024)
    compare_option(client, "soft cap", tensors, causal, soft_cap=2.0)
    compare_option(client, "mask", tensors, causal & kept, mask=mask)
