"""From raw texts to a corpus, against scikit-learn's CountVectorizer: time and peak memory.

Both drop English stop words and words in fewer than 5 or over half of the documents. The texts
are loaded beforehand, from the corpus's raw.jsonl.gz.
"""

from __future__ import annotations

import tracemalloc
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bench import options
from bench.records import Row, Table, ratios
from bench.runs import seconds_of


def add_options(parser: ArgumentParser) -> None:
    options.add_number(parser, "--repeats", 5, "timed calls of each, taken in turns")


def load(folder: Path | None, name: str) -> list[str]:
    from brisklda.formats.documents import Documents

    if folder is not None:
        return [text for text, _ in Documents(folder / name / "raw.jsonl.gz")]
    ranks = np.random.default_rng(0).zipf(1.2, (10_000, 200)) % 100_000
    return [" ".join(f"w{rank}" for rank in row) for row in ranks.tolist()]


def peak_mb(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure(texts: list[str], repeats: int) -> Row:
    from sklearn.feature_extraction.text import CountVectorizer

    from brisklda import Corpus

    limits = {"min_df": 5, "max_df": 0.5}
    works = {
        "brisklda": lambda: Corpus.from_texts(texts, **limits),
        "scikit-learn": lambda: CountVectorizer(stop_words="english", **limits).fit_transform(
            texts
        ),
    }
    row = {"text MB": sum(map(len, texts)) / 1e6, "tokens": works["brisklda"]().n_tokens}
    seconds = np.median([list(map(seconds_of, works.values())) for _ in range(repeats)], axis=0)
    row |= {f"{name} s": float(time) for name, time in zip(works, seconds, strict=True)}
    row["x scikit-learn"] = float(seconds[1] / seconds[0])
    return row | {f"{name} MB": peak_mb(work) for name, work in works.items()}


def run(args: Namespace) -> None:
    for corpus in options.corpus_names(args, ["20ng"]):
        figures = measure(load(args.data, corpus), args.repeats)
        Table(args.out, "texts", ratios).add({"corpus": corpus}, figures)
