"""Holds an installed package to the goldens, and to its files."""

import pickle
from pathlib import Path

import loam

for line in (Path(__file__).parents[1] / "data/goldens.txt").read_text().splitlines():
    if not line.startswith("#"):
        name, ticks, golden = line.split()
        world = loam.World(name)
        world.run(int(ticks))
        assert pickle.loads(pickle.dumps(world)).hash == golden, name
        assert world._repr_png_().startswith(b"\x89PNG")

package = Path(loam.__file__).parent
assert all((package / it).exists() for it in ("py.typed", "_engine.pyi", "pettingzoo.py"))
print(f"Every golden holds in loam {loam.__version__} at {package}.")
