"""The doors that start a process: the commands beside MALLET's, and importing the package."""

from __future__ import annotations

import compileall
import subprocess
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import brisklda
from bench import mallet
from bench.doors.inputs import Door, Inputs


@cache
def compile_package() -> None:
    """An editable install may have no byte code, which pip gives to the peers."""
    compileall.compile_dir(Path(brisklda.__file__).parent, quiet=1)


def python(*arguments: object) -> Callable[[], object]:
    compile_package()
    command = [sys.executable, *map(str, arguments)]
    return partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)


def printing(*arguments: object) -> Callable[[], object]:
    return python("-m", "brisklda", *arguments, "--quiet")


def writing(x: Inputs, name: str, *arguments: object) -> Callable[[], object]:
    return printing(*arguments, "--out", x.path(name), "--force")


def training(x: Inputs) -> list[object]:
    return ["--topics", x.n_topics, "--iterations", x.sweeps]


@cache
def mallet_texts(x: Inputs) -> str:
    Path(x.path("texts.txt")).write_text("".join(f"d x {text}\n" for text in x.texts))
    return "texts.txt"


def mallet_import(x: Inputs, output: str = "texts.mallet", **options: object) -> None:
    options |= {"input": mallet_texts(x), "output": output, "keep-sequence": "true"}
    mallet.run(x.folder, "import-file", options)


def mallet_fit(x: Inputs) -> None:
    mallet_import(x)
    options = {
        "input": "texts.mallet",
        "num-topics": x.n_topics,
        "num-iterations": x.sweeps,
        "num-threads": x.settings.threads,
        "output-model": "model.mallet",
        "inferencer-filename": "inferencer.mallet",
        "output-doc-topics": "doc-topics.txt",
        "output-topic-keys": "topic-keys.txt",
    }
    mallet.run(x.folder, "train-topics", options)


def mallet_infer(x: Inputs) -> None:
    mallet_import(x, "new.mallet", **{"use-pipe-from": "texts.mallet"})
    options = {
        "input": "new.mallet",
        "inferencer": "inferencer.mallet",
        "num-iterations": 30,
        "output-doc-topics": "new-topics.txt",
    }
    mallet.run(x.folder, "infer-topics", options)


def mallet_export(x: Inputs) -> None:
    options = {
        "input-model": "model.mallet",
        "num-iterations": 0,
        "output-state": "state.mallet.gz",
        "output-doc-topics": "doc-topics.txt",
        "output-topic-keys": "topic-keys.txt",
        "topic-word-weights-file": "weights.txt",
    }
    mallet.run(x.folder, "train-topics", options)


def after_mallet_fit(task: Callable[[Inputs], None], x: Inputs) -> Callable[[], object]:
    if not Path(x.path("model.mallet")).exists():
        mallet_fit(x)
    return partial(task, x)


DOORS = [
    Door(
        "import brisklda; brisklda.LDA",
        lambda x: python("-c", "import brisklda; brisklda.LDA"),
        "scipy (import numpy, scipy.sparse)",
        lambda x: python("-c", "import numpy, scipy.sparse"),
    ),
    Door("brisklda --help", lambda x: python("-m", "brisklda", "--help")),
    Door(
        "brisklda fit",
        lambda x: writing(x, "results", "fit", x.csv_file, *training(x)),
        "MALLET import-file and train-topics",
        lambda x: partial(mallet_fit, x),
    ),
    Door(
        "brisklda infer",
        lambda x: writing(x, "new.csv", "infer", x.model_file, x.csv_file),
        "MALLET import-file and infer-topics",
        partial(after_mallet_fit, mallet_infer),
    ),
    Door(
        "brisklda prepare",
        lambda x: writing(x, "command.bldc", "prepare", x.csv_file),
        "MALLET import-file",
        lambda x: partial(mallet_import, x, "prepared.mallet"),
    ),
    Door(
        "brisklda export",
        lambda x: writing(x, "exported", "export", x.model_file),
        "MALLET train-topics, with no sweeps",
        partial(after_mallet_fit, mallet_export),
    ),
    Door("brisklda topics", lambda x: printing("topics", x.model_file)),
    Door("brisklda evaluate", lambda x: printing("evaluate", x.model_file, x.csv_file)),
    Door("brisklda report", lambda x: writing(x, "command.html", "report", x.model_file)),
    Door("brisklda demo", lambda x: writing(x, "demo", "demo", *training(x))),
]
