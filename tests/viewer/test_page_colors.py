"""How the world is drawn, and the legends."""

import json
import math
from pathlib import Path

import numpy
import pytest
from pages import (
    HUNT,
    count_like,
    download,
    pixel_of,
    pixels_on_screen,
    scenario,
    wait_for,
    with_five_pixels_to_a_unit,
)
from PIL import Image
from playwright.sync_api import expect

EVERY_PHASE = """
world = { width = 160, height = 96 }
materials.steam = { phase = "gas", density = 0.5, color = "#a0b0c0" }
terrain.fill = [
  { material = "stone", x = 0, y = 0, width = 160, height = 40, fraction = 0.8 },
  { material = "water", x = 0, y = 20, width = 60, height = 40, only = "air" },
  { material = "sand", x = 60, y = 40, width = 50, height = 20, fraction = 0.9 },
  { material = "steam", x = 110, y = 40, width = 50, height = 20 }]
"""
SIZES = """
world = { width = 160, height = 96 }
resources = { initial_count = 12, radius = 2 }
organisms = { initial_count = 6, radius = 3 }
"""


def test_colors_follow_the_choice_and_have_a_legend(view, visit):
    page = visit(view(scenario(HUNT), "--paused"))
    wait_for(lambda: count_like(pixels_on_screen(page), (232, 226, 208)) > 200)
    page.get_by_label("Colour by").select_option("sight")
    expect(page.locator("#scale-values span")).to_have_text(["0", "40", "80"])
    wait_for(lambda: count_like(pixels_on_screen(page), (255, 246, 190)) > 200)
    page.get_by_label("Colour by").select_option("age")
    wait_for(lambda: count_like(pixels_on_screen(page), (138, 99, 255)) > 200)
    expect(page.locator("#scale-unit")).to_have_text("time units")
    page.get_by_label("Colour by").select_option("founder")
    expect(page.locator("#swatches")).to_have_text("founder #01 alive")
    expect(page.locator("#scale")).to_be_hidden()
    page.get_by_label("Colour by").select_option("sight")
    expect(page.locator("#scale")).to_be_visible()
    page.get_by_role("radio", name="Erase").check()
    page.mouse.click(*pixel_of(page, 60, 50))
    expect(page.locator("#scale")).to_be_hidden()


def drawn_both_ways(page, run, *words):
    """The page's picture and that of `loam run`, at one size."""
    shown = Image.open(download(page, "Picture")).convert("RGB")
    run(*words, "--ticks", "0", "--image", "run.png", "--pixels", f"{shown.width}x{shown.height}")
    return numpy.asarray(shown, int), numpy.asarray(Image.open("run.png"), int)


def test_it_shades_each_cell_and_marks_each_awake_chunk_as_a_picture_does(view, visit, run):
    page = with_five_pixels_to_a_unit(visit(view(scenario(EVERY_PHASE), "--paused")))
    plain, drawn = drawn_both_ways(page, run, "mine.toml")
    assert len(numpy.unique(drawn.reshape(-1, 3), axis=0)) > 60
    assert abs(plain - drawn).max() <= 2

    page.get_by_label("Show awake chunks").check()
    wait_for(lambda: count_like(pixels_on_screen(page), (38, 135, 103)) > 1000)
    shown, drawn = drawn_both_ways(page, run, "mine.toml", "--show-awake")
    # The page draws no edge where the world cuts a chunk short.
    assert abs(shown - drawn)[1:, :-1].max() <= 3


@pytest.mark.parametrize(
    "species, choice", [("", None), ("", "age"), ("", "founder"), ("[species.hare]", None)]
)
def test_it_colors_background_food_and_organisms_as_a_picture_does(view, visit, run, species, choice):
    page = with_five_pixels_to_a_unit(visit(view(scenario(SIZES + species), "--paused")))
    if choice:
        page.get_by_label("Colour by").select_option(choice)
        legend = {"age": "00.51", "founder": "founder #121 alive"}[choice]
        expect(page.locator("#organism")).to_contain_text(legend)
    words = ["--snapshot", "all.json", *(["--color-by", choice] if choice else [])]
    shown, drawn = drawn_both_ways(page, run, "mine.toml", *words)
    things = json.loads(Path("all.json").read_text())
    organisms, food = ([(it["x"], it["y"]) for it in things[kind]] for kind in ("organisms", "food"))
    uncovered = [it for it in food if all(math.dist(it, other) > 9 for other in organisms)]
    beside_the_legend = [(x, y) for x, y in organisms + uncovered if x > 50 or y < 66]
    pixels = [(int(480 - 5 * y), int(5 * x)) for x, y in beside_the_legend]
    assert len(pixels) >= 14
    assert max(abs(shown[it] - drawn[it]).max() for it in pixels) <= 4
    assert (shown == drawn).all(axis=2).mean() > 0.85
