"""Seeded random programs mean the same to the interpreter, to its plain twin and to CPython."""

import json
import math
import os
import random
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

import loam

# Random programs assign locals that they never read.
pytestmark = pytest.mark.filterwarnings("ignore:species.ant.rules")

SEEDS = int(os.environ.get("LOAM_SEEDS", "250"))
STATE = ["a", "b", "c"]
WIDTH, HEIGHT = 12.0, 9.0


class Author:
    """Writes a random program. Its numbers are often small and whole, so that ties and zeros occur."""

    def __init__(self, seed, *, with_draws):
        self.random = random.Random(seed)
        self.with_draws = with_draws
        self.numbers = [*STATE, "x", "heading", "id", "rate", "tick"]
        self.groups = []
        self.member = None

    def pick(self, *choices):
        return self.random.choice(choices)

    def fill(self, template, depth):
        parts = {"N": self.number, "G": self.group, "E": self.element, "M": self.one_member}
        return re.sub(r"\b[NGEM]\b", lambda it: parts[it[0]](depth - 1), template)

    def number(self, depth):
        if depth <= 0 or self.random.random() < 0.15:
            if self.member and self.random.random() < 0.6:
                return f"{self.member}.{self.pick(*STATE, 'dx', 'dy', 'distance', 'bearing', 'id')}"
            return self.pick(*self.numbers, "0.0", "1.0", "2.0", "0.5", "3.0", "True")
        templates = [
            *(
                "N + N",
                "N - N * N",
                "(N) * (N)",
                "-N",
                "N / (abs(N) + 1.0)",
                "N / N",
                "(N) // 2.0",
                "(N) % -3.0",
            ),
            *(
                "(N) ** 2",
                "-2.0 ** clamp(N, -2.0, 2.0)",
                "abs(N) ** 0.5",
                "(N < N)",
                "(N <= N < N)",
                "(N == N != N)",
            ),
            *(
                "(N > N and N)",
                "(N or N and N)",
                "(not N)",
                "(N if N else N)",
                "(N in (1.0, N))",
                "(N not in (N, 0))",
            ),
            *(
                "min(N, N, N)",
                "max(N, N)",
                "round(N)",
                "floor(N)",
                "ceil(N)",
                "sqrt(N)",
                "log(abs(N) + 0.25)",
            ),
            *("exp(min(N, 3.0))", "sin(N)", "cos(N)", "tanh(N)", "hypot(N, N)", "atan2(N + 0.0, N + 0.0)"),
        ]
        if self.with_draws:
            templates += ["random()", "chance(N)", "uniform(N, N)", "gauss(N, N)", "randint(-1, 2)"] * 2
        if self.member:
            templates += [f"({self.member}.distance < N)", f"({self.member}.distance <= 2.0)"] * 2
        else:
            templates += [
                "len(G)",
                "sum(E)",
                "sum(E)",
                "any(E)",
                "all(E)",
                "(N if G else N)",
                "(M is None)",
            ] * 2
            templates += ["mean(E)", "min(E)", "max(E)", "M.a", "M.distance", "(M or M).dx", "(M == M)"]
        return self.fill(self.pick(*templates), depth)

    def among(self, template, depth):
        group = self.group(depth)
        self.member = "o"
        text = self.fill(template, depth + 1)
        self.member = None
        return text.replace("GROUP", group)

    def element(self, depth):
        return self.among(self.pick("N for o in GROUP", "N for o in GROUP if (N)"), depth)

    def group(self, depth):
        kind = self.random.random()
        if self.groups and kind < 0.4:
            return self.pick(*self.groups)
        if depth > 0 and kind < 0.55:
            return self.among("[o for o in GROUP if (N)]", depth - 1)
        if depth > 0 and kind < 0.6:
            return self.fill("(G if N else G)", depth)
        species = self.pick("ant", "ant", "(ant, bee)")
        return f"near({species}, {self.pick('3.0', '3.0', '4.5', '20.0', 'abs(a) + 2.0')})"

    def one_member(self, depth):
        return f"{self.pick('nearest', 'choice') if self.with_draws else 'nearest'}({self.group(depth)})"

    def block(self, depth, margin=""):
        known = list(self.numbers), list(self.groups)
        lines = []
        for _ in range(self.random.randint(1, 4)):
            kind = self.random.random()
            if kind < 0.25 and depth > 0:
                for word in ["if", *self.pick([], ["else"], ["elif"], ["elif", "else"])]:
                    test = "" if word == "else" else " " + self.fill(self.pick("N", "N", "G", "G and (N)"), 3)
                    lines += [f"{margin}{word}{test}:", *self.block(depth - 1, margin + "  ")]
            elif kind < 0.4:
                lines.append(f"{margin}{(name := self.pick('g', 'h'))} = {self.group(2)}")
                self.groups.append(name)
            elif kind < 0.55:
                lines.append(f"{margin}{(name := self.pick('u', 'v'))} = {self.number(2)}")
                self.numbers.append(name)
            elif kind < 0.65 and self.with_draws:
                actions = [
                    "die()",
                    "claim()",
                    "move_to(N, N)",
                    "spawn(a=N)",
                    "if G: kill(nearest(near(ant, 20.0)))",
                ]
                lines.append(margin + self.fill(self.pick(*actions), 2))
            else:
                lines.append(
                    margin + self.fill(self.pick("a = N", "b += N", "c *= N", "a, c = N, a", "b = c = N"), 4)
                )
        self.numbers, self.groups = known
        return lines


