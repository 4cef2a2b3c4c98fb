import copy

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

import loam
from loam.pettingzoo import ParallelEnv

KINDS = [("default", None), ("famine", None), ("wolf-sheep", "wolf"), ("biosphere", "hunter")]


@pytest.mark.parametrize(("scenario", "species"), KINDS)
def test_it_passes_pettingzoos_own_tests(scenario, species):
    parallel_api_test(ParallelEnv(scenario, species), num_cycles=150)
    parallel_seed_test(lambda: ParallelEnv(scenario, species, max_cycles=40))


def test_it_does_not_warn_of_the_breeding_that_it_stops():
    env = ParallelEnv(set={"reproduction.enabled": True, "reproduction.min_age": 1})
    assert len(env.reset()[0]) == 20


def test_each_episode_of_a_grown_world_is_a_fork():
    world = loam.World("wolf-sheep")
    world.run(200)
    env = ParallelEnv(world, "wolf")
    parallel_api_test(env, num_cycles=20)
    assert len(env.possible_agents) == world.summary()["species"]["wolf"]["population"] != 100
    assert (world.tick, env.world.tick) == (200, 220)


def seeds_of(env, first=None):
    seeds = []
    for episode in range(20):
        env.reset(seed=None if episode else first)
        seeds.append(env.world.seed)
    return seeds


def test_copies_see_worlds_of_their_own_and_a_seed_repeats_them():
    env = ParallelEnv()
    unseeded = [it for _ in range(2) for it in seeds_of(copy.deepcopy(env))]
    assert len(set(unseeded)) >= 39  # Two of 2**32 may meet.
    assert len({it for first in range(8) for it in seeds_of(env, first)}) == 160
    assert seeds_of(env, np.uint32(3)) == seeds_of(env, 3) == seeds_of(ParallelEnv(set={"seed": 3}))
    assert seeds_of(env, np.uint64(2**64 - 1))[0] == 2**32 - 1


def test_a_change_that_changes_nothing_is_refused():
    with pytest.raises(loam.InputError, match=r"species\.wolf\.max_speed"):
        ParallelEnv("wolf-sheep", "wolf", set={"organisms.max_speed": 50})


def play(policy, seed=1):
    env = ParallelEnv("wolf-sheep", "wolf", max_cycles=200)
    observations, _ = env.reset(seed=seed)
    earned, deaths = 0, 0
    while env.agents:
        assert all(env.observation_space(it).contains(observations[it]) for it in env.agents)
        bearing = env.features.index("food_bearing")
        observations, rewards, terminated, _, _ = env.step(
            {it: policy(observations[it][bearing]) for it in env.agents}
        )
        earned += sum(rewards.values())
        deaths += sum(terminated.values())
    wolves = env.world.summary()["species"]["wolf"]
    assert (deaths, wolves["births"]) == (wolves["deaths"], 0)
    assert earned == pytest.approx(env.world.observe("wolf")["energy"].sum() - 100 * 50)
    return earned


def test_hunting_earns_more_than_standing_still_and_a_seed_counts():
    def hunt(bearing):
        return np.array([np.clip(bearing, -1, 1), 1])

    assert play(lambda bearing: np.zeros(2)) < play(hunt) != play(hunt, seed=2)


def test_a_missing_or_wrong_action_is_named():
    env = ParallelEnv(render_mode="rgb_array")
    with pytest.raises(loam.InputError, match="call reset"):
        env.step({})
    env.reset()
    with pytest.raises(loam.InputError, match="organism_0 has no action"):
        env.step({})
    with pytest.raises(loam.InputError, match="a turn and a thrust"):
        env.step(dict.fromkeys(env.agents, 1.0))
    assert (env.world.tick, env.render().shape) == (0, (1024, 1024, 3))
