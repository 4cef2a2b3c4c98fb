import copy
import gc
import inspect
import json
import pickle
import re
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import loam
from loam import _engine

ROOT = Path(__file__).parents[2]
GOLDENS = [
    line.split() for line in (ROOT / "tests/data/goldens.txt").read_text().splitlines() if line[0] != "#"
]


@pytest.mark.parametrize(("name", "ticks", "golden"), GOLDENS)
def test_every_golden_holds(name, ticks, golden):
    world = loam.World(name)
    world.run(int(ticks))
    assert world.hash == golden


def test_the_summary_is_what_the_command_line_prints(cli):
    world = loam.World("biosphere", seed=3, threads=2, set={"organisms.max_age": 90}, size=2)
    world.run(20)
    world.step()
    printed = cli(
        "biosphere", "--seed=3", "--threads=2", "--set=organisms.max_age=90", "--size=2", "--ticks=21"
    )
    assert world.summary()["seconds"] > 0
    assert world.summary() | {"seconds": 0} == printed | {"seconds": 0}
    assert (world.tick, world.hash, world.population) == (21, printed["hash"], printed["population"])


def test_a_name_a_path_and_a_dict_give_one_world():
    path = ROOT / "scenarios/biosphere.toml"
    sources = ["biosphere", path, str(path), tomllib.loads(path.read_text())]
    assert len({loam.World(it).scenario for it in sources}) == 1


def test_settings_may_be_numpy_values_lists_tables_and_any_text():
    name = 'sly "füchs" \\ 🦊'
    fill = {"material": "oil", "x": np.int32(1), "y": 2.0, "width": 3, "height": 4}
    world = loam.World(
        {"species": {name: {"eats": ("food",)}}, "terrain": {}},
        seed=np.uint64(7),
        set={
            "timestep": np.float32(0.5),
            "ticks": "2k",
            "terrain.fill[+]": [fill, fill],
            "reproduction.enabled": np.True_,
        },
    )
    settings = tomllib.loads(world.scenario)
    assert world.species == [name]
    assert (settings["seed"], settings["timestep"], settings["ticks"]) == (7, 0.5, 2000)
    assert [it["y"] for it in settings["terrain"]["fill"]] == [2, 2]


def test_the_columns_are_those_of_the_command_line(cli):
    world = loam.World("wolf-sheep")
    world.run(150)
    cli("wolf-sheep", "--ticks=150", "--organisms=o.csv", "--organisms-every=999", "--snapshot=s.json")
    table = pd.read_csv("o.csv").query("tick == 150").drop(columns="tick")
    table = table.fillna({"parent": -1}).reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.DataFrame(world.organisms), table, check_dtype=False, rtol=1e-14)
    assert pd.DataFrame(world.food).to_dict("records") == json.loads(Path("s.json").read_text())["food"]


def test_cells_count_from_the_bottom_and_paint_changes_them():
    world = loam.World({"world": {"width": 100, "height": 70}, "terrain": {}})
    world.paint("lava", x=80, y=5, width=4, height=2)
    assert (world.cells.shape, world.cells.dtype) == ((70, 100), np.uint8)
    assert np.argwhere(world.cells == world.materials.index("lava")).tolist() == [
        [y, x] for y in (5, 6) for x in range(80, 84)
    ]


def test_a_layer_that_is_absent_is_empty():
    assert len(pd.DataFrame(loam.World("rain").organisms)) == len(pd.DataFrame(loam.World("rain").food)) == 0
    assert (loam.World().cells.shape, loam.World().materials, loam.World().species) == ((0, 0), [], [])


def test_an_array_outlives_every_step_and_its_world():
    world = loam.World("biosphere")

    def arrays():
        return [
            *world.organisms.values(),
            *world.food.values(),
            *world.observe(world.species[0]).values(),
            world.cells,
            world.image(),
        ]

    kept = [it[1:] for it in arrays()]
    copies = [it.copy() for it in kept]
    hash_before = world.hash
    for it in arrays():
        it.fill(0)
    assert world.hash == hash_before
    for _ in range(5):
        world.run(5)
        arrays()
    world = None
    gc.collect()
    assert all(np.array_equal(one, other) for one, other in zip(kept, copies, strict=True))


