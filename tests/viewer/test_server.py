import gzip
import json
import os
import re
import resource
import shlex
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest


def test_the_first_line_is_a_new_secret_address_on_loopback_alone(view):
    one, other = view("default"), view("default")
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/", one.address)
    assert one.root != other.root
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    assert [it[1] for it in sockets if it[3] == "0A" and it[1].endswith(f":{one.port:04X}")] == [
        f"0100007F:{one.port:04X}"
    ]


def test_strangers_neither_see_nor_change_the_world(view):
    viewer = view("default", "--paused")
    root, wrong = viewer.root, "/" + "0" * 32 + "/"
    for start, headers in [
        ("/", {}),
        (wrong, {}),
        (root[:-2] + "/", {}),
        (root, {"Host": "loam.example"}),
        (root, {"Host": f"localhost.example:{viewer.port}"}),
        (root, {"Origin": "http://loam.example"}),
        (root, {"Origin": "http://127.0.0.1:1"}),
        (root, {"Origin": "null"}),
    ]:
        for method, name, body in [("GET", "", None), ("GET", "main.js", None), ("POST", "step", "{}")]:
            status, reason = viewer.request(method, start + name, body, **headers)
            assert status == 403
            assert 20 < len(reason) < 200
            assert root.encode() not in reason
    assert viewer.status()["tick"] == 0


def test_a_tunnel_may_have_another_port(view):
    viewer = view("default", "--paused")
    for host in ["localhost:9000", "127.0.0.1", "[::1]:9000"]:
        assert (
            viewer.request("POST", viewer.root + "step", "{}", Host=host, Origin=f"http://{host}")[0] == 200
        )
    assert viewer.status()["tick"] == 3


def test_no_request_names_a_path(view):
    Path("mine.toml").write_text("[organisms]\n")
    viewer = view("default")
    for path in ["mine.toml", "../mine.toml", "%2e%2e/mine.toml", "page/main.js", "x" * 8000]:
        assert viewer.request("GET", viewer.root + path)[0] == 404
    status, reason = viewer.request("POST", viewer.root + "open", '{"builtIn": "mine.toml"}')
    assert (status, reason) == (400, b'there is no built-in world "mine.toml"')


def test_bad_and_oversized_requests_are_refused_and_the_world_goes_on(view, run):
    viewer = view("biosphere", "--paused", "--ticks", "30")
    paint = {"tool": "paint", "name": "sand", "at": [9, 380], "radius": 3}
    for name, body, headers, status, words in [
        ("step", "", {}, 400, "not JSON"),
        ("step", b"\xff{", {}, 400, "not JSON"),
        ("step", "[" * 30_000 + "]" * 30_000, {}, 400, "must be an object"),
        ("step", " " * 3_000_000 + "{}", {}, 413, "too large"),
        ("step", iter([b" " * 50_000] * 9), {}, 413, "too large"),
        ("step", gzip.compress(b"{}"), {"Content_Encoding": "gzip"}, 400, "not JSON"),
        ("main.js", "{}", {}, 405, "takes GET"),
        ("control", '{"isPlaying": true, "threads": 4096}', {}, 400, "threads must be a whole number from 1"),
        ("control", '{"pace": -1}', {}, 400, "pace must be"),
        ("control", '{"pace": 1e999}', {}, 400, "not JSON"),
        ("open", '{"builtIn": "rain", "seed": 4294967296}', {}, 400, "seed must be"),
        ("frame", '{"corner": [0, 0], "width": 0, "height": 1, "pixel": 1}', {}, 400, "width must be"),
        ("edit", json.dumps({"run": 2, "edits": [paint]}), {}, 400, "another world has been opened"),
        ("edit", json.dumps({"run": 1, "edits": [paint, paint | {"name": "jam"}]}), {}, 400, "edits[1].name"),
    ]:
        found, reason = viewer.request("POST", viewer.root + name, body, **headers)
        assert (found, words in reason.decode(errors="replace")) == (status, True), reason
    assert viewer.request("GET", viewer.root + "step")[0] == 405
    viewer.ask("control", isPlaying=True, pace=0)
    status = viewer.wait_until(lambda it: it["tick"] == 30 and it["hash"]["isCurrent"])
    assert status["hash"]["value"] == run("biosphere", "--ticks", "30")["hash"]


def as_on_a_cluster():
    resource.setrlimit(resource.RLIMIT_STACK, (resource.getrlimit(resource.RLIMIT_STACK)[1],) * 2)
    resource.setrlimit(resource.RLIMIT_NOFILE, (400, 400))


