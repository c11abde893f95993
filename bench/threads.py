"""The gain from more threads, beside what the machine gives to as many separate fits.

Separate one-thread fits that run at once never wait for each other, so their gain shows how much
the cores get in each other's way. Each figure is a median of ratios between runs taken in turn.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from statistics import harmonic_mean

import numpy as np

from bench import corpora, options
from bench.contenders import time_of, times_at_once
from bench.corpora import Dataset
from bench.records import Row, Table, ratios
from bench.runs import Settings, ns_per_token
from bench.speed import EVERY_K, OURS, alpha_for


def add_options(parser: ArgumentParser) -> None:
    options.add_number(parser, "--topics", EVERY_K[1], "numbers of topics")
    options.add_number(parser, "--threads", 2, "the number of threads to compare with one")
    options.add_sweeps(parser, "50 wiki=10")
    options.add_number(parser, "--repeats", 5, "turns in a cell")


def gains(data: Dataset, settings: Settings, repeats: int) -> Row:
    name, alone = OURS["equal"], replace(settings, threads=1)
    turns = [
        (
            time_of(name, data, settings),
            time_of(name, data, alone),
            harmonic_mean(times_at_once(settings.threads, name, data, alone)) / settings.threads,
        )
        for _ in range(repeats)
    ]
    shared, one, separate = np.transpose(turns)
    return {
        "one thread ns": ns_per_token(float(np.median(one)), data, settings.sweeps),
        "x one thread": float(np.median(one / shared)),
        "x one thread, as separate fits": float(np.median(one / separate)),
    }


def run(args: Namespace) -> None:
    table = Table(args.out, "threads", ratios)
    for corpus in options.corpus_names(args, EVERY_K[0]):
        data, sweeps = corpora.load(args.data, corpus), options.sweeps_for(args, corpus)
        for n_topics in args.topics:
            settings = Settings(n_topics, sweeps, args.threads, alpha=alpha_for(n_topics))
            cell = {"corpus": corpus, "K": n_topics, "threads": args.threads}
            table.add(cell, {"sweeps": sweeps} | gains(data, settings, args.repeats))
