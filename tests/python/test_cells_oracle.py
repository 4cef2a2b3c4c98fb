"""Seeded random rules of cells mean what they mean in CPython, and NumPy agrees on Life and diffusion."""

import math
import os
import random
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import loam

# Random programs leave locals and the parameter unread.
pytestmark = pytest.mark.filterwarnings("ignore:cells.rules", "ignore:params.rate")

SEEDS = int(os.environ.get("LOAM_SEEDS", "120"))
SIZES = [(7, 5), (67, 9), (6, 70), (131, 66), (64, 3)]

NUMBERS = [
    *(
        "N + N",
        "N - 2 * N",
        "(N) * (N > N)",
        "-N",
        "abs(N)",
        "(N) // 2",
        "(N) % -3",
        "min(N, N)",
        "max(N, N, N)",
    ),
    *(
        "(N < N)",
        "(N <= N < N)",
        "(N == N)",
        "(N and N)",
        "(N or N)",
        "(not N)",
        "(N if N else N)",
        "(N in (1, N))",
    ),
    *("a(x + 1, y)", "b(x, y - 2)", "a(x - 3, y + 1)", "b(N, y + N)", "12 // (N + 7)"),
]
OF_GROUPS = ["len(G)", "sum(E)", "sum(E)", "any(E)", "all(E)", "min(E)", "max(E)", "floor(4 * mean(E))"]
OF_MEMBERS = ["o.a", "o.a", "o.b", "o.b", "o.dx", "o.dy", "(o.distance <= 2)", "round(8 * o.distance)"]