def test_organisms_and_food_come_and_go():
    world = loam.World("wolf-sheep", set={"species.wolf.genes": 2})
    ids = world.add_organisms(
        species="Wolf", x=[1, 2, 3], y=9, energy=[10, 20, 30], sight=3, genes=[0.5, -0.25]
    )
    world.set_energy(ids[2], 77)
    world.remove(ids[:1])
    added = pd.DataFrame(world.organisms).set_index("id").loc[ids[0] :]
    assert added[["species", "x", "y", "energy", "sight", "speed"]].values.tolist() == [
        ["wolf", 2, 9, 20, 3, 5],
        ["wolf", 3, 9, 77, 3, 5],
    ]
    assert world.genes_of(ids[1]).tolist() == [0.5, -0.25]
    assert world.observe("wolf")["gene_1"][-1] == -0.25
    assert world.add_food(x=[4, 5], y=[6, 7]).tolist() == world.food["id"][-2:].tolist()
    assert len(world.add_organisms("wolf", x=[], y=[])) == 0
    world.remove([])


def test_an_observation_tells_what_is_near():
    world = loam.World("default", set={"organisms.initial_count": 0, "resources.initial_count": 0})
    world.add_organisms(x=[100, 100, 400], y=[100, 110, 490], heading=[0, 0, np.pi / 2])
    world.add_food(x=100, y=70)
    seen = world.observe(senses=["meal", "kin", "whiskers"])
    assert seen["food_distance"].tolist() == [30, 40, np.inf]
    assert seen["food_bearing"] == pytest.approx([-np.pi / 2, -np.pi / 2, 0])
    assert seen["kin_count"].tolist() == [1, 1, 0]
    assert seen["wall_ahead"] == pytest.approx([np.inf, np.inf, 10])
    assert list(world.observe()) == ["id", "x", "y", "heading", "energy", "food_distance", "food_bearing"]


def hunted(threads, policy):
    world = loam.World("wolf-sheep", size=16, threads=threads)
    for _ in range(60):
        world.step(turn=policy(world.observe("wolf")), thrust=1.0)
    return world


def test_a_policy_gives_the_same_bits_on_any_thread_count_and_does_its_job():
    chasing = [hunted(threads, lambda seen: seen["food_bearing"]) for threads in (1, 2, 5)]
    assert len({it.hash for it in chasing}) == 1
    fleeing = hunted(1, lambda seen: -seen["food_bearing"])
    assert (
        chasing[0].summary()["metrics"]["prey_consumed"] > 2 * fleeing.summary()["metrics"]["prey_consumed"]
    )


def test_only_the_steered_species_obey():
    world = loam.World("wolf-sheep")
    world.step(thrust=0, species="wolf")
    speeds = pd.DataFrame(world.organisms).groupby("species").vx.std()
    assert speeds["wolf"] == 0 < speeds["sheep"]
    world.step(thrust={"wolf": 1, "sheep": np.zeros(len(world.observe("sheep")["id"]))})
    speeds = pd.DataFrame(world.organisms).groupby("species").vx.std()
    assert speeds["sheep"] == 0 < speeds["wolf"]


def test_orders_for_nobody_are_a_plain_step_and_orders_for_moved_rows_are_refused():
    world, twin = loam.World("wolf-sheep"), loam.World("wolf-sheep")
    world.observe("wolf")
    world.step(turn={})
    twin.step()
    assert world.hash == twin.hash
    seen = world.observe("wolf")
    world.remove(seen["id"][0])
    world.add_organisms("wolf", x=1, y=1)
    with pytest.raises(loam.InputError, match="observe again"):
        world.step(turn=seen["food_bearing"])
    world.step(turn=world.observe("wolf")["food_bearing"])


def test_orders_mean_the_same_with_any_stride():
    def hash_after(laid_out, thrust):
        world = loam.World("wolf-sheep")
        turns = world.observe("sheep")["food_bearing"]
        world.step(turn=laid_out(turns), thrust=thrust(len(turns)))
        return world.hash

    plain = hash_after(np.copy, lambda rows: np.full(rows, 0.5))
    assert hash_after(lambda it: np.repeat(it, 3)[::3], lambda _: 0.5) == plain
    assert hash_after(lambda it: it[::-1].copy()[::-1], lambda _: 0.5) == plain
    assert hash_after(lambda it: it[::-1], lambda _: 0.5) != plain