def test_long_headers_and_the_cookies_of_other_sites_do_no_harm(view):
    viewer = view("default", "--paused", preexec_fn=as_on_a_cluster)
    for headers in [
        {"Range": "bytes=" + "0-1," * 2000 + "0-1"},
        {"Cookie": "; ".join(f"site{it}={'x' * 4000}" for it in range(150))},
        {"Cookie": 'json={"a": [1, 2]}; ; =; nameless; "'},
    ]:
        assert viewer.request("GET", "/", **headers)[0] == 403
        assert viewer.request("POST", viewer.root + "step", "{}", **headers)[0] == 200
    assert viewer.status()["tick"] == 3


def test_strangers_can_tie_up_neither_the_server_nor_its_checkpoint(view):
    viewer = view("default", "--paused", "--checkpoint", "c.loam", preexec_fn=as_on_a_cluster)
    with ExitStack() as held:

        def connect():
            link = held.enter_context(socket.create_connection(("127.0.0.1", viewer.port), timeout=60))
            link.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\nEndless: ")
            return link

        with pytest.raises(ConnectionError):
            connect().sendall(b"x" * 50_000_000)
        for _ in range(600):
            connect()
        viewer.ask("step")
        viewer.stop()
    assert Path("c.loam").exists()


def test_a_page_that_reads_nothing_stalls_neither_the_world_nor_other_pages(view):
    viewer = view("meadow")
    assert len(viewer.ask("checkpoint", run=1)) > 8e6  # More than a socket holds.
    body = '{"run": 1}'
    head = f"POST {viewer.root}checkpoint HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
    with socket.create_connection(("127.0.0.1", viewer.port)) as stuck:
        stuck.sendall(f"{head}\r\n\r\n{body}".encode())
        assert stuck.recv(12) == b"HTTP/1.1 200"
        tick = viewer.status()["tick"]
        viewer.wait_until(lambda it: it["tick"] > tick + 3)


