"""Measures figures, and rewrites the tables of docs/performance.md and the README. Use an idle machine."""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from figures import headline, soaks
from figures.catalogue import SOAKS, TABLES
from figures.markdown import Page
from figures.programs import ROOT, FigureError, Programs

MANUAL = ROOT / "docs/performance.md"
README = ROOT / "README.md"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/figures", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    names = f"{', '.join(TABLES)}; only if named: soaks, and headline, which measures nothing"
    add("tables", nargs="*", metavar="TABLE", help=names)
    add("--trials", type=int, default=3, metavar="N", help="give the median and range of N; the default is 3")
    add("--print", action="store_true", help="print the tables and change no page")
    add(
        "--ready",
        type=Path,
        action="append",
        metavar="DIR",
        help="build nothing, and take executables from here; repeatable",
    )
    add("--release", type=Path, metavar="FILE", help="a ready loam 0.2.0")
    add(
        "--soak",
        type=Path,
        action="append",
        metavar="DIR",
        help="write the soaks from this finished one; repeatable",
    )
    options = parser.parse_intermixed_args()
    if unknown := set(options.tables) - {*TABLES, "soaks", "headline"}:
        parser.error(f"no such table: {', '.join(sorted(unknown))}")
    if options.trials < 1:
        parser.error("--trials must be at least 1")
    if options.soak:
        options.tables.append("soaks")
    options.tables = [name for name in dict.fromkeys(options.tables or TABLES) if name != "headline"]
    return options


def measure(name: str, programs: Programs, options: argparse.Namespace) -> str:
    if name == "soaks":
        return soaks.table(programs, options.soak or soaks.run(programs, SOAKS))
    return TABLES[name].measure(programs, options.trials)


def with_blocks(path: Path, blocks: dict[str, str], *, save: bool) -> Page:
    """Reads the page anew, since somebody may have edited it during the measuring."""
    page = Page(path)
    for name, block in blocks.items():
        page.replace(name, block)
    if save:
        page.save()
    return page


def write_headline(manual: Page, *, save: bool) -> str:
    block = headline.table(manual)
    with_blocks(README, {"headline": block}, save=save)
    return block


def main() -> None:
    options = parse_arguments()
    save = not options.print
    with_blocks(MANUAL, dict.fromkeys(options.tables, ""), save=False)  # Finds a lost marker before the wait.
    manual = Page(MANUAL)
    blocks = {}
    with TemporaryDirectory() as scratch:
        programs = Programs(options.ready or [ROOT / "build"], options.release, Path(scratch))
        # Each table is saved at once, so that a later failure costs only its own.
        for name in options.tables:
            blocks[name] = measure(name, programs, options)
            print(f"{name}\n\n{blocks[name]}", flush=True)
            manual = with_blocks(MANUAL, blocks, save=save)
            write_headline(manual, save=save)
    print(f"headline\n\n{write_headline(manual, save=save)}", end="")


if __name__ == "__main__":
    try:
        main()
    except (FigureError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
