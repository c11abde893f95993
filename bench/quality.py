"""Topics at default settings, against tomotopy and MALLET with their priors learned.

Parts: "scores" is held-out perplexity, NPMI and agreement with labels, as means over seeds (the
peers' scores are kept for the next command); "priors" is the time that learning the priors adds;
"pymc" is a general-purpose sampler on a small generated corpus.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial
from statistics import mean

import numpy as np

from bench import corpora, options, scoring
from bench.contenders import CONTENDERS, installed, prime, time_of
from bench.corpora import Dataset, Split
from bench.records import Records, Row, Table, run_key
from bench.runs import Settings


def add_options(parser: ArgumentParser) -> None:
    options.add_choices(parser, "--parts", ["scores", "priors", "pymc"])
    options.add_choices(parser, "--peers", ["tomotopy", "MALLET"])
    options.add_number(parser, "--topics", 0, "number of topics (default: 20, or 50 for nips)")
    options.add_number(parser, "--threads", 2, "brisklda's threads; the peers get one")
    options.add_number(parser, "--n-iter", [], "brisklda's sweeps (default: its own default)")
    options.add_sweeps(parser, "1000 small=300")
    options.add_number(parser, "--seeds", 3, "seeds")
    options.add_number(parser, "--repeats", 3, "timed runs for the cost of learning priors")


def scores(contender: str, split: Split, settings: Settings) -> Row:
    fit = CONTENDERS[contender](split.train, settings)
    topic_word, alpha = fit.topics()
    return {
        "seconds": fit.seconds,
        "perplexity": scoring.perplexity(split.held_out, topic_word, alpha),
        "NPMI": scoring.npmi(split.whole.counts, topic_word),
        "NMI": scoring.label_agreement(split.whole, topic_word, alpha),
    }


def over_seeds(args: Namespace, contender: str, split: Split, settings: Settings) -> Row:
    records, runs = Records(args.out / "quality-runs.jsonl"), []
    for seed in range(args.seeds):
        seeded = replace(settings, seed=seed + 1)
        key, work = (
            run_key(contender, split.train, seeded),
            partial(scores, contender, split, seeded),
        )
        runs.append(records.measure(key, work, reuse=contender != "brisklda"))
    row: Row = {"seeds": args.seeds}
    for figure in "perplexity", "NPMI", "NMI":
        values = [run[figure] for run in runs if run[figure] is not None]
        if values:
            row |= {figure: mean(values), f"{figure} range": max(values) - min(values)}
    return row


def cost_of_priors(data: Dataset, settings: Settings, repeats: int) -> Row:
    both = replace(settings, learn_priors=False), settings
    runs = [[time_of("brisklda", data, choice) for choice in both] for _ in range(repeats)]
    fixed, learned = np.median(runs, axis=0)
    return {"fixed s": fixed, "learned s": learned, "% added": 100 * (learned / fixed - 1)}


def against_pymc(args: Namespace) -> None:
    split = corpora.split(corpora.generate("small", [60] * 96, 100))
    settings = Settings(5, options.sweeps_for(args, "small"), alpha=0.5, eta=0.5)
    prime("brisklda")
    for contender in "brisklda", "PyMC":
        figures = {"sweeps or draws": settings.sweeps} | scores(contender, split, settings)
        Table(args.out, "quality-pymc").add({"contender": contender}, figures)


def run(args: Namespace) -> None:
    import brisklda

    peers = installed(args.peers) if "scores" in args.parts else []
    names = options.corpus_names(args, ["20ng", "nips", "sotu", "titles"])
    for corpus in names if {"scores", "priors"} & set(args.parts) else []:
        split = corpora.split(corpora.load(args.data, corpus))
        n_topics = args.topics or (50 if corpus == "nips" else 20)
        theirs = Settings(n_topics, options.sweeps_for(args, corpus), learn_priors=True)
        ours = [
            replace(theirs, sweeps=n_iter, threads=args.threads)
            for n_iter in args.n_iter or [brisklda.LDA().n_iter]
        ]
        cell = {"corpus": corpus, "K": n_topics}
        entries = [(peer, theirs) for peer in peers] + [("brisklda", choice) for choice in ours]
        for contender, settings in entries if "scores" in args.parts else []:
            Table(args.out, "quality-scores").add(
                cell | {"contender": contender, "sweeps": settings.sweeps},
                over_seeds(args, contender, split, settings),
            )
        if "priors" in args.parts:
            Table(args.out, "quality-priors").add(
                cell | {"threads": args.threads, "sweeps": ours[0].sweeps},
                cost_of_priors(split.train, ours[0], args.repeats),
            )
    if "pymc" in args.parts and installed(["PyMC"]):
        against_pymc(args)
