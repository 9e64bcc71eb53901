"""Which rows go in which table of the docs, and those tables as Markdown."""

from collections.abc import Iterable
from typing import NamedTuple

from output import Ratio, Refusal, Results, Row


class Table(NamedTuple):
    title: str
    device: str
    pattern: str  # for the start of a row's name


MANY_ROWS = r"\d{3,}x"
FEW_ROWS = r"\d\d?x"
ROW_OPERATIONS = "softmax|layer norm|RMS norm"
FUSED = "tile (SwiGLU|q4|grouped|convolution)"
BY_ROWS = "tile (cross entropy|RMS|rotary)"

# Those of docs/performance.md, by their markers. Every row of a run must be in one.
TABLES = {
    "matmul": Table("Matmul", "gpu", rf"matmul \w+ {MANY_ROWS}"),
    "few-rows": Table("Matmul with few rows", "gpu", rf"matmul \w+ {FEW_ROWS}"),
    "attention": Table("Attention", "gpu", "attention|one query"),
    "models": Table("The shapes of real models", "gpu", "model "),
    "backward": Table("Attention's backward pass", "gpu", "backward "),
    "serving": Table("Serving", "gpu", "serving "),
    "rows": Table("Softmax and the norms", "gpu", ROW_OPERATIONS),
    "memory": Table("Other kernels", "gpu", "axpy|GELU|sum|argmax|scan|byte histogram|transpose"),
    "tiles": Table("A user's tile kernels", "gpu", "tile"),
    "launches": Table("Launches", "gpu", "a checked launch|replaying"),
    "tuning": Table("Tuning", "cpu", "a cached"),
    "gpt2": Table("GPT-2", "gpu", "GPT-2"),
    "cpu": Table("CPU", "cpu", f"axpy|GELU|matmul|sum|transpose|{ROW_OPERATIONS}|tile"),
    "compiling": Table("Compiling", "cpu", "nvcc"),
    "simulator": Table("The simulator", "cpu", r".*, \d+ units"),
}

# The README's lines. Each gives the range of all the rows that it matches; {} is their count.
SUMMARY = (
    Table("**The matmul above**, {} shapes", "gpu", "tile stream matmul"),
    Table(
        "[A user's attention](examples/kernels/attention.cu), {} shapes", "gpu", "tile attention"
    ),
    Table("A user's SwiGLU, 4-bit and grouped matmuls, convolution, {} cases", "gpu", FUSED),
    Table("A user's cross entropy, RMS norm backward and rotary, {} cases", "gpu", BY_ROWS),
    Table("`cube_matmul`, `bf16`, {} shapes", "gpu", f"matmul bf16 {MANY_ROWS}"),
    Table("The same with few rows, {} shapes", "gpu", f"matmul bf16 {FEW_ROWS}"),
    Table("`cube_attention`, `bf16`, length 4096, {} shapes", "gpu", r"attention \d+x\d+x4096x"),
    Table("Softmax and the norms, `bf16`, {} cases", "gpu", ROW_OPERATIONS),
    Table("Sum, argmax and scan of a vector, `f32`", "gpu", r"(sum|argmax|scan) f32 2\^"),
    Table("axpy and GELU on the CPU, `f32`", "cpu", "axpy|GELU"),
)

FACTS = ("GPU", "CPU", "CUDA", "C compiler", "cuBLAS", "cuDNN", "PyTorch", "Triton", "OpenBLAS")


def number(value: float) -> str:
    """At least three digits, and no exponent."""
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2 if value >= 1 else 3}f}"


def span(texts: Iterable[str]) -> str:
    return " to ".join(dict.fromkeys(texts))


def ratio_text(*ratios: Ratio) -> str:
    medians = [ratio.median for ratio in ratios]
    lowest = min(ratio.lowest for ratio in ratios)
    highest = max(ratio.highest for ratio in ratios)
    return f"{span(f'{end(medians):.2f}' for end in (min, max))} ({lowest:.2f}–{highest:.2f})"


def figures_text(row: Row) -> str:
    return ", ".join(f"{number(value)} {unit}" for unit, value in row.figures.items())


def markdown(heads: list[str], lines: list[list[str]]) -> str:
    texts = ["|" + "".join(f" {cell} |" if cell else " |" for cell in line) for line in lines]
    return "\n".join(["| " + " | ".join(heads) + " |", "|---" * len(heads) + "|", *texts])


def rows_of(results: Results, table: Table) -> list[Row]:
    """In the order of the pattern's alternatives, and then in that of the run."""
    return [
        row for each in table.pattern.split("|") for row in results.matching(table.device, each)
    ]


def table_text(rows: list[Row]) -> str:
    """A column for each peer if the rows share them, and else a line for each."""
    peers = list(rows[0].ratios)
    if all(list(row.ratios) == peers for row in rows):
        return markdown(
            ["Case", "cube", *(f"Ratio to {peer}" for peer in peers)],
            [[row.name, figures_text(row), *map(ratio_text, row.ratios.values())] for row in rows],
        )
    lines = []
    for row in rows:
        start = [row.name, figures_text(row)]
        for cells in [[peer, ratio_text(each)] for peer, each in row.ratios.items()] or [["", ""]]:
            lines.append(start + cells)
            start = ["", ""]
    return markdown(["Case", "cube", "Peer", "Ratio"], lines)


def summary_lines(results: Results, line: Table) -> list[list[str]]:
    rows = results.matching(line.device, line.pattern)
    unit, peers = next(iter(rows[0].figures)), list(rows[0].ratios)
    for row in rows:
        if unit not in row.figures or list(row.ratios) != peers:
            raise Refusal(f"'{row.name}' and '{rows[0].name}' differ in their units or peers")
    speeds = [row.figures[unit] for row in rows]
    start = [line.title.format(len(rows)), f"{span(number(f(speeds)) for f in (min, max))} {unit}"]
    lines = []
    for peer in peers:
        lines.append([*start, peer, ratio_text(*(row.ratios[peer] for row in rows))])
        start = ["", ""]
    return lines


def for_readme(results: Results) -> dict[str, str]:
    lines = [each for line in SUMMARY for each in summary_lines(results, line)]
    machine = f"One run on an {results.fact('GPU')} and its host ({results.fact('CPU')}):"
    return {"summary": f"{machine}\n\n{markdown(['Kernel', 'Speed', 'Peer', 'Ratio'], lines)}"}


def for_performance(results: Results) -> dict[str, str]:
    chosen = {marker: rows_of(results, table) for marker, table in TABLES.items()}
    for row in results.rows.values():
        if not any(row in rows for rows in chosen.values()):
            raise Refusal(f"no table takes the row '{row.name}'; see bench/report/tables.py")
    machine = markdown(["Part", "In this run"], [[name, results.fact(name)] for name in FACTS])
    return {"machine": machine} | {marker: table_text(rows) for marker, rows in chosen.items()}