def test_the_rows_of_each_species_move_by_themselves():
    world = loam.World("wolf-sheep")
    wolves, sheep = world.observe("wolf"), world.observe("sheep")
    world.remove(sheep["id"][0])
    world.add_organisms("sheep", x=1, y=1)
    world.step(turn={"wolf": wolves["food_bearing"], "sheep": 0.1})
    assert world.tick == 1

    wolves = world.observe("wolf")
    world.remove(wolves["id"][0])
    world.add_organisms("wolf", x=1, y=1)
    world.observe("sheep")
    with pytest.raises(loam.InputError, match="observe again"):
        world.step(turn={"wolf": wolves["food_bearing"]})


def test_copies_and_checkpoints_go_on_alike_here_and_on_the_command_line(cli):
    world = loam.World("biosphere")
    world.run(30)
    world.save("a.loam")
    forked = cli("a.loam", "--fork", "--seed=4", "--set=resources.spawn_rate=0", "--ticks=50")
    fork = world.fork(seed=4, set={"resources.spawn_rate": 0})
    fork.run(20)
    assert (fork.hash, fork.summary()["forked_from"]) == (forked["hash"], world.hash)
    worlds = [
        world,
        loam.World.load(Path("a.loam")),
        world.fork(),
        pickle.loads(pickle.dumps(world)),
        copy.copy(world),
    ]
    for it in worlds:
        it.run(20)
    assert {it.hash for it in worlds} == {cli("a.loam", "--ticks=50")["hash"]}


def test_the_picture_is_that_of_the_command_line(cli):
    world = loam.World("biosphere")
    cli("biosphere", "--ticks=0", "--image=a.png")
    assert world._repr_png_() == Path("a.png").read_bytes()
    cli(
        "biosphere",
        "--ticks=0",
        "--image=b.png",
        "--pixels=400",
        "--color-by=speed",
        "--color-range=1,9",
        "--region=0,0,300,200",
    )
    assert np.array_equal(
        world.image(pixels=400, color_by="speed", color_range=(1, 9), region=(0, 0, 300, 200)),
        Image.open("b.png"),
    )


def test_a_key_without_effect_is_one_warning_and_nothing_is_printed(capfd):
    with pytest.warns(UserWarning, match="^species.bird.wander_jitter has no effect") as caught:
        world = loam.World("flock", set={"species.bird.wander_jitter": 2, "species.bird.initial_count": 9})
    assert len(caught) == 1
    with pytest.warns(UserWarning, match="^resources.energy_value has no effect") as caught:
        world.fork(set={"resources.energy_value": 0.5})
    assert len(caught) == 1
    with pytest.raises(loam.InputError, match=r"^species\.bird\.efficiency: it changes nothing"):
        world.fork(set={"species.bird.efficiency": 0.5})
    assert capfd.readouterr() == ("", "")


def test_a_dict_or_a_change_chooses_the_model():
    worlds = [
        loam.World("evo"),
        loam.World({"model": "evo", "organisms": {}}),
        loam.World(set={"model": "evo"}),
    ]
    for world in worlds:
        world.run(50)
    assert len({(it.hash, it.summary()["model"]) for it in worlds}) == 1
    assert (worlds[0].summary()["model"], loam.World().summary()["model"]) == ("evo", "fair")
    with pytest.raises(loam.InputError, match='terrain: model = "evo"'):
        loam.World({"model": "evo", "terrain": {}})


def test_stray_colors_of_a_map_are_a_warning():
    Image.new("RGB", (5, 4), "magenta").save("map.png")
    with pytest.warns(UserWarning, match="20 pixels of 20 are far from every color"):
        assert loam.World({"terrain": {"image": Path("map.png")}}).cells.shape == (4, 5)


def test_progress_is_shown_or_told_and_a_run_may_end_with_its_scenario(capsys):
    world = loam.World(set={"ticks": 1500})
    heard = []
    world.run(200, progress=lambda done, total: heard.append((done, total, world.tick)))
    assert heard[-1] == (200, 200, 200)
    world.run(progress=True)
    assert "1,300 of 1,300 ticks" in capsys.readouterr().err
    assert world.tick == 1500


