"""One trial of each kind of figure."""

import math
import resource
import time
from collections.abc import Callable
from typing import NamedTuple

from figures import scenes
from figures.programs import Json, Programs, require


class Reading(NamedTuple):
    value: float
    own: float | None = None  # Loam's absolute figure, where the table shows one beside a ratio.


class Timing(NamedTuple):
    cost: float  # In any unit that both sides share.
    outcome: str  # A hash or a count, which the same work repeats.
    own: float | None = None


def ratio(above: Callable[[], Timing], below: Callable[[], Timing], rounds: int, *, alike: bool) -> Reading:
    """The sides run in turn, and the best time of each counts. If `alike`, both must end in one state."""
    uppers, lowers = zip(*((above(), below()) for _ in range(rounds)), strict=True)
    for runs in [uppers + lowers] if alike else [uppers, lowers]:
        outcomes = sorted({run.outcome for run in runs})
        require(len(outcomes) == 1, f"Runs that should agree ended in {' and '.join(outcomes)}.")
    upper, lower = (min(runs, key=lambda run: run.cost) for runs in (uppers, lowers))
    return Reading(upper.cost / lower.cost, lower.own)


def _timing(result: Json, work: str = "tick", outcome: str = "hash") -> Timing:
    seconds = result["seconds"]
    return Timing(seconds / result[work], result[outcome], 1e3 * seconds / result["tick"])


def plain_rain(programs: Programs, ticks: int, rounds: int = 3) -> Reading:
    def plain() -> Timing:
        drops, _, milliseconds = programs.plain("sand", scenes.SIDE, ticks)
        return Timing(float(milliseconds) / 1e3, drops)

    return ratio(plain, lambda: _timing(programs.run(scenes.rain(scenes.SIDE), ticks)), rounds, alike=False)


def plain_matter(programs: Programs, scenario: str, ticks: int, rounds: int = 3) -> Reading:
    """The plain loop starts from Loam's cells."""
    terrain = programs.snapshot(scenario, 0)["terrain"]
    digit_of = {"air": "0", "oil": "1", "water": "2", "sand": "3"}
    digits = str.maketrans({glyph: digit_of.get(name, "4") for glyph, name in terrain["legend"].items()})
    cells = "\n".join(terrain["rows"]).translate(digits)

    def plain() -> Timing:
        particles, _, milliseconds = programs.plain("matter", scenes.SIDE, ticks, feed=cells)
        require(int(particles) == sum(map(cells.count, "123")), "The plain loop lost or made particles.")
        return Timing(float(milliseconds) / 1e3, particles)

    return ratio(plain, lambda: _timing(programs.run(scenario, ticks)), rounds, alike=False)


def plain_organisms(programs: Programs, count: int, ticks: int, rounds: int, threads: int = 1) -> Reading:
    """The plain loop is Evo's model."""
    scenario = scenes.meadow(count)

    def plain() -> Timing:
        kernel_hash, nanoseconds = programs.plain("organisms", ticks, *scenario.split())
        return Timing(float(nanoseconds) / 1e9, kernel_hash)

    def loam() -> Timing:
        return _timing(programs.run(scenes.EVO + scenario, ticks, threads), "organism_ticks", "kernel_hash")

    return ratio(plain, loam, rounds, alike=True)


