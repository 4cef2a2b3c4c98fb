"""Playing, the keys, the layout and the panels."""

import re
import shlex

from pages import EMPTY, button, download, pixel_of, scenario, wait_for, wait_for_ticks
from playwright.sync_api import expect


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
    expect(page.locator("#bands polygon")).to_have_count(2)
    expect(page.locator("#awake")).to_have_text(re.compile(r"\d+ of 72"))
    button(page, "Play").click()
    expect(page.locator("#rate")).to_have_text(re.compile(r"\d"))
    button(page, "Pause").click()
    expect(page.locator("#rate")).not_to_have_text(re.compile(r"\d"))
    page.get_by_text("Time of each phase").click()
    expect(page.locator("#phases")).to_contain_text("move matter")
    page.get_by_label("Threads").select_option("2")
    expect(page.locator("#tick-time")).not_to_have_text(re.compile(r"\d"))
    expect(page.locator("#phases")).to_be_empty()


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


def test_space_plays_and_pauses_whatever_was_clicked_but_works_what_tab_has_reached(view, visit):
    viewer = view("biosphere", "--paused")
    viewer.ask("control", pace=1)
    page = visit(viewer)
    box, summary = page.get_by_label("Show awake chunks"), page.get_by_text("Mouse and keys")
    colors = page.get_by_label("Colour by")
    clicked = [button(page, "Zoom in"), box, summary, page.get_by_label("Seed"), colors]
    for control, label in zip(clicked, ["Pause", "Play", "Pause", "Play", "Pause"], strict=True):
        # A list's own label gives it the focus without opening it.
        (page.get_by_text("Colour by") if control is colors else control).click(position={"x": 6, "y": 6})
        expect(control).to_be_focused()
        page.keyboard.press(" ")
        expect(page.locator("#play")).to_have_text(label)
    assert box.is_checked()
    assert page.locator("#keys").is_visible()

    page.get_by_label("Threads").press("Tab")
    page.keyboard.press(" ")
    expect(box).not_to_be_checked()
    assert viewer.status()["isPlaying"]


def test_the_plot_has_a_band_for_the_food_and_offers_the_recent_ticks(view, visit):
    viewer = view("default", "--ticks", "60000")
    viewer.ask("control", pace=0)
    page = visit(viewer)
    expect(page.locator("#chart-last")).to_have_text("60,000")
    expect(page.locator("#chart-first")).to_have_text("tick 0")
    expect(page.locator("#bands polygon")).to_have_count(2)
    food = viewer.status()["details"]["populations"]["series"][-1]
    top = int(page.inner_text("#chart-food-top").removeprefix("food ").replace(",", ""))
    points = page.locator("#bands polygon").first.get_attribute("points").split()
    drawn = [round(top * (1 - float(it.split(",")[1]) / 100)) for it in points]
    assert drawn == food["highs"] + food["lows"][::-1]
    assert food["highs"] != food["lows"]
    page.get_by_label("Ticks in the plot").select_option("last 1,000")
    expect(page.locator("#chart-first")).to_have_text("tick 59,000")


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
    for name in ["#play", "#tick", "#world", "#let-go"]:
        expect(page.locator(name)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    width, scroll_width = page.locator("main").evaluate("it => [it.clientWidth, it.scrollWidth]")
    assert width == scroll_width > 320  # A scroll bar may take some.
    expect(page.locator("#world")).to_have_attribute("width", str(3 * width))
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
