"""The worlds that are timed. They are spelled out, so that a change to a built-in one moves no figure."""

import json
import math
import re

from figures.programs import RELEASE, ROOT, from_git

SIDE = 1024
EVO = 'model = "evo"\n'


def fill(material: str, x: int, y: int, width: int, height: int, **more: object) -> str:
    keys = {"material": material, "x": x, "y": y, "width": width, "height": height, **more}
    return "[[terrain.fill]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def square(side: int, *fills: str) -> str:
    return f"world = {{ width = {side}, height = {side} }}\n" + "".join(fills)


def rain(side: int) -> str:
    return square(side, fill("water", 0, side // 2, side, side // 2, fraction=0.5))


def waterfall(side: int) -> str:
    """The same cave, spring and drain in any amount of stone."""
    return square(
        side,
        fill("stone", 0, 0, side, side),
        fill("air", 100, 100, 512, 512),
        fill("water", 200, 611, 300, 1, fraction=0.3, every=1),
        fill("air", 100, 100, 512, 2, every=1),
    )


def meadow(organisms: int) -> str:
    """At the default densities. No line has a space, so each is an argument for the plain loop too."""
    side = round(500 * math.sqrt(organisms / 20))
    settings = {
        "seed": 12345,
        "world.width": side,
        "world.height": side,
        "organisms.initial_count": organisms,
        "resources.initial_count": 5 * organisms,
        "resources.max_count": 10 * organisms,
        "resources.spawn_rate": organisms / 10,
    }
    return "".join(f"{key}={value}\n" for key, value in settings.items())


def released(name: str) -> str:
    """A built-in world as release 0.2.0 had it."""
    return from_git("show", f"{RELEASE}:scenarios/{name}.toml").decode()


WALL = square(SIDE, fill("water", 0, 0, SIDE // 2, SIDE))

# Each fill covers some of those before, which leaves a quarter of the cells to each material and to air.
MIX = square(
    SIDE,
    fill("oil", 0, 0, SIDE, SIDE, fraction=1 / 2),
    fill("water", 0, 0, SIDE, SIDE, fraction=1 / 3),
    fill("sand", 0, 0, SIDE, SIDE, fraction=1 / 4),
)

PEGS = square(
    SIDE,
    fill("water", 0, 512, SIDE, 512, fraction=0.5),
    fill("sand", 0, 512, SIDE, 512, fraction=0.5, only="water"),
    *(
        fill("stone", x, y, 6, 1)
        for row, y in enumerate(range(8, 512, 16))
        for x in range(8 * (row % 2), SIDE - 6, 16)
    ),
)

SKY_SIDE = 400
BIRD_SIGHT = 5


def flock(birds: int, side: int) -> str:
    return f"""
timestep = 1
world = {{ width = {side}, height = {side}, wrap = true }}
resources = {{ initial_count = 0, spawn_rate = 0 }}

[species.bird]
initial_count = {birds}
behavior = "flock"
radius = 0.1
max_speed = 1
max_turn_rate = 4
sensor_radius = {BIRD_SIGHT}
basal_cost = 0
movement_cost = 0
"""


FLOCK = flock(80_000, SKY_SIDE)


def built_in(name: str, side: int) -> str:
    """One of the square ones, at another size."""
    text = (ROOT / f"scenarios/{name}.toml").read_text()
    return re.sub(r"width = \d+, height = \d+", f"width = {side}, height = {side}", text, count=1)


def model(name: str, copies: int = 1) -> str:
    """One of bench/models, with so many times its organisms at the same density."""
    text = (ROOT / "bench/models" / f"{name}.toml").read_text()
    text = re.sub(r"(width|height) = (\d+)", lambda it: f"{it[1]} = {round(int(it[2]) * copies**0.5)}", text)
    return re.sub(r"initial_count = ([\d_]+)", lambda it: f"initial_count = {int(it[1]) * copies}", text)
