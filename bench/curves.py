"""Held-out perplexity against training time, for brisklda and every peer.

Each point is a fresh fit with twice the sweeps, or passes, of the one before.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bench import corpora, options, scoring
from bench.contenders import CONTENDERS, installed, prime
from bench.records import Row, Table
from bench.runs import Settings

FIRST_SWEEPS = dict.fromkeys(["tomotopy", "MALLET", "lda"], 8)
FIRST_SWEEPS |= dict.fromkeys(["scikit-learn", "scikit-learn, online", "gensim"], 1)


def add_options(parser: ArgumentParser) -> None:
    options.add_choices(parser, "--peers", list(FIRST_SWEEPS))
    options.add_number(parser, "--topics", 50, "number of topics")
    options.add_number(parser, "--threads", 1, "number of threads; lda has only one")
    options.add_sweeps(parser, "2048")
    options.add_number(parser, "--seconds", 10, "the longest fit to aim for")


def plot(curves: dict[str, list[Row]], title: str, path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator, NullFormatter

    figure = Figure(figsize=(8.5, 4.2), layout="constrained")
    axes = figure.subplots()
    for (name, points), marker in zip(curves.items(), "osD^v<P", strict=False):
        seconds, perplexities = ([p[column] for p in points] for column in ("s", "perplexity"))
        axes.plot(seconds, perplexities, marker=marker, label=name)
    axes.set(xscale="log", xlabel="training time (s)", title=title)
    axes.set_ylabel("held-out perplexity (lower is better)")
    axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_formatter=NullFormatter())
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    figure.savefig(path, dpi=130)


def run(args: Namespace) -> None:
    contenders = {"brisklda": 8} | {peer: FIRST_SWEEPS[peer] for peer in installed(args.peers)}
    prime("brisklda")
    for corpus in options.corpus_names(args, ["kos"]):
        split = corpora.split(corpora.load(args.data, corpus))
        stem = f"curves-{corpus}-{args.topics}-{args.threads}"
        table = Table(args.out, stem)
        most = options.sweeps_for(args, corpus)
        curves: dict[str, list[Row]] = {name: [] for name in contenders}
        next_sweeps = {name: min(sweeps, most) for name, sweeps in contenders.items()}
        while next_sweeps:
            for name, sweeps in list(next_sweeps.items()):
                fit = CONTENDERS[name](split.train, Settings(args.topics, sweeps, args.threads))
                perplexity = scoring.perplexity(split.held_out, *fit.topics())
                curves[name].append({"s": fit.seconds, "perplexity": perplexity})
                table.add({"contender": name, "sweeps": sweeps}, curves[name][-1])
                next_sweeps[name] *= 2
                if 2 * fit.seconds > args.seconds or 2 * sweeps > most:
                    del next_sweeps[name]
        threads = "1 thread" if args.threads == 1 else f"{args.threads} threads"
        plot(curves, f"{corpus}, {args.topics} topics, {threads}", args.out / f"{stem}.png")
