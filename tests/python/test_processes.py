"""Threads, signals and other processes. What could end the interpreter runs in another one."""

import multiprocessing
import random
import signal
import subprocess
import sys
import threading
import warnings

import numpy as np
import pytest

import loam


def in_another_python(script):
    done = subprocess.run(
        [sys.executable, "-B", "-c", f"import loam, os, threading, time\n{script}"],
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_ctrl_c_stops_a_run_between_ticks():
    world = loam.World("wolf-sheep")
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    with pytest.raises(KeyboardInterrupt):
        world.run(10**12)
    signal.signal(signal.SIGALRM, previous)
    world.run(3)
    unbroken = loam.World("wolf-sheep")
    unbroken.run(world.tick)
    assert world.hash == unbroken.hash


def test_other_threads_go_on_during_a_run_but_may_not_use_its_world():
    world, has_begun, is_enough = loam.World("wolf-sheep", threads=1), threading.Event(), threading.Event()

    def until_enough(done, total):
        has_begun.set()
        if is_enough.is_set():
            sys.exit()

    def run():
        with pytest.raises(SystemExit):
            world.run(10**12, progress=until_enough)

    runner = threading.Thread(target=run)
    runner.start()
    has_begun.wait()
    try:
        for attempt in [
            world.step,
            world.fork,
            world.image,
            world.summary,
            lambda: world.organisms,
            lambda: world.remove([]),
        ] * 50:
            with pytest.raises(loam.BusyError, match="another thread"):
                attempt()
    finally:
        is_enough.set()
        runner.join()
    world.step()


def test_a_run_lets_go_of_the_gil():
    # With so long an interval, this thread gets a turn during the run only if the run lets go.
    script = """
import sys
sys.setswitchinterval(1000)
world = loam.World()
threading.Thread(target=world.run, args=[10**15], daemon=True).start()
time.sleep(0.2)
print("heard")"""
    assert in_another_python(script) == "heard\n"


@pytest.mark.parametrize(
    "work",
    [
        "world.run(10**12)",
        "while True: world.step()",
        "while True: world.fork().image()",
        "world.run(10**12, progress=dawdle)",
        "world.save(SlowPath())",
    ],
)
def test_the_interpreter_may_end_while_a_daemon_thread_works(work):
    in_another_python(f"""
world = loam.World("biosphere", threads=2)
def dawdle(*_):
    while True: time.sleep(0.0001)
class SlowPath:
    __fspath__ = dawdle
def work():
    {work}
threading.Thread(target=work, daemon=True).start()
time.sleep(0.15)""")


def test_a_thread_with_a_tiny_stack_gets_an_error():
    script = """
world = loam.World("biosphere")
def work():
    try:
        world.step()
    except RuntimeError as error:
        print(error)
threading.stack_size(65536)
threading.Thread(target=work).start()"""
    assert "needs a stack" in in_another_python(script)


def run_on(world):
    world.run(5)
    return world


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_worlds_go_through_a_pool_straight_after_a_shared_run(method):
    world = loam.World("wolf-sheep", size=16, threads=2)
    forks = [world.fork(seed=seed) for seed in range(3)]
    world.run(10)
    with (
        warnings.catch_warnings(action="ignore", category=DeprecationWarning),
        multiprocessing.get_context(method).Pool(2) as pool,
    ):
        returned = pool.map_async(run_on, forks).get(120)
        with pytest.raises(loam.InputError, match="no such file"):
            pool.apply(loam.World, ["nothing"])
    assert [it.hash for it in returned] == [run_on(it).hash for it in forks]


def test_no_argument_crashes_a_world_or_breaks_it():
    pick = random.Random(1)
    odd = [None, -1, 0, 1, 3, 0.5, 1e308, -np.inf, np.nan, 2**70, object()]
    odd += ["", "\0", "\udcff", "grazer", "water", "speed", b"x"]
    odd += [[], [[]], [1, 2], (1, 2, 3, 4), {}, {"grazer": 1}, {"seed": 2}]
    odd += [np.zeros((2, 2)), np.arange(6)[::-2], np.array(["a"]), np.zeros(2, ">f8"), np.ma.masked_all(2)]
    keywords = {
        "step": ["turn", "thrust", "species"],
        "observe": ["species", "senses"],
        "paint": ["material", "x", "y", "width", "height", "fraction", "only"],
        "add_organisms": ["species", "x", "y", "heading", "energy", "sight", "genes"],
        "add_food": ["x", "y"],
        "remove": ["ids"],
        "set_energy": ["organism", "energy"],
        "genes_of": ["organism"],
        "image": ["pixels", "region", "color_by", "color_range"],
        "fork": ["seed", "set"],
    }
    usual = {
        "species": "grazer",
        "material": "water",
        "x": 9,
        "y": 60,
        "pixels": 32,
        "energy": 1,
        "organism": 0,
        "ids": [],
    }
    world = loam.World(
        {"world": {"width": 64, "height": 64}, "terrain": {}, "species": {"grazer": {"genes": 2}}}
    )
    accepted = 0
    for _ in range(3000):
        name = pick.choice(list(keywords))
        arguments = {key: usual[key] for key in keywords[name] if key in usual} | {
            pick.choice(keywords[name]): pick.choice(odd)
        }
        before = world.hash
        try:
            getattr(world, name)(**arguments)
            accepted += 1
        except (loam.InputError, TypeError):
            assert world.hash == before, (name, arguments)
    assert 200 < accepted < 2000
    assert world.fork().hash == world.hash  # A fork checks every invariant.
