"""The table of soaks, from the reports that `loam soak` leaves."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

from figures import markdown
from figures.programs import ROOT, Json, Programs, output_of, require
from figures.tables import machine_in, say

USUAL_TICKS = 100_000


def run(programs: Programs, worlds: Sequence[str]) -> list[Path]:
    """Returns their folders. These stay, so that a second call resumes."""
    folders = []
    for world in worlds:
        folders.append(ROOT / "build/soaks" / re.sub(r"\W+", "-", world))
        say(f"loam soak {world} --threads 1 --out {folders[-1]}")
        output_of(programs.path("loam"), "soak", *world.split(), "--threads", 1, "--out", folders[-1])
    return folders


def table(programs: Programs, folders: Sequence[Path]) -> str:
    reports = [_passed_report(folder) for folder in folders]
    header = ["World", "Alive at the end", "Median tick", "Memory", "Cost of a unit of work", "Hash"]
    machines = "; ".join(dict.fromkeys(map(machine_in, reports)))
    return markdown.table(header, [_cells(programs, it) for it in reports], f"All pass. Machine: {machines}.")


def _passed_report(folder: Path) -> Json:
    report: Json = json.loads((folder / "report.json").read_text())
    require("verdict" in report, f"{folder} holds no soak.")
    require(report["verdict"] == "pass", f"The verdict of the soak in {folder} is: {report['verdict']}.")
    return report


def _cells(programs: Programs, report: Json) -> list[str]:
    alive = report["samples"][-1]["population"]
    return [
        f"`{_arguments_of(programs, report)}`",
        f"{alive:,}" if alive else "",
        f"{markdown.number(report['tick_ms']['p50'])} ms",
        _trend(report, "memory", r"by (\S+) MB", "MB"),
        _trend(report, "speed", r"factor of (\S+);", "x"),
        f"`{report['hash']}`",
    ]


def _trend(report: Json, name: str, pattern: str, unit: str) -> str:
    """A report has these only within a sentence."""
    check = next(it for it in report["checks"] if it["check"] == name)
    found = re.search(pattern, check["detail"])
    return f"{found[1]} {unit}" if found else str(check["result"])


def _arguments_of(programs: Programs, report: Json) -> str:
    """A report keeps no command line, so its scenario is set against the world that it names."""
    shown = output_of(programs.path("loam"), "show", report["world"])
    with_inherited_keys = re.sub(r"^# (?=\S+ = )", "", shown, flags=re.MULTILINE)
    usual = dict(_settings_in(tomllib.loads(with_inherited_keys)))
    words = [Path(report["world"]).name]
    if report["ticks"] != USUAL_TICKS:
        words.append(f"--ticks {report['ticks']:_}")
    for key, value in _settings_in(tomllib.loads(report["scenario"])):
        if key != "ticks" and value != usual.get(key):
            require(not isinstance(value, list), f"The soak of {words[0]} differs from that world in {key}.")
            words.append(f"--set {key}={json.dumps(value)}")
    return " ".join([*words, f"--threads {report['threads']}"])


def _settings_in(scenario: Json, prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in scenario.items():
        if isinstance(value, dict):
            yield from _settings_in(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
