"""Coherence of the same topics in the same token lists, against gensim.

A corpus's raw.jsonl.gz gives the words their order; without one they are shuffled. Each contender
starts from the lists of words, and gensim is given its dictionary ready-made.
"""

from __future__ import annotations

import time
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench import corpora, options
from bench.contenders import brisklda_model, installed
from bench.records import Table
from bench.runs import Settings


def add_options(parser: ArgumentParser) -> None:
    options.add_number(parser, "--topics", [100], "numbers of topics")
    options.add_choices(parser, "--measures", ["c_npmi", "c_uci", "u_mass", "c_v"])
    options.add_number(parser, "--repeats", 3, "timed calls of each contender, in turn")


def token_lists(folder: Path | None, name: str) -> list[list[str]]:
    from brisklda import Corpus

    if folder and (path := folder / name / "raw.jsonl.gz").exists():
        corpus = Corpus.read(path)
        return [corpus.words(d) for d in range(len(corpus))]
    rng = np.random.default_rng(0)
    return [rng.permutation(words).tolist() for words in corpora.load(folder, name).texts()]


def gensim_coherence(topics: Any, texts: Any, dictionary: Any, measure: str) -> list[float]:
    from gensim.models import CoherenceModel

    return CoherenceModel(
        topics=topics, texts=texts, dictionary=dictionary, coherence=measure, topn=10, processes=1
    ).get_coherence_per_topic()


def run(args: Namespace) -> None:
    if not installed(["gensim"]):
        return
    from gensim.corpora import Dictionary

    for name in options.corpus_names(args, ["20ng"]):
        texts = token_lists(args.data, name)
        dictionary = Dictionary(texts)
        for n_topics in args.topics:
            model = brisklda_model(Settings(n_topics, 50)).fit(texts)
            for measure in args.measures:
                calls = {
                    "gensim": partial(
                        gensim_coherence, model.top_words(), texts, dictionary, measure
                    ),
                    "brisklda": partial(model.coherence, texts, measure),
                    "brisklda on its Corpus": partial(model.coherence, None, measure),
                }
                times, scores = {who: [] for who in calls}, {}
                for _ in range(args.repeats):
                    for who, call in calls.items():
                        start = time.process_time()
                        scores[who] = call()
                        times[who].append(time.process_time() - start)
                figures = {f"{who}, CPU s": float(np.median(times[who])) for who in calls}
                figures["x gensim"] = figures["gensim, CPU s"] / figures["brisklda, CPU s"]
                figures["largest difference"] = np.abs(scores["gensim"] - scores["brisklda"]).max()
                cell = {"corpus": name, "K": n_topics, "measure": measure}
                Table(args.out, "coherence").add(cell, figures)
