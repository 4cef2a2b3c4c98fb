"""Opening, restarting and downloading."""

import json
import re
import shlex
from pathlib import Path

import numpy
from pages import (
    EMPTY,
    button,
    count_like,
    download,
    hold,
    paint,
    pixel_of,
    scenario,
    wait_for_ticks,
)
from PIL import Image
from playwright.sync_api import expect


def test_the_command_that_it_shows_replays_the_edits_of_another_world_and_seed(view, visit, run):
    page = visit(view("default"))
    page.get_by_role("button", name="Open another world").click()
    expect(page.locator("#showpieces canvas").first).to_have_attribute("width", "512")
    page.get_by_role("button", name=re.compile("^biosphere")).click()
    page.get_by_role("radio", name="hunter").wait_for()
    for key in ["Control+a", "7"]:
        page.get_by_label("Seed").press(key)
    button(page, "Restart").click()
    expect(page.locator("#notice")).to_contain_text("biosphere with seed 7")
    wait_for_ticks(page, 2)
    for x, tool in enumerate(["lava", "Erase", "hunter", "food"]):
        page.get_by_role("radio", name=tool).check()
        page.mouse.click(*pixel_of(page, 100 + 150 * x, 372, 768, 384))
        wait_for_ticks(page, 2)
    edits = Path(download(page, "Edits")).read_text()
    assert set(re.findall(r'"tool": "(\w+)"', edits)) == {"paint", "erase", "organisms", "food"}
    result = run(*shlex.split(page.inner_text("#replay-command"))[2:])
    assert result["seed"] == 7
    expect(page.locator("#hash")).to_have_text(result["hash"])
    with Image.open(download(page, "Picture")) as picture:
        assert abs(picture.width / picture.height - 2) < 0.02
        assert count_like(numpy.asarray(picture.convert("RGB"), int), (86, 91, 104)) > 20_000


def test_a_checkpoint_is_named_by_its_tick_and_a_note_lasts_until_the_next_edit(view, visit):
    page = visit(view(scenario(EMPTY)))
    wait_for_ticks(page, 2)
    name = download(page, "Checkpoint")
    resumed = view(*shlex.split(page.inner_text("#replay-command"))[2:], "--paused").status()
    tick, digest = resumed["tick"], resumed["hash"]["value"]
    assert name == f"mine-seed1-tick{tick}-{digest[:8]}.loam"
    expect(page.locator("#replay-note")).to_contain_text(f"tick {tick:,}, with the hash {digest}")
    expect(page.locator("#hash")).to_have_text(digest)
    paint(page, 50, 50)
    expect(page.locator("#replay")).to_be_hidden()
    download(page, "Edits")
    expect(page.locator("#replay")).to_be_visible()
    paint(page, 150, 50)
    expect(page.locator("#replay")).to_be_hidden()


def test_no_file_is_given_of_a_world_that_has_left_the_hash_of_its_name(view):
    viewer = view("default")
    body = json.dumps({"run": 1, "hash": json.loads(viewer.ask("milestone", run=1))["hash"]})
    viewer.ask("step")
    for name in ["checkpoint", "edits"]:
        assert viewer.request("POST", viewer.root + name, body) == (
            400,
            b"the world has changed meanwhile; try again",
        )


def test_edits_that_were_not_downloaded_are_discarded_only_after_a_question(view, visit):
    viewer = view(scenario(EMPTY), "--paused")
    page = visit(viewer)
    question = page.get_by_role("alertdialog")
    paint(page, 50, 110)  # Beside the world, which is no edit.
    paint(page, 50, 50)
    page.get_by_label("Seed").press("Enter")
    expect(question).to_contain_text("Discard 1 edit?")
    page.keyboard.press("Enter")
    expect(question).to_be_hidden()

    page.get_by_role("button", name="Open another world").click()
    page.get_by_role("button", name=re.compile("^famine")).click()
    assert Path(download(page, "Download the edits")).read_text().count('"tool"') == 1
    assert viewer.status()["run"] == 1
    button(page, "Restart").click()
    expect(page.locator("#notice")).to_contain_text("from its start")

    paint(page, 50, 50)
    button(page, "Restart").click()
    expect(question).to_contain_text("Discard 1 edit?")
    viewer.ask("edit", run=2, edits=[{"tool": "erase", "at": [9, 9], "radius": 1}])  # As another tab may.
    button(page, "Discard").click()
    expect(question).to_contain_text("Discard 2 edits?")
    button(page, "Discard").press("Enter")
    viewer.wait_until(lambda it: (it["run"], it["edits"]) == (3, 0))


def test_the_box_shows_the_whole_seed_of_the_world(view, visit):
    page = visit(view("default", "--paused", "--seed", "4294967295"), viewport={"width": 1100, "height": 700})
    seed = page.get_by_label("Seed")
    assert seed.evaluate("it => it.scrollWidth <= it.clientWidth")
    for leave in [lambda: button(page, "Step").click(), lambda: seed.press("Escape")]:
        seed.fill("5")
        leave()
        expect(seed).to_have_value("4294967295")


def test_another_world_is_shown_whole_and_a_double_click_on_its_card_paints_nothing(view, visit):
    viewer = view(scenario("[world]\nwidth = 256\nheight = 256\n[terrain]"), "--paused")
    page = visit(viewer)
    page.get_by_role("radio", name="gold").check()
    size_in_whole_world = page.inner_text("#brush-label")
    page.keyboard.press("+")
    expect(page.locator("#brush-label")).not_to_have_text(size_in_whole_world)
    page.get_by_role("button", name="Open another world").click()
    page.get_by_role("heading", name="Open a world").click()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()

    edits = hold(page, "edit")
    page.get_by_role("button", name="Open another world").click()
    card = page.get_by_role("button", name=re.compile("^dam-break"))
    card.scroll_into_view_if_needed()
    box, world = card.bounding_box(), page.locator("#world").bounding_box()
    page.mouse.dblclick(min(max(box["x"], world["x"]) + 9, world["x"] + world["width"] - 9), box["y"] + 9)
    expect(page.locator("#world-name")).to_have_text("dam-break")
    expect(page.locator("#brush-label")).to_have_text(size_in_whole_world)
    page.keyboard.press(".")  # Commands keep their order, so this one would wait for an edit.
    expect(page.locator("#tick")).to_have_text("1")
    assert not edits
