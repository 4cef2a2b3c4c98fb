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


PLAY_TO_THE_END = """async (pace) => {
  const ask = (request, body) => fetch(request, {method: "POST", body: JSON.stringify(body)});
  const label = document.getElementById("play-label");
  let frames = 0;
  new MutationObserver(() => frames++).observe(document.getElementById("tick"), {childList: true});
  const start = performance.now();
  await ask("control", {pace, isPlaying: true});
  await new Promise((resolve) =>
    new MutationObserver(() => label.textContent === "Play" && resolve()).observe(label, {childList: true}));
  return [(performance.now() - start) / 1000, frames];
}"""


def played(ticks: int, threads: int, pace: int) -> tuple[float, int, str]:
    """The seconds, the frames that showed a new tick, and the hash."""
    with paused_biosphere(ticks, threads) as address, in_chromium(address) as page:
        seconds, frames = page.evaluate(PLAY_TO_THE_END, pace)
        return seconds, frames, page.inner_text("#hash")


def frame_rate(ticks: int, threads: int, pace: int) -> tuple[float, str]:
    seconds, frames, last_hash = played(ticks, threads, pace)
    return frames / seconds, last_hash


def watched(ticks: int, threads: int) -> tuple[float, str]:
    """Seconds flat out."""
    seconds, _, last_hash = played(ticks, threads, 0)
    return seconds, last_hash


def fetched(ticks: int, threads: int) -> tuple[float, str]:
    """The same while 30 frames a second are fetched but not drawn, as by a browser on another machine."""
    with paused_biosphere(ticks, threads) as address:
        link = HTTPConnection(urlsplit(address).netloc)

        def ask(request: str, body: Json) -> bytes:
            link.request("POST", urlsplit(address).path + request, json.dumps(body))
            return link.getresponse().read()

        wish = {"corner": [0, 0], "width": 768, "height": 384, "pixel": 0.6}
        start = time.perf_counter()
        ask("control", {"pace": 0, "isPlaying": True})
        while True:
            frame = ask("frame", wish).decode("latin-1")
            news, _ = json.JSONDecoder().raw_decode(frame, frame.index('{"'))
            if not news["isPlaying"]:
                return time.perf_counter() - start, news["hash"]["value"]
            wish |= {"frame": news["frame"], "run": news["run"], "details": news["frame"] % 8 == 0}
            time.sleep(-(time.perf_counter() - start) % (1 / 30))


LOOPS: list[Callable[..., tuple[float, str]]] = [frame_rate, watched, fetched]

if __name__ == "__main__":
    loop = {it.__name__: it for it in LOOPS}[sys.argv[2]]
    print(*loop(*map(int, sys.argv[3:])))
