"""Loam: a deterministic 2D world of organisms, falling sand and fields.

>>> import loam
>>> world = loam.World("biosphere", seed=3)
>>> world.run(100)
>>> world.tick
100
"""

from loam._engine import BusyError, InputError, SimulationError
from loam._engine import version as __version__
from loam._grids import Fields
from loam._world import World

__all__ = ["BusyError", "Fields", "InputError", "SimulationError", "World", "__version__"]

World.__module__ = __name__  # Pickles name it by this.
