"""The kernel library on the shapes of real models, which lie beside the round ones."""

import ctypes
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from binding import AttentionOptions, Client
from library_cases import FEWEST_CALLS, Case, attention, matmul, normal
from timing import Row, compare, compare_unlike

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
        client.in_graph(
            [client.bind("cube_attention", *tensors, ctypes.pointer(options))] * FEWEST_CALLS
        )
        for options in (AttentionOptions(causal=True, **given), AttentionOptions(causal=True))
    )
    all_pairs = LENGTH * (LENGTH + 1) // 2
    pairs = int(seen.sum()) if "window" in given else all_pairs
    amount = FEWEST_CALLS * 4 * out.numel() * pairs / LENGTH
    row = Row(
        f"model attention 2x16x4096x128, {name}", ours, out[:, :1], expected, amount, "TFLOP/s"
    )
    compare_unlike(client, row, "the plain call", plain, all_pairs / pairs)


def run(build: Path) -> None:
    torch.set_default_device("cuda")
    client = Client(build, "cuda")
    for case in cases(client):
        compare(client, replace(case.row, name=f"model {case.row.name}"), case.peer, case.variants)

    tensors = [normal("bf16", 2, 16, LENGTH, 128) for _ in range(4)]
    causal = torch.ones(LENGTH, LENGTH, dtype=torch.bool).tril()
    kept = (torch.rand(LENGTH, LENGTH) < 0.9).fill_diagonal_(True)
    mask = torch.where(kept, 0, -torch.inf).bfloat16()
    compare_option(client, "window 1024", tensors, causal.triu(-1023), window=1024)
    compare_option(client, "soft cap", tensors, causal, soft_cap=2.0)
    compare_option(client, "mask", tensors, causal & kept, mask=ctypes.pointer(client.wrap(mask)))
