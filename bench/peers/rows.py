"""Softmax, the norms, a transpose and sums, with PyTorch's own calls for each, on either device."""

from collections.abc import Iterator
from typing import Any

import torch
from binding import Client, Run
from cube import library
from timing import Row
from torch.nn import functional

EPS = 1e-5
DTYPE_NAMES = {torch.bfloat16: "bf16", torch.float32: "f32"}


def softmax(x: Any, _weight: Any, _bias: Any, out: Any = None) -> Any:
    return torch.softmax(x, 1, out=out)


def layer_norm(x: Any, weight: Any, bias: Any, _out: Any = None) -> Any:
    return functional.layer_norm(x, x.shape[1:], weight, bias, EPS)


def rms_norm(x: Any, weight: Any, _bias: Any, _out: Any = None) -> Any:
    return functional.rms_norm(x, x.shape[1:], weight, EPS)


# The norms have no kernels that take `out`.
EAGER = {"softmax": softmax, "layer norm": layer_norm, "RMS norm": rms_norm}


def row_operations(
    client: Client, dtype: Any, elements: int, widths: tuple[int, ...]
) -> Iterator[tuple[str, Row, tuple[Any, ...]]]:
    """Gives each operation's name, its row, and its x, weight, bias and out."""
    for columns in widths:
        x = torch.empty(elements // columns, columns, dtype=dtype, device=client.device)
        x.uniform_(-4, 4)
        y = torch.empty_like(x)
        weight, bias = (torch.randn_like(x[0]) for _ in range(2))
        ours = {
            "softmax": client.bind(library.softmax, y, x),
            "layer norm": client.bind(library.layer_norm, y, x, weight, bias),
            "RMS norm": client.bind(library.rms_norm, y, x, weight),
        }
        for kind, run in ours.items():
            name = f"{kind} {DTYPE_NAMES[dtype]}, {columns} columns"
            expected = EAGER[kind](x.float(), weight.float(), bias.float())
            yield kind, Row(name, run, y, expected, 2 * x.nbytes), (x, weight, bias, y)


def transpose_row(client: Client, x: Any) -> Row:
    y = torch.empty_like(x)
    name = f"transpose f32 {len(x)}x{len(x)}"
    return Row(name, client.bind(library.copy, y, x.T), y, x.T.contiguous(), 2 * x.nbytes)


def sum_row(client: Client, x: Any, axis: int) -> tuple[Row, dict[str, Run]]:
    """With PyTorch's variants. A matvec is often the quicker way down columns."""
    expected = x.sum(axis, keepdim=True, dtype=torch.float64).float()
    y = torch.empty_like(expected)
    variants: dict[str, Run] = {"sum": lambda: torch.sum(x, axis, keepdim=True, out=y)}
    name = f"sum f32 2^{len(x).bit_length() - 1}"
    if x.dim() == 2:
        name = f"sum f32 {len(x)}x{len(x)}, axis {axis}"
        ones = torch.ones_like(x[0])
        variants["a matvec"] = lambda: torch.mv(x if axis else x.T, ones, out=y.view(-1))
    return Row(
        name, client.bind(library.reduce, y, x, "sum", axis), y, expected, x.nbytes
    ), variants
