"""An SVG chart of each GPU row beside its strongest peer, with a whisker for the spread."""

from html import escape

from output import Results, Row
from tables import TABLES, rows_of

WIDTH, TOP, STEP = 980, 52, 17
LEFT, UNIT = 370, 280  # where the bars start, and the length of a ratio of 1
MOST = 1.3  # bars stop here


def place(ratio: float) -> int:
    return LEFT + round(UNIT * min(ratio, MOST))


def text(x: int, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}"{style and " "}{style}>{escape(words, quote=False)}</text>'


def bar(y: int, row: Row) -> list[str]:
    peer, ratio = min(row.ratios.items(), key=lambda pair: pair[1].median)
    length = place(ratio.median) - LEFT
    low, high = place(ratio.lowest), place(ratio.highest)
    return [
        text(LEFT - 8, y, row.name, 'text-anchor="end"'),
        f'<rect x="{LEFT}" y="{y - 10}" width="{length}" height="12" fill="#7fb0de"/>',
        f'<path d="M{low} {y - 7}v6m0 -3H{high}m0 -3v6" stroke="black"/>',
        text(place(MOST) + 10, y, f"{ratio.median:.2f} of {peer}"),
    ]


def draw(results: Results) -> str:
    title = f"cube's speed over its strongest peer's, on an {results.fact('GPU')}"
    parts = [
        text(12, 22, title, 'font-size="15" font-weight="bold"'),
        text(place(1), TOP - 8, "equal", 'text-anchor="middle"'),
        text(place(MOST) + 10, TOP - 8, f"bars stop at {MOST}"),
    ]
    y = TOP
    for table in (each for each in TABLES.values() if each.device == "gpu"):
        y += STEP
        parts.append(text(12, y, table.title, 'font-weight="bold"'))
        for row in (each for each in rows_of(results, table) if each.ratios):
            y += STEP
            parts += bar(y, row)
        y += STEP // 2
    size = f'width="{WIDTH}" height="{y + STEP}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        *parts,
        f'<path d="M{place(1)} {TOP - 2}V{y}" stroke="gray"/>',
        "</svg>",
    ]
    return "\n".join(lines) + "\n"
