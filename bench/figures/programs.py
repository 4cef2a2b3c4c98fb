"""Finds and runs what is measured."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
RELEASE = "c8b68a1de98e4844d271975104381bd675c93949"  # 0.2.0

# Most machines have it, so their ratios can be compared.
ISA = ["--isa", "avx2"] if "avx2" in Path("/proc/cpuinfo").read_text() else []

Json = dict[str, Any]


class FigureError(Exception):
    """Why a figure cannot be given, in words for the user."""


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise FigureError(otherwise)


def output_of(*command: object, feed: str = "") -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, input=feed, capture_output=True, text=True, check=False)
    require(done.returncode == 0, f"`{shlex.join(words)}` failed:\n{done.stderr or done.stdout}")
    return done.stdout


def from_git(*arguments: str) -> bytes:
    done = subprocess.run(["git", "-C", ROOT, *arguments], capture_output=True, check=False)
    require(
        done.returncode == 0,
        f"This table needs release 0.2.0, and commit {RELEASE[:7]} is not here. "
        "Use a full clone (git fetch --unshallow), or name other tables.",
    )
    return done.stdout


def build_release() -> Path:
    tree = ROOT / "build-0.2.0"
    program = tree / "build/loam"
    if not program.exists():
        archive = from_git("archive", RELEASE)
        print(f"Building release 0.2.0 in {tree}, once", file=sys.stderr)
        tree.mkdir(exist_ok=True)
        subprocess.run(["tar", "-xC", tree], input=archive, check=True)
        subprocess.run([tree / "scripts/run", "--version"], stdout=sys.stderr, check=True)
    return program


@dataclass
class Programs:
    folders: Sequence[Path]
    ready_release: Path | None
    scratch: Path

    def path(self, name: str) -> Path:
        for folder in self.folders:
            if (folder / name).is_file():
                return (folder / name).absolute()
        raise FigureError(f"There is no {name} in {' or '.join(map(str, self.folders))}.")

    def release(self) -> Path:
        return self.ready_release.absolute() if self.ready_release else build_release()

    def loam(self, *arguments: object) -> Json:
        result: Json = json.loads(output_of(self.path("loam"), *arguments, "--json"))
        return result

    def study(self, *arguments: object) -> Json:
        """Each gets a new folder, or it would resume the one before."""
        with TemporaryDirectory(dir=self.scratch) as folder:
            return self.loam(*arguments, "--out", folder)

    def scenario_file(self, scenario: str) -> Path:
        path = self.scratch / "world.toml"
        path.write_text(scenario)
        return path

    def run(
        self, scenario: str, ticks: int, threads: int = 1, copies: int = 1, program: Path | None = None
    ) -> Json:
        """Starts the copies together. Returns the slowest one's result, with its `peak_bytes`."""
        command = [str(program or self.path("loam")), "run", str(self.scenario_file(scenario))]
        command += ["--ticks", str(ticks), "--threads", str(threads), "--json", *ISA]
        processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(copies)]
        return max(map(_result_of, processes), key=lambda result: result["seconds"])

    def snapshot(self, scenario: str, ticks: int) -> Json:
        path = self.scratch / "snapshot.json"
        self.loam("run", self.scenario_file(scenario), "--ticks", ticks, "--snapshot", path)
        state: Json = json.loads(path.read_text())
        return state

    def plain(self, loop: str, *arguments: object, feed: str = "") -> list[str]:
        """Returns the words that it prints, of which the last is its time."""
        return output_of(self.path(f"plain_{loop}"), *arguments, feed=feed).split()

    def python_loop(self, *arguments: object) -> list[str]:
        """Returns the words that python_loops.py prints."""
        package = self.path("python/loam/__init__.py").parent
        loops = ["-P", "-B", Path(__file__).with_name("python_loops.py"), *arguments]
        return output_of(
            "env", f"PYTHONPATH={package.parent}", ROOT / "build/venv/bin/python", *loops
        ).split()

    def viewer_loop(self, *arguments: object) -> list[str]:
        """Returns the words that viewer_loops.py prints."""
        loops = ["-B", "-m", "figures.viewer_loops", self.path("loam"), *arguments]
        return output_of(ROOT / "build/venv/bin/python", *loops).split()

    def benchmark(self, name: str) -> Json:
        """Runs one of the suite. Google Benchmark appends its options to a name."""
        command = [
            self.path("loam_benchmarks"),
            f"--benchmark_filter=^{name}(/|$)",
            "--benchmark_format=json",
        ]
        # It saves checkpoints in the working directory.
        text = output_of("env", "--chdir", self.scratch, *command)
        results: list[Json] = json.loads(text)["benchmarks"] if text else []
        require(len(results) == 1, f"{len(results)} benchmarks are named {name}.")
        require("error_message" not in results[0], f"{name}: {results[0].get('error_message')}")
        return results[0]


def _result_of(process: subprocess.Popen[bytes]) -> Json:
    assert process.stdout
    with process.stdout:
        text = process.stdout.read()
    # Only wait4 gives the peak memory of one child.
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    require(process.returncode == 0, f"loam run ended with status {process.returncode}.")
    return {**json.loads(text), "peak_bytes": usage.ru_maxrss * 1024}
