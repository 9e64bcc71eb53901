"""Writes the docs' tables and chart from the saved output of `make bench`.

A table replaces what lies between <!-- figures: NAME --> and <!-- end of figures -->.
"""

import argparse
import re
import sys
from pathlib import Path

import chart
import output
import tables
from output import Refusal, Results

SUSPECT_RATIO = 1.3
MARKED = re.compile(
    r"(<!-- figures: (\S+) -->\n)(?:(?!<!-- figures:).)*?(<!-- end of figures -->)", re.DOTALL
)


def filled(page: Path, texts: dict[str, str]) -> str:
    text = page.read_text(encoding="utf-8")
    markers = [match[2] for match in MARKED.finditer(text)]
    for marker in sorted({*markers, *texts}):
        if marker not in texts:
            raise Refusal(f"{page} marks a table '{marker}', which tables.py lacks")
        if markers.count(marker) != 1:
            raise Refusal(f"{page} must mark the table '{marker}' once, and end it")
    return MARKED.sub(lambda match: f"{match[1]}{texts[match[2]]}\n{match[3]}", text)


def pages(results: Results, root: Path) -> dict[Path, str]:
    readme, performance = root / "README.md", root / "docs/performance.md"
    return {
        performance: filled(performance, tables.for_performance(results)),
        readme: filled(readme, tables.for_readme(results)),
        performance.with_suffix(".svg"): chart.draw(results),
    }


def name_suspects(results: Results) -> None:
    for row in results.rows.values():
        for peer, ratio in row.ratios.items():
            if ratio.median > SUSPECT_RATIO:
                print(f"suspect the peer: {row.device} {row.name} is {ratio.median:.2f} of {peer}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="such as build/bench.txt")
    parser.add_argument("--root", type=Path, default=Path(), help="the folder of README.md")
    asked = parser.parse_args()
    try:
        results = output.read(asked.output.read_text(encoding="utf-8", errors="replace"))
        made = pages(results, asked.root)
    except (OSError, Refusal) as reason:
        sys.exit(f"{asked.output}: {reason}. The docs are as they were.")
    for path, text in made.items():
        path.write_text(text, encoding="utf-8")
        print(f"  {path}")
    name_suspects(results)


if __name__ == "__main__":
    main()
