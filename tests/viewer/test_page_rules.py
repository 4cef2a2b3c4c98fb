"""Worlds with rules: parameters, measures, state, lattices and failures."""

import json
import re
import shlex
from pathlib import Path

from pages import button, count_like, download, pixel_of, pixels_on_screen, scenario, wait_for
from playwright.sync_api import expect

COUNTER = """
world = { width = 10, height = 10 }
params = { share = 0.25, "Δ" = 2 }
[species.it]
initial_count = 1
behavior = "rules"
state = { count = 0 }
rules = "count += 1 / Δ"
[measures]
total = "sum(4 * share * o.count for o in it)"
patchy = "mean(-o.count for o in it if o.count != 1)"
"""
GROVE = """
world = { width = 10, height = 10 }
[species.tree]
initial_count = 100
behavior = "rules"
exclusive = true
state = { is_tall = false, ring_count = 0 }
start = "is_tall = id < 25; ring_count = id - 50"
"""
PAIR = '''
world = { width = 10, height = 10 }
[species.it]
initial_count = 2
behavior = "rules"
state = { size = 1 }
start = "x = 1 + id; y = 1"
rules = """
if id == 0 and age == 0:
    spawn(mate=nearest(near(it, 5)), x=8, y=8, size=2.5)
"""
[species.other]
initial_count = 0
behavior = "rules"
'''
ORANGE, BLUE = (255, 165, 31), (74, 125, 255)


def box(page, name):
    return page.get_by_role("spinbutton", name=name)


def enter(page, name, value):
    box(page, name).fill(value)
    box(page, name).press("Enter")


def replay_words(page):
    return shlex.split(page.inner_text("#replay-command"))[2:]


def test_a_parameter_is_dragged_or_typed_in_few_edits_that_other_pages_follow_and_that_replay(
    view, visit, run
):
    viewer = view(scenario(COUNTER), "--paused")
    page, other = visit(viewer), visit(viewer)
    slider = page.get_by_role("slider", name="Δ")
    expect(page.get_by_role("slider", name="share")).to_have_attribute("max", "1")
    enter(page, "Δ", "-1e6")
    expect(box(other, "Δ")).to_have_value("-1000000")
    enter(page, "Δ", "")
    expect(box(page, "Δ")).to_have_value("-1000000")
    button(page, "Step").click()
    button(page, "Play").click()
    slider.evaluate(
        """async (it) => {
            for (let step = 1; step <= 100; step++) {
                it.value = step / 20;
                it.dispatchEvent(new Event("input"));
                if (step % 10 === 0) await new Promise(requestAnimationFrame);
            }
        }"""
    )
    expect(box(other, "Δ")).to_have_value("5")
    edits = json.loads(Path(download(page, "Edits")).read_text())["edits"]
    assert [edits[0]["value"], edits[-1]["value"]] == [-1e6, 5]
    assert len(edits) <= 12
    expect(page.locator("#hash")).to_have_text(run(*replay_words(page))["hash"])
    button(other, "Restart").click()
    expect(box(page, "Δ")).to_have_value("2")


def test_measures_have_their_values_and_a_gap_where_there_is_none(view, visit):
    viewer = view(scenario(COUNTER), "--paused")
    page = visit(viewer)
    for values in [["0.5", "-0.5"], ["1", "\N{EN DASH}"], ["1.5", "-1.5"]]:
        button(page, "Step").click()
        expect(page.locator("#measures dd")).to_have_text(values)
    expect(page.get_by_role("img", name="total over time").locator("polygon")).to_have_count(1)
    expect(page.get_by_role("img", name="patchy over time").locator("polygon")).to_have_count(2)
    expect(page.locator("#measures .chart span")).to_have_text(["1.5", "-1.5 to 0"])


def test_a_rule_that_fails_is_shown_and_loses_no_edit(view, visit, run):
    viewer = view(scenario(COUNTER), "--checkpoint", "c.loam")
    page = visit(viewer)
    page.keyboard.press("f")
    enter(page, "Δ", "0")
    expect(page.locator("#failure-message")).to_contain_text("count += 1 / Δ")
    assert re.search(r"1 / Δ.*\n.* \^", page.inner_text("#failure-message"))
    expect(button(page, "Play")).to_be_disabled()
    expect(visit(viewer).locator("#failure")).to_be_visible()
    download(page, "Edits")
    ticks = run(*replay_words(page))["tick"]
    assert ticks == viewer.status()["tick"] - 1

    button(page, "Restart").click()
    expect(page.locator("#failure")).to_be_hidden()
    enter(page, "Δ", "0")
    button(page, "Step").click()
    expect(page.locator("#failure")).to_be_visible()
    told = viewer.stop()
    assert "is not saved" in told
    assert run(*shlex.split(told.partition("replay them with: loam run")[2]))["tick"] == 0


def test_a_lattice_fills_its_cells_in_the_colors_of_its_state_and_shows_nothing_of_food(view, visit):
    page = visit(view(scenario(GROVE), "--paused"))
    expect(page.locator("#swatches dt")).to_have_text(["is_tall", "not is_tall"])
    pixels = pixels_on_screen(page)
    cell = (min(pixels.shape[:2]) / 10) ** 2
    assert 22 < count_like(pixels, ORANGE) / cell <= 25
    assert 67 < count_like(pixels, BLUE) / cell <= 75
    page.mouse.click(*pixel_of(page, 3.05, 3.05, 10, 10))
    expect(page.locator("#facts dt")).to_have_text(["is_tall", "ring_count", "age", "has lived"])
    expect(page.locator("#facts dd").first).to_have_text(re.compile("true|false"))
    expect(page.locator("#energy")).to_be_hidden()
    expect(page.get_by_role("radio", name="food")).to_have_count(0)
    expect(page.locator("#color-by option")).to_have_text(["is_tall", "ring_count", "age", "species"])

    page.get_by_label("Colour by").select_option("ring_count")
    expect(page.locator("#scale-values span")).to_have_text(["-50", "0", "50"])
    wait_for(lambda: count_like(pixels_on_screen(page), BLUE) < 30 * cell)
    page.get_by_role("button", name="Open another world").click()
    page.get_by_role("button", name=re.compile("^famine")).click()
    expect(page.get_by_label("Colour by")).to_have_value("")


def test_a_child_has_both_parents_and_a_species_without_the_state_is_in_the_legend(view, visit):
    page = visit(view(scenario(PAIR), "--paused"))
    button(page, "Step").click()
    expect(page.locator("#populations dd")).to_have_text(["3", "0"])
    page.mouse.click(*pixel_of(page, 8, 8, 10, 10))
    expect(page.locator("#facts")).to_contain_text(re.compile("size2.5.*parents#0 and #1"))
    page.get_by_label("Colour by").select_option("size")
    expect(page.locator("#swatches")).to_have_text("other species")
