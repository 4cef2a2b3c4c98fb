"""The kinds of table: how each gathers its trials and sets them out."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Concatenate, NamedTuple, ParamSpec

from figures import markdown
from figures.markdown import number, span
from figures.measures import Reading
from figures.programs import ISA, Json, Programs, require

Arguments = ParamSpec("Arguments")


def machine_in(report: Json) -> str:
    """A virtual CPU's name may not tell its generation. Arm has no family, nor has an older report."""
    facts = report["machine"]
    cpu = facts["cpu"]
    if facts.get("cpu_family"):
        cpu += f" (family {facts['cpu_family']}, model {facts['cpu_model']})"
    cores = f"{facts['cores']} core{'' if facts['cores'] == 1 else 's'}"
    return f"{cpu}, {cores}, {facts['isa']}, {facts['compiler'].replace('GNU', 'g++')}"


def this_machine(programs: Programs) -> str:
    """Only a study's report names the compiler."""
    return machine_in(programs.study("sweep", "default", "--seeds", "1", "--ticks", 1))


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


class Suite:
    """`loam bench` repeats its rows itself."""

    @staticmethod
    def measure(programs: Programs, _trials: int) -> str:
        say("loam bench")
        report = programs.study("bench", "--threads", "1,2", *ISA)  # It fails if a hash is wrong.

        def cell(row: Json, key: str) -> str:
            return f"{number(row[key])} ({span([row[f'{key}_low'], row[f'{key}_high']])})"

        pairs = zip(report["rows"][::2], report["rows"][1::2], strict=True)
        rows = [[f"`{one['world']}`", cell(one, "throughput"), cell(two, "throughput")] for one, two in pairs]
        rows.append(["Score", *(cell(it, "score") for it in report["scores"])])
        overall = f"Suite {report['suite']} scores {cell(report, 'score')} in all."
        return markdown.table(
            ["World", "One thread", "Two"], rows, f"{overall} Machine: {machine_in(report)}."
        )


@dataclass
class Scaling:
    worlds: Sequence[str]  # The arguments of `loam scale`.

    def measure(self, programs: Programs, trials: int) -> str:
        header = ["World", "Serial share", "Two threads", "Range", "Of the bandwidth"]
        header += ["Predicted for 2", "Predicted for 64", "Without the ceiling"]
        rows = [self._cells(programs, world, trials) for world in self.worlds]
        return markdown.table(header, rows, caption(programs, trials))

    @staticmethod
    def _cells(programs: Programs, world: str, trials: int) -> list[str]:
        say(f"loam scale {world}")
        flags = f"--mode strong --threads 1,2 --pin compact --repeats {trials}"
        report = programs.study("scale", *world.split(), *flags.split())  # It fails if hashes differ.
        require(not report["prediction"]["withheld"], f"loam scale {world}: {report['prediction']['note']}")
        two = report["rows"][1]
        share = two["bandwidth_share"]
        ceiling = report["prediction"]["ceiling_gb_per_second"]
        predicted = {it["cores"]: it for it in report["predicted"]}
        return [
            f"`{world}`",
            f"{100 * report['prediction']['serial_share']:.2f}%",
            f"{number(two['speedup'])} x" + (f" ({two['warnings']})" if two["warnings"] else ""),
            span([two["speedup_low"], two["speedup_high"]]),
            "in cache" if report["memory"]["fits_in_cache"] else "" if share is None else f"{share:.0%}",
            f"{number(predicted[2]['speedup'])} x",
            f"{number(predicted[64]['speedup'])} x" + (f" at {number(ceiling)} GB/s" if ceiling else ""),
            f"{number(predicted[64]['speedup_without_ceiling'])} x",
        ]
