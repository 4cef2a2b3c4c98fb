"""Worlds with an awkward setting. Each is a function, so that it can be set against its easy twin."""

from figures.scenes import fill, square

SMALL = "radius = 0.4, max_speed = 6"


def _life(organisms: int, sight: float, food: int, spawn_rate: float = 2) -> str:
    return f"""
organisms = {{ initial_count = {organisms}, sensor_radius = {sight}, {SMALL} }}
resources = {{ initial_count = {food}, max_count = {food}, spawn_rate = {spawn_rate}, radius = 0.4 }}
"""


def among_rocks(sight: float) -> str:
    return _life(2000, sight, 4000) + square(1024, fill("stone", 0, 0, 1024, 1024, fraction=0.5))


def room_in_rock(side: int) -> str:
    return _life(5000, 12, 5000, 500) + square(
        side, fill("stone", 0, 0, side, side), fill("air", 0, 0, 256, 256)
    )


def food_in(room: int) -> str:
    rock = fill("stone", 0, 0, 2048, 2048) + fill("air", 0, 0, room, room)
    return _life(100, 60, 200_000) + square(2048, rock)


def asleep(*, with_fill: bool) -> str:
    rare = fill("air", 0, 0, 8192, 8192, only="water", every=1_000_000)
    return square(8192, fill("stone", 0, 0, 1, 1), rare if with_fill else "")


def one_off_fills(count: int) -> str:
    return square(512, *(fill("stone", i % 512, i // 512, 1, 1, at=i + 1) for i in range(count)))


def buried_gold(sight: float) -> str:
    ground = fill("stone", 0, 0, 1024, 100) + fill("gold", 0, 0, 1024, 90, fraction=0.1)
    diners = 'materials.gold.nutrition = 1\nspecies.miner.eats = ["gold"]\n'
    return _life(200, sight, 0, 0) + diners + square(1024, ground)


def food_behind(wall: str, height: int = 50) -> str:
    return f"""
world = {{ width = 100, height = 50 }}
terrain.fill = [{{ material = "{wall}", x = 50, y = 0, width = 1, height = {height} }}]

[species.watcher]
initial_count = 200
max_speed = 0
region = {{ x = 20, y = 0, width = 20, height = 50 }}

[resources]
initial_count = 0
max_count = 2000
spawn_rate = 0
patch = [{{ x = 55, y = 0, width = 45, height = 50, spawn_rate = 20_000 }}]
"""


def patch_in(side: float) -> str:
    region = "x = 0, y = 0, width = 500, height = 500"
    return f"""
world = {{ width = {side}, height = {side} }}
organisms = {{ sensor_radius = 12, {SMALL} }}
species.grazer = {{ initial_count = 2000, region = {{ {region} }} }}

[resources]
initial_count = 0
max_count = 20_000
spawn_rate = 0
radius = 0.4
patch = [{{ {region}, spawn_rate = 20_000 }}]
"""


def reaching(radius: float) -> str:
    return f"""
world = {{ width = 2500, height = 2500 }}
organisms = {{ initial_count = 2500, radius = {radius} }}
resources = {{ initial_count = 1250, max_count = 1250, spawn_rate = 12_500 }}
"""


def with_liquids(count: int) -> str:
    unused = "".join(f'materials.m{i} = {{ phase = "liquid", density = {500 + i} }}\n' for i in range(count))
    return unused + square(512, *(fill(it, 0, 0, 512, 512, fraction=0.3) for it in ("water", "sand")))
