"""The families of the CPU's sweep, beside PyTorch and ggml on as many threads: see sweep.py."""

import time
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import ggml
import rows
import torch
from binding import Client, Run
from cpu_pytorch import keep_freed_memory
from cube import library
from library_cases import RESULTS, TYPES, normal
from q4_blocks import random_q4
from sweep import Case, Family, spread, sweep
from timing import Row
from torch.nn import functional

MOST_TERMS = 1 << 29


def contenders(variants: dict[str, Run]) -> dict[str, Run]:
    """Leaves out what is far slower than the best, as a type is on a CPU that has no use of it."""
    seconds = {}
    for name, run in variants.items():
        run()  # oneDNN generates its code in the first call
        start = time.perf_counter()
        run()
        seconds[name] = time.perf_counter() - start
    limit = 4 * min(seconds.values()) + 0.01
    return {name: run for name, run in variants.items() if seconds[name] < limit}


def any_matmul(kinds: tuple[str, ...], client: Client, random: Random) -> Case:
    """Without instructions for a narrow type, PyTorch does best by widening the operands."""
    kind, layout = random.choice(kinds), random.choice(("NN", "NT"))
    while True:
        m, n, k = spread(random, 8, 512), spread(random, 256, 8192, 8), spread(random, 256, 8192, 8)
        if m * n * k <= MOST_TERMS:
            break
    a, b = normal(kind, m, k), normal(kind, k, n) if layout == "NN" else normal(kind, n, k).T
    out = torch.empty((m, n), dtype=RESULTS.get(kind, TYPES[kind]))
    ours = client.bind(library.matmul, out, a, b)
    ours()
    variants: dict[str, Run] = {
        f"mm in {kind}": partial(torch._int_mm if kind == "i8" else torch.mm, a, b)
    }
    if kind != "f32":
        variants["mm in f32"] = lambda: (a.float() @ b.float()).to(out.dtype)
    name = f"matmul {kind} {m}x{n}x{k} {layout}"
    row = Row(name, ours, out, a.float() @ b.float(), 2 * m * n * k, tolerance=2e-3)
    return Case(row, "PyTorch", contenders(variants), library.last_path(), (a, b))


def any_rows(client: Client, random: Random) -> Case:
    operation, kind = random.choice(("softmax", "layer norm")), random.choice(("f32", "bf16"))
    columns = spread(random, 8, 1 << 17, random.choice((1, 8)))
    x = normal(kind, max(spread(random, 1 << 18, 1 << 23) // columns, 16), columns)
    out, weight, bias = torch.empty_like(x), normal(kind, columns), normal(kind, columns)
    if operation == "softmax":
        ours = client.bind(library.softmax, out, x)
    else:
        ours = client.bind(library.layer_norm, out, x, weight, bias)
    ours()
    eager: Any = rows.EAGER[operation]
    expected = eager(x.float(), weight.float(), bias.float())
    row = Row(f"{operation} {kind} {len(x)}x{columns}", ours, out, expected, 2 * x.nbytes)
    variants: dict[str, Run] = {operation: partial(eager, x, weight, bias, out)}
    return Case(row, "PyTorch", variants, library.last_path(), (x, weight, bias))


def any_attention(client: Client, random: Random) -> Case:
    kind, dim = random.choice(("f32", "bf16", "f16")), random.choice((64, 80, 96, 128))
    while True:
        batch, shared, keys = spread(random, 1, 8), spread(random, 1, 16), spread(random, 128, 8192)
        if batch * shared * keys <= 1 << 16:
            break
    heads = shared * random.choice((1, 2, 3, 4, 7, 8))
    q, out = normal(kind, batch, heads, 1, dim), normal(kind, batch, heads, 1, dim)
    k, v = normal(kind, batch, shared, keys, dim), normal(kind, batch, shared, keys, dim)
    ours = client.bind(library.attention, out, q, k, v)
    ours()
    attend = functional.scaled_dot_product_attention
    variants: dict[str, Run] = {
        "grouped heads": partial(attend, q, k, v, enable_gqa=True),
        "heads as rows": partial(attend, q.view(batch, shared, -1, dim), k, v),
    }
    expected = attend(q.float(), k.float(), v.float(), enable_gqa=True)
    name = f"attention {kind} {batch}x{heads}x1x{dim}, {keys} keys, {shared} KV heads"
    row = Row(name, ours, out, expected, 4 * q.numel() * keys, tolerance=2e-3)
    return Case(row, "PyTorch", contenders(variants), library.last_path(), (q, k, v))


def any_q4_matvec(client: Client, random: Random) -> Case:
    height, blocks = spread(random, 1024, 16384, 32), spread(random, 24, 256)
    weights, values = random_q4(height, blocks)
    x, y = torch.randn(32 * blocks), torch.empty(height)
    ours = client.bind(client.example("launch_example_q4_matvec"), y, weights, x)
    name = f"Q4_0 {height}x{32 * blocks}"
    row = Row(name, ours, y, values @ x, weights.nbytes, tolerance=1e-2)
    return Case(row, "ggml", ggml.matvecs(weights, x, client.processors), "example", (weights, x))


def run(build: Path) -> None:
    families: dict[str, Family] = {
        "matmul of 16 bits": partial(any_matmul, ("f16", "bf16")),
        "matmul of i8": partial(any_matmul, ("i8",)),
        "matmul of f32": partial(any_matmul, ("f32",)),
        "softmax and layer norm": any_rows,
        "attention of one query": any_attention,
    }
    keep_freed_memory()
    client = Client(build, "cpu")
    torch.set_num_threads(client.processors)
    print(f"  threads = {client.processors}")
    print(f"  PyTorch's kernels = {torch.backends.cpu.get_cpu_capability()}")
    client.close()
    if ggml.is_installed():
        print(f"  ggml's kernels = {ggml.instructions()}")
        families["Q4_0 matvec"] = any_q4_matvec
    else:
        print("  skipped: the Q4_0 matvec, whose peer is in the package llama-cpp-python")
    sweep(build, "cpu", families)