def plain_flock(programs: Programs, ticks: int, rounds: int) -> Reading:
    """The two round differently and a flock is chaotic, so they are compared after one tick."""

    def birds_at(tick: int) -> list[tuple[float, float, float]]:
        return [
            (it["x"], it["y"], it["heading"]) for it in programs.snapshot(scenes.FLOCK, tick)["organisms"]
        ]

    birds = "".join(f"{x} {y} {heading}\n" for x, y, heading in birds_at(0))

    def fly(ticks: int) -> list[str]:
        return programs.plain("flock", scenes.SKY_SIDE, scenes.BIRD_SIGHT, ticks, feed=birds)

    def plain() -> Timing:
        *places, nanoseconds = fly(ticks)
        return Timing(float(nanoseconds) / 1e9, str(hash(tuple(places))))

    headings = zip(fly(1)[2::3], birds_at(1), strict=True)
    agree = [abs(math.remainder(float(theirs) - ours, math.tau)) < 1e-4 for theirs, (_, _, ours) in headings]
    require(sum(agree) >= 0.98 * len(agree), "The plain flock and Loam's follow different rules.")
    return ratio(
        plain, lambda: _timing(programs.run(scenes.FLOCK, ticks), "organism_ticks"), rounds, alike=False
    )


def plain_fields(programs: Programs, ticks: int, rounds: int = 5) -> Reading:
    """The plain loop's seeds have no noise, and the two round differently."""
    scenario = scenes.built_in("gray-scott", scenes.SIDE).replace("noise = 0.02", "noise = 0")
    mean, _ = programs.plain("fields", "react", scenes.SIDE, ticks)
    measured = programs.run(scenario, ticks)["measures"]["mean_v"]
    require(math.isclose(measured, float(mean), rel_tol=1e-3), "The plain Gray-Scott and Loam's differ.")
    return ratio(
        lambda: _plain_fields(programs, "react", ticks),
        lambda: _timing(programs.run(scenario, ticks)),
        rounds,
        alike=False,
    )


def copies_of_a_field(programs: Programs, ticks: int, rounds: int = 5) -> Reading:
    def loam() -> Timing:
        return _timing(programs.run(scenes.model("diffusion"), ticks))

    return ratio(loam, lambda: _plain_fields(programs, "copy", ticks), rounds, alike=False)


def _plain_fields(programs: Programs, task: str, ticks: int) -> Timing:
    mean, milliseconds = programs.plain("fields", task, scenes.SIDE, ticks)
    return Timing(float(milliseconds) / 1e3, mean)


def release(programs: Programs, world: str, ticks: int, work: str = "tick", rounds: int = 3) -> Reading:
    """The rules differ between versions, and with them the hashes and the populations."""
    scenario, old = scenes.released(world), programs.release()
    return ratio(
        lambda: _timing(programs.run(scenario, ticks, program=old), work),
        lambda: _timing(programs.run(scenario, ticks), work),
        rounds,
        alike=False,
    )


def release_on(programs: Programs, then: str, now: str, ticks: int) -> Reading:
    old = programs.release()
    return ratio(
        lambda: _timing(programs.run(then, ticks, program=old)),
        lambda: _timing(programs.run(now, ticks)),
        rounds=3,
        alike=False,
    )


def two_threads(programs: Programs, scenario: str, ticks: int, rounds: int = 3) -> Reading:
    """The one thread has a twin beside it, so that cores which share resources can still give 2."""
    return ratio(
        lambda: _timing(programs.run(scenario, ticks, copies=2)),
        lambda: _timing(programs.run(scenario, ticks, threads=2)),
        rounds,
        alike=True,
    )


def two_threads_on(programs: Programs, world: str, ticks: int, rounds: int) -> Reading:
    return two_threads(programs, scenes.released(world), ticks, rounds)


def two_worlds(programs: Programs, above: str, below: str, ticks: int, work: str = "tick") -> Reading:
    return ratio(
        lambda: _timing(programs.run(above, ticks), work),
        lambda: _timing(programs.run(below, ticks), work),
        rounds=3,
        alike=False,
    )


def whole_runs(programs: Programs, above: str, below: str, ticks: int) -> Reading:
    """With reading the scenario and creating the world."""

    def timing(scenario: str) -> Timing:
        start = time.perf_counter()
        result = programs.run(scenario, ticks)
        return Timing(time.perf_counter() - start, result["hash"])

    return ratio(lambda: timing(above), lambda: timing(below), rounds=1, alike=False)


