"""One species of a world as a PettingZoo environment. It needs the extra `pettingzoo`."""

import operator
import tomllib
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pettingzoo
from gymnasium.spaces import Box, Space
from numpy.typing import NDArray

from loam import InputError, World, _numbers
from loam._scenario import Source
from loam._world import Columns, Sense

Vector: TypeAlias = NDArray[np.float32]
Infos: TypeAlias = dict[str, dict[str, Any]]


class ParallelEnv(pettingzoo.ParallelEnv[str, Vector, Vector]):
    """Each founder of a species is an agent, and the other species keep their own behavior.

    PettingZoo wants all agents known at the start, so this species does not breed. Children that its rules
    bear are no agents, and go straight ahead.

    An observation holds the numbers that `features` names: the columns of `World.observe` but the id, with
    twice the sight in place of an infinite distance, and then its state. An action is a turn from -1 to 1, in
    shares of the greatest, and a thrust from 0 to 1. The reward is the change in energy; in death an agent
    loses all.

    Args:
        scenario, set, threads: As for `World`. Of a World that has grown, each episode is a fork.
        species: Its name, unless the world has no other.
        senses: As for `World.observe`.
        max_cycles: The ticks after which an episode is truncated. The default is the scenario's `ticks`.
        render_mode: "rgb_array", or None.
    """

    metadata = {"name": "loam_v0", "render_modes": ["rgb_array"]}  # noqa: RUF012 - as its base declares it.

    def __init__(
        self,
        scenario: Source | World = "default",
        species: str | None = None,
        *,
        senses: Iterable[Sense] | None = None,
        set: Mapping[str, Any] | None = None,
        threads: int | None = None,
        max_cycles: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode must be 'rgb_array' or None, not {render_mode!r}")
        self.render_mode = render_mode
        self._senses = senses if isinstance(senses, str | None) else list(senses)
        self._is_grown = isinstance(scenario, World)
        first = (
            scenario.fork(set=set, threads=threads)
            if isinstance(scenario, World)
            else World(scenario, set=set, threads=threads)
        )
        seen = first.observe(species, self._senses) | first.state_of(species)
        self._species = (species or next(iter(first.species), "")).lower()
        self._threads = threads
        self._first_seed = first.seed if "seed" in (set or {}) else None
        # Made by the first reset, so that copies of an unseeded environment each get their own.
        self._seeds: np.random.Generator | None = None
        self._first = self.world = first

        self._scenario = tomllib.loads(first.scenario)
        own = self._scenario["species"][self._species] if self._species else self._scenario["organisms"]
        self._greatest_turn = min(own["max_turn_rate"] * self._scenario["timestep"], np.pi)
        self._out_of_sight = 2 * own["sensor_radius"]
        self.max_cycles = (
            self._scenario["ticks"] if max_cycles is None else _numbers.whole("max_cycles", max_cycles)
        )

        self.features = [name for name in seen if name != "id"]
        self.possible_agents = [f"{self._species or 'organism'}_{i}" for i in range(len(seen["id"]))]
        self.agents: list[str] = []
        self.observation_spaces = {
            it: Box(-np.inf, np.inf, (len(self.features),)) for it in self.possible_agents
        }
        low, high = np.array([[-1, 0], [1, 1]], np.float32)
        self.action_spaces = {it: Box(low, high) for it in self.possible_agents}

    def observation_space(self, agent: str) -> Space[Vector]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Vector]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Vector], Infos]:
        """Begins an episode. Its world has the seed, which also seeds those of the episodes without one."""
        seed = self._episode_seed(seed)
        table = f"species.{self._species}." if self._species else ""
        barren = {f"{table}reproduction.enabled": False}
        with warnings.catch_warnings():
            # The first world gave the user's own. Any new one would be about this change.
            warnings.filterwarnings("ignore", ".* (has no effect|will hang)", UserWarning)
            if self._is_grown:
                self.world = self._first.fork(seed=seed, set=barren)
            else:
                self.world = World(self._scenario, seed=seed, threads=self._threads, set=barren)
        seen = self._observe()
        self._names = dict(zip(seen["id"].tolist(), self.possible_agents, strict=True))
        self._take_in(seen)
        return dict(self._observations), {it: {} for it in self.agents}

    def _episode_seed(self, given: int | None) -> int:
        if given is None and self._seeds is None:
            given = self._first_seed
        if given is not None:
            seed = operator.index(given)
            self._seeds = np.random.default_rng(seed % 2**128)
            return seed % 2**32
        self._seeds = self._seeds or np.random.default_rng()
        return int(self._seeds.integers(2**32))

    def step(
        self, actions: dict[str, Vector]
    ) -> tuple[dict[str, Vector], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Runs one tick. Every living agent needs an action."""
        if self.world is self._first:
            raise InputError("call reset before the first step")
        if not self.agents:
            return {}, {}, {}, {}, {}
        if missing := [it for it in self.agents if it not in actions]:
            raise InputError(f"{missing[0]} has no action")
        table = _numbers.floats("actions", [actions[it] for it in self.agents])
        if table.shape != (len(self.agents), 2):
            raise InputError(f"an action is a turn and a thrust, and not of the shape {table.shape[1:]}")
        orders = np.tile([0.0, 1.0], (len(self._is_agent), 1))
        orders[self._is_agent] = table
        self.world.step(turn=orders[:, 0] * self._greatest_turn, thrust=orders[:, 1], species=self._species)

        before, last_seen = self._energies, self._observations
        self._take_in(self._observe())
        after = self._energies
        is_over = self.world.tick - self._first.tick >= self.max_cycles
        if is_over:
            self.agents = []
        return (
            last_seen | self._observations,
            {it: after.get(it, 0.0) - energy for it, energy in before.items()},
            {it: it not in after for it in before},
            {it: is_over and it in after for it in before},
            {it: {} for it in before},
        )

    def _observe(self) -> Columns:
        return self.world.observe(self._species, self._senses) | self.world.state_of(self._species)

    def _take_in(self, everybody: Columns) -> None:
        self._is_agent = np.array([it in self._names for it in everybody["id"].tolist()], bool)
        seen = {name: column[self._is_agent] for name, column in everybody.items()}
        self.agents = [self._names[it] for it in seen["id"].tolist()]
        rows = np.nan_to_num(np.stack([seen[it] for it in self.features], axis=1), posinf=self._out_of_sight)
        self._observations: dict[str, Vector] = dict(zip(self.agents, rows.astype(np.float32), strict=True))
        self._energies: dict[str, float] = dict(zip(self.agents, seen["energy"].tolist(), strict=True))

    def render(self) -> NDArray[np.uint8] | None:
        return self.world.image() if self.render_mode else None
