"""Loops that are timed in Python: `python_loops.py NAME ARGUMENT...` prints a cost and an outcome.

It runs in the project's virtual environment, which has NumPy and Mesa. Only the steps are timed.
"""

import sys
import time
from collections.abc import Callable

import loam


def seconds_of(step: Callable[[], object], ticks: int) -> float:
    start = time.perf_counter()
    for _ in range(ticks):
        step()
    return time.perf_counter() - start


def stepped(scenario: str, ticks: int, threads: int) -> tuple[float, str]:
    """Seconds for a call of `step`."""
    world = loam.World(scenario, threads=threads)
    return seconds_of(world.step, ticks) / ticks, world.hash


def steered(scenario: str, ticks: int, threads: int) -> tuple[float, str]:
    """The same with the least policy that uses what it sees: all turn along its last column, a bearing."""
    world = loam.World(scenario, threads=threads)

    def step() -> None:
        *_, bearing = world.observe().values()
        world.step(turn=bearing, thrust=1.0)

    return seconds_of(step, ticks) / ticks, world.hash


def per_agent(step: Callable[[], object], count: Callable[[], int], ticks: int) -> tuple[float, str]:
    """Seconds for an agent and tick."""
    seconds, agent_ticks = 0.0, 0
    for _ in range(ticks):
        agent_ticks += count()
        seconds += seconds_of(step, 1)
    return seconds / agent_ticks, str(count())


def loam_agents(scenario: str, ticks: int) -> tuple[float, str]:
    world = loam.World(scenario, threads=1)
    return per_agent(world.step, lambda: world.population, ticks)


def mesa_flock(birds: int, side: int, sight: int, ticks: int) -> tuple[float, str]:
    from mesa.examples import BoidFlockers

    model = BoidFlockers(birds, side, side, speed=1, vision=sight, separation=1, seed=1)
    return per_agent(model.step, lambda: birds, ticks)


def mesa_wolf_sheep(sheep: int, wolves: int, side: int, ticks: int) -> tuple[float, str]:
    """Its grass is left out of the count, as Loam's food is."""
    from mesa.examples.advanced.wolf_sheep.model import Sheep, Wolf, WolfSheep
    from mesa.experimental.devs import ABMSimulator

    simulator = ABMSimulator()
    model = WolfSheep(side, side, sheep, wolves, seed=1, simulator=simulator)
    return per_agent(
        lambda: simulator.run_for(1),
        lambda: sum(len(model.agents_by_type[it]) for it in (Sheep, Wolf)),
        ticks,
    )


LOOPS: list[Callable[..., tuple[float, str]]] = [stepped, steered, loam_agents, mesa_flock, mesa_wolf_sheep]

if __name__ == "__main__":
    loop = {it.__name__: it for it in LOOPS}[sys.argv[1]]
    print(*loop(*(int(it) if it.isdigit() else it for it in sys.argv[2:])))
