"""The kinds of table: how each gathers its trials and sets them out."""

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Concatenate, NamedTuple, ParamSpec

from figures import markdown
from figures.markdown import number, span
from figures.measures import Reading
from figures.programs import Json, Programs

Arguments = ParamSpec("Arguments")


def machine_in(report: Json) -> str:
    facts = report["machine"]
    cores = f"{facts['cores']} core{'' if facts['cores'] == 1 else 's'}"
    return f"{facts['cpu']}, {cores}, {facts['isa']}, {facts['compiler'].replace('GNU', 'g++')}"


def this_machine(programs: Programs) -> str:
    """Only a study's report names the compiler. A virtual CPU's name may not tell its generation."""
    report = programs.study("sweep", "default", "--seeds", "1", "--ticks", 1)
    generation = re.search(r"cpu family\s*: (\d+)\nmodel\s*: (\d+)", Path("/proc/cpuinfo").read_text())
    if generation:
        report["machine"]["cpu"] += f" (family {generation[1]}, model {generation[2]})"
    return machine_in(report)


def caption(programs: Programs, trials: int) -> str:
    return f"{trials} trial{'' if trials == 1 else 's'}. Machine: {this_machine(programs)}."


def say(progress: str) -> None:
    print(progress, file=sys.stderr)


class Row(NamedTuple):
    label: str
    unit: str
    measure: Callable[[Programs], Reading]


def row(
    label: str,
    unit: str,
    measure: Callable[Concatenate[Programs, Arguments], Reading],
    /,
    *arguments: Arguments.args,
    **named: Arguments.kwargs,
) -> Row:
    return Row(label, unit, lambda programs: measure(programs, *arguments, **named))


@dataclass
class Medians:
    rows: Sequence[Row]
    own_column: str = ""  # The heading of Loam's absolute figure, if it is shown.

    def measure(self, programs: Programs, trials: int) -> str:
        readings: list[list[Reading]] = [[] for _ in self.rows]
        # A row's trials lie apart, so that one busy minute does not spoil them all.
        for trial in range(1, trials + 1):
            for it, taken in zip(self.rows, readings, strict=True):
                taken.append(it.measure(programs))
                say(f"{trial}/{trials} {it.label}: {number(taken[-1].value)} {it.unit}")
        rows = [self._cells(it, taken) for it, taken in zip(self.rows, readings, strict=True)]
        return markdown.table(list(rows[0]), [list(it.values()) for it in rows], caption(programs, trials))

    def _cells(self, it: Row, readings: Sequence[Reading]) -> dict[str, str]:
        values = [reading.value for reading in readings]
        cells = {"Scene": it.label}
        if self.own_column:
            cells[self.own_column] = number(median(own for _, own in readings if own is not None))
        cells["Median"] = f"{number(median(values))} {it.unit}"
        if len(values) > 1:
            cells["Range"] = span(values)
        return cells


@dataclass
class Scaling:
    worlds: Sequence[str]  # The arguments of `loam scale`.

    def measure(self, programs: Programs, trials: int) -> str:
        header = ["World", "Serial share", "Two threads", "Range", "Predicted for 2", "Predicted for 64"]
        rows = [self._cells(programs, world, trials) for world in self.worlds]
        return markdown.table(header, rows, caption(programs, trials))

    @staticmethod
    def _cells(programs: Programs, world: str, trials: int) -> list[str]:
        say(f"loam scale {world}")
        flags = f"--mode strong --threads 1,2 --pin compact --repeats {trials}"
        report = programs.study("scale", *world.split(), *flags.split())  # It fails if hashes differ.
        two = report["rows"][1]
        predicted = {it["cores"]: it["speedup"] for it in report["predicted"]}
        return [
            f"`{world}`",
            f"{100 * report['prediction']['serial_share']:.2f}%",
            f"{number(two['speedup'])} x" + (f" ({two['warnings']})" if two["warnings"] else ""),
            span([two["speedup_low"], two["speedup_high"]]),
            f"{number(predicted[2])} x",
            f"{number(predicted[64])} x",
        ]
