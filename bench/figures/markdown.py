"""Numbers, tables, and the marked blocks of a page that hold them."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from figures.programs import FigureError


def number(value: float) -> str:
    """Three significant digits, and no exponent."""
    rounded = float(f"{value:.3g}")
    decimals = max(0, 2 - math.floor(math.log10(abs(rounded)))) if rounded else 0
    return f"{rounded:,.{decimals}f}"


def span(values: Sequence[float]) -> str:
    least, most = number(min(values)), number(max(values))
    return least if least == most else f"{least} to {most}"


def numbers_in(text: str) -> list[float]:
    return [float(digits.replace(",", "")) for digits in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]


def table(header: Sequence[str], rows: Iterable[Sequence[str]], caption: str) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines) + f"\n{caption}\n"


def rows_in(block: str) -> list[dict[str, str]]:
    """The rows of a table, each by the names of its columns."""
    lines = [line for line in block.splitlines() if line.startswith("|")]
    header, _, *rows = ([cell.strip() for cell in line[1:-1].split("|")] for line in lines)
    return [dict(zip(header, row, strict=True)) for row in rows]


class Page:
    """Changes stay in memory until `save`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = path.read_text()

    def block(self, name: str) -> str:
        return self._find(name)[1]

    def replace(self, name: str, block: str) -> None:
        start, end = self._find(name).span(1)
        self.text = self.text[:start] + block + self.text[end:]

    def save(self) -> None:
        self.path.write_text(self.text)

    def _find(self, name: str) -> re.Match[str]:
        start, end = f"<!-- figures: {name} -->", "<!-- end -->"
        # A block never reaches over another marker, so a lost end cannot cost the text that follows.
        found = re.search(f"{start}\n\n((?:(?!<!--).)*)\n{end}", self.text, re.DOTALL)
        if not found:
            raise FigureError(f"{self.path.name} lacks {start} and {end}, with a blank line inside each.")
        return found
