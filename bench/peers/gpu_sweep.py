"""The kernel library on shapes that $SEED draws, so that it cannot be fitted to them.

$CASES is the count for each family, and $FAMILIES holds words from the names of those to run.
"""

import math
import os
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from random import Random

import library_cases
import torch
from binding import Client
from library_cases import Case
from timing import in_turns, right_variants, verify

ROUNDS, WORST = 3, 5


def spread(random: Random, low: int, high: int, step: int = 1) -> int:
    """Log-uniform, in multiples of the step."""
    return max(round(low * (high / low) ** random.random() / step), 1) * step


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


FAMILIES: dict[str, Callable[[Client, Random], Case]] = {
    "matmul of 16 bits": lambda client, random: any_matmul(
        client, random, random.choice(("f16", "bf16"))
    ),
    "matmul of other types": lambda client, random: any_matmul(
        client, random, random.choice(("e4m3", "i8", "tf32", "f32", "f64"))
    ),
    "attention": any_attention,
    "rows": any_rows,
}


def ratio_of(client: Client, case: Case) -> float:
    """To the fastest of the peer's variants."""
    variants = case.variants
    if case.peer != "a copy":
        variants = right_variants(client, case.row, case.peer, variants)
    elif wrong := verify(client, case.row, case.row.ours):
        sys.exit(f"{case.row.name}: cube is {wrong}")
    ours, *theirs = map(
        statistics.median, in_turns(client, [case.row.ours, *variants.values()], ROUNDS)
    )
    return min(theirs) / case.peer_share / ours


def sweep(build: Path, family: str, seed: str, count: int) -> None:
    random = Random(f"{family} {seed}")
    results: list[tuple[float, str, str]] = []
    while len(results) < count:
        client = Client(build, "cuda")
        try:
            case = FAMILIES[family](client, random)
            results.append((ratio_of(client, case), case.row.name, case.path))
            print("    {:.2f}  {}  [{}]".format(*results[-1]), flush=True)
        except NotImplementedError as reason:
            print(f"    passed over {reason}", flush=True)
        client.close()
    mean = math.exp(statistics.fmean(math.log(ratio) for ratio, _, _ in results))
    print(f"  {family}: geometric mean {mean:.3f} of the peer over {count} cases. The worst:")
    for each in sorted(results)[:WORST]:
        print("    {:.2f}  {}  [{}]".format(*each), flush=True)


def whole_number(name: str, default: int, least: int) -> int:
    text = os.environ.get(name) or str(default)
    if not text.isdecimal() or int(text) < least:
        sys.exit(f"{name} is '{text}', but must be a whole number from {least}")
    return int(text)


def run(build: Path) -> None:
    seed, count = whole_number("SEED", 1, 0), whole_number("CASES", 40, 1)
    words = os.environ.get("FAMILIES", "").split(",")
    chosen = [family for family in FAMILIES if any(word in family for word in words)]
    if not chosen:
        sys.exit(f"FAMILIES matches none of these: {'; '.join(FAMILIES)}")
    torch.set_default_device("cuda")
    print(f"  GPU = {torch.cuda.get_device_name()}\n  seed = {seed}", flush=True)
    for family in chosen:
        sweep(build, family, str(seed), count)
