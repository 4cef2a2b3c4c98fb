"""The main class of the package."""

import json
import os
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from loam import _grids, _numbers, _scenario
from loam._engine import Engine, InputError, Scenario
from loam._progress import ProgressLine

Columns: TypeAlias = dict[str, NDArray[Any]]
Sense: TypeAlias = Literal["meal", "threat", "kin", "whiskers"]
Order: TypeAlias = ArrayLike | Mapping[str, ArrayLike]


@dataclass
class _Sighting:
    """The last observation of one species."""

    tick: int
    rows: int
    has_newcomers: bool = False


def _with_notice(engine: Engine) -> Engine:
    if notice := engine.notice():
        warnings.warn(notice, stacklevel=3)
    return engine


def _thread_count(threads: int | None) -> int:
    return 0 if threads is None else _numbers.whole("threads", threads, 4096)


def _name(what: str, given: str | None) -> str:
    if not isinstance(given, str | None):
        raise TypeError(f"{what} must be a name, not {given!r:.80}")
    return given or ""


def _in_cells(**given: int) -> list[int]:
    return [_numbers.whole(name, it, 10**6) for name, it in given.items()]


def _refuse_unknown(what: str, given: Iterable[str], owner: str, known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise InputError(f"unknown {what} {name!r:.80}; {owner} has {', '.join(known) or 'none'}")


class World:
    """A running world. The same scenario, seed and edits give the same bits as the command line.

    Args:
        scenario: The name of a built-in, the path of a scenario file, or a dict of its tables.
        seed: Replaces the scenario's.
        threads: The default is one for each core. It changes no bit.
        set: Changes, as `--set` takes them: `{"resources.spawn_rate": 5}`.
        size: Repeats the scene over so many times the area.

    Every array that it gives is a copy. What raises `InputError` has changed nothing. One thread at a
    time may use a world, and any other gets `BusyError`.
    """

    __slots__ = ("__weakref__", "_engine", "_observed", "_sightings", "_threads")

    def __init__(
        self,
        scenario: _scenario.Source = "default",
        *,
        seed: int | None = None,
        threads: int | None = None,
        set: Mapping[str, Any] | None = None,
        size: int = 1,
    ) -> None:
        read = _scenario.read(scenario, _scenario.changes_of(seed, set))
        for warning in read.warnings():
            warnings.warn(warning, stacklevel=2)
        self._threads = _thread_count(threads)
        self._observed = ""
        self._sightings: dict[int, _Sighting] = {}
        self._engine = Engine.create(read, _numbers.whole("size", size, least=1), self._threads)

    @classmethod
    def _around(cls, engine: Engine, threads: int, observed: str = "") -> Self:
        world = cls.__new__(cls)
        world._engine, world._threads, world._observed = engine, threads, observed
        world._sightings = {}
        return world

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, threads: int | None = None) -> Self:
        """Goes on from a checkpoint, which the command line may have saved."""
        count = _thread_count(threads)
        return cls._around(_with_notice(Engine.load(os.fspath(path), count)), count)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a checkpoint. If that raises `OSError`, the file is as it was."""
        self._engine.save(os.fspath(path))

    def fork(
        self, *, seed: int | None = None, set: Mapping[str, Any] | None = None, threads: int | None = None
    ) -> Self:
        """A new world that goes on from here, as `loam run --fork` does. This one stays as it is."""
        count = self._threads if threads is None else _thread_count(threads)
        forked = self._engine.fork(_scenario.changes_of(seed, set), count)
        if set:
            known = Scenario.parse(self.scenario, []).warnings()
            for warning in Scenario.parse(forked.scenario(), []).warnings():
                if warning not in known:
                    warnings.warn(warning, stacklevel=2)
        return self._around(forked if self._engine.notice() else _with_notice(forked), count, self._observed)

    def __getstate__(self) -> tuple[bytes, int, str, dict[str, Any]]:
        return self._engine.to_bytes(), self._threads, self._observed, getattr(self, "__dict__", {})

    def __setstate__(self, state: tuple[bytes, int, str, dict[str, Any]]) -> None:
        file, self._threads, self._observed, of_a_subclass = state
        self._sightings = {}
        self._engine = _with_notice(Engine.from_bytes(file, self._threads))
        getattr(self, "__dict__", {}).update(of_a_subclass)

    def run(self, ticks: int | None = None, *, progress: bool | Callable[[int, int], object] = False) -> None:
        """Steps so many more times, or until the clock reads the scenario's `ticks`.

        Other threads run meanwhile. Ctrl-C stops it between two ticks, and the world can go on.
        `progress=True` shows a bar. A function is called with the ticks done and wanted, about twenty
        times a second, and may read the world.
        """
        count = (
            max(self._engine.outline()[1] - self.tick, 0) if ticks is None else _numbers.whole("ticks", ticks)
        )
        line = ProgressLine()
        try:
            self._engine.run(count, progress if callable(progress) else line if progress else lambda *_: None)
        finally:
            line.close()

    def observe(self, species: str | None = None, senses: Iterable[Sense] | None = None) -> Columns:
        """What a species senses now: columns with a row for each of its organisms, by ascending id.

        The default senses are those that its own behavior uses. Observing changes no bit.
        """
        wanted = None
        if senses is not None:
            names = [senses] if isinstance(senses, str) else list(senses)
            if unknown := [it for it in names if not isinstance(it, str) or it not in get_args(Sense)]:
                raise InputError(f"unknown sense {unknown[0]!r}; use {', '.join(get_args(Sense))}")
            wanted = [it in names for it in get_args(Sense)]
        seen = self._engine.observe(_name("species", species), wanted)
        self._observed = species or ""
        self._sightings[self._engine.index_of(self._observed)] = _Sighting(self.tick, len(seen["id"]))
        return seen

    def step(
        self, *, turn: Order | None = None, thrust: Order | None = None, species: str | None = None
    ) -> None:
        """Runs one tick. With a turn or a thrust, a species does as it is told, and the others as usual.

        Args:
            turn: In radians, counterclockwise, and held to each organism's turn rate. The default is 0.
            thrust: The share of its top speed, held to 0 to 1. The default is 1.
            species: The default is the one that was last observed.

        Each is one number for all, or has one for each row of `observe`. To steer several species, give
        dicts of those by name.
        """
        if turn is None and thrust is None and species is None:
            self._engine.step()
            return
        if turn is None and thrust is None:
            raise InputError(f"steering {species} needs a turn or a thrust")
        named = [it for it in (turn, thrust) if isinstance(it, Mapping)]
        if named and species is not None:
            raise InputError("name the species either in dicts or with species=, not both")
        names = (
            [name for it in named for name in it]
            if named
            else [self._observed if species is None else species]
        )
        self._engine.step_with(
            [
                (it, self._order("turn", turn, 0, it), self._order("thrust", thrust, 1, it))
                for it in dict.fromkeys(names)
            ]
        )

    def _order(self, what: str, given: Order | None, default: float, species: str) -> _numbers.Floats:
        own = given.get(species) if isinstance(given, Mapping) else given
        own = default if own is None else own
        rows = self._engine.population_of(_name("species", species))
        numbers = _numbers.column(what, own, rows)
        # Where as many have gone as have come, the shape of a list cannot show that it is out of date.
        outdated = _Sighting(self.tick, rows, has_newcomers=True)
        if self._sightings.get(self._engine.index_of(species)) == outdated and np.ndim(own) > 0:
            raise InputError("organisms have come and gone, so the observed rows have moved; observe again")
        return numbers

    def paint(
        self,
        material: str,
        x: int,
        y: int,
        width: int = 1,
        height: int = 1,
        *,
        fraction: float = 1,
        only: str | None = None,
    ) -> None:
        """Fills a rectangle of cells now, from its bottom left corner. The arguments are a fill's keys."""
        x, y, width, height = _in_cells(x=x, y=y, width=width, height=height)
        share = _numbers.number("fraction", fraction)
        self._engine.paint(_name("material", material), x, y, width, height, share, _name("only", only))

    def set_cells(self, cells: ArrayLike) -> None:
        """Replaces all cells. It takes indices into `materials`, shaped as `cells` is, or one for all."""
        _grids.set_cells(self._engine, cells)

    def paint_field(
        self, field: str, x: int, y: int, width: int = 1, height: int = 1, *, value: float
    ) -> None:
        """Gives a field one value in a rectangle of cells, from its bottom left corner."""
        x, y, width, height = _in_cells(x=x, y=y, width=width, height=height)
        self._engine.paint_field(_name("field", field), x, y, width, height, _numbers.number("value", value))

    def set_field(self, field: str, values: ArrayLike) -> None:
        """Replaces a field, as `fields[field] = values` does. It takes `values[y, x]`, or one for all."""
        self.fields[field] = values

    def add_organisms(
        self,
        species: str | None = None,
        *,
        x: ArrayLike,
        y: ArrayLike,
        heading: ArrayLike = 0,
        energy: ArrayLike | None = None,
        speed: ArrayLike | None = None,
        sight: ArrayLike | None = None,
        turn_rate: ArrayLike | None = None,
        wander: ArrayLike | None = None,
        genes: ArrayLike | None = None,
    ) -> NDArray[np.int64]:
        """Adds founders, and returns their ids.

        Each argument is one number for all, or has one for each. What is left out is as the scenario gives
        it. `genes` has a row for each organism, or is one row for all; without it they are random.
        """
        name = _name("species", species)
        own = {"energy": energy, "speed": speed, "sight": sight, "turn_rate": turn_rate, "wander": wander}
        usual = dict(zip(own, self._engine.founder_of(name), strict=True))
        numbers = _numbers.table(
            {"x": x, "y": y, "heading": heading}
            | {key: usual[key] if it is None else it for key, it in own.items()}
        )
        count = numbers.shape[1]
        rows = _numbers.floats("genes", [] if genes is None else genes)
        if rows.ndim == 1:
            rows = np.tile(rows, (count, 1))
        if rows.ndim != 2 or len(rows) != count:
            raise InputError(f"genes must be one row, or {count} of them, and not of the shape {rows.shape}")
        first = self._engine.add_organisms(name, numbers, np.ascontiguousarray(rows))
        if sighting := self._sightings.get(self._engine.index_of(name)):
            sighting.has_newcomers |= count > 0
        return first + np.arange(count, dtype=np.int64)

    def add_food(self, *, x: ArrayLike, y: ArrayLike) -> NDArray[np.int64]:
        """Adds resources worth `resources.energy_value`, and returns their ids."""
        places = _numbers.table({"x": x, "y": y})
        return self._engine.add_food(places) + np.arange(places.shape[1], dtype=np.int64)

    def remove(self, ids: ArrayLike) -> None:
        """These organisms die, of the cause `edit`."""
        self._engine.remove(_numbers.ids(ids))

    def set_energy(self, organism: int, energy: float) -> None:
        """Gives one organism this much energy, from 0 to its `max_energy`."""
        self._engine.set_energy(_numbers.whole("organism", organism), _numbers.number("energy", energy))

    def set_state(self, /, species: str | None = None, **state: ArrayLike) -> None:
        """Sets names of a species' `state`, as in `set_state("person", sick=mask, group=0)`.

        Each is one value for all, or has one for each row of `state_of`. A lone species needs no name.
        """
        name = _name("species", species)
        index = self._engine.index_of(name)
        known = (self._engine.state_names() or [[]])[index]
        _refuse_unknown("state", state, (self.species or ["this world"])[index], known)
        rows = self._engine.population_of(name)
        checked = {key: _numbers.column(key, _numbers.finite(key, it), rows) for key, it in state.items()}
        for key, values in checked.items():
            self._engine.set_state(name, key, values)

    def set_params(self, /, **params: float) -> None:
        """Changes `[params]` from the next tick on, as in `set_params(noise=2)`."""
        _refuse_unknown("parameter", params, "this world", self.params)
        checked = {name: _numbers.number(name, _numbers.finite(name, it)) for name, it in params.items()}
        for name, value in checked.items():
            self._engine.set_parameter(name, value)

    @property
    def params(self) -> Mapping[str, float]:
        """A copy of its `[params]`, which `set_params` changes."""
        return MappingProxyType(self._engine.params())

    @property
    def measures(self) -> dict[str, float | None]:
        """Computes its `[measures]`. One without a value, such as the mean of nobody, is None."""
        return self._engine.measures()

    @property
    def tick(self) -> int:
        """How many ticks it has run since it was created."""
        return self._engine.tick()

    @property
    def hash(self) -> str:
        """32 hex digits over the whole state."""
        return self._engine.hash()

    def summary(self) -> dict[str, Any]:
        """What `loam run --json` prints."""
        result: dict[str, Any] = json.loads(self._engine.summary())
        return result

    @property
    def population(self) -> int:
        """How many organisms live."""
        return self._engine.population()

    @property
    def organisms(self) -> Columns:
        """The columns of `--organisms` but the tick, by ascending id. A founder's `parent` is -1.

        State that only some species have is a masked array, which pandas shows as NaN for the others.
        """
        columns = self._engine.organisms()
        of_species = self._engine.state_names()
        for name in {it for own in of_species for it in own}:
            lacks = np.array([name not in own for own in of_species])
            if lacks.any():
                columns[name] = np.ma.masked_array(columns[name], lacks[columns["species"]])
        columns["species"] = np.array(self.species or [""])[columns["species"]]
        return columns

    def state_of(self, species: str | None = None) -> Columns:
        """A column for each name of a species' `state`, by ascending id, as the rows of `observe` are."""
        return self._engine.state_of(_name("species", species))

    @property
    def food(self) -> Columns:
        """The `id`, `x`, `y` and `remaining` energy of each resource."""
        return self._engine.food()

    def genes_of(self, organism: int) -> NDArray[np.float64]:
        """Its species' `genes`, and then the weights of its brain."""
        return np.array(self._engine.genes_of(_numbers.whole("organism", organism)))

    @property
    def cells(self) -> NDArray[np.uint8]:
        """`cells[y, x]` is an index into `materials`. Row 0 is the bottom. It is empty without terrain."""
        cells = self._engine.cells()
        return cells.reshape(_grids.shape_of(self._engine) if cells.size else (0, 0))

    @property
    def fields(self) -> _grids.Fields:
        """`fields[name][y, x]` is a float32, with row 0 at the bottom.

        Each array is a read-only copy. To change a field, assign `fields[name]`.
        """
        return _grids.Fields(self._engine)

    def field_at(self, field: str, x: int, y: int) -> float:
        """The value in one cell, without a copy of the field."""
        x, y = _in_cells(x=x, y=y)
        return self._engine.field_at(_name("field", field), x, y)

    @property
    def materials(self) -> list[str]:
        """Their names. It is empty without terrain."""
        return self._engine.materials()

    @property
    def species(self) -> list[str]:
        """Their names. It is empty in a world without `[species]`."""
        return self._engine.species()

    @property
    def seed(self) -> int:
        """That of its scenario, or of its last fork."""
        return self._engine.outline()[0]

    @property
    def width(self) -> float:
        """With terrain or fields, in cells."""
        return self._engine.outline()[2]

    @property
    def height(self) -> float:
        """With terrain or fields, in cells."""
        return self._engine.outline()[3]

    @property
    def scenario(self) -> str:
        """Every setting as TOML, also those that a species inherits."""
        return self._engine.scenario()

    def image(
        self,
        *,
        pixels: int | tuple[int, int] | None = None,
        region: tuple[float, float, float, float] | None = None,
        color_by: str | None = None,
        color_range: tuple[float, float] | None = None,
        show_awake: bool = False,
        show_field: str | None = None,
        field_range: tuple[float, float] | None = None,
        field_alone: bool = False,
    ) -> NDArray[np.uint8]:
        """The picture of `loam run --image`, as RGB of the shape (height, width, 3), top row first.

        Args:
            pixels: The width and height to fit it into, or one number for both.
            region: The part to draw: x, y, width and height.
            color_by: A name of state, a trait, "species", "founder", "energy", "age" or "generation". It
                brings a legend.
            color_range: The ends of that scale, so that pictures can be compared.
            show_awake: Outlines the chunks that are awake.
            show_field: The name of a field to draw. It brings a legend.
            field_range: The ends of that scale.
            field_alone: Draws the field and nothing else.
        """
        rgb, width, height = self._engine.image(
            None
            if pixels is None
            else [_numbers.whole("pixels", it, 8192, 1) for it in _numbers.column("pixels", pixels, 2)],
            None if region is None else _numbers.vector("region", region, 4),
            _name("color_by", color_by),
            None if color_range is None else _numbers.vector("color_range", color_range, 2),
            bool(show_awake),
            _name("show_field", show_field),
            None if field_range is None else _numbers.vector("field_range", field_range, 2),
            bool(field_alone),
        )
        return rgb.reshape(height, width, 3)

    def _repr_png_(self) -> bytes:
        return self._engine.png()

    def __repr__(self) -> str:
        size = f"{self.width:g} x {self.height:g}"
        return f"<loam.World of {size} at tick {self.tick:,}, with {self.population:,} alive>"
