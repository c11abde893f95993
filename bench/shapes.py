"""Unusual corpora and settings: time against tomotopy, likelihood against exact=True."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from bench import corpora, options
from bench.contenders import CONTENDERS, installed, time_of, times_at_once
from bench.corpora import Dataset
from bench.records import Row, Table, ratios, thread_scaling
from bench.runs import Fit, Settings, ns_per_token

OURS = "brisklda, no warm-up"


@dataclass(frozen=True)
class Shape:
    settings: Settings
    corpus: str | None = None  # by default, the first of --corpora
    lengths: tuple[tuple[int, int], ...] = ()  # or generate (documents, tokens in each)
    together: bool = False


SHAPES = {
    "titles": Shape(Settings(20, 200), "titles"),
    "plain": Shape(Settings(50, 50)),
    "k5": Shape(Settings(5, 50)),
    "k33": Shape(Settings(33, 50)),
    "k129": Shape(Settings(129, 30)),
    "k10000": Shape(Settings(10_000, 3)),
    "large-alpha": Shape(Settings(300, 15, alpha=10)),
    "large-eta": Shape(Settings(300, 15, eta=10)),
    "books": Shape(Settings(20, 10), lengths=((20, 500_000),)),
    "one-huge": Shape(Settings(20, 20), lengths=((1, 1_000_000), (10_000, 50))),
    "million-titles": Shape(Settings(20, 10), lengths=((1_000_000, 3),)),
    "two-at-once": Shape(Settings(50, 100), together=True),
}


def add_options(parser: ArgumentParser) -> None:
    options.add_choices(parser, "--shapes", list(SHAPES))
    options.add_number(parser, "--threads", [1, 2], "numbers of threads")
    options.add_number(parser, "--sweeps", 0, "sweeps (default: each shape's own)")
    options.add_number(parser, "--repeats", 1, "runs in a cell")
    options.add_number(parser, "--shrink", 1, "divide the generated corpora by this")


def generated(name: str, shape: Shape, shrink: int) -> Dataset:
    lengths = [
        np.full(max(1, n // shrink), size) if n > size else np.full(n, max(1, size // shrink))
        for n, size in shape.lengths
    ]
    return corpora.generate(name, np.concatenate(lengths), 30_000)


def time_together(contender: str, data: Dataset, settings: Settings) -> float:
    """The slower of two fits that start at once."""
    return max(times_at_once(2, contender, data, settings))


def likelihood(fit: Fit) -> float:
    assert fit.loglikelihood
    return fit.loglikelihood()


def timings(
    timer: Callable[..., float], data: Dataset, settings: Settings, peers: list[str], repeats: int
) -> Row:
    runs = [[timer(name, data, settings) for name in (OURS, *peers)] for _ in range(repeats)]
    ours, *theirs = (ns_per_token(s, data, settings.sweeps) for s in np.median(runs, axis=0))
    row = {"brisklda ns": ours}
    for peer, ns in zip(peers, theirs, strict=True):
        row |= {f"{peer} ns": ns, f"x {peer}": ns / ours}
    return row


def summary(rows: list[Row]) -> str:
    return ratios(rows) + thread_scaling(rows, "brisklda ns", ["shape", "corpus", "sweeps"])


def run(args: Namespace) -> None:
    peers = installed(["tomotopy"])
    table = Table(args.out, "shapes", summary)
    load = cache(partial(corpora.load, args.data))
    ordinary = options.corpus_names(args, ["kos"])[0]
    for name in args.shapes:
        shape = SHAPES[name]
        if shape.lengths:
            data = generated("generated", shape, args.shrink)
        elif shape.corpus and not (args.data and (args.data / shape.corpus).is_dir()):
            print(f"{shape.corpus} is not among the corpora, so it is skipped")
            continue
        else:
            data = load(shape.corpus or ordinary)
        settings = replace(shape.settings, sweeps=args.sweeps or shape.settings.sweeps)
        widest = replace(settings, threads=max(args.threads))
        ours, exact = (likelihood(CONTENDERS[c](data, widest)) for c in (OURS, "brisklda, exact"))
        timer = time_together if shape.together else time_of
        for threads in args.threads:
            row = {"K": settings.n_topics, "sweeps": settings.sweeps}
            row |= timings(timer, data, replace(settings, threads=threads), peers, args.repeats)
            cell = {"shape": name, "corpus": data.name, "threads": threads}
            table.add(cell, row | {"likelihood minus exact": ours - exact})
