"""MALLET through its command, timed by its own log.

The clock starts once the documents are loaded and stops at the last sweep. The likelihood that
MALLET works out every ten sweeps cannot be switched off, so its time is taken out too.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from scipy import sparse

from bench.corpora import Dataset
from bench.runs import OUT, Fit, Settings

# At level FINE there is a line after each sweep. Every line starts with the time.
LOGGING = """\
handlers=java.util.logging.ConsoleHandler
java.util.logging.ConsoleHandler.level=FINE
java.util.logging.SimpleFormatter.format=@%1$ts.%1$tN %5$s%n
cc.mallet.topics.ParallelTopicModel.level=FINE
"""
# These override the launcher's 1 GB heap and its assertions.
JAVA_OPTIONS = "-Xms2g -Xmx8g -da -XX:+UseParallelGC -Duser.language=en"


def command() -> str | None:
    return shutil.which(os.environ.get("MALLET", "mallet"))


def run(folder: Path, task: str, options: dict[str, object]) -> str:
    """Run one MALLET task in `folder`, and return its log."""
    launcher = Path(command() or "mallet").absolute()
    (folder / "logging.properties").write_text(LOGGING)
    environment = os.environ | {
        "_JAVA_OPTIONS": f"{JAVA_OPTIONS} -Djava.util.logging.config.file=logging.properties",
        "PATH": f"{launcher.parent}{os.pathsep}{os.environ['PATH']}",  # conda's Java is beside it
    }
    arguments = [part for name, value in options.items() for part in (f"--{name}", str(value))]
    done = subprocess.run(
        [launcher, task, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(f"mallet {task} failed:\n{done.stderr[-2000:]}")
    return done.stderr


def imported(data: Dataset) -> Path:
    """The corpus in MALLET's own format, made once."""
    path = OUT / "mallet" / f"{data.digest}.mallet"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as name:
            folder = Path(name)
            with open(folder / "texts", "w") as file:
                file.writelines(f"d x {' '.join(words)}\n" for words in data.texts())
            options = {"input": "texts", "output": "corpus", "token-regex": "[0-9]+"}
            run(folder, "import-file", {**options, "keep-sequence": "true"})
            (folder / "corpus").replace(path)
    return path


def sweep_ends(log: str) -> list[float]:
    """Seconds of work from the loaded corpus to the end of each sweep."""
    lines = [(float(at), text) for at, text in re.findall(r"^@(\S+) (.*)", log, re.MULTILINE)]
    lines = lines[[text for _, text in lines].index("Data loaded.") :]
    ends, total = [], 0.0
    for (before, _), (after, text) in zip(lines, lines[1:], strict=False):
        if "LL/token" not in text:
            total += after - before
        if re.fullmatch(r"\d+m?s ", text):
            ends.append(total)
    return ends


def topic_word_counts(listing: str, shape: tuple[int, int]) -> np.ndarray:
    """Read lines of the form `index word topic:count topic:count ...`."""
    topics: list[int] = []
    words: list[int] = []
    counts: list[int] = []
    for line in listing.splitlines():
        _, word, *pairs = line.replace(":", " ").split()
        topics += map(int, pairs[::2])
        counts += map(int, pairs[1::2])
        words += [int(word)] * (len(pairs) // 2)
    return sparse.coo_matrix((counts, (topics, words)), shape=shape, dtype=np.float32).toarray()


def fit(data: Dataset, settings: Settings) -> Fit:
    options: dict[str, object] = {
        "input": imported(data),
        "num-topics": settings.n_topics,
        "num-iterations": settings.sweeps,
        "num-threads": settings.threads,
        "random-seed": settings.seed,
        "show-topics-interval": 0,
        "word-topic-counts-file": "counts",
    }
    if settings.learn_priors:
        options |= {"optimize-interval": 10, "output-topic-keys": "keys", "num-top-words": 1}
    else:
        options |= {"alpha": settings.alpha * settings.n_topics, "beta": settings.eta}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        log = run(folder, "train-topics", options)
        listing = (folder / "counts").read_text()
        alpha, eta = np.full(settings.n_topics, settings.alpha), settings.eta
        if settings.learn_priors:
            # Printed to five places, so a tiny value reads as 0.
            alpha = np.loadtxt(folder / "keys", usecols=1, ndmin=1).clip(min=5e-6)
            eta = float([0.01, *re.findall(r"\[beta: (\S+)\]", log)][-1])

    def topics() -> tuple[np.ndarray, np.ndarray]:
        weights = topic_word_counts(listing, (settings.n_topics, data.counts.shape[1])) + eta
        return weights / weights.sum(axis=1, keepdims=True), alpha

    ends = [0.0, *sweep_ends(log)]
    return Fit(ends[settings.sweeps], topics, best_sweep=float(np.diff(ends).min()))
