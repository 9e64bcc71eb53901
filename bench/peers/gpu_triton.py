"""cube beside the fastest of several Triton kernels and PyTorch's own, on the same tensors."""

from functools import partial
from pathlib import Path

import rows
import torch
import triton
import triton_rows
import triton_transpose
from binding import Client, Run
from timing import compare

PEER = "Triton or PyTorch"
SIDE = 16384


def compare_rows(client: Client) -> None:
    widths = (1024, 4096, 12288, 32768, 50257)
    for kind, row, tensors in rows.row_operations(client, torch.bfloat16, SIDE * SIDE, widths):
        eager: dict[str, Run] = {"PyTorch": partial(rows.EAGER[kind], *tensors)}
        compare(client, row, PEER, eager | triton_rows.variants(kind, tensors))


def compare_matrix(client: Client) -> None:
    x = torch.randn(SIDE, SIDE, device="cuda")
    row = rows.transpose_row(client, x)
    variants: dict[str, Run] = {
        f"blocks of {block}, {warps} warps": partial(
            triton_transpose.transpose, row.out, x, block, warps
        )
        for block, warps in ((32, 4), (64, 4), (64, 8), (128, 16))
    }
    compare(client, row, "Triton", variants)
    for axis in (0, 1):
        row, variants = rows.sum_row(client, x, axis)
        compare(client, row, "PyTorch", variants)


def run(build: Path) -> None:
    print(f"  Triton = {triton.__version__}", flush=True)
    client = Client(build, "cuda")
    compare_rows(client)
    compare_matrix(client)
