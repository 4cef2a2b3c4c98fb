"""The manual's Python is run, page by page."""

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd

DOCS = Path(__file__).parents[2] / "docs"


def script_of(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.DOTALL))


def run(script):
    Path("script.py").write_text(script)
    subprocess.run([sys.executable, "-B", "script.py"], check=True)


def test_the_page_on_python():
    assert "loam.World(" in script_of("python.md")
    run(script_of("python.md"))


def test_a_sweeps_tables_are_read_as_the_page_says():
    page = (DOCS / "studies.md").read_text()
    subprocess.run(["bash", "-ec", *re.findall(r"```sh\n([^`]*--lineage[^`]*)```", page)], check=True)
    run(script_of("studies.md") + "assert len(organisms.groupby(['seed', 'resources.spawn_rate'])) == 15")


def test_the_worked_study_at_a_small_size():
    script, changes = re.subn(
        r"GROWTH, AFTERMATH = .*", "GROWTH, AFTERMATH = 500, 1500", script_of("flood.md")
    )
    assert changes == 1
    run(script)
    assert Path("flood.png").stat().st_size > 100_000
    last = pd.read_csv("flood.csv").query("tick == 2000 and chamber == 'east'")
    incomers = last.groupby("treatment")["western ancestry"]
    assert incomers.count().tolist() == [10, 10]
    assert incomers.max()["flood"] < 0.03 < incomers.min()["control"]