class Author:
    """Writes a random program, whose numbers are whole and so small that binary32 is exact."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = ["a", "b", "a", "b", "x", "y", "rate", "0", "1", "3"] + ["tick"] * (seed % 4 == 0)
        self.groups = ["beside()", "around(1)", "around(1)", "around(2)", "around(3)"]
        self.has_member = False

    def pick(self, *choices):
        return self.random.choice(choices)

    def fill(self, template, depth):
        parts = {"N": self.number, "G": self.group, "E": self.element}
        return re.sub(r"\b[NGE]\b", lambda it: parts[it[0]](depth - 1), template)

    def number(self, depth):
        if depth <= 0 or self.random.random() < 0.15:
            return self.pick(*self.numbers, *OF_MEMBERS * 2 * self.has_member)
        return self.fill(self.pick(*NUMBERS, *OF_GROUPS * 2 * (not self.has_member)), depth)

    def among(self, template, depth):
        group = self.group(depth)
        self.has_member = True
        text = self.fill(template, depth + 1)
        self.has_member = False
        return text.replace("GROUP", group)

    def element(self, depth):
        return self.among(self.pick("N for o in GROUP", "N for o in GROUP", "N for o in GROUP if (N)"), depth)

    def group(self, depth):
        if depth > 0 and self.random.random() < 0.15:
            return self.among("[o for o in GROUP if (N)]", depth - 1)
        return self.pick(*self.groups)

    def block(self, depth, margin=""):
        known = list(self.numbers), list(self.groups)
        lines = []
        for _ in range(self.random.randint(1, 3)):
            kind = self.random.random()
            if kind < 0.3 and depth > 0:
                for word in ["if", *self.pick([], ["else"], ["elif"], ["elif", "else"])]:
                    test = "" if word == "else" else " " + self.fill(self.pick("N", "N", "G"), 3)
                    lines += [f"{margin}{word}{test}:", *self.block(depth - 1, margin + "  ")]
            elif kind < 0.4:
                lines.append(f"{margin}g = {self.group(2)}")
                self.groups.append("g")
            else:
                name = self.pick("a", "b", "a", "b", "u", "v")
                lines.append(margin + self.fill(f"{name} = {self.pick('clamp(N, -99, 99)', '(N) % 11')}", 4))
                self.numbers.append(name)
        self.numbers, self.groups = known
        return lines


def clamp(it, low, high):
    return max(low, min(it, high))


def mean(terms):
    listed = list(terms)
    return sum(listed) / len(listed)


# any and all visit every member, since a group has no order.
FUNCTIONS = {
    "floor": math.floor,
    "clamp": clamp,
    "mean": mean,
    "any": lambda terms: any(list(terms)),
    "all": lambda terms: all(list(terms)),
}


def by_cpython(code, before, x, y, *, tick, wraps):
    height, width = before["a"].shape

    def read(name, x, y):
        if wraps:
            return before[name].item(int(y) % height, int(x) % width)
        return before[name].item(int(clamp(y, 0, height - 1)), int(clamp(x, 0, width - 1)))

    def around(reach):
        return [
            SimpleNamespace(
                a=read("a", x + dx, y + dy),
                b=read("b", x + dx, y + dy),
                dx=dx,
                dy=dy,
                distance=math.hypot(dx, dy),
            )
            for dx in range(-reach, reach + 1)
            for dy in range(-reach, reach + 1)
            if (dx or dy) and (wraps or (0 <= x + dx < width and 0 <= y + dy < height))
        ]

    names = FUNCTIONS | {"x": x, "y": y, "tick": tick, "rate": 2, "a": read("a", x, y), "b": read("b", x, y)}
    names |= {"read": read, "around": around, "beside": lambda: [o for o in around(1) if o.distance == 1]}
    try:
        exec(code, names)
    except (ArithmeticError, ValueError):
        return None
    return [names["a"], names["b"]]


def cells_to_check(width, height, chance):
    """Most lie at an edge of the world or of a chunk."""

    def along(side):
        return chance.choice([0, 1, 62, 63, 64, 65, side - 2, side - 1, chance.randrange(side)]) % side

    return [(along(width), along(height)) for _ in range(12)]


def test_programs_mean_what_they_mean_in_python(cli):
    failures = 0
    for seed in range(SEEDS):
        rules = "\n".join(Author(seed).block(2))
        (width, height), wraps = SIZES[seed % len(SIZES)], seed % 2 == 0
        # A patch leaves chunks blank, and lets them sleep.
        start = f"if {'60 < x < 64' if seed % 3 == 0 else 'True'}: a, b = randint(-2, 2), randint(0, 3)"
        scenario = {
            "seed": seed,
            "world": {"width": width, "height": height, "wrap": wraps},
            "params": {"rate": 2},
            "fields": {"a": {}, "b": {}},
            "cells": {"start": start, "rules": rules},
        }
        world = loam.World(scenario, threads=1)
        code = compile(re.sub(r"\b([ab])\(", r"read('\1', ", rules), "rules", "exec")
        chance = random.Random(seed)
        for tick in (1, 2, 3):
            context = f"tick {tick} of\n{world.scenario}"
            before = dict(world.fields)
            expected = {
                (x, y): by_cpython(code, before, x, y, tick=tick, wraps=wraps)
                for x, y in cells_to_check(width, height, chance)
            }
            try:
                world.step()
            except loam.SimulationError as error:
                x, y = map(int, re.search(r"in cell \((\d+), (\d+)\)", str(error)).groups())
                assert by_cpython(code, before, x, y, tick=tick, wraps=wraps) is None, context
                assert all(it for cell, it in expected.items() if cell[::-1] < (y, x)), context
                failures += 1
                break
            assert {cell: [world.field_at(it, *cell) for it in "ab"] for cell in expected} == expected, (
                context
            )
        else:
            if seed % 7 == 0:
                Path("world.toml").write_text(world.scenario)
                plain = cli("world.toml", "--ticks=3", "--threads=1", "--kernel=reference", "--no-sleep")
                assert plain["hash"] == world.hash, world.scenario
    assert 0.03 * SEEDS < failures < 0.5 * SEEDS


def world_of(field, *, wraps, rules=()):
    scenario = {"timestep": 1, "world": {"width": 150, "height": 70, "wrap": wraps}, "fields": {"a": field}}
    return loam.World(scenario | {"cells": {"rules": list(rules)}}, threads=2)


@pytest.mark.parametrize("wraps", [False, True])
def test_life_agrees_with_numpy(wraps):
    world = world_of({}, wraps=wraps, rules=["n = sum(o.a for o in around(1))\na = n == 3 or (a and n == 2)"])
    alive = np.zeros((70, 150), bool)
    alive[:62, :62] = np.random.default_rng(1).random((62, 62)) < 0.4
    world.fields["a"] = alive
    for _ in range(200):
        padded = np.pad(alive, 1, "wrap" if wraps else "constant").astype(int)
        count = sum(padded[dy : dy + 70, dx : dx + 150] for dy in range(3) for dx in range(3)) - alive
        alive = (count == 3) | (alive & (count == 2))
        world.step()
        assert np.array_equal(world.fields["a"], alive)
    assert alive[:, 64:].any()


@pytest.mark.parametrize(
    ("wraps", "diffusion", "substeps"), [(False, 0.15, 1), (True, 0.15, 1), (False, 0.5, 3)]
)
def test_diffusion_agrees_with_numpy(wraps, diffusion, substeps):
    world = world_of({"diffusion": diffusion, "decay": 0.01}, wraps=wraps)
    heat = np.zeros((70, 150))
    heat[0, 0], heat[63, 63], heat[69, 130] = 1000, 500, 8
    world.fields["a"] = heat
    world.run(50)
    for _ in range(50 * substeps):
        padded = np.pad(heat, 1, "wrap" if wraps else "edge")
        beside = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
        heat += diffusion / substeps * (beside - 4 * heat)
    np.testing.assert_allclose(world.fields["a"], heat * math.exp(-0.5), rtol=2e-5, atol=1e-25)
    assert world.fields["a"].sum() == pytest.approx(1508 * math.exp(-0.5), rel=1e-5)
