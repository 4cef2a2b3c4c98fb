"""A link that is slow, silent or dead."""

import re
from pathlib import Path

import pytest
from pages import (
    EMPTY,
    button,
    download,
    hold,
    pixel_of,
    release,
    scenario,
    wait_for,
    wait_for_requests,
    wait_for_ticks,
)
from playwright.sync_api import expect


def test_a_slow_link_gets_one_frame_at_a_time_and_the_newest(view, visit):
    viewer = view(scenario(EMPTY))
    page = visit(viewer)
    page.mouse.move(*pixel_of(page, 50, 50))
    expect(page.locator("#place")).to_be_visible()
    expect(page.locator("#rate")).to_have_text(re.compile(r"\d"))
    held = hold(page, "frame")
    expect(page.get_by_role("alert")).to_have_text("Waiting for Loam…")
    assert page.locator("#place").is_hidden()
    assert not re.search(r"\d", page.inner_text("#dials"))
    viewer.ask("control", isPlaying=False)
    assert len(held) == 1
    held[0].continue_()
    expect(page.locator("#tick")).to_have_text(f"{viewer.status()['tick']:,}")
    release(page, "frame", held, 1)
    expect(page.get_by_role("alert")).to_have_text("")
    expect(page.locator("#place")).to_be_visible()


def test_play_shows_only_what_the_server_has_said_last(view, visit):
    viewer = view("default", "--paused")
    page = visit(viewer)
    controls, frames = hold(page, "control"), hold(page, "frame")
    wait_for_requests(page, frames)
    of_the_paused_world = viewer.ask("frame", run=1, corner=[0, 0], width=100, height=100, pixel=1)
    button(page, "Play").click()
    wait_for_requests(page, controls)
    assert page.inner_text("#play") == "Play"
    controls[0].continue_()
    expect(page.locator("#play")).to_have_text("Pause")
    frames[0].fulfill(body=of_the_paused_world)
    wait_for_requests(page, frames, 2)
    assert page.inner_text("#play") == "Pause"


def test_a_cell_of_a_large_world_is_not_named_after_the_last(view, visit):
    page = visit(view(scenario("[world]\nwidth = 4000\nheight = 2000\n[terrain]"), "--paused"))
    page.mouse.move(*pixel_of(page, 50, 50))
    expect(page.locator("#place")).to_be_visible()
    hold(page, "frame")
    page.evaluate(
        "addEventListener('pointermove', () => (window.isNamed = !document.getElementById('place').hidden))"
    )
    page.mouse.move(*pixel_of(page, 150, 50))
    assert page.evaluate("isNamed") is False


def test_a_silent_link_is_tried_again_and_what_waited_for_it_is_dropped(view, visit):
    viewer = view("default", "--paused")
    page = visit(viewer)
    page.clock.install()
    steps, frames = hold(page, "step"), hold(page, "frame")
    wait_for_requests(page, frames)  # So holding has begun.
    page.keyboard.press(".")
    page.keyboard.press(" ")
    wait_for_requests(page, steps)
    page.clock.fast_forward(60_000)
    expect(page.locator("#notice")).to_contain_text("Loam did not answer")
    expect(page.get_by_role("alert")).to_contain_text("Trying again")
    wait_for_requests(page, frames, 2)
    release(page, "frame", frames, 1)
    expect(page.get_by_role("alert")).to_have_text("")
    assert not viewer.status()["isPlaying"]
    button(page, "Play").click()
    expect(page.locator("#play")).to_have_text("Pause")


@pytest.mark.parametrize("words", [[], ["--paused"]])
def test_a_hidden_tab_asks_for_nothing(view, visit, words):
    viewer = view("default", *words)
    page = visit(viewer)
    # Without a window no tab is ever hidden, so this does what a browser then does.
    page.evaluate("""() => {
      const waiting = [], real = requestAnimationFrame, realFetch = fetch;
      window.requestAnimationFrame = (draw) => waiting.push(draw);
      Object.defineProperty(document, "hidden", {get: () => requestAnimationFrame !== real});
      window.requests = 0;
      window.fetch = (...request) => (requests++, realFetch(...request));
      window.isWaiting = () => waiting.length > 0;
      window.reveal = () => waiting.forEach((draw) => (window.requestAnimationFrame = real)(draw));
    }""")
    wait_for(lambda: page.evaluate("isWaiting()"))
    requests = page.evaluate("requests")
    viewer.ask("control", isPlaying=True)
    tick = viewer.status()["tick"]
    viewer.wait_until(lambda it: it["tick"] > tick + 30)
    assert page.evaluate("requests") == requests
    page.evaluate("reveal()")
    wait_for_ticks(page, 40)


def test_on_a_slow_link_a_download_holds_the_whole_stroke_and_a_lost_command_is_taken_back(view, visit):
    page = visit(view(scenario(EMPTY), "--paused"))
    held = []
    page.route("**/edit", lambda route: route.continue_() if held else held.append(route))
    page.get_by_role("radio", name="gold").check()
    page.mouse.move(400, 400)
    page.mouse.down()
    page.mouse.move(600, 400, steps=5)
    page.mouse.up()
    assert Path(download(page, "Edits", then=held[0].continue_)).read_text().count('"tool"') == 6

    page.route("**/control", lambda route: route.abort())
    button(page, "Play").click()
    expect(page.locator("#notice")).to_have_text("Loam did not answer, and may not have done that.")
    expect(page.locator("#play")).to_have_text("Play")


def test_it_says_when_the_server_has_gone_and_recovers_from_a_broken_link(view, visit):
    viewer = view("default")
    page = visit(viewer)
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("has stopped, or the link to it is down")
    page.context.set_offline(False)
    expect(button(page, "Step")).to_be_enabled()
    viewer.stop()
    expect(button(page, "Step")).to_be_disabled()
    assert download(page, "Picture").endswith(".png")
    view("default", "--port", str(viewer.port))
    expect(page.get_by_role("alert")).to_contain_text("Another viewer has this port")
