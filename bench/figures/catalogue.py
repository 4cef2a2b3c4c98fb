"""Every row of the manual's tables, one to a line. A table's name is that of its marker in the page."""

from figures import cliffs
from figures.measures import (
    benchmarks,
    copies_of_a_field,
    frame_rate,
    kernels,
    mesa,
    nanoseconds,
    peak_bytes,
    plain_fields,
    plain_flock,
    plain_matter,
    plain_organisms,
    plain_rain,
    release,
    release_on,
    speed_kept,
    steering,
    stepping,
    sweep_threads,
    two_threads,
    two_threads_on,
    two_worlds,
    whole_runs,
)
from figures.programs import ROOT
from figures.scenes import EVO, FLOCK, MIX, PEGS, WALL, built_in, flock, meadow, model, rain, waterfall
from figures.tables import Medians, Row, Scaling, Suite, row

TICK = "Loam, ms a tick"


def tenfold(label: str, action: str, world: str) -> Row:
    return row(
        f"{label} `{world} --size 10`",
        "x `--size 1`",
        benchmarks,
        f"{action}/{world}-x10",
        f"{action}/{world}-x1",
    )


# fmt: off
MATTER = [
    row("Sand and water through pegs", "x", plain_matter, PEGS, ticks=400),
    row("A dense mix of oil, water and sand", "x", plain_matter, MIX, ticks=400),
    row("A wall of water", "x", plain_matter, WALL, ticks=400),
    row("Rain in mid-air", "x", plain_rain, ticks=200),
]

ORGANISMS = [
    row("100,000 foragers of Evo's model, 100 ticks", "x", plain_organisms, 100_000, ticks=100, rounds=2),
    row("A million of them, 20 ticks", "x", plain_organisms, 1_000_000, ticks=20, rounds=1),
    row("20 of them, 5,000 ticks, with two threads at hand", "x", plain_organisms, 20, ticks=5000, rounds=9, threads=2),
    row("80,000 birds, 100 ticks", "x", plain_flock, ticks=100, rounds=2),
]

RELEASE = [
    row("`wildfire`, 2,500 ticks", "x", release, "wildfire", ticks=2500),
    row("`terrarium`, 2,000 ticks", "x", release, "terrarium", ticks=2000, work="organism_ticks"),
    row("`biosphere`, 3,000 ticks", "x", release, "biosphere", ticks=3000),
    row("`meadow`, 100 ticks", "x", release, "meadow", ticks=100, rounds=5),
]

THREADS = [
    row("Rain in 2048 x 2048, 400 ticks", "x", two_threads, rain(2048), ticks=400),
    row("The pegs, 400 ticks", "x", two_threads, PEGS, ticks=400, rounds=5),
    row("`wildfire`, 2,500 ticks", "x", two_threads_on, "wildfire", ticks=2500, rounds=5),
    row("`terrarium`, 2,000 ticks", "x", two_threads_on, "terrarium", ticks=2000, rounds=5),
    row("`biosphere`, 3,000 ticks", "x", two_threads_on, "biosphere", ticks=3000, rounds=5),
    row("100,000 foragers, 200 ticks", "x", two_threads, meadow(100_000), ticks=200),
    row("80,000 birds, 100 ticks", "x", two_threads, FLOCK, ticks=100),
    row("A sweep of 400 small worlds", "x", sweep_threads, "default --ticks 5000 --seeds 1..400", rounds=2),
]

SLEEP = [
    row("A waterfall in stone, 10,000 ticks", "x", two_worlds, waterfall(16384), waterfall(1024), ticks=10_000),
    row("A drop into an ocean on every fourth tick", "x", benchmarks, "drip/side:16384", "drip/side:1024"),
]

MEMORY = [
    row("The waterfall in 16384 x 16384, 10 ticks", "bytes a cell", peak_bytes, waterfall(16384), ticks=10, items=16384**2),
    row("A million foragers, 20 ticks", "bytes for an organism with its food", peak_bytes, meadow(10**6), ticks=20, items=10**6),
]

SIZE = [
    tenfold("Creating", "create", "downpour"),
    tenfold("Creating", "create", "pasture"),
    tenfold("Hashing", "hash", "downpour"),
    tenfold("Hashing", "hash", "pasture"),
    tenfold("Saving", "save", "downpour"),
    tenfold("Saving", "save", "pasture"),
]

