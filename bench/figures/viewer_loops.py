"""Times `loam view`: `viewer_loops.py LOAM NAME ARGUMENT...` prints a figure and the world's last hash.

It runs in the project's virtual environment, which has Playwright. Chromium draws without a GPU.
"""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from playwright.sync_api import Page, sync_playwright

from figures.programs import Json


@contextmanager
def paused_biosphere(ticks: int, threads: int) -> Iterator[str]:
    """Gives its address. Once it plays, it pauses again after those ticks."""
    words = f"view biosphere --no-open --paused --ticks {ticks} --threads {threads}".split()
    with subprocess.Popen([sys.argv[1], *words], stdout=subprocess.PIPE, text=True) as viewer:
        assert viewer.stdout
        try:
            yield viewer.stdout.readline().strip()
        finally:
            viewer.terminate()


@contextmanager
def in_chromium(address: str) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1440, "height": 860})
        page.goto(address)
        page.get_by_label("sand").wait_for()
        time.sleep(3)  # Chromium is busy for a while after it starts.
        yield page


class Link:
    """Asks as a page does."""

    def __init__(self, address: str) -> None:
        self._connection = HTTPConnection(urlsplit(address).netloc)
        self._root = urlsplit(address).path

    def ask(self, request: str, body: Json) -> bytes:
        self._connection.request("POST", self._root + request, json.dumps(body))
        return self._connection.getresponse().read()

    def play(self, pace: int) -> float:
        """Returns when it began."""
        start = time.perf_counter()
        self.ask("control", {"pace": pace, "isPlaying": True})
        return start

    def fetch_until_paused(self, start: float, width: int, height: int) -> tuple[float, str]:
        """At 30 frames a second. Returns the seconds since the start, and the hash."""
        wish = {"corner": [0, 0], "width": width, "height": height, "pixel": 0.6}
        while True:
            frame = self.ask("frame", wish).decode("latin-1")
            status, _ = json.JSONDecoder().raw_decode(frame, frame.index('{"'))
            if not status["isPlaying"]:
                return time.perf_counter() - start, status["hash"]["value"]
            wish |= {"frame": status["frame"], "run": status["run"], "details": status["frame"] % 8 == 0}
            time.sleep(-(time.perf_counter() - start) % (1 / 30))


FRAMES_UNTIL = """(last) => new Promise((resolve) => {
  const tick = document.getElementById("tick");
  let frames = 0;
  new MutationObserver(() => {
    frames++;
    if (Number(tick.textContent.replace(/\\D/g, "")) >= last) resolve(frames);
  }).observe(tick, {childList: true});
})"""


def played(ticks: int, threads: int, pace: int) -> tuple[float, float, str]:
    """The frames a second that showed a new tick, the seconds, and the hash."""
    with paused_biosphere(ticks, threads) as address, in_chromium(address) as page:
        start = Link(address).play(pace)
        frames = page.evaluate(FRAMES_UNTIL, 0.8 * ticks)
        rate = frames / (time.perf_counter() - start)
        # The page may show the end late, so it is taken from frames of one cell.
        return rate, *Link(address).fetch_until_paused(start, 1, 1)


def frame_rate(ticks: int, threads: int, pace: int) -> tuple[float, str]:
    rate, _, last_hash = played(ticks, threads, pace)
    return rate, last_hash


def watched(ticks: int, threads: int) -> tuple[float, str]:
    """Seconds flat out."""
    return played(ticks, threads, 0)[1:]


def fetched(ticks: int, threads: int) -> tuple[float, str]:
    """The same while frames are fetched but not drawn, as by a browser on another machine."""
    with paused_biosphere(ticks, threads) as address:
        link = Link(address)
        return link.fetch_until_paused(link.play(0), 768, 384)


LOOPS: list[Callable[..., tuple[float, str]]] = [frame_rate, watched, fetched]

if __name__ == "__main__":
    loop = {it.__name__: it for it in LOOPS}[sys.argv[2]]
    print(*loop(*map(int, sys.argv[3:])))