def world_of(rules, seed):
    kind = {
        "behavior": "rules",
        "state": dict.fromkeys(STATE, 0),
        "start": "a, b, c = randint(-2, 2), randint(-8, 8) / 4, randint(0, 3)",
    }
    scenario = {
        "seed": seed,
        "world": {"width": WIDTH, "height": HEIGHT, "wrap": seed % 2 == 0},
        "params": {"rate": 1.5},
        "measures": {"total": "rate * sum(o.a for o in ant)"},
        "species": {"ant": kind | {"initial_count": 30, "rules": rules}, "bee": kind | {"initial_count": 7}},
    }
    return loam.World(scenario, threads=1)


def failure_in(message):
    return re.search(r"at tick \d+, in .*", message)[0]


def outcome(world, ticks):
    try:
        world.run(ticks)
    except loam.SimulationError as error:
        return failure_in(str(error))
    return world.hash


def outcome_by_command(world, ticks, *flags):
    Path("world.toml").write_text(world.scenario)
    command = ["loam", "run", "world.toml", "--json", "--threads", "1", "--ticks", str(ticks), *flags]
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return failure_in(done.stderr) if done.returncode == 1 else json.loads(done.stdout)["hash"]


def finite(value):
    if not math.isfinite(value):
        raise ValueError(value)
    return float(value)


def mean(terms):
    listed = list(terms)
    return math.fsum(listed) / len(listed)


# Whole numbers are floats, and any and all visit every member, since a group has no order.
FUNCTIONS = {
    **{name: getattr(math, name) for name in ["sqrt", "exp", "log", "sin", "cos", "tanh", "atan2", "hypot"]},
    "round": lambda it: float(round(it)),
    "floor": lambda it: float(math.floor(it)),
    "ceil": lambda it: float(math.ceil(it)),
    "clamp": lambda it, low, high: max(low, min(it, high)),
    "sum": math.fsum,
    "mean": mean,
    "any": lambda terms: any(list(terms)),
    "all": lambda terms: all(list(terms)),
    "nearest": lambda group: min(group, key=lambda it: it.distance, default=None),
}


def by_cpython(rules, own, everybody, *, wraps):
    def as_seen(other):
        dx, dy = other["x"] - own["x"], other["y"] - own["y"]
        if wraps:
            dx, dy = math.remainder(dx, WIDTH), math.remainder(dy, HEIGHT)
        bearing = math.remainder(math.atan2(dy, dx) - own["heading"], math.tau)
        return SimpleNamespace(**other, dx=dx, dy=dy, distance=math.sqrt(dx * dx + dy * dy), bearing=bearing)

    others = [as_seen(it) for it in everybody if it is not own]

    def near(species, radius):
        wanted = species if isinstance(species, tuple) else (species,)
        return [it for it in others if it.species in wanted and it.distance <= radius]

    names = FUNCTIONS | own | {"near": near, "ant": 0, "bee": 1, "rate": 1.5, "tick": 1.0}
    exec(rules, names)
    return [finite(names[it]) for it in STATE]


def rows_of(world):
    columns = world.organisms
    columns["species"] = columns["species"] == "bee"
    names = [*STATE, "id", "species", "x", "y", "heading"]
    return [{name: float(columns[name][row]) for name in names} for row in range(world.population)]


def test_programs_mean_what_they_mean_in_python():
    failures = 0
    for seed in range(SEEDS):
        rules = "\n".join(Author(seed, with_draws=False).block(2))
        world = world_of(rules, seed)
        everybody = rows_of(world)
        result = outcome_by_command(world, 1, "--kernel", "reference")
        assert outcome(world, 1) == result, f"seed {seed}:\n{rules}"

        code = compile(rules, "rules", "exec")
        expected = []
        try:
            for own in everybody[:30]:
                expected += by_cpython(code, own, everybody, wraps=seed % 2 == 0)
        except (ArithmeticError, ValueError, AttributeError):
            failures += 1
            assert f"in organism {len(expected) // len(STATE)}:" in result, f"seed {seed}:\n{rules}"
        else:
            assert "organism" not in result, f"seed {seed}:\n{rules}"
            found = [row[name] for row in rows_of(world)[:30] for name in STATE]
            assert found == pytest.approx(expected, rel=1e-9, abs=1e-7), f"seed {seed}:\n{rules}"
    assert 0.05 * SEEDS < failures < 0.6 * SEEDS


def test_programs_with_draws_and_actions_agree_between_the_twins():
    survivors = 0
    for seed in range(SEEDS):
        author = Author(seed, with_draws=True)
        stages = ["\n".join(author.block(2)), "if won: c += 1\n" + "\n".join(author.block(1))]
        world = world_of(stages, seed)
        result = outcome_by_command(
            world, 2, *[("--kernel", "reference"), ("--isa", "scalar")][seed % 4 == 0]
        )
        assert outcome(world, 2) == result, f"seed {seed}:\n{stages}"
        survivors += "organism" not in result
    assert survivors > 0.2 * SEEDS
