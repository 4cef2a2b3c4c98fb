"""The page in Chromium, used as a person would. Nothing here is timed: bench/figures has the speeds."""

import io
import json
import math
import re
import shlex
import time
from pathlib import Path

import numpy
import pytest
from PIL import Image
from playwright.sync_api import expect

EMPTY = "[world]\nwidth = 200\nheight = 100\n[terrain]\n"
HUNT = """
world = { width = 200, height = 100 }
resources = { initial_count = 0, spawn_rate = 0 }
organisms = { max_speed = 0, radius = 3, sensor_radius = 40 }
species.hare = { initial_count = 1, flees = ["fox"], region = { x = 60, y = 50, width = 0.1, height = 0.1 } }
species.fox = { initial_count = 0, color = "#ff0000", eats = ["hare"], max_speed = 20 }
"""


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


def scenario(text, name="mine.toml"):
    Path(name).write_text(text)
    return name


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def pixel_of(page, x, y, width=200, height=100):
    """Of a place, while the whole world is in view."""
    box = page.locator("#world").bounding_box()
    scale = min(box["width"] / width, box["height"] / height)
    return (
        box["x"] + box["width"] / 2 + (x - width / 2) * scale,
        box["y"] + box["height"] / 2 - (y - height / 2) * scale,
    )


def download(page, name):
    with page.expect_download() as started:
        button(page, name).click()
    started.value.save_as(started.value.suggested_filename)
    return started.value.suggested_filename


def pixels_on_screen(page):
    return numpy.asarray(Image.open(io.BytesIO(page.locator("#world").screenshot())).convert("RGB"), int)


def count_like(pixels, color):
    return int((abs(pixels - color).max(axis=2) < 45).sum())


