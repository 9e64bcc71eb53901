"""Each tile example beside the same algorithm in Triton, at a round size and a ragged one.

ROWS=text,text keeps the rows whose names hold one of the texts.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import tile_cases
import torch
import triton
from binding import Client, Run
from tile_cases import Case
from timing import Row, compare, in_torch_graph
from triton_launch import compile_all


class Example(NamedTuple):
    launcher: str  # after launch_example_
    title: str  # with a place for the sizes
    case: Callable[..., Case]
    sizes: tuple[tuple[int, ...], ...]


SQUARES = ((4096, 4096, 4096), (4000, 4040, 4088))
EXAMPLES = (
    Example("matmul", "matmul bf16 {}x{}x{} NN", tile_cases.matmul, SQUARES),
    Example("stream_matmul", "stream matmul bf16 {}x{}x{} NN", tile_cases.matmul, SQUARES),
    Example(
        "attention",
        "attention {}x{}x{}",
        tile_cases.attention,
        ((64, 4096, 128), (64, 4000, 128), (64, 4096, 96), (64, 4000, 96)),
    ),
    Example(
        "attention",
        "attention {}x{}x{}, window {}",
        tile_cases.attention,
        ((64, 4096, 128, 1024), (64, 4000, 128, 1024)),
    ),
    Example(
        "swiglu", "SwiGLU {}x{}x{}", tile_cases.swiglu, ((4096, 8192, 4096), (4000, 8136, 4088))
    ),
    Example(
        "q4_matmul",
        "q4 matmul {}x{}x{}",
        tile_cases.q4_matmul,
        ((2048, 8192, 4096), (2000, 8136, 3968)),
    ),
    Example(
        "grouped_matmul",
        "grouped matmul {}x{}x{}",
        tile_cases.grouped_matmul,
        ((8192, 2048, 4096), (8000, 2008, 4088)),
    ),
    Example(
        "convolution",
        "convolution {}x{}x{}, {} to {}",
        tile_cases.convolution,
        ((32, 64, 64, 256, 256), (32, 56, 56, 200, 248)),
    ),
    Example(
        "cross_entropy",
        "cross entropy {}x{}",
        tile_cases.cross_entropy,
        ((8192, 32768), (8192, 50257)),
    ),
    Example(
        "rms_norm_backward",
        "RMS norm backward {}x{}",
        tile_cases.rms_norm_backward,
        ((16384, 4096), (16001, 4040)),
    ),
    Example("rotary", "rotary {}x{}x{}", tile_cases.rotary, ((32768, 32, 128), (32001, 28, 128))),
)


def chosen_rows() -> list[tuple[str, Example, tuple[int, ...]]]:
    texts = os.environ.get("ROWS", "").lower().split(",")
    rows = [
        (f"tile {example.title.format(*sizes)}", example, sizes)
        for example in EXAMPLES
        for sizes in example.sizes
    ]
    chosen = [row for row in rows if any(text in row[0].lower() for text in texts)]
    if not chosen:
        sys.exit("ROWS matches none of these:\n" + "\n".join(name for name, _, _ in rows))
    return chosen


def triton_graphs(name: str, case: Case) -> dict[str, Run]:
    calls = [case.variants(*arguments) for arguments in case.calls]
    graphs = {}
    for variant, launches in calls[0].items():
        try:
            for launch in launches:
                launch()
        except (triton.TritonError, RuntimeError) as error:
            reason = (str(error).strip() or type(error).__name__).splitlines()[-1]
            print(f"  {name} passes over Triton's {variant}: {reason}", flush=True)
            continue
        graphs[variant] = in_torch_graph([launch for call in calls for launch in call[variant]])
    if not graphs:
        sys.exit(f"{name}: none of Triton's variants runs")
    return graphs


def compare_example(client: Client, name: str, example: Example, case: Case) -> None:
    launcher = f"launch_example_{example.launcher}"
    runs = [client.bind(client.example(launcher), *each, *case.scratch) for each in case.calls]
    ours = client.graph(runs)
    first, *others = zip(case.calls[-1], case.expected())
    row = Row(name, ours, *first, len(case.calls) * case.amount, case.unit, tuple(others))
    compare(client, row, "Triton", triton_graphs(name, case))


def run(build: Path) -> None:
    print(f"  Triton = {triton.__version__}", flush=True)
    torch.set_default_device("cuda")
    client = Client(build, "cuda")
    rows = chosen_rows()
    cases = {(example.case, sizes): example.case(*sizes) for _, example, sizes in rows}
    compile_all(
        launch
        for case in cases.values()
        for launches in case.variants(*case.calls[0]).values()
        for launch in launches
    )
    failures = 0
    for name, example, sizes in rows:
        try:
            compare_example(client, name, example, cases[example.case, sizes])
        except SystemExit as failure:
            print(f"{name} failed: {failure}", file=sys.stderr, flush=True)
            failures += 1
    if failures:
        sys.exit(f"{failures} of {len(rows)} rows failed")
