"""Fields on the page: their colors, their legend and their brush."""

import numpy
from pages import button, download, pixel_of, pixels_on_screen, scenario, with_five_pixels_to_a_unit
from PIL import Image
from playwright.sync_api import expect

WARM_ROCK = """
world = { width = 160, height = 96 }
terrain.fill = [{ material = "stone", x = 0, y = 0, width = 160, height = 40 }]
fields = { wet = {}, heat = {} }
cells.start = "heat = clamp(x - 80, -50, 50)"
"""
ONLY_FIELDS = """
timestep = 1
world = { width = 200, height = 100, wrap = true }
fields = { ink = { diffusion = 0.1 }, Dye = { start = 3 } }
"""


def test_it_draws_a_field_over_terrain_and_alone_as_a_picture_does(view, visit, run):
    page = with_five_pixels_to_a_unit(visit(view(scenario(WARM_ROCK), "--paused")))
    expect(page.get_by_label("Field on show")).to_have_value("")
    page.get_by_label("Field on show").select_option("heat")
    expect(page.locator("#field-scale-values span")).to_have_text(["-50", "0", "50"])
    page.mouse.move(*pixel_of(page, 70.5, 20.5, 160, 96))
    expect(page.locator("#place")).to_have_text("stone, heat -10 at x 70, y 20")

    def difference_from_a_picture(*words):
        size = ["--ticks", "0", "--pixels", "800"]
        run("mine.toml", *size, "--image", "run.png", "--show-field", "heat", *words)
        uncovered = numpy.s_[120:420, :750]  # By the legend and the page's panels.
        drawn = numpy.asarray(Image.open("run.png"), int)
        return abs(pixels_on_screen(page)[uncovered] - drawn[uncovered]).max()

    assert difference_from_a_picture() <= 4
    glow = page.locator("#field-scale-colors").get_attribute("style")
    page.get_by_label("Alone").check()
    expect(page.locator("#field-scale-colors")).not_to_have_attribute("style", glow)
    assert difference_from_a_picture("--field-alone") == 0


def test_a_world_of_fields_is_painted_and_replays_to_its_hash(view, visit, run):
    page = visit(view(scenario(ONLY_FIELDS), "--paused"))
    expect(page.locator("#tools label")).to_have_text(["Look", "Erase", "ink", "Dye"])
    expect(page.get_by_label("Field on show")).to_have_value("ink")
    page.get_by_role("radio", name="Dye").check()
    expect(page.get_by_label("Field on show")).to_have_value("Dye")
    expect(page.get_by_label("Value")).to_have_value("6")

    page.get_by_role("radio", name="ink").check()
    page.get_by_label("Value").fill("")
    page.mouse.click(*pixel_of(page, 50.5, 50.5))
    expect(page.locator("#notice")).to_contain_text("Type the number")
    page.get_by_label("Value").fill("-40")
    page.mouse.click(*pixel_of(page, 50.5, 50.5))
    expect(page.locator("#place")).to_have_text("ink -40 at x 50, y 50")
    expect(page.locator("#field-scale-values span")).to_have_text(["-40", "-20", "0"])

    button(page, "Step").click()
    expect(page.locator("#tick")).to_have_text("1")
    replay = run("mine.toml", "--edits", download(page, "Edits"))
    expect(page.locator("#hash")).to_have_text(replay["hash"])
    assert replay["hash"] != run("mine.toml", "--ticks", "1")["hash"]
