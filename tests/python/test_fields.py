"""Fields and cells as arrays."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import loam


@pytest.fixture
def world():
    scenario = {
        "timestep": 1,
        "world": {"width": 70, "height": 3},
        "terrain": {},
        "fields": {"heat": {}, "damp": {"start": 0.5}},
        "cells": {"rules": "if material == stone: heat += 1"},
    }
    return loam.World(scenario, threads=1)


def test_fields_are_a_mapping_of_read_only_copies_with_row_0_at_the_bottom(world):
    assert (list(world.fields), len(world.fields), "cold" in world.fields) == (["heat", "damp"], 2, False)
    world.paint_field("heat", 63, 0, 2, value=7)
    heat = world.fields["heat"]
    assert (heat.shape, heat.dtype, np.argwhere(heat).tolist()) == ((3, 70), np.float32, [[0, 63], [0, 64]])
    assert world.field_at("heat", 64, 0) == 7
    with pytest.raises(ValueError, match="read-only"):
        heat[0, 0] = 1
    world.fields["heat"] = heat * 2
    world.set_field("damp", 0)
    assert (heat.max(), world.fields["heat"].max(), world.fields["damp"].any()) == (7, 14, False)
    assert world.summary()["field_summaries"]["heat"] == {"least": 0, "mean": 28 / 210, "most": 14}
    assert np.array_equal(pickle.loads(pickle.dumps(world)).fields["heat"], heat * 2)
    with pytest.raises(KeyError, match="unknown field 'cold'; this world has heat, damp"):
        world.fields["cold"]
    assert dict(loam.World().fields) == {}


@pytest.mark.parametrize("kind", [np.float16, np.float32, ">f8", np.longdouble, np.int64, np.uint8])
def test_any_layout_and_type_of_number_sets_a_field_or_the_cells(world, kind):
    ramp = np.arange(210).reshape(70, 3).T[::-1]
    world.set_field("heat", ramp.astype(kind))
    world.set_cells((ramp % 3).astype(kind))
    assert (world.fields["heat"].tolist(), world.cells.tolist()) == (ramp.tolist(), (ramp % 3).tolist())


def test_rules_that_slept_see_new_cells(world):
    world.run(5)
    assert world.summary()["awake_field_chunks"] == 0
    cells = world.cells
    cells[2, 66] = world.materials.index("stone")
    world.set_cells(cells)
    world.run(4)
    assert (world.fields["heat"][2, 66], world.fields["heat"].sum()) == (4, 4)


def ones_but(value):
    array = np.ones((3, 70), type(value))
    array[2, 5] = value
    return array


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda it: it.set_field("heat", np.ones((70, 3))), r"shape \(3, 70\), not \(70, 3\).*transpose"),
        (lambda it: it.set_field("heat", np.ones(70)), r"shape \(3, 70\), not \(70,\)$"),
        (lambda it: it.set_field("heat", ones_but(np.nan)), r"heat\[2, 5\] cannot be nan"),
        (lambda it: it.set_field("heat", ones_but(-1e300)), r"cannot be -1e\+300: .* up to 5.3e\+36"),
        (lambda it: it.set_field("heat", ones_but(1j)), "real numbers"),
        (lambda it: it.set_field("cold", 1), "unknown field 'cold'"),
        (lambda it: it.paint_field("heat", 69, 0, 2, value=1), "no rectangle within"),
        (lambda it: it.paint_field("heat", 0, 0, value=np.inf), "cannot be inf"),
        (lambda it: it.field_at("heat", 0, 3), r"no cell \(0, 3\)"),
        (lambda it: it.set_cells(np.ones((70, 3))), "transpose"),
        (lambda it: it.set_cells(ones_but(257)), r"cells\[2, 5\] cannot be 257: an index into materials"),
        (lambda it: it.set_cells(ones_but(-1)), "cannot be -1"),
        (lambda it: it.set_cells(ones_but(1.5)), "cannot be 1.5"),
        (lambda _: loam.World("life").set_cells(0), "no terrain"),
    ],
)
def test_a_bad_edit_is_named_and_changes_nothing(world, edit, message):
    before = world.hash
    with pytest.raises(loam.InputError, match=message):
        edit(world)
    assert world.hash == before


def test_a_snapshot_reads_back_to_the_bit_by_way_of_doubles(world, cli):
    heat = np.random.default_rng(1).lognormal(0, 15, (3, 70)).astype(np.float32)
    heat[0, :2] = np.array([0x15AE43FD, 0x95AE43FD], np.uint32).view(np.float32)
    world.fields["heat"] = heat
    world.save("world.loam")
    cli("world.loam", "--ticks=0", "--snapshot=world.json")
    rows = json.loads(Path("world.json").read_text())["fields"]["heat"]
    assert np.array_equal(np.array(rows, np.float64).astype(np.float32)[::-1], heat)
