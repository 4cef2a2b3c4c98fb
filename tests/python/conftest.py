import json
import subprocess

import pytest


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli():
    def run(*words):
        return json.loads(
            subprocess.run(["loam", "run", *words, "--json"], check=True, stdout=subprocess.PIPE).stdout
        )

    return run