CLIFFS = [
    row("A fill that is never due", "x the sleeping world without it", two_worlds, cliffs.asleep(with_fill=True), cliffs.asleep(with_fill=False), ticks=200_000),
    row("100,000 fills at different ticks", "x 10,000", whole_runs, cliffs.one_off_fills(100_000), cliffs.one_off_fills(10_000), ticks=100_000),
    row("One room in 8192 x 8192 of rock", "x the room alone", two_worlds, cliffs.room_in_rock(8192), cliffs.room_in_rock(256), ticks=200),
    row("Creating 200,000 resources in one cell", "x in the open", whole_runs, cliffs.food_in(1), cliffs.food_in(2048), ticks=1),
    row("200 more liquids, unused", "x none", two_worlds, cliffs.with_liquids(200), cliffs.with_liquids(0), ticks=200),
    row("A sight of 2,000 among rocks", "x a sight of 12", two_worlds, cliffs.among_rocks(2000), cliffs.among_rocks(12), ticks=20),
    row("A patch of 500 x 500 in a world a million wide", "x the patch alone", two_worlds, cliffs.patch_in(1e6), cliffs.patch_in(500), ticks=50),
    row("A sight of 2,000 over 9,000 buried meals", "x a sight of 12", two_worlds, cliffs.buried_gold(2000), cliffs.buried_gold(12), ticks=3),
    row("2,000 resources behind a wall", "x no wall", two_worlds, cliffs.food_behind("stone"), cliffs.food_behind("air"), ticks=100),
    row("The same with a gap at the wall's top", "x no wall", two_worlds, cliffs.food_behind("stone", 48), cliffs.food_behind("air"), ticks=100),
    row("2,500 foragers who reach half the world", "x a radius of 5", two_worlds, cliffs.reaching(1200), cliffs.reaching(5), ticks=10),
]

SPECIES = [
    row("100,000 foragers, 100 ticks", "x the tick of Evo's model", two_worlds, meadow(100_000), EVO + meadow(100_000), ticks=100, work="organism_ticks"),
    row("`pasture` with brains of eight hidden units, wired to seek food", "x the tick of foragers", benchmarks, "species/behavior/able-brain", "species/behavior/forage"),
    row("800,000 birds", "x the tick of 80,000", benchmarks, "species/size/flock-x10", "species/size/flock-x1"),
    row("`wolf-sheep --size 500`", "x the tick of `--size 50`", benchmarks, "species/size/wolf-sheep-x500", "species/size/wolf-sheep-x50"),
    row("20,000 birds in one spot", "ns for each ordered pair", nanoseconds, "species/crowd/kin-20000", shared_by=20_000),
    row("2,000 in one spot who seek the nearest", "ns each", nanoseconds, "species/crowd/nearest-2000"),
    row("20,000 in one spot who seek the nearest", "ns each", nanoseconds, "species/crowd/nearest-20000"),
]

RULES = [
    row("80,000 birds as rules, 100 ticks", "x the speed of 0.2.0's built-in flock", release_on, FLOCK, model("flock"), ticks=100),
    row("The same", "x the tick of today's built-in flock", two_worlds, model("flock"), FLOCK, ticks=100),
    row("The same on two threads, 50 ticks", "x the speed of one", two_threads, model("flock"), ticks=50),
    row("A million on a lattice, 10 ticks", "x the tick of 100,000", two_worlds, model("lattice", 10), model("lattice"), ticks=10),
    row("A million who live two ticks on average, 20 ticks", "x the tick of 100,000", two_worlds, model("mayflies", 10), model("mayflies"), ticks=20),
]

FIELDS = [
    row("`gray-scott` in 1024 x 1024, 200 ticks", "x the speed of the plain loop", plain_fields, ticks=200),
    row("The same on two threads, 500 ticks", "x the speed of one", two_threads, built_in("gray-scott", 1024), ticks=500),
    row("Diffusion with decay in 1024 x 1024, 1,000 ticks", "x the time of copying the field", copies_of_a_field, ticks=1000),
    row("`life` in 8192 x 8192, 1,103 ticks", "x the tick in 1024 x 1024", two_worlds, built_in("life", 8192), built_in("life", 1024), ticks=1103),
]

