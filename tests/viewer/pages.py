"""What the tests of the page share. They use it as a person would, and time nothing."""

import io
import time
from pathlib import Path

import numpy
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


def paint(page, x, y):
    page.get_by_role("radio", name="gold").check()
    page.mouse.click(*pixel_of(page, x, y))


def download(page, name, then=lambda: None):
    """Returns the name of the file, which is then in the current folder."""
    if page.context.browser.browser_type.name == "firefox":
        # Playwright hears nothing of its downloads, which all land beside the tests' folders.
        def arrivals():
            page.wait_for_timeout(1)  # It lets routed requests through only while it is called.
            return [it for it in Path("../downloads").glob("*") if it.stat().st_size and it.suffix != ".part"]

        button(page, name).click()
        then()
        wait_for(arrivals)
        return arrivals()[0].rename(arrivals()[0].name).name
    with page.expect_download() as started:
        button(page, name).click()
        then()
    started.value.save_as(started.value.suggested_filename)
    return started.value.suggested_filename


def hold(page, request):
    """Gives a list of such requests, which from now on wait there."""
    held = []
    page.route(f"**/{request}", lambda route: held.append(route))
    return held


def release(page, request, held, first):
    """Lets them through from that one on, and all that follow."""
    page.route(f"**/{request}", lambda route: route.continue_())
    for route in held[first:]:
        route.continue_()


def wait_for_requests(page, held, count=1):
    # Playwright listens only while it is called.
    wait_for(lambda: page.wait_for_timeout(1) or len(held) >= count)


def pixels_on_screen(page):
    return numpy.asarray(Image.open(io.BytesIO(page.locator("#world").screenshot())).convert("RGB"), int)


def with_five_pixels_to_a_unit(page):
    page.locator("#world").evaluate("it => Object.assign(it.style, {width: '800px', height: '480px'})")
    expect(page.locator("#world")).to_have_attribute("width", "800")
    return page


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
