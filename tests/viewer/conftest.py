import json
import shutil
import signal
import subprocess
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest


def pytest_addoption(parser):
    parser.addoption("--firefox", metavar="PATH", help="test the page in this Firefox, and not in Chromium")


class Viewer:
    """A running `loam view`, and requests to it as the page makes them."""

    def __init__(self, *words, **options):
        self.process = subprocess.Popen(
            ["loam", "view", *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
        )
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.communicate()[1]
        parts = urlsplit(self.address)
        self.port, self.root = parts.port, parts.path

    def request(self, method, path, body=None, **headers):
        link = HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            link.request(method, path, body, {name.replace("_", "-"): it for name, it in headers.items()})
            response = link.getresponse()
            return response.status, response.read()
        finally:
            link.close()

    def ask(self, name, **body):
        status, answer = self.request("POST", self.root + name, json.dumps(body))
        assert status == 200, answer
        return answer

    def status(self, **request):
        frame = self.ask("frame", corner=[0, 0], width=100, height=100, pixel=1, **request)
        return json.JSONDecoder().raw_decode(frame[frame.index(b'{"') :].decode(errors="replace"))[0]

    def wait_until(self, holds, **request):
        deadline = time.monotonic() + 60
        while not holds(status := self.status(**request)):
            assert time.monotonic() < deadline, status
            time.sleep(0.02)
        return status

    def stop(self):
        """Returns what it told the user."""
        self.process.send_signal(signal.SIGINT)
        told = self.process.communicate(timeout=60)[1]
        assert self.process.returncode == 130, told
        return told


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("temporary")))


@pytest.fixture
def view():
    """Each viewer must live until the test ends, or is stopped by it."""
    viewers = []

    def start(*words, opens=False, **options):
        viewers.append(Viewer(*words, *([] if opens else ["--no-open"]), **options))
        return viewers[-1]

    yield start
    for viewer in viewers:
        if viewer.process.returncode is None:
            viewer.stop()


@pytest.fixture
def run():
    def result_of(*words):
        done = subprocess.run(["loam", "run", *words, "--json"], check=True, capture_output=True)
        assert b"warning" not in done.stderr
        return json.loads(done.stdout)

    return result_of


@pytest.fixture(scope="session")
def browser(pytestconfig, tmp_path_factory):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        if firefox := pytestconfig.getoption("firefox"):
            # This channel speaks WebDriver BiDi, and so needs no patched browser.
            downloads = tmp_path_factory.mktemp("downloads", numbered=False)
            yield playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=firefox,
                downloads_path=downloads,
                firefox_user_prefs={"browser.download.alwaysOpenPanel": False},  # It would take the focus.
            )
        else:
            # The shell builds no browser's window around each page, which takes longer than most tests.
            chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
            yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    """Opens a viewer's page, which must throw nothing and load nothing from elsewhere."""
    pages, faults = [], []

    def open_page(viewer, **options):
        page = browser.new_page(**{"viewport": {"width": 1280, "height": 800}, **options})
        pages.append(page)
        page.on("pageerror", lambda it: faults.append(it))
        page.on("request", lambda it: it.url.startswith(viewer.address) or faults.append(it.url))
        page.on("console", lambda it: "Content Security Policy" in it.text and faults.append(it.text))
        page.goto(viewer.address)
        page.get_by_role("radio", name="Look").wait_for()
        return page

    yield open_page
    for page in pages:
        page.close()
    # For a screenshot in Firefox, Playwright adds the style "body {}", which the page refuses by this digest.
    assert not [it for it in faults if "sha256-YjaKGiklmzC6wjXA513HAMmzus8VE61XCOT+SmwNZWA=" not in str(it)]
