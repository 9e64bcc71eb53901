"""Times cube on shapes that $SEED draws, so that it cannot be fitted to them.

$CASES is the count for each family, and $FAMILIES holds words from the names of those to run.
"""

import math
import os
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

from binding import Client, Run
from timing import Row, in_turns, right_variants, verify

ROUNDS, WORST = 3, 5


@dataclass
class Case:
    row: Row
    peer: str
    variants: dict[str, Run]
    path: str
    owners: object  # cube's graph does not keep its tensors alive
    peer_share: float = 1  # of the row's amount, in one run of the peer


Family = Callable[[Client, Random], Case]


def spread(random: Random, low: int, high: int, step: int = 1) -> int:
    """Log-uniform, in multiples of the step."""
    return max(round(low * (high / low) ** random.random() / step), 1) * step


def ratio_of(client: Client, case: Case) -> tuple[float, str]:
    """To the fastest of the peer's variants, and its name."""
    variants = case.variants
    if case.peer != "a copy":
        variants = right_variants(client, case.row, case.peer, variants)
    elif wrong := verify(client, case.row, case.row.ours):
        sys.exit(f"{case.row.name}: cube is {wrong}")
    ours, *theirs = map(
        statistics.median, in_turns(client, [case.row.ours, *variants.values()], ROUNDS)
    )
    best, name = min(zip(theirs, variants))
    return best / case.peer_share / ours, name


def sweep_family(
    build: Path, device: str, name: str, family: Family, seed: int, count: int
) -> None:
    random = Random(f"{name} {seed}")
    results: list[tuple[float, str]] = []
    while len(results) < count:
        client = Client(build, device)
        try:
            case = family(client, random)
            ratio, variant = ratio_of(client, case)
            results.append((ratio, f"{case.row.name}  [{case.path}] beside {variant}"))
            print("    {:.2f}  {}".format(*results[-1]), flush=True)
        except NotImplementedError as reason:
            print(f"    passed over {reason}", flush=True)
        client.close()
    mean = math.exp(statistics.fmean(math.log(ratio) for ratio, _ in results))
    print(f"  {name}: geometric mean {mean:.3f} of the peer over {count} cases. The worst:")
    for each in sorted(results)[:WORST]:
        print("    {:.2f}  {}".format(*each), flush=True)


def whole_number(name: str, default: int, least: int) -> int:
    text = os.environ.get(name) or str(default)
    if not text.isdecimal() or int(text) < least:
        sys.exit(f"{name} is '{text}', but must be a whole number from {least}")
    return int(text)


def sweep(build: Path, device: str, families: dict[str, Family]) -> None:
    seed, count = whole_number("SEED", 1, 0), whole_number("CASES", 40, 1)
    words = os.environ.get("FAMILIES", "").split(",")
    chosen = [name for name in families if any(word in name for word in words)]
    if not chosen:
        sys.exit(f"FAMILIES matches none of these: {'; '.join(families)}")
    print(f"  seed = {seed}", flush=True)
    for name in chosen:
        sweep_family(build, device, name, families[name], seed, count)
