import pickle
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import loam
from loam.pettingzoo import ParallelEnv

OUTBREAK = Path(__file__).parents[1] / "data/outbreak.toml"


@pytest.fixture
def world():
    return loam.World(OUTBREAK)


def test_organisms_and_measures_are_those_of_the_command_line(world, cli):
    assert world.measures == world.summary()["measures"] == {"child_age": None, "infected": 5}
    world.run(5)
    assert world.measures == cli(str(OUTBREAK), "--ticks=5", "--organisms=o.csv")["measures"]
    table = pd.read_csv("o.csv").query("tick == 5").reset_index()
    organisms = world.organisms
    assert list(organisms) == list(table.columns[2:])
    assert organisms["sick"].dtype == bool
    assert organisms["sick"].sum() == world.measures["infected"] > 0
    assert organisms["mate"].tolist() == table.mate.fillna(-1).tolist()
    for name in ("sick", "Days"):
        pd.testing.assert_series_equal(pd.DataFrame(organisms)[name], table[name])
    assert "mate" not in loam.World("wolf-sheep").organisms


def test_state_is_set_from_arrays(world):
    world.set_state("person", sick=np.arange(60) % 2 == 0, Days=3)
    assert world.state_of("person")["sick"].tolist() == [True, False] * 30
    assert world.state_of("crow") == {}
    world.step()
    assert world.summary()["metrics"]["deaths_by_rule"] == 30


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda it: it.set_state("person", Days=1, ill=True), "unknown state 'ill'; person has sick, Days"),
        (lambda it: it.set_state("crow", sick=True), "crow has none"),
        (lambda it: it.set_state(sick=True), "species"),
        (lambda it: it.set_state("person", Days=1, sick=[True] * 63), r"sick .* shape \(60,\)"),
        (lambda it: it.set_state("person", sick=True, Days=np.nan), "Days must be finite"),
        (lambda it: it.set_state("person", Days="1"), "Days must be real numbers"),
        (lambda it: it.set_params(contagion=1, noise=2), "'noise'; this world has contagion"),
        (lambda it: it.set_params(contagion=np.inf), "contagion must be finite"),
        (lambda it: it.set_params(contagion=[1, 2]), "one number"),
    ],
)
def test_a_refused_change_changes_nothing(world, change, words):
    before = world.hash, world.scenario
    with pytest.raises(loam.InputError, match=words):
        change(world)
    assert (world.hash, world.scenario) == before


def test_params_last_through_pickles_and_forks(world):
    world.set_params(contagion=np.float32(1))
    assert world.params == {"contagion": 1}
    with pytest.raises(TypeError):
        world.params["contagion"] = 0
    worlds = [world, pickle.loads(pickle.dumps(world)), world.fork()]
    worlds += [loam.World(OUTBREAK, set={"params.contagion": 1})]
    spared = world.fork(set={"params.contagion": 0})
    for it in [*worlds, spared]:
        it.run(5)
    assert len({it.hash for it in worlds}) == 1
    assert spared.measures["infected"] == 0 < world.measures["infected"]


def test_a_dict_gives_the_world_of_its_file(world):
    tables = tomllib.loads(OUTBREAK.read_text())
    tables["params"]["contagion"] = np.float64(0.9)
    tables["species"]["person"]["state"] = {"sick": np.False_, "Days": np.int32(0)}
    assert loam.World(tables).scenario == world.scenario

    stages = ['# """ \\ é\nλ += 1\n', "λ *= 10"]
    species = {"behavior": "rules", "initial_count": 2, "state": {"λ": 0}, "rules": stages}
    staged = loam.World({"species": {"ant": species}, "measures": {"total": "sum(o.λ for o in ant)"}})
    assert tomllib.loads(staged.scenario)["species"]["ant"]["rules"] == stages
    staged.run(2)
    assert staged.measures == {"total": 220}
    staged = staged.fork(set={"species.ant.rules": "λ = 1\nλ += 1"})
    staged.step()
    assert staged.state_of()["λ"].tolist() == [2, 2]


def test_a_mistake_shows_its_own_line():
    def ants(rules):
        return loam.World({"species": {"ant": {"behavior": "rules", "rules": rules}}})

    with pytest.raises(loam.InputError, match=r"\n[ \d|]*speed = hedding\n[ |]*\^"):
        ants("heading = 1\nspeed = hedding\nheading = 2")
    with pytest.raises(loam.SimulationError, match="zero"):
        ants("speed = 1 / speed").step()


def test_agents_see_their_state_and_their_children_are_none():
    env = ParallelEnv(OUTBREAK, "person", max_cycles=12)
    observations, _ = env.reset(seed=1)
    assert env.features[-2:] == ["sick", "Days"]
    assert sum(it[-2] for it in observations.values()) == 5
    dead = 0
    while env.agents:
        observations, _, terminations, _, _ = env.step({it: np.float32([0, 1]) for it in env.agents})
        assert all(env.observation_space(agent).contains(it) for agent, it in observations.items())
        dead += sum(terminations.values())
    assert dead >= 5
    assert env.world.summary()["species"]["person"]["births"] > 0
