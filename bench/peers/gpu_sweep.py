"""The families of the GPU's sweep: see sweep.py."""

from pathlib import Path
from random import Random

import library_cases
import torch
from binding import Client
from sweep import Case, Family, spread, sweep


def any_matmul(client: Client, random: Random, kind: str) -> Case:
    is_bytes = kind in ("e4m3", "i8")  # cuBLAS takes these in one layout, with no batch
    step, most_terms = (16 if is_bytes else 8), 1 << (34 if kind in ("f32", "f64") else 38)
    while True:
        m = spread(random, 17 if kind == "i8" else 1, 16384)
        n, k = (spread(random, 32, 32768, step) for _ in range(2))
        batch = spread(random, 2, 4096) if not is_bytes and random.random() < 0.2 else 1
        if batch * m * n * k <= most_terms and batch * max(m * n, m * k, n * k) <= 1 << 28:
            break
    layout = "NT" if is_bytes else random.choice(("NN", "NT", "TN", "TT"))
    plain = is_bytes or batch > 1 or kind == "f64" or random.random() < 0.5
    epilogue = "" if plain else random.choice(list(library_cases.ACTIVATIONS)[1:])
    return library_cases.matmul(client, kind, m, n, k, layout, epilogue, batch)


def any_attention(client: Client, random: Random) -> Case:
    dim, queries = 8 * random.randint(4, 32), spread(random, 1, 16384)
    causal = queries >= 64 and random.random() < 0.5  # PyTorch's mask is cube's only on a square
    keys = queries if causal else spread(random, 64, 16384)
    while True:
        batch, shared, group = spread(random, 1, 64), spread(random, 1, 32), random.choice((1, 4))
        heads = batch * shared * group
        if heads * keys * max(queries, dim) <= 1 << 29:
            shape = (batch, shared * group, queries, dim)
            return library_cases.attention(
                client, shape, keys, shared, causal, random.random() < 0.5
            )


def any_rows(client: Client, random: Random) -> Case:
    operation = random.choice(("softmax", "layer norm", "RMS norm", "sum", "scan", "transpose"))
    columns = spread(random, 2, 1 << 18, random.choice((1, 2, 8)))
    return library_cases.by_rows(client, operation, random.choice(("bf16", "f32")), columns)


FAMILIES: dict[str, Family] = {
    "matmul of 16 bits": lambda client, random: any_matmul(
        client, random, random.choice(("f16", "bf16"))
    ),
    "matmul of other types": lambda client, random: any_matmul(
        client, random, random.choice(("e4m3", "i8", "tf32", "f32", "f64"))
    ),
    "attention": any_attention,
    "rows": any_rows,
}


def run(build: Path) -> None:
    torch.set_default_device("cuda")
    print(f"  GPU = {torch.cuda.get_device_name()}")
    sweep(build, "cuda", FAMILIES)
