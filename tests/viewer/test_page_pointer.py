"""Painting, panning, zooming and following."""

import json
import math
import re
from pathlib import Path

import numpy
import pytest
from pages import (
    EMPTY,
    HUNT,
    button,
    count_like,
    download,
    hold,
    pixel_of,
    pixels_on_screen,
    scenario,
    wait_for,
)
from playwright.sync_api import expect


def test_a_quick_stroke_has_no_gap_and_is_drawn_named_and_erased(view, visit):
    viewer = view(scenario(EMPTY), "--paused")
    page = visit(viewer)
    page.get_by_role("radio", name="gold").check()
    page.mouse.move(*pixel_of(page, 10.5, 70.5))
    page.mouse.down()
    page.mouse.move(*pixel_of(page, 190.5, 70.5))
    page.mouse.up()
    expect(page.locator("#place")).to_have_text("gold at x 190, y 70")
    assert {viewer.status(hover=[x, 70])["cell"]["material"] for x in range(10, 191, 3)} == {"gold"}
    rows = numpy.nonzero((abs(pixels_on_screen(page) - (242, 194, 62)).max(axis=2) < 45).sum(axis=1) > 600)[0]
    assert abs(rows.mean() + page.locator("#world").bounding_box()["y"] - pixel_of(page, 0, 70.5)[1]) < 3

    page.get_by_role("radio", name="Erase").check()
    page.mouse.click(*pixel_of(page, 100.5, 70.5))
    expect(page.locator("#place")).to_have_text("air at x 100, y 70")


def test_a_selection_stops_no_stroke(view, visit):
    page = visit(view(scenario(EMPTY), "--paused"))
    page.get_by_role("radio", name="gold").check()
    page.keyboard.press("Control+a")
    page.mouse.move(*pixel_of(page, 10.5, 70.5))
    page.mouse.down()
    page.mouse.move(*pixel_of(page, 190.5, 70.5), steps=6)
    page.mouse.up()
    expect(page.locator("#place")).to_have_text("gold at x 190, y 70")


def test_a_stroke_takes_every_move_that_a_busy_page_gets_in_one_event(view, visit):
    viewer = view(scenario(EMPTY), "--paused")
    page = visit(viewer)
    page.get_by_role("radio", name="gold").check()
    page.evaluate("addEventListener('pointerdown', (it) => (window.pointerId = it.pointerId))")
    page.mouse.move(*pixel_of(page, 20, 20))
    page.mouse.down()
    page.locator("#world").evaluate(
        """(world, pixels) => {
          const move = ([clientX, clientY], more) =>
            new PointerEvent("pointermove", {pointerId, clientX, clientY, ...more});
          world.dispatchEvent(move(pixels.at(-1), {coalescedEvents: pixels.map((it) => move(it))}));
        }""",
        [list(pixel_of(page, *it)) for it in [(100, 80), (180, 20)]],
    )
    viewer.wait_until(lambda it: it["cell"]["material"] == "gold", hover=[180, 20])
    assert [viewer.status(hover=it)["cell"]["material"] for it in [(100, 80), (100, 20)]] == ["gold", "air"]


def test_drops_fill_a_quick_stroke_and_the_eraser_takes_them(view, visit):
    viewer = view(scenario(HUNT), "--paused")
    page = visit(viewer)

    def stroke(tool):
        page.get_by_role("radio", name=tool).check()
        page.mouse.move(*pixel_of(page, 10, 20))
        page.mouse.down()
        page.mouse.move(*pixel_of(page, 190, 20))
        page.mouse.up()

    stroke("food")
    xs = [it["at"][0] for it in json.loads(Path(download(page, "Edits")).read_text())["edits"]]
    assert max(numpy.diff([10, *xs, 190])) < 7
    expect(page.locator("#populations dd")).to_have_text(["1", "0", str(3 * len(xs))])
    page.get_by_label("Brush").fill("12")
    stroke("Erase")
    expect(page.locator("#populations dd")).to_have_text(["1", "0", "0"])


