"""Calls of the kernel library at any size, each beside its peers. Both sides are CUDA graphs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from binding import Client, Run
from cube import library
from gpu_attention import BACKENDS, attend
from sweep import Case
from timing import Row, in_torch_graph
from torch.nn import functional
from torch.nn.attention import SDPBackend

TYPES = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "e4m3": torch.float8_e4m3fn,
    "i8": torch.int8,
    "tf32": torch.float32,
    "f32": torch.float32,
    "f64": torch.float64,
}
RESULTS = {"e4m3": torch.bfloat16, "i8": torch.int32}
ACTIVATIONS = {"": "", "bias": "", "bias and ReLU": "relu", "bias and GELU": "gelu_tanh"}

# A graph goes through this many bytes of operands, so that no call finds its own in L2.
ROTATED_BYTES, FEWEST_CALLS, MOST_CALLS = 128 << 20, 4, 32


def sets_for(nbytes: int) -> int:
    return min(-(-ROTATED_BYTES // nbytes), MOST_CALLS)


def repeated(sets: list[Any]) -> list[Any]:
    return sets * -(-FEWEST_CALLS // len(sets))


def normal(kind: str, *shape: int) -> Any:
    if kind == "i8":
        return torch.randint(-128, 128, shape, dtype=torch.int8)
    return torch.randn(shape).to(TYPES[kind])


def graphs_of(name: str, calls: dict[str, list[Run]]) -> dict[str, Run]:
    """Leaves out the variants that refuse the case."""
    graphs = {}
    for variant, runs in calls.items():
        try:
            runs[0]()
        except RuntimeError:
            continue
        graphs[variant] = in_torch_graph(runs)
    if not graphs:
        raise NotImplementedError(f"{name}: no peer takes it")
    return graphs


def blas(peer: str, kind: str, epilogue: str, one: Any, bias: Any, out: Any, a: Any, b: Any) -> Any:
    torch.backends.cuda.preferred_blas_library(peer)
    torch.backends.cuda.matmul.allow_tf32 = kind == "tf32"
    if kind == "i8":
        return torch._int_mm(a, b, out=out)
    if kind == "e4m3":
        return torch._scaled_mm(a, b, one, one, out_dtype=out.dtype, out=out)
    if ACTIVATIONS[epilogue]:
        return torch._addmm_activation(bias, a, b, use_gelu="GELU" in epilogue, out=out)
    return torch.addmm(bias, a, b, out=out) if epilogue else torch.matmul(a, b, out=out)


def with_padded_rows(multiply: Callable[..., Any], out: Any, a: Any, b: Any) -> Run:
    """`a` is column-major, and has room up to its pitch."""
    *lead, rows, depth = a.shape
    taller = a.as_strided((*lead, a.stride(-1), depth), a.stride())
    results = out.new_empty((*lead, a.stride(-1), out.shape[-1]))
    return lambda: multiply(results, taller, b)[..., :rows, :]


def matmul(
    client: Client,
    kind: str,
    m: int,
    n: int,
    k: int,
    layout: str,
    epilogue: str = "",
    batch: int = 1,
) -> Case:
    name = f"matmul {kind} {m}x{n}x{k} {layout}" + (f", {batch} of them" if batch > 1 else "")
    name += f", {epilogue}" if epilogue else ""
    lead = (batch,) if batch > 1 else ()
    result = RESULTS.get(kind, TYPES[kind])

    def operand(rows: int, columns: int, way: str) -> Any:
        if way == "N":
            return normal(kind, *lead, rows, columns)
        pitch = -(-rows // 8) * 8  # cuBLAS is many times slower on misaligned columns
        return normal(kind, *lead, columns, pitch)[..., :rows].mT

    bias = torch.randn(n).to(result)
    sets = repeated(
        [
            (
                torch.empty((*lead, m, n), dtype=result),
                operand(m, k, layout[0]),
                operand(k, n, layout[1]),
            )
            for _ in range(sets_for(batch * (m * n + m * k + k * n) * TYPES[kind].itemsize))
        ]
    )
    options = {
        "activation": ACTIVATIONS[epilogue],
        "allow_tf32": kind == "tf32",
        "bias": bias if epilogue else None,
    }
    ours = client.graph([client.bind(library.matmul, *each, **options) for each in sets])

    out, a, b = sets[-1]
    torch.backends.cuda.matmul.allow_tf32 = False
    expected = a.float() @ b.float() + (bias.float() if epilogue else 0)
    if ACTIVATIONS[epilogue]:
        expected = (
            functional.gelu(expected, approximate="tanh") if "GELU" in epilogue else expected.relu()
        )
    one = torch.ones(())
    calls: dict[str, list[Run]] = {
        peer: [partial(blas, peer, kind, epilogue, one, bias, *each) for each in sets]
        for peer in ("cublaslt", "cublas")
    }
    if layout[0] == "T" and m % 8:  # cuBLAS has its fast kernels only for whole vectors of rows
        for peer in list(calls):
            calls[f"{peer}, rows padded"] = [
                with_padded_rows(partial(blas, peer, kind, epilogue, one, bias), *each)
                for each in sets
            ]
    row = Row(
        name, ours, out, expected, 2 * len(sets) * batch * m * n * k, "TFLOP/s", tolerance=2e-3
    )
    return Case(row, "cuBLAS", graphs_of(name, calls), library.last_path(), (sets, bias))


def attention(
    client: Client,
    shape: tuple[int, int, int, int],
    keys: int,
    shared: int,
    causal: bool = False,
    by_token: bool = False,
) -> Case:
    """`by_token` stores the tensors as [batch, length, heads, dim]."""
    batch, heads, queries, dim = shape
    name = f"attention {batch}x{heads}x{queries}x{dim}" + (
        f", {keys} keys" if keys != queries else ""
    )
    name += f", {shared} KV heads" if shared != heads else ""
    name += ", causal" * causal + ", by token" * by_token

    def tensor(count: int, length: int) -> Any:
        if by_token:
            return normal("bf16", batch, length, count, dim).transpose(1, 2)
        return normal("bf16", batch, count, length, dim)

    sets = repeated(
        [
            (
                tensor(heads, queries),
                tensor(heads, queries),
                tensor(shared, keys),
                tensor(shared, keys),
            )
            for _ in range(sets_for(4 * batch * dim * (heads * queries + shared * keys)))
        ]
    )
    ours = client.graph([client.bind(library.attention, *each, causal=causal) for each in sets])
    out, *inputs = sets[-1]
    q, k, v = (each.float() for each in inputs)
    calls: dict[str, list[Run]] = {
        backend: [partial(attend, chosen, each[1], each[2], each[3], causal) for each in sets]
        for backend, chosen in BACKENDS.items()
    }
    if shared != heads and not causal and (queries == 1 or not by_token):  # reads the keys once
        for backend, chosen in BACKENDS.items():
            calls[f"{backend}, heads as rows"] = [
                partial(
                    attend, chosen, each[1].view(batch, shared, -1, dim), each[2], each[3], False
                )
                for each in sets
            ]
    amount = len(sets) * (2 if causal else 4) * out.numel() * keys
    row = Row(name, ours, out, attend(SDPBackend.MATH, q, k, v, causal), amount, "TFLOP/s")
    return Case(row, "cuDNN or FlashAttention-2", graphs_of(name, calls), library.last_path(), sets)


def by_rows(client: Client, operation: str, kind: str, columns: int) -> Case:
    """On 128 MB, beside a copy of them."""
    x = normal(kind, ROTATED_BYTES // TYPES[kind].itemsize // columns, columns)
    out, weight, wide = torch.empty_like(x), normal(kind, columns), x.float()
    name = f"{operation} {kind}, {columns} columns"
    if operation == "softmax":
        run, expected = client.bind(library.softmax, out, x), wide.softmax(1)
    elif operation == "layer norm":
        run = client.bind(library.layer_norm, out, x, weight, weight)
        expected = functional.layer_norm(wide, (columns,), weight.float(), weight.float())
    elif operation == "RMS norm":
        run = client.bind(library.rms_norm, out, x, weight)
        expected = functional.rms_norm(wide, (columns,), weight.float(), 1e-5)
    elif operation == "sum":
        out = torch.empty(len(x), dtype=x.dtype)
        run, expected = client.bind(library.reduce, out, x, "sum", 1), wide.sum(1)
    elif operation == "scan":
        run, expected = client.bind(library.scan, out, x, "sum", 1, False), wide.cumsum(1)
    else:
        out = torch.empty((columns, len(x)), dtype=x.dtype).mT
        run, expected = client.bind(library.copy, out, x), wide
    ours = client.graph([run] * FEWEST_CALLS)
    row = Row(name, ours, out, expected, FEWEST_CALLS * (x.nbytes + out.nbytes), tolerance=1e-3)
    spare = torch.empty_like(x)
    copies = {
        "memcpy": in_torch_graph([partial(spare.copy_, x)] * FEWEST_CALLS),
        "a kernel": in_torch_graph([partial(torch.neg, x, out=spare)] * FEWEST_CALLS),
    }
    share = 2 * x.nbytes / (x.nbytes + out.nbytes)
    return Case(row, "a copy", copies, library.last_path(), (x, weight), share)