def wait_for(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def wait_for_ticks(page, more):
    def tick():
        return int(page.inner_text("#tick").replace(",", ""))

    start = tick()
    wait_for(lambda: tick() >= start + more)


def test_play_pause_step_and_threads_keep_the_hash_of_a_run(view, visit, run):
    page = visit(view("biosphere", "--paused", "--threads", "1", "--ticks", "200"))
    button(page, "Step").click()
    expect(page.locator("#hash")).to_have_text(run("biosphere", "--ticks", "1")["hash"])
    button(page, "Play").click()
    wait_for_ticks(page, 3)
    page.get_by_label("Threads").select_option("3")
    page.get_by_label("Pace").press("End")
    expect(page.locator("#pace-label")).to_have_text("flat out")
    result = run("biosphere", "--ticks", "200")
    expect(page.locator("#hash")).to_have_text(result["hash"])
    expect(page.locator("#tick")).to_have_text("200")
    expect(page.locator("#populations dd")).to_have_text(
        [str(it["population"]) for it in result["species"].values()]
    )
    expect(page.locator("#lines polyline")).to_have_count(2)
    page.get_by_text("Time of each phase").click()
    expect(page.locator("#phases")).to_contain_text("move matter")
    expect(page.locator("#awake")).to_have_text(re.compile(r"\d+ of 72"))
    button(page, "Play").click()
    expect(page.locator("#rate")).to_have_text(re.compile(r"\d"))
    button(page, "Pause").click()
    expect(page.locator("#rate")).not_to_have_text(re.compile(r"\d"))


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


def test_the_command_that_it_shows_replays_the_edits_of_another_world_and_seed(view, visit, run):
    page = visit(view("default"))
    page.get_by_role("button", name="Open another world").click()
    expect(page.locator("#showpieces canvas").first).to_have_attribute("width", "512")
    page.get_by_role("button", name=re.compile("^biosphere")).click()
    page.get_by_role("radio", name="hunter").wait_for()
    page.get_by_label("Seed").fill("7")
    with page.expect_response(lambda it: it.url.endswith("/frame") and b'"seed":7' in it.body()):
        button(page, "Restart").click()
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
    assert run(download(page, "Checkpoint"), "--ticks", str(result["tick"]))["hash"] == result["hash"]
    with Image.open(download(page, "Picture")) as picture:
        assert abs(picture.width / picture.height - 2) < 0.02
        assert count_like(numpy.asarray(picture.convert("RGB"), int), (86, 91, 104)) > 20_000


def test_an_organism_is_followed_to_its_death_and_then_its_hunter(view, visit):
    page = visit(view(scenario(HUNT), "--paused"))
    page.mouse.click(*pixel_of(page, 60, 50))
    card = page.locator("#card")
    expect(card).to_contain_text(re.compile("hare #0.*energy50 of 100.*sight40.*threatnone in sight", re.S))
    page.get_by_label("Brush").fill("1")
    page.get_by_role("radio", name="fox").check()
    page.mouse.click(*pixel_of(page, 90, 50))
    expect(card).to_contain_text(re.compile(r"threat(30|29\.\d|30\.\d) away"))
    button(page, "Play").click()
    expect(page.locator("#fate")).to_have_text(re.compile(r"Caught by #1 at tick \d+\."))
    button(page, "Follow the hunter").click()
    expect(card).to_contain_text("fox #1")
    page.keyboard.press("Escape")
    expect(card).to_be_hidden()


def test_colors_follow_the_choice_and_have_a_legend(view, visit):
    page = visit(view(scenario(HUNT), "--paused"))
    wait_for(lambda: count_like(pixels_on_screen(page), (232, 226, 208)) > 200)
    page.get_by_label("Colour by").select_option("sight")
    expect(page.locator("#scale-values span")).to_have_text(["0", "40", "80"])
    wait_for(lambda: count_like(pixels_on_screen(page), (255, 246, 190)) > 200)
    page.get_by_label("Colour by").select_option("age")
    wait_for(lambda: count_like(pixels_on_screen(page), (138, 99, 255)) > 200)


def drawn_both_ways(page, run, *words):
    """The page's picture and that of `loam run`, at one size."""
    shown = Image.open(download(page, "Picture")).convert("RGB")
    run(*words, "--ticks", "0", "--image", "run.png", "--pixels", f"{shown.width}x{shown.height}")
    return numpy.asarray(shown, int), numpy.asarray(Image.open("run.png"), int)


def with_five_pixels_to_a_unit(page):
    page.locator("#world").evaluate("it => Object.assign(it.style, {width: '800px', height: '480px'})")
    expect(page.locator("#world")).to_have_attribute("width", "800")
    return page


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


@pytest.mark.parametrize("species, choice", [("", None), ("", "age"), ("[species.hare]", None)])
def test_it_colors_background_food_and_organisms_as_a_picture_does(view, visit, run, species, choice):
    page = with_five_pixels_to_a_unit(visit(view(scenario(SIZES + species), "--paused")))
    if choice:
        page.get_by_label("Colour by").select_option(choice)
        expect(page.locator("#scale-values span")).to_have_text(["0", "0.5", "1"])
    words = ["--snapshot", "all.json", *(["--color-by", choice] if choice else [])]
    shown, drawn = drawn_both_ways(page, run, "mine.toml", *words)
    things = json.loads(Path("all.json").read_text())
    organisms, food = ([(it["x"], it["y"]) for it in things[kind]] for kind in ("organisms", "food"))
    uncovered = [it for it in food if all(math.dist(it, other) > 9 for other in organisms)]
    beside_the_legend = [(x, y) for x, y in organisms + uncovered if x > 44 or y < 76]
    pixels = [(int(480 - 5 * y), int(5 * x)) for x, y in beside_the_legend]
    assert len(pixels) >= 14
    assert max(abs(shown[it] - drawn[it]).max() for it in pixels) <= 4
    assert (shown == drawn).all(axis=2).mean() > 0.85


def test_one_of_a_crowd_can_be_picked(view, visit):
    page = visit(view("flock", "--paused"))
    wait_for(lambda: (pixels_on_screen(page).max(axis=2) > 80).sum() > 30_000)
    page.mouse.click(*pixel_of(page, 200, 200, 400, 400))
    expect(page.locator("#facts")).to_contain_text(re.compile(r"kin\d+, centred "))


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


def test_it_works_by_keyboard_alone(view, visit):
    viewer = view(scenario(EMPTY), "--paused")
    page = visit(viewer)

    def tab_to(selector, key="Tab"):
        wait_for(lambda: page.keyboard.press(key) or page.locator(f"{selector}:focus").count())

    tab_to("[name=tool]")
    tab_to("[title^=gold] input", "ArrowDown")
    tab_to("#world", "Shift+Tab")
    page.keyboard.down("Enter")
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    page.keyboard.up("Enter")
    expect(page.locator("#place")).to_have_text(re.compile(r"gold at x 12\d, y 50"))
    assert viewer.status(hover=[110, 50])["cell"]["material"] == "gold"
    page.keyboard.press(".")
    expect(page.locator("#tick")).to_have_text("1")
    page.keyboard.press(" ")
    wait_for_ticks(page, 2)


def test_a_late_answer_to_a_click_does_not_undo_a_later_choice(view, visit):
    page = visit(view(scenario(HUNT), "--paused"))
    held = []
    page.route("**/nearest", lambda route: held.append(route))
    page.mouse.click(*pixel_of(page, 180, 10))
    page.keyboard.press("f")
    expect(page.locator("#card-name")).to_contain_text("hare")
    held.pop().continue_()
    page.keyboard.press(".")  # Commands keep their order, so this one comes after that answer.
    expect(page.locator("#tick")).to_have_text("1")
    assert button(page, "Let go").is_visible()


def test_every_control_has_a_name(view, visit):
    page = visit(view("biosphere", "--paused"))
    page.keyboard.press("f")
    button(page, "Let go").wait_for()
    controls = re.findall(
        r"- (?:button|radio|checkbox|slider|combobox|spinbutton|application|meter)\b(.?.?)",
        page.locator("body").aria_snapshot(),
    )
    assert len(controls) > 35
    assert set(controls) == {' "'}


def test_it_fits_a_narrow_window_and_is_sharp_on_a_dense_screen(view, visit):
    page = visit(view("biosphere", "--paused"), viewport={"width": 340, "height": 640}, device_scale_factor=3)
    page.keyboard.press("f")
    button(page, "Let go").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    expect(page.locator("#world")).to_have_attribute("width", "1020")
    for control in page.locator(":is(button, select, input):visible").all():
        box = control.bounding_box()
        assert 0 <= box["x"] <= 340 - box["width"]


def test_names_from_a_scenario_stay_text(view, visit, run):
    markup = "<img>&amp;<script>alert(1)"
    world = scenario(
        f'{EMPTY}[materials."{markup}"]\nphase = "solid"\n[species."<b>it</b>"]\n', f"{markup}'.toml"
    )
    page = visit(view(world, "--paused"))
    page.keyboard.press("f")
    expect(page.locator("#card-name")).to_contain_text("<b>it</b>")
    expect(page.locator("#world-name")).to_have_text(world)
    page.get_by_role("radio", name=markup).check()
    page.mouse.click(*pixel_of(page, 5.5, 5.5))
    expect(page.locator("#place")).to_have_text(f"{markup} at x 5, y 5")
    expect(page.locator("b, main img, #world-name *")).to_have_count(0)
    download(page, "Edits")
    expect(page.locator("#hash")).to_have_text(
        run(*shlex.split(page.inner_text("#replay-command"))[2:])["hash"]
    )


def test_tabs_and_reloads_share_one_world(view, visit):
    viewer = view("default", "--paused")
    one, other = visit(viewer), visit(viewer)
    button(one, "Step").click()
    expect(other.locator("#tick")).to_have_text("1")
    one.reload()
    expect(one.locator("#tick")).to_have_text("1")
    other.get_by_label("Threads").select_option("5")
    other.get_by_role("button", name="Open another world").click()
    other.get_by_role("button", name=re.compile("^dam-break")).click()
    expect(one.get_by_role("radio", name="water")).to_be_enabled()
    expect(one.get_by_label("Threads")).to_have_value("5")
    expect(one.locator("#life")).to_be_hidden()


def test_a_slow_link_gets_one_frame_at_a_time_and_the_newest(view, visit):
    viewer = view("default")
    page = visit(viewer)
    held = []
    page.route("**/frame", lambda route: held.append(route))
    expect(page.get_by_role("alert")).to_have_text("Waiting for Loam…")
    viewer.ask("control", isPlaying=False)
    assert len(held) == 1
    held[0].continue_()
    expect(page.locator("#tick")).to_have_text(f"{viewer.status()['tick']:,}")
    expect(page.get_by_role("alert")).to_have_text("")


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


def test_space_pauses_whatever_button_was_clicked_last(view, visit):
    viewer = view("default", "--paused")
    page = visit(viewer)
    for name, label in [("Restart", "Pause"), ("Zoom in", "Play")]:
        button(page, name).click()
        viewer.wait_until(lambda it: it["run"] == 2)
        page.keyboard.press(" ")
        expect(page.locator("#play")).to_have_text(label)
    assert viewer.status()["run"] == 2


def test_a_pinch_zooms_and_paints_nothing_and_a_tap_paints(view, visit):
    viewer = view(scenario(EMPTY), "--paused")
    page = visit(viewer, has_touch=True)
    page.get_by_role("radio", name="gold").check()
    size = page.inner_text("#brush-label")
    screen = page.context.new_cdp_session(page)
    for kind, xs in [("Start", [500]), ("Start", [500, 600]), ("Move", [400, 700]), ("End", [])]:
        points = [{"x": x, "y": 400, "id": finger} for finger, x in enumerate(xs)]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    expect(page.locator("#brush-label")).not_to_have_text(size)
    page.touchscreen.tap(550, 400)
    expect(page.locator("#place")).to_contain_text("gold")
    assert viewer.status()["edits"] == 1


def test_on_a_slow_link_a_download_holds_the_whole_stroke_and_a_lost_command_is_taken_back(view, visit):
    page = visit(view(scenario(EMPTY), "--paused"))
    held = []
    page.route("**/edit", lambda route: route.continue_() if held else held.append(route))
    page.get_by_role("radio", name="gold").check()
    page.mouse.move(400, 400)
    page.mouse.down()
    page.mouse.move(600, 400, steps=5)
    page.mouse.up()
    with page.expect_download() as started:
        button(page, "Edits").click()
        held[0].continue_()
    assert started.value.path().read_text().count('"tool"') == 6

    page.route("**/control", lambda route: route.abort())
    button(page, "Play").click()
    expect(page.locator("#notice")).to_have_text("That did not reach Loam.")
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
