import csv
from types import SimpleNamespace

import numpy as np
import pytest

from brisklda.cli import main

THEMES = {
    "north": ["apple", "pear", "plum", "cherry", "melon", "葱"],
    "south": ["train", "tram", "ferry", "truck", "null", "nan"],
    "east": ["violin", "cello", "flute", "horn", "हिन्दी", "café"],
}


@pytest.fixture
def answers(tmp_path, monkeypatch):
    """The rows of answers.csv, which lies in the working folder."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    rows = [
        [f"r{d}", region, "The " + " ".join(rng.choice(THEMES[region], 20))]
        for d, region in enumerate(list(THEMES) * 400)
    ]
    rows[1][0], rows[4][2] = "=1+1", ""
    with open("answers.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", "region", "answer"], *rows])
    return rows


@pytest.fixture
def run(capsys):
    """Runs a command line in this process, and checks its exit status."""

    def run_command(line, status=0):
        try:
            code = main(line.split())
        except SystemExit as exit:
            code = exit.code
        out, err = capsys.readouterr()
        assert code == status, err
        return SimpleNamespace(out=out, err=err)

    return run_command
