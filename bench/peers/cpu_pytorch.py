"""The kernel library on the CPU, beside the fastest of PyTorch's ways, on as many threads."""

import ctypes
from functools import partial
from pathlib import Path
from typing import Any

import rows
import torch
from binding import Client, Run
from cube import library
from timing import Row, compare

SIDE = 8192
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def keep_freed_memory() -> None:
    """Or each result that PyTorch allocates is mapped anew, and its page faults take most of the
    time. This way it gets the block that the last call freed."""
    libc = ctypes.CDLL(None)
    if not (libc.mallopt(M_MMAP_MAX, 0) and libc.mallopt(M_TRIM_THRESHOLD, -1)):
        raise OSError("mallopt cannot make malloc keep freed memory")


def rms_norm_by_strips(elements: int, x: Any, weight: Any, _bias: Any, out: Any) -> None:
    """On a CPU, PyTorch's rms_norm is several passes, each with a new result. Here the passes
    write `out`, and take a strip of rows that stays in the cache."""
    height = elements // x.shape[1]
    for given, result in zip(x.split(height), out.split(height)):
        squares = torch.linalg.vector_norm(given, dim=1, keepdim=True).square_()
        torch.mul(given, squares.div_(x.shape[1]).add_(rows.EPS).rsqrt_(), out=result).mul_(weight)


def compare_rows(client: Client) -> None:
    widths = (1024, 4096, 32768, 50257)
    for kind, row, tensors in rows.row_operations(client, torch.float32, SIDE * SIDE, widths):
        variants: dict[str, Run] = {"eager": partial(rows.EAGER[kind], *tensors)}
        if kind == "RMS norm":
            variants = {
                f"strips of 2^{power}": partial(rms_norm_by_strips, 1 << power, *tensors)
                for power in (20, 22, 24)
            }
        compare(client, row, "PyTorch", variants)


def compare_transpose(client: Client, x: Any) -> None:
    """PyTorch transposes a matrix on one thread, so the peer is its plain copy, on them all."""
    row = rows.transpose_row(client, x)
    compare(client, row, "a copy", {"PyTorch's": lambda: row.out.copy_(x).T})


def compare_matmul(client: Client, side: int) -> None:
    a, b, out = torch.randn(3, side, side)
    ours = client.bind(library.matmul, out, a, b)
    expected = (a.double() @ b.double()).float()
    row = Row(f"matmul f32 {side}x{side}x{side}", ours, out, expected, 2 * side**3, "GFLOP/s")
    compare(client, row, "PyTorch", {"mm": partial(torch.mm, a, b, out=out)})


def run(build: Path) -> None:
    keep_freed_memory()
    client = Client(build, "cpu")
    torch.set_num_threads(client.processors)
    compare_matmul(client, 1024)
    compare_matmul(client, 2048)
    compare_rows(client)
    x = torch.randn(SIDE, SIDE)
    compare_transpose(client, x)
    for given, axis in ((x.view(-1), 0), (x, 0), (x, 1)):
        row, variants = rows.sum_row(client, given, axis)
        compare(client, row, "PyTorch", variants)
