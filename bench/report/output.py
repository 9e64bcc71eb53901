"""Reads what `make bench` prints, and refuses all but one whole run. These lines count:

[benchmark]
  fact = value
  row | cube's figure and its unit | ratio (lowest to highest) | the peer's figure | peer: variant
  row without a peer | cube's figure and its unit
  skipped: why
ran 30 of 30 benchmarks in 200 s
"""

import re
from dataclasses import dataclass, field

NUMBER = r"(\d+(?:\.\d+)?)"
ROW = re.compile(
    rf"  (\S[^|]*?) +\| +{NUMBER} ([^|]+?)"
    rf"(?: +\| {NUMBER} \({NUMBER} to {NUMBER}\) \| +{NUMBER} \| ([^:|]+)(?:: [^|]+)?)?"
)


class Refusal(Exception):
    """Says why the docs stay as they are."""


@dataclass(frozen=True)
class Ratio:
    """cube's speed over the peer's: the median of the rounds, and their extremes."""

    median: float
    lowest: float
    highest: float


@dataclass
class Row:
    """All the lines of one name on one device. It keeps the first figure in each unit."""

    device: str
    name: str
    figures: dict[str, float] = field(default_factory=dict)
    ratios: dict[str, Ratio] = field(default_factory=dict)


@dataclass
class Results:
    facts: dict[str, str] = field(default_factory=dict)
    rows: dict[tuple[str, str], Row] = field(default_factory=dict)

    def fact(self, name: str) -> str:
        if name not in self.facts:
            raise Refusal(f"the run does not name its {name}")
        return self.facts[name]

    def matching(self, device: str, pattern: str) -> list[Row]:
        rows = self.rows.values()
        found = [row for row in rows if row.device == device and re.match(pattern, row.name)]
        if not found:
            raise Refusal(f"the run has no {device} row like '{pattern}'")
        return found

    def add(self, benchmark: str, line: str) -> None:
        match = ROW.fullmatch(line)
        if not match or not float(match[2]):
            raise Refusal(f"{benchmark} has a row that cannot be read: {line.strip()}")
        name, figure, unit, median, lowest, highest, _, peer = match.groups()
        device = "gpu" if benchmark.startswith("gpu") else "cpu"
        row = self.rows.setdefault((device, name), Row(device, name))
        row.figures.setdefault(unit, float(figure))
        if peer:
            row.ratios[peer] = Ratio(float(median), float(lowest), float(highest))


def read(text: str) -> Results:
    results = Results()
    row_counts: dict[str, int] = {}
    benchmark, ending = "", None
    for line in map(str.rstrip, text.splitlines()):
        if match := re.fullmatch(r"\[(\w+)\]", line):
            benchmark = match[1]
            if benchmark in row_counts or ending:
                raise Refusal("it holds more than one run")
            row_counts[benchmark] = 0
        elif match := re.fullmatch(r"ran (\d+) of (\d+) benchmarks in \d+ s", line):
            ending = int(match[1]), int(match[2])
        elif line.startswith("  skipped: "):
            raise Refusal(f"{benchmark} was {line.strip()}")
        elif benchmark and re.match(r"  \S[^|]* \| ", line):
            results.add(benchmark, line)
            row_counts[benchmark] += 1
        elif match := re.fullmatch(r"  (\w[\w ]*) = (.+)", line):
            results.facts[match[1]] = match[2]

    if not row_counts:
        raise Refusal("it is not the output of make bench")
    if not ending:
        raise Refusal(f"the run failed or was stopped, in {benchmark}")
    if not len(row_counts) == ending[0] == ending[1]:
        raise Refusal(f"it holds {len(row_counts)} of {ending[1]} benchmarks; run without ONLY")
    for benchmark, count in row_counts.items():
        if not count:
            raise Refusal(f"{benchmark} has no rows")
    return results
