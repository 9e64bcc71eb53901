"""Verifies the sides of a row, times them in turns, and prints it, as ../timing.c does."""

import statistics
import sys
import time
from dataclasses import dataclass
from typing import Any

import torch
from binding import Client, Run

ROUNDS = {"cuda": 15, "cpu": 9}
TRIAL_ROUNDS = 3
BATCH_SECONDS = 0.01
SCALES = {"GB/s": 1e-9, "GFLOP/s": 1e-9, "TFLOP/s": 1e-12}


@dataclass
class Row:
    """`ours` writes `out`. A run counts as `amount` bytes or operations."""

    name: str
    ours: Run
    out: Any
    expected: Any
    amount: float
    unit: str = "GB/s"
    others: tuple[tuple[Any, Any], ...] = ()  # further outputs, each with what is expected
    tolerance: float = 1e-4  # for an output other than bf16


def time_batch(client: Client, run: Run, count: int) -> float:
    if client.device == "cpu":
        time.sleep(0.02)  # the other side's threads stop spinning
        run()
    start = time.perf_counter()
    for _ in range(count):
        run()
    client.wait()
    return (time.perf_counter() - start) / count


def in_turns(client: Client, runs: list[Run], rounds: int) -> list[list[float]]:
    """The seconds of each run, in each round."""
    counts = [2 + int(BATCH_SECONDS / time_batch(client, run, 2)) for run in runs]
    times: list[list[float]] = [[] for _ in runs]
    for _ in range(rounds):
        for run, count, taken in zip(runs, counts, times):
            taken.append(time_batch(client, run, count))
    return times


def verify(client: Client, row: Row, run: Run) -> str:
    """How a side is wrong, or "". It returns its result, unless that is in the row's `out`."""
    for out in (row.out, *(out for out, _ in row.others)):
        out.fill_(float("nan") if out.is_floating_point() else -1)
    client.wait()
    result = run()
    client.wait()
    for out, expected in ((row.out if result is None else result, row.expected), *row.others):
        error = float(torch.dist(out.reshape(expected.shape).float(), expected) / expected.norm())
        if not error < (1e-2 if out.dtype == torch.bfloat16 else row.tolerance):
            return f"wrong, by {error:.2g} of the result"
    return ""


def print_row(name: str, unit: str, ours: list[float], theirs: list[float], peer: str) -> None:
    """The figures are rates, one for each round."""
    ratios = [mine / other for mine, other in zip(ours, theirs)]
    print(
        f"  {name:44} | {statistics.median(ours):9.3f} {unit:7} | "
        f"{statistics.median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f}) | "
        f"{statistics.median(theirs):9.3f} | {peer}",
        flush=True,
    )


def right_variants(client: Client, row: Row, peer: str, variants: dict[str, Run]) -> dict[str, Run]:
    """Verifies cube, and leaves out those of the peer's variants that are wrong."""
    if wrong := verify(client, row, row.ours):
        sys.exit(f"{row.name}: cube is {wrong}")
    for who, run in list(variants.items()):
        if wrong := verify(client, row, run):
            print(f"  {row.name} passes over {peer}'s {who}: it is {wrong}", flush=True)
            variants = {name: each for name, each in variants.items() if name != who}
    if not variants:
        sys.exit(f"{row.name}: no variant of {peer} is right")
    return variants


def compare(client: Client, row: Row, peer: str, variants: dict[str, Run]) -> None:
    """Beside the fastest of the peer's variants."""
    variants = right_variants(client, row, peer, variants)
    best = next(iter(variants))
    if len(variants) > 1:
        trials = in_turns(client, list(variants.values()), TRIAL_ROUNDS)
        best = min(zip(map(statistics.median, trials), variants))[1]
    ours, theirs = (
        [SCALES[row.unit] * row.amount / seconds for seconds in side]
        for side in in_turns(client, [row.ours, variants[best]], ROUNDS[client.device])
    )
    print_row(row.name, row.unit, ours, theirs, f"{peer}: {best}")


def compare_unlike(client: Client, row: Row, peer: str, run: Run, share: float) -> None:
    """Beside a peer that does other work, which counts as this share of the row's amount."""
    if wrong := verify(client, row, row.ours):
        sys.exit(f"{row.name}: cube is {wrong}")
    rate = SCALES[row.unit] * row.amount
    ours, theirs = in_turns(client, [row.ours, run], ROUNDS[client.device])
    print_row(
        row.name, row.unit, [rate / t for t in ours], [share * rate / t for t in theirs], peer
    )


def fastest_copy(client: Client) -> tuple[Run, int]:
    """A large one, and the bytes that it reads and writes. In a graph, a memcpy can be slower."""
    source, target = torch.randn(2, 1 << 28)
    copies: list[Run] = [lambda: target.copy_(source), lambda: torch.neg(source, out=target)]
    times = [statistics.median(each) for each in in_turns(client, copies, TRIAL_ROUNDS)]
    return copies[times.index(min(times))], 2 * source.nbytes


def in_torch_graph(runs: list[Run]) -> Run:
    """A replay takes Python out of the time. It returns what the last run does."""
    runs[0]()  # compiles, and plans
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for run in runs:
            result = run()

    def replay(_owners: list[Run] = runs) -> Any:  # the graph does not keep their tensors alive
        graph.replay()
        return result

    return replay