KERNELS = [
    row("`rain`, moves", "x", kernels, "rain", "moves"),
    row("`cascade`, moves", "x", kernels, "cascade", "moves"),
    row("`dam-break`, moves", "x", kernels, "dam-break", "moves"),
    row("`waterworks`, moves", "x", kernels, "waterworks", "moves"),
    row("`wildfire`, moves", "x", kernels, "wildfire", "moves"),
    row("A dense mix of every material, moves", "x", kernels, "dense-mix", "moves"),
    row("`terrarium`, organism-ticks", "x", kernels, "terrarium", "organisms"),
    row("`meadow`, organism-ticks", "x", kernels, "meadow", "organisms"),
    row("Crowded, organism-ticks", "x", kernels, "crowded", "organisms"),
    row("Sparse, organism-ticks", "x", kernels, "sparse", "organisms"),
    row("Dying in masses, organism-ticks", "x", kernels, "dying", "organisms"),
    row("Breeding, organism-ticks", "x", kernels, "breeding", "organisms"),
]

PYTHON = [
    row("Stepping 20 foragers, 5,000 ticks", "microseconds a tick over C++", stepping, "default", ticks=5000),
    row("Steering the 100,000 of `pasture`, 100 ticks", "x a plain tick", steering, "pasture", ticks=100, threads=1),
    row("The same on two threads", "x a plain tick", steering, "pasture", ticks=100, threads=2),
    row("Steering the 100,000 of `meadow`, 100 ticks", "x a plain tick", steering, "meadow", ticks=100, threads=1),
    row("The same on two threads", "x a plain tick", steering, "meadow", ticks=100, threads=2),
    row("Steering the 80,000 birds of `flock` by their kin, 30 ticks", "x a plain tick", steering, "flock", ticks=30, threads=1),
]

MESA = [
    row("200 birds, 100 ticks", "x", mesa, flock(200, 20), ("mesa_flock", 200, 20, 5), ticks=100),
    row("5,000 birds, 5 ticks", "x", mesa, flock(5000, 100), ("mesa_flock", 5000, 100, 5), ticks=5),
    row("1,000 sheep and 100 wolves, 100 ticks", "x", mesa, (ROOT / "scenarios/wolf-sheep.toml").read_text(), ("mesa_wolf_sheep", 1000, 100, 100), ticks=100),
]

VIEWER = [
    row("At the usual 60 ticks a second", "frames a second", frame_rate, ticks=300, threads=2, pace=60),
    row("Flat out on one thread", "frames a second", frame_rate, ticks=8000, threads=1, pace=0),
    row("Flat out on both cores", "frames a second", frame_rate, ticks=8000, threads=2, pace=0),
    row("Flat out on one thread, beside Chromium", "% of its speed", speed_kept, "watched", ticks=8000, threads=1),
    row("Flat out on both cores, beside Chromium", "% of its speed", speed_kept, "watched", ticks=12000, threads=2),
    row("Flat out on both cores, sending 30 frames a second", "% of its speed", speed_kept, "fetched", ticks=12000, threads=2),
]
# fmt: on

SCALING = [
    "downpour --size 64 --warmup 10 --ticks 30",
    "wildfire --size 256 --warmup 300 --ticks 340",
    "pasture --size 10 --warmup 10 --ticks 110",
    "terrarium --size 64 --warmup 50 --ticks 100",
    "biosphere --size 64 --warmup 50 --ticks 100",
    "flock --size 16 --warmup 2 --ticks 7",
    "terrarium --warmup 600 --ticks 900",
    "biosphere --warmup 600 --ticks 900",
]

# Each built-in that is meant to last. All birds of `flock` would take hours, since they crowd together.
SOAKS = [
    *("biosphere", "terrarium", "waterworks", "cascade", "downpour", "pasture", "wolf-sheep", "brains"),
    "flock --set species.bird.initial_count=5000 --set world.width=100 --set world.height=100",
    *("vicsek", "termites", "swarm", "gray-scott", "grid-wolves", "ants", "volcano"),
    "default --set reproduction.enabled=true --set organisms.max_count=24 --set resources.spawn_rate=6"
    " --ticks 10_000_000",
]

TABLES: dict[str, Medians | Scaling | Suite] = {
    "suite": Suite(),
    "matter": Medians(MATTER, TICK),
    "organisms": Medians(ORGANISMS, TICK),
    "release": Medians(RELEASE, TICK),
    "threads": Medians(THREADS),
    "scaling": Scaling(SCALING),
    "sleep": Medians(SLEEP),
    "memory": Medians(MEMORY),
    "size": Medians(SIZE),
    "cliffs": Medians(CLIFFS),
    "species": Medians(SPECIES),
    "rules": Medians(RULES),
    "fields": Medians(FIELDS),
    "kernels": Medians(KERNELS, "Tuned, millions a second"),
    "python": Medians(PYTHON),
    "viewer": Medians(VIEWER),
    "mesa": Medians(MESA, "Loam, ns for an animal and tick"),
}