def test_many_pages_at_once_leave_a_run_that_replays(view, run):
    viewer = view("biosphere")
    viewer.ask("control", pace=0)

    def poke(page):
        for turn in range(8):
            stroke = {"tool": "paint", "name": "water", "at": [90 * page, 370], "radius": turn}
            viewer.ask("edit", run=1, edits=[stroke])
            viewer.ask("control", threads=1 + (page + turn // 4) % 3)
            viewer.status(run=1, follow=page, showsAwake=True, colorBy="age", details=True)

    with ThreadPoolExecutor(4) as pages:
        list(pages.map(poke, range(4)))
    Path("e.json").write_bytes(viewer.ask("edits", run=1))
    Path("c.loam").write_bytes(viewer.ask("checkpoint", run=1))
    status = viewer.status()
    assert status["edits"] == 32
    assert run("biosphere", "--edits", "e.json")["hash"] == status["hash"]["value"]
    assert run("c.loam", "--ticks", str(status["tick"]))["hash"] == status["hash"]["value"]


@pytest.mark.parametrize(
    "words",
    [
        "famine --size 2 --seed 3 --set ticks=1 --set organisms.radius=9",
        "c.loam --fork --seed 5 --set resources.spawn_rate=9 --ticks 6",
    ],
)
def test_the_words_of_the_edits_choose_their_world_after_a_restart(view, run, words):
    run("default", "--ticks", "5", "--checkpoint", "c.loam")
    viewer = view(*words.split(), "--paused")
    viewer.ask("open", builtIn="", seed=1)
    viewer.ask("edit", run=2, edits=[{"tool": "organisms", "at": [9, 9], "radius": 1}])
    for _ in range(3):
        viewer.ask("step")
    Path("e.json").write_bytes(viewer.ask("edits", run=2))
    status = viewer.status()
    assert run(*shlex.split(status["world"]["words"]), "--edits", "e.json")["hash"] == status["hash"]["value"]


def test_each_world_in_the_catalogue_that_promises_a_preview_has_its_own(view):
    viewer = view("default")
    names = [it["builtIn"] for it in viewer.status()["world"]["catalogue"] if it["hasPreview"]]
    pictures = {viewer.ask("preview", builtIn=name) for name in names}
    assert len(pictures) == len(names) > 3
    assert all(it.startswith(b"\x89PNG") for it in pictures)


def test_a_page_that_has_seen_everything_is_sent_nothing(view):
    viewer = view("default", "--paused")
    request = {"corner": [0, 0], "width": 9, "height": 9, "pixel": 1, "revision": viewer.status()["revision"]}
    assert viewer.ask("frame", **request) == b""
    viewer.ask("step")
    assert viewer.ask("frame", **request) != b""


def test_the_pace_is_never_exceeded(view):
    viewer = view("default", "--paused")
    start = time.monotonic()
    viewer.ask("control", pace=50, isPlaying=True)
    tick = viewer.wait_until(lambda it: it["tick"] >= 20)["tick"]
    assert tick <= 50 * (time.monotonic() - start)


def test_a_port_that_is_taken_is_an_error_and_one_that_was_just_left_is_not(view):
    first = view("default")
    first.status()
    words = ["default", "--port", str(first.port)]
    second = subprocess.run(["loam", "view", *words, "--no-open"], capture_output=True, text=True, timeout=60)
    assert (second.returncode, second.stdout) == (2, "")
    assert f"port {first.port}: Address already in use" in second.stderr
    first.stop()
    assert view(*words).port == first.port


def test_ctrl_c_saves_if_that_was_asked_for(view, run):
    viewer = view("biosphere", "--paused", "--checkpoint", "b.loam")
    viewer.ask("step")
    viewer.ask("edit", run=1, edits=[{"tool": "erase", "at": [300, 100], "radius": 40}])
    shown = viewer.wait_until(lambda it: it["hash"]["isCurrent"])["hash"]["value"]
    assert "loam view b.loam" in viewer.stop()
    assert run("b.loam", "--ticks", "1")["hash"] == shown
    view("biosphere").stop()
    assert [it.name for it in Path().iterdir()] == ["b.loam"]
    assert "Ctrl-C will replace b.loam" in view("default", "--checkpoint", "b.loam").stop()


@pytest.mark.parametrize(
    ("opens_another", "ticks"), [(False, {"c.loam": 6}), (True, {"c.loam": 5, "c-2.loam": 1})]
)
def test_a_checkpoint_is_replaced_only_by_its_own_continuation(view, run, opens_another, ticks):
    run("default", "--ticks", "5", "--checkpoint", "c.loam")
    viewer = view("c.loam", "--paused", "--checkpoint", "c.loam")
    if opens_another:
        viewer.ask("open", builtIn="famine")
    viewer.ask("step")
    viewer.stop()
    assert {it.name: run(it)["start_tick"] for it in Path().iterdir()} == ticks


@pytest.mark.parametrize("downloads", [False, True])
def test_a_checkpoint_stays_if_downloaded_edits_begin_with_it(view, run, downloads):
    run("default", "--ticks", "5", "--checkpoint", "c.loam")
    viewer = view("c.loam", "--paused", "--checkpoint", "c.loam")
    viewer.ask("edit", run=1, edits=[{"tool": "organisms", "at": [9, 9], "radius": 1}])
    viewer.ask("step")
    shown = viewer.wait_until(lambda it: it["hash"]["isCurrent"])["hash"]["value"]
    if downloads:
        Path("e.json").write_bytes(viewer.ask("edits", run=1))
    saved = viewer.stop().split()[-1]
    assert (saved, run(saved, "--ticks", "6")["hash"]) == ("c-2.loam" if downloads else "c.loam", shown)
    assert not downloads or run("c.loam", "--edits", "e.json")["hash"] == shown


@pytest.mark.parametrize("downloaded", [0, 1, 2])
def test_ctrl_c_keeps_the_edits_unless_all_were_downloaded(view, run, downloaded):
    viewer = view("default", "--seed", "7", "--set", "resources.spawn_rate=3", "--paused")
    for _ in range(2):
        viewer.ask("edit", run=1, edits=[{"tool": "organisms", "at": [9, 9], "radius": 1}])
        viewer.ask("step")
    viewer.ask("downloaded", run=1, edits=downloaded)
    shown = viewer.wait_until(lambda it: it["hash"]["isCurrent"])["hash"]["value"]
    words = shlex.split(viewer.stop().partition("replay them with: loam run")[2])
    if downloaded < 2:
        assert run(*words)["hash"] == shown
    assert [str(it) for it in Path(os.environ["TMPDIR"]).iterdir()] == words[-1:]
    assert bool(words) == (downloaded < 2)
    assert not list(Path().iterdir())


def test_the_browser_gets_the_token_in_a_private_file_and_not_on_its_command_line(view, tmp_path):
    opener = tmp_path / "xdg-open"
    opener.write_text('#!/bin/sh\necho "$1" >opening && mv opening opened\n')
    opener.chmod(0o700)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    view("default", env=environment).stop()
    assert not Path("opened").exists()

    viewer = view("default", opens=True, env=environment)
    viewer.wait_until(lambda _: Path("opened").exists())
    signpost = Path(Path("opened").read_text().strip())
    assert viewer.root.strip("/") not in str(signpost)
    assert viewer.address in signpost.read_text()
    assert signpost.stat().st_mode & 0o077 == 0
    viewer.stop()
    assert not signpost.exists()
