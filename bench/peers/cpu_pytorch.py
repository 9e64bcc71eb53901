"""The kernel library on the CPU, beside the fastest of PyTorch's ways, on as many threads."""

import ctypes
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import rows
import torch
from binding import Client, Run
from timing import Row, compare

SIDE = 8192
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def keep_freed_memory() -> None:
    """Or each result that PyTorch allocates is mapped anew, and its page faults take most of the
    time. This way it gets the block that the last call freed."""
    libc = ctypes.CDLL(None)
    if not (libc.mallopt(M_MMAP_MAX, 0) and libc.mallopt(M_TRIM_THRESHOLD, -1)):
        raise OSError("mallopt cannot make malloc keep freed memory")


def layer_norm_into(x: Any, weight: Any, bias: Any, out: Any) -> None:
    out.copy_(rows.layer_norm(x, weight, bias))


def rms_norm_into(x: Any, weight: Any, bias: Any, out: Any) -> None:
    out.copy_(rows.rms_norm(x, weight, bias))


def transpose_into(x: Any, out: Any) -> None:
    out.copy_(x.T)


def compare_rows(client: Client) -> None:
    """torch.compile fuses each norm with its copy, so it writes `out` and allocates no result."""
    compiled: dict[str, Callable[..., None]] = {
        "layer norm": torch.compile(layer_norm_into, dynamic=True),
        "RMS norm": torch.compile(rms_norm_into, dynamic=True),
    }
    widths = (1024, 4096, 32768, 50257)
    for kind, row, tensors in rows.row_operations(client, torch.float32, SIDE * SIDE, widths):
        variants: dict[str, Run] = {"eager": partial(rows.EAGER[kind], *tensors)}
        if kind in compiled:
            variants["torch.compile"] = partial(compiled[kind], *tensors)
        compare(client, row, "PyTorch", variants)


def compare_transpose(client: Client, x: Any) -> None:
    """Eager PyTorch transposes a matrix on one thread, and a stack of strips on them all."""
    row = rows.transpose_row(client, x)
    strips = row.out.view(SIDE, -1, 64).transpose(0, 1)
    sources = x.view(-1, 64, SIDE).transpose(1, 2)

    def by_strips() -> None:
        strips.copy_(sources)

    compiled = partial(torch.compile(transpose_into), x, row.out)
    compare(client, row, "PyTorch", {"eager, by strips": by_strips, "torch.compile": compiled})


def compare_matmul(client: Client, side: int) -> None:
    a, b, out = torch.randn(3, side, side)
    ours = client.bind("cube_matmul", out, a, b, None)
    expected = (a.double() @ b.double()).float()
    row = Row(f"matmul f32 {side}x{side}x{side}", ours, out, expected, 2 * side**3, "GFLOP/s")
    compare(client, row, "PyTorch", {"mm": partial(torch.mm, a, b, out=out)})


def run(build: Path) -> None:
    keep_freed_memory()
    client = Client(build, "cpu")
    torch.set_num_threads(client.processors())
    compare_matmul(client, 1024)
    compare_matmul(client, 2048)
    compare_rows(client)
    x = torch.randn(SIDE, SIDE)
    compare_transpose(client, x)
    for given, axis in ((x.view(-1), 0), (x, 0), (x, 1)):
        row, variants = rows.sum_row(client, given, axis)
        compare(client, row, "PyTorch", variants)
