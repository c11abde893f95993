"""Each adapter against its original: the same user code, with the same arguments.

A time is the whole call, from the peer's own form of input to a trained model. The two sides take
turns to go first, and a speed-up is the median of the ratios of those pairs.
"""

from __future__ import annotations

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from statistics import median
from typing import Any

import numpy as np

from bench import corpora, options, scoring
from bench.corpora import Dataset, Split
from bench.records import Row, Table


@dataclass(frozen=True)
class Program:
    """A user's code, which takes the class that it imported and a seed."""

    fit: Callable[[Any, int], Any]
    topics: Callable[[Any], tuple[np.ndarray, Any]]  # weights of (K, V), and alpha
    loglikelihood: Callable[[Any], float] | None = None  # per token


def lda_program(data: Dataset, n_topics: int, sweeps: int) -> Program:
    return Program(
        lambda LDA, seed: LDA(n_topics, n_iter=sweeps, random_state=seed).fit(data.counts),
        lambda model: (model.components_, model.alpha),
        lambda model: model.loglikelihood() / data.n_tokens,
    )


def sklearn_program(data: Dataset, n_topics: int, sweeps: int) -> Program:
    return Program(
        lambda LDA, seed: LDA(n_components=n_topics, random_state=seed).fit(data.counts),
        lambda model: (model.components_, model.doc_topic_prior_),
    )


def gensim_program(data: Dataset, n_topics: int, sweeps: int) -> Program:
    from gensim.matutils import Sparse2Corpus

    # In shuffled order, as gensim's online updates suffer on documents sorted by subject.
    shuffled = data.counts[corpora.shuffled_rows(data.counts)]
    rows = Sparse2Corpus(shuffled, documents_columns=False)
    bags = [[(int(word), int(count)) for word, count in row] for row in rows]
    id2word = {word: str(word) for word in range(data.counts.shape[1])}
    return Program(
        lambda LDA, seed: LDA(bags, n_topics, id2word, passes=5, random_state=seed),
        lambda model: (model.get_topics(), model.alpha),
    )


# For each peer: the module and the name of its class, and the program.
PEERS = {
    "lda": ("lda", "LDA", lda_program),
    "sklearn": ("sklearn.decomposition", "LatentDirichletAllocation", sklearn_program),
    "gensim": ("gensim.models", "LdaModel", gensim_program),
}


def add_options(parser: ArgumentParser) -> None:
    options.add_choices(parser, "--peers", list(PEERS))
    options.add_number(parser, "--topics", [50], "numbers of topics")
    options.add_number(parser, "--repeats", 2, "pairs of runs, each with its own seed")
    options.add_number(parser, "--lda-sweeps", 100, "for lda and its adapter")


def measure(program: Program, cls: Any, seed: int, split: Split) -> Row:
    wall, cpu = time.perf_counter(), time.process_time()
    model = program.fit(cls, seed)
    row = {"s": time.perf_counter() - wall, "CPU s": time.process_time() - cpu}
    weights, alpha = program.topics(model)
    phi = weights / weights.sum(axis=1, keepdims=True)
    row["perplexity"] = scoring.perplexity(split.held_out, phi, np.full(len(phi), alpha))
    if program.loglikelihood:
        row["log likelihood"] = program.loglikelihood(model)
    return row


def compare(peer: str, split: Split, n_topics: int, args: Namespace) -> Row:
    module, name, make_program = PEERS[peer]
    program = make_program(split.train, n_topics, args.lda_sweeps)
    sides = {"original": module, "adapter": f"brisklda.compat.{peer}"}
    runs: dict[str, list[Row]] = {side: [] for side in sides}
    for repeat in range(args.repeats):
        for side in sorted(sides, reverse=bool(repeat % 2)):
            cls = getattr(import_module(sides[side]), name)
            runs[side].append(measure(program, cls, repeat + 1, split))
    pairs = list(zip(*runs.values(), strict=True))
    row = {
        label: median(theirs[clock] / ours[clock] for theirs, ours in pairs)
        for label, clock in (("x original", "s"), ("x in CPU time", "CPU s"))
    }
    return row | {
        f"{side} {figure}": median(run[figure] for run in runs[side])
        for figure in pairs[0][0]
        for side in sides
        if figure != "CPU s"
    }


def run(args: Namespace) -> None:
    for corpus in options.corpus_names(args, ["20ng"]):
        split = corpora.split(corpora.load(args.data, corpus))
        for peer in args.peers:
            if not find_spec(peer):
                print(f"{peer} is not installed, so it is left out")
                continue
            for n_topics in args.topics:
                cell = {"corpus": corpus, "K": n_topics, "peer": peer}
                cell |= {"sweeps": args.lda_sweeps} if peer == "lda" else {}
                Table(args.out, "adapters").add(cell, compare(peer, split, n_topics, args))