@pytest.fixture
def touch(browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("Playwright moves fingers only in Chromium")

    def send(page, *steps):
        screen = page.context.new_cdp_session(page)
        for kind, xs in steps:
            points = [{"x": x, "y": 400, "id": finger} for finger, x in enumerate(xs)]
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    return send


def test_a_pinch_zooms_and_paints_nothing_a_tap_paints_and_a_still_finger_pours(view, visit, touch):
    viewer = view(scenario(EMPTY), "--paused")
    page = visit(viewer, has_touch=True)
    page.get_by_role("radio", name="gold").check()
    size = page.inner_text("#brush-label")
    touch(page, ("Start", [500, 600]), ("Move", [400, 700]), ("End", []))
    expect(page.locator("#brush-label")).not_to_have_text(size)
    page.touchscreen.tap(550, 400)
    expect(page.locator("#place")).to_contain_text("gold")
    assert viewer.status()["edits"] == 1

    viewer.ask("control", isPlaying=True)
    touch(page, ("Start", [450]))
    viewer.wait_until(lambda it: it["edits"] > 4)


def test_it_zooms_from_all_of_the_largest_world_to_one_cell(view, visit):
    fills = """fill = [
      { material = "stone", x = 0, y = 0, width = 16384, height = 4096 },
      { material = "ruby", x = 8192, y = 8192, width = 1, height = 1 }]"""
    page = visit(view(scenario(f"[world]\nwidth = 16384\nheight = 16384\n[terrain]\n{fills}"), "--paused"))
    side = page.locator("#world").bounding_box()["height"]
    wait_for(lambda: abs(count_like(pixels_on_screen(page), (86, 91, 104)) / side**2 - 0.25) < 0.02)
    for _ in range(24):
        page.keyboard.press("+")
    wait_for(lambda: abs(count_like(pixels_on_screen(page), (224, 36, 94)) - 64 * 64) < 200)
    x, y = pixel_of(page, 100, 50)
    page.mouse.move(x + 32, y - 32)
    page.mouse.down()
    page.mouse.move(x - 200, y + 100)
    page.mouse.up()
    expect(page.locator("#place")).to_have_text("ruby at x 8,192, y 8,192")
    page.get_by_label("Show awake chunks").check()
    button(page, "Whole world").click()
    wait_for(lambda: count_like(pixels_on_screen(page), (83, 107, 112)) > 50_000)


def test_an_organism_is_followed_to_its_death_and_then_its_hunter(view, visit):
    page = visit(view(scenario(HUNT), "--paused"))
    page.mouse.click(*pixel_of(page, 60, 50))
    card = page.locator("#card")
    expect(card).to_contain_text(
        re.compile("hare #0.*energy50 of 100.*founder#0.*sight40.*threatnone in sight", re.S)
    )
    page.get_by_label("Brush").fill("1")
    page.get_by_role("radio", name="fox").check()
    page.mouse.click(*pixel_of(page, 90, 50))
    expect(card).to_contain_text(re.compile(r"threat(30|29\.\d|30\.\d) away"))
    button(page, "Play").click()
    expect(page.locator("#fate")).to_have_text(re.compile(r"Caught by #1 at tick \d+\."))
    button(page, "Follow the hunter").click()
    expect(card).to_contain_text(re.compile(r"fox #1.*age[\d.]+( of [\d,]+)? time units.*\d ticks", re.S))
    page.keyboard.press("Escape")
    expect(card).to_be_hidden()


def test_what_is_under_the_pointer_stays_there_while_an_organism_is_followed(view, visit):
    page = visit(view(scenario(HUNT + "[terrain]"), "--paused"))
    place, keeps = page.locator("#place"), page.get_by_label("Keep in view")

    def expect_after_a_frame(cell):
        tick = int(page.inner_text("#tick"))
        page.keyboard.press(".")
        expect(page.locator("#tick")).to_have_text(str(tick + 1))
        assert place.inner_text() == f"air at {cell}"

    def zoom_in():
        size = page.inner_text("#brush-label")
        page.mouse.wheel(0, -300)
        expect(page.locator("#brush-label")).not_to_have_text(size)

    page.get_by_label("Brush").fill("60")
    x, y = (round(it) for it in pixel_of(page, 60.4, 50.4))
    page.mouse.move(x, y)
    zoom_in()
    page.mouse.dblclick(x, y)
    expect(page.locator("#card-name")).to_have_text("hare #0")
    expect_after_a_frame("x 60, y 50")
    zoom_in()
    expect_after_a_frame("x 60, y 50")
    assert keeps.is_checked()

    page.mouse.move(x + 400, y + 100)
    wait_for(lambda: "x 60" not in place.inner_text())
    elsewhere = place.inner_text().removeprefix("air at ")
    zoom_in()
    expect_after_a_frame(elsewhere)
    assert not keeps.is_checked()


def test_the_view_keeps_up_with_one_that_moves(view, visit):
    world = "world = { width = 4000, height = 4000 }\nresources = { initial_count = 0, spawn_rate = 0 }\n"
    page = visit(
        view(
            scenario(world + "[species.hare]\ninitial_count = 1\nwander_jitter = 0"),
            "--paused",
            "--ticks",
            "250",
        )
    )
    page.keyboard.press("f")
    button(page, "Zoom to it").click()
    button(page, "Play").click()
    page.get_by_label("Pace").press("End")
    expect(page.locator("#tick")).to_have_text("250")
    pixels = pixels_on_screen(page)
    rows, columns = numpy.nonzero((pixels == 255).all(axis=2))
    assert math.dist((rows.mean(), columns.mean()), (len(pixels) / 2, len(pixels[0]) / 2)) < 0.25 * len(
        pixels
    )


def test_one_of_a_crowd_can_be_picked(view, visit):
    page = visit(view("flock", "--paused"))
    wait_for(lambda: (pixels_on_screen(page).max(axis=2) > 80).sum() > 30_000)
    page.mouse.click(*pixel_of(page, 200, 200, 400, 400))
    expect(page.locator("#facts")).to_contain_text(re.compile(r"kin\d+, centred "))


def test_a_late_answer_to_a_click_does_not_undo_a_later_choice(view, visit):
    page = visit(view(scenario(HUNT), "--paused"))
    held = hold(page, "nearest")
    page.mouse.click(*pixel_of(page, 180, 10))
    page.keyboard.press("f")
    expect(page.locator("#card-name")).to_contain_text("hare")
    held.pop().continue_()
    page.keyboard.press(".")  # Commands keep their order, so this one comes after that answer.
    expect(page.locator("#tick")).to_have_text("1")
    assert button(page, "Let go").is_visible()