WRONG = [
    (
        lambda it: it.step(turn=np.zeros(3), species="grazer"),
        r"turn must be one number or have the shape \(\d+,\), not \(3,\)",
    ),
    (lambda it: it.step(turn=[0.0], species="grazer"), "shape"),
    (lambda it: it.step(thrust=np.nan, species="grazer"), r"thrust\[0\] is nan"),
    (lambda it: it.step(turn="left", species="grazer"), "turn must be real numbers"),
    (lambda it: it.step(turn=1j, species="grazer"), "real numbers"),
    (lambda it: it.step(turn=np.ma.masked_all(()), species="grazer"), "real numbers"),
    (lambda it: it.step(turn=0), "name one"),
    (lambda it: it.step(turn={"hunter": 1}, species="grazer"), "not both"),
    (lambda it: it.observe("grazr"), "did you mean grazer"),
    (lambda it: it.observe("grazer", ["smell"]), "unknown sense 'smell'"),
    (lambda it: it.paint("lavva", 0, 0), "did you mean lava"),
    (lambda it: it.paint("lava", 0.5, 0), "x must be a whole number"),
    (lambda it: it.paint("lava", 0, 0, 10**5, 1), "outside the world"),
    (lambda it: it.paint("lava", 0, 0, fraction=np.nan), "fraction"),
    (
        lambda it: it.add_organisms("grazer", x=[1, 2], y=[1, 2, 3]),
        r"y must be one number or have the shape \(2,\)",
    ),
    (lambda it: it.add_organisms("grazer", x=[1, np.inf], y=1), "x must be finite"),
    (lambda it: it.add_organisms("grazer", x=[[1], [2, 3]], y=1), "x must be numbers"),
    (
        lambda it: it.add_organisms("grazer", x=[it.organisms["x"][0], -1], y=it.organisms["y"][0]),
        "outside the world",
    ),
    (lambda it: it.add_food(x=[it.organisms["x"][0], -1], y=it.organisms["y"][0]), "outside the world"),
    (lambda it: it.remove([it.organisms["id"][0], 10**9]), "no living organism has the id 1000000000"),
    (lambda it: it.remove([1.5]), "whole numbers"),
    (lambda it: it.remove([-1]), "0 or more"),
    (lambda it: it.run(-1), "ticks must be a whole number"),
    (lambda it: it.run(10**400), "ticks must be"),
    (lambda it: it.fork(set={"world.width": 5000}), "keeps the world's size"),
    (lambda it: it.fork(seed=-1), "seed: must be a whole number"),
    (lambda it: it.fork(set={"timestep": None}), "timestep: a setting cannot be None"),
    (lambda it: it.image(color_by="mood"), "mood"),
    (lambda it: it.image(region=(0, 0, np.nan, 1)), "region"),
    (lambda it: it.image(pixels=10**6), "pixels"),
    (lambda it: loam.World("biosfere"), "did you mean biosphere"),
    (lambda it: loam.World({"organisms": {"max_sped": np.inf}}), "^organisms.max_sped: unknown key"),
    (lambda it: loam.World("a.loam"), "World.load"),
    (lambda it: loam.World.load("\udcff.loam"), "cannot read"),
    (lambda it: loam.World(size=10**6 * 999), "size"),
    (lambda it: pickle.loads(pickle.dumps(it).replace(b"\x28\xb5\x2f\xfd", b"zstd")), "damaged"),
]


@pytest.mark.parametrize(("attempt", "words"), WRONG)
def test_a_mistake_is_named_and_changes_nothing(attempt, words):
    world = loam.World("biosphere")
    before = world.hash
    with pytest.raises(loam.InputError, match=words):
        attempt(world)
    assert world.hash == before
    world.step()


def test_a_file_that_cannot_be_written_is_an_os_error():
    with pytest.raises(FileNotFoundError, match="nowhere"):
        loam.World().save("nowhere/a.loam")


def test_all_that_is_public_has_a_docstring_and_a_place_in_the_manual():
    manual = (ROOT / "docs/python.md").read_text()
    for name in [it for it in dir(loam.World) if not it.startswith("_")]:
        assert inspect.getdoc(getattr(loam.World, name)), name
        assert re.search(rf"[`.]{name}\b", manual), name


def test_the_stub_lists_what_the_module_has():
    stub = (ROOT / "python/loam/_engine.pyi").read_text()
    methods = {
        it for kind in (_engine.Engine, _engine.Scenario) for it in dir(kind) if not it.startswith("_")
    }
    assert set(re.findall(r"def (\w+)", stub)) == methods


def test_a_world_of_earlier_rules_says_so_once():
    with pytest.warns(UserWarning, match="under rules 2, and goes on under rules 3"):
        world = loam.World.load(ROOT / "tests/data/0.2.0/herd.loam")
    assert pickle.loads(pickle.dumps(world)).tick == world.fork(seed=2).tick == 200
    foragers = loam.World.load(ROOT / "tests/data/0.2.0/forked.loam")
    with pytest.warns(UserWarning, match="goes on under rules 3"):
        foragers.fork(set={"reproduction.enabled": True})