def peak_bytes(programs: Programs, scenario: str, ticks: int, items: int) -> Reading:
    peak = programs.run(scenario, ticks)["peak_bytes"]
    # Linux starts a child's peak at its parent's.
    own_peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    require(peak > own_peak, "This script's memory hides the world's. Measure this table alone.")
    return Reading(peak / items)


def benchmarks(programs: Programs, above: str, below: str) -> Reading:
    def timing(name: str) -> Timing:
        result = programs.benchmark(name)
        return Timing(result["real_time"], result["label"])

    return ratio(lambda: timing(above), lambda: timing(below), rounds=1, alike=False)


def kernels(programs: Programs, scene: str, rate: str) -> Reading:
    def timing(kernel: str) -> Timing:
        result = programs.benchmark(f"kernel/{scene}/{kernel}")
        return Timing(result["real_time"], result["label"], result[rate] / 1e6)

    return ratio(lambda: timing("reference"), lambda: timing("tuned"), rounds=1, alike=True)


def nanoseconds(programs: Programs, benchmark: str, shared_by: int = 1) -> Reading:
    """For an organism and tick."""
    return Reading(1e9 / programs.benchmark(benchmark)["organisms"] / shared_by)


def sweep_threads(programs: Programs, arguments: str, rounds: int = 3) -> Reading:
    """A sweep reports no time, so this is the whole process's."""

    def timing(threads: int) -> Timing:
        start = time.perf_counter()
        report = programs.study("sweep", *arguments.split(), "--threads", threads)
        return Timing(time.perf_counter() - start, str(hash(str(report["summary"]))))

    return ratio(lambda: timing(1), lambda: timing(2), rounds, alike=True)


def _in_python(programs: Programs, *arguments: object) -> Timing:
    seconds, outcome = programs.python_loop(*arguments)
    return Timing(float(seconds), outcome, 1e9 * float(seconds))


def stepping(programs: Programs, world: str, ticks: int, rounds: int = 9) -> Reading:
    """The microseconds that Python adds to a tick."""
    stepped = [_in_python(programs, "stepped", world, ticks, 1) for _ in range(rounds)]
    plain = [_timing(programs.loam("run", world, "--ticks", ticks, "--threads", 1)) for _ in range(rounds)]
    require(
        len({it.outcome for it in stepped + plain}) == 1,
        "Python and the command line ended in different hashes.",
    )
    return Reading(1e6 * (min(stepped).cost - min(plain).cost))


def steering(programs: Programs, world: str, ticks: int, threads: int) -> Reading:
    return ratio(
        lambda: _in_python(programs, "steered", world, ticks, threads),
        lambda: _timing(programs.loam("run", world, "--ticks", ticks, "--threads", threads)),
        rounds=3,
        alike=False,
    )


def mesa(programs: Programs, scenario: str, theirs: tuple[object, ...], ticks: int) -> Reading:
    return ratio(
        lambda: _in_python(programs, *theirs, ticks),
        lambda: _in_python(programs, "loam_agents", programs.scenario_file(scenario), ticks),
        rounds=2,
        alike=False,
    )


def _in_the_viewer(programs: Programs, *arguments: object) -> Timing:
    figure, last_hash = programs.viewer_loop(*arguments)
    return Timing(float(figure), last_hash)


def frame_rate(programs: Programs, ticks: int, threads: int, pace: int) -> Reading:
    return Reading(_in_the_viewer(programs, "frame_rate", ticks, threads, pace).cost)


def speed_kept(programs: Programs, loop: str, ticks: int, threads: int) -> Reading:
    """The percentage that `biosphere` keeps, flat out in the viewer."""

    def unwatched() -> Timing:
        result = programs.loam("run", "biosphere", "--ticks", ticks, "--threads", threads)
        return Timing(100 * result["seconds"], result["hash"])

    return ratio(unwatched, lambda: _in_the_viewer(programs, loop, ticks, threads), rounds=3, alike=True)
