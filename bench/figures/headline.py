"""The README's table. It is read off the manual's, so the two agree whichever tables were measured."""

import re

from figures import markdown
from figures.catalogue import TICK
from figures.programs import require

# What the README calls it, the table, how the labels of its rows there begin, and what they are set against.
WORLDS = [
    ("Sand and water that have landed, 1024 x 1024", "matter", ("Sand", "A dense", "A wall"), "a plain loop"),
    ("`biosphere`: plants, fire, grazers and hunters", "release", ("`biosphere`",), "release 0.2.0"),
    ("`terrarium`: 2,000 founders in caves, 1024 x 512", "release", ("`terrarium`",), "release 0.2.0"),
    ("100,000 foragers of Evo's model", "organisms", ("100,000",), "a plain loop, with the same bits"),
    ("80,000 flocking birds", "organisms", ("80,000",), "a plain loop"),
    ("The best case: rain in mid-air, 1024 x 1024", "matter", ("Rain",), "a plain loop"),
]


def table(manual: markdown.Page) -> str:
    rows = []
    for label, name, starts, baseline in WORLDS:
        found = [it for it in markdown.rows_in(manual.block(name)) if it["Scene"].startswith(starts)]
        require(len(found) == len(starts), f"The table '{name}' lacks a row that the README shows: {label}")
        rows.append([label, f"{_span(found, TICK)} ms", f"{_span(found, 'Median')} x {baseline}"])

    blocks = "".join(manual.block(name) for _, name, _, _ in WORLDS)
    machines = "; ".join(dict.fromkeys(re.findall(r"Machine: (.*)\.", blocks)))
    threads = _span(markdown.rows_in(manual.block("threads")), "Median")
    memory = ", and ".join(it["Median"] for it in markdown.rows_in(manual.block("memory")))
    caption = f"Two threads run {threads} x as fast as one. Memory is {memory}.\nMachine: {machines}."
    return markdown.table(["World", "A tick on one thread", "Times as fast"], rows, caption)


def _span(rows: list[dict[str, str]], column: str) -> str:
    return markdown.span([markdown.numbers_in(it[column])[0] for it in rows])
