"""Inference on held-out documents: a batch against scikit-learn, and one document alone."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial
from statistics import median
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import digamma

from bench import corpora, options, scoring
from bench.contenders import brisklda_model, installed, sklearn_model
from bench.records import Row, Table
from bench.runs import Settings, seconds_of


def add_options(parser: ArgumentParser) -> None:
    options.add_number(parser, "--topics", [100], "numbers of topics")
    options.add_number(parser, "--threads", [1, 2], "numbers of threads")
    options.add_sweeps(parser, "200")
    options.add_number(parser, "--repeats", 5, "timed calls on the batch")


def sklearn_twin(model: Any, documents: sparse.csr_matrix, settings: Settings) -> Any:
    """scikit-learn with the same topics, so that both solve the same problem."""
    twin = sklearn_model(replace(settings, sweeps=1)).fit(documents[:10])
    twin.components_ = weights = model.topic_word_counts_ + settings.eta
    twin.exp_dirichlet_component_ = np.exp(digamma(weights) - digamma(weights.sum(axis=1))[:, None])
    return twin


def batch(models: dict[str, Any], documents: sparse.csr_matrix, repeats: int) -> Row:
    observed, scored = scoring.halves(documents)
    ours = models["brisklda"]
    perplexity = partial(scoring.perplexity_of, scored, topic_word=ours.topic_word_)
    # Scoring comes first, which also starts any worker processes before the clock does.
    scores = {name: perplexity(model.transform(observed)) for name, model in models.items()}
    long_run = perplexity(ours.transform(observed, n_iter=1000))
    times = [
        [seconds_of(partial(model.transform, documents)) for model in models.values()]
        for _ in range(repeats)
    ]
    rates = dict(zip(models, documents.shape[0] / np.median(times, axis=0), strict=True))
    row = {f"{name} documents/s": rate for name, rate in rates.items()}
    for peer, name in enumerate(list(models)[1:], 1):
        row[f"x {name}"] = median(turn[peer] / turn[0] for turn in times)
    row |= {f"{name} perplexity": score for name, score in scores.items()}
    return row | {"% above 1,000 sweeps": 100 * (scores["brisklda"] / long_run - 1)}


def latency_ms(model: Any, document: sparse.csr_matrix) -> float:
    return 1e3 * median(seconds_of(lambda: model.transform(document)) for _ in range(300))


def widened(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    """The same documents in a vocabulary ten times the size."""
    shape = counts.shape[0], 10 * counts.shape[1]
    return sparse.csr_matrix((counts.data, counts.indices, counts.indptr), shape)


def single(model: Any, wide_model: Any, documents: sparse.csr_matrix) -> Row:
    row = np.argsort(corpora.row_lengths(documents))[documents.shape[0] // 2]
    document = documents[row]
    return {
        "tokens": int(document.sum()),
        "ms": latency_ms(model, document),
        "ms with 10x the vocabulary": latency_ms(wide_model, widened(document)),
        "same bits as in a batch": np.array_equal(
            model.transform(document)[0], model.transform(documents)[row]
        ),
    }


def run(args: Namespace) -> None:
    peers = installed(["scikit-learn"])
    for corpus in options.corpus_names(args, ["20ng"]):
        split = corpora.split(corpora.load(args.data, corpus))
        documents = split.held_out
        for n_topics in args.topics:
            settings = Settings(n_topics, options.sweeps_for(args, corpus), max(args.threads))
            model = brisklda_model(settings).fit(split.train.counts)
            wide_model = brisklda_model(settings).fit(widened(split.train.counts))
            for threads in args.threads:
                model.n_threads = wide_model.n_threads = threads
                cell = {"corpus": corpus, "K": n_topics, "threads": threads}
                models = {"brisklda": model}
                for peer in peers:
                    models[peer] = sklearn_twin(
                        model, documents, replace(settings, threads=threads)
                    )
                figures = {"documents": documents.shape[0]} | batch(models, documents, args.repeats)
                Table(args.out, "transform-batch").add(cell, figures)
                Table(args.out, "transform-one").add(cell, single(model, wide_model, documents))
