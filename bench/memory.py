"""The peak memory that a fit adds to a fresh process, and growth with ten times the tokens.

The matrix is loaded beforehand; each contender's own copy of the documents counts. Linux only.
"""

from __future__ import annotations

import re
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from bench import corpora, options
from bench.contenders import CONTENDERS, installed, prime
from bench.corpora import Dataset
from bench.isolate import fresh_processes
from bench.records import Row, Table
from bench.runs import Settings


def add_options(parser: ArgumentParser) -> None:
    options.add_choices(parser, "--parts", ["peak", "growth"])
    options.add_number(parser, "--topics", [100, 1000], "numbers of topics")
    options.add_number(parser, "--threads", [1, 2], "numbers of threads")
    options.add_sweeps(parser, "5")
    options.add_number(parser, "--repeats", 1, "runs of the whole corpus, for the growth")


def status_mb(field: str) -> float:
    [kib] = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kib) * 1024 / 1e6


def fit_here(contender: str, data: Dataset, settings: Settings) -> tuple[float, float]:
    prime(contender)
    Path("/proc/self/clear_refs").write_text("5")  # the peak starts again from the present size
    before = status_mb("VmRSS")
    seconds = CONTENDERS[contender](data, settings).seconds
    return seconds, status_mb("VmHWM") - before


def seconds_and_mb(contender: str, data: Dataset, settings: Settings) -> tuple[float, float]:
    # Without the threshold, glibc could serve the fit from freed blocks that are still resident.
    with fresh_processes(MALLOC_MMAP_THRESHOLD_="131072") as process:
        return process.submit(fit_here, contender, data, settings).result()


def peak(data: Dataset, settings: Settings, peers: list[str]) -> Row:
    row = {"brisklda MB": seconds_and_mb("brisklda", data, settings)[1]}
    for peer in peers:  # a dense sampler has allocated everything by its first sweep
        row[f"{peer} MB"] = seconds_and_mb(peer, data, replace(settings, sweeps=1))[1]
        row[f"share of {peer}'s"] = row["brisklda MB"] / row[f"{peer} MB"]
    return row


def growth(data: Dataset, settings: Settings, repeats: int) -> Row:
    tenth = data.sample(data.n_tokens // 10)
    # Ten runs of the tenth meet as much of the machine's noise as one of the whole.
    sizes, ratios = [tenth] * 5 + [data] + [tenth] * 5, []
    for _ in range(repeats):
        runs = [seconds_and_mb("brisklda", size, settings) for size in sizes]
        ratios.append(np.divide(runs.pop(5), np.mean(runs, axis=0)))
    time, memory = np.median(ratios, axis=0)
    return {"token ratio": data.n_tokens / tenth.n_tokens, "time ratio": time, "MB ratio": memory}


def run(args: Namespace) -> None:
    if sys.platform != "linux":
        raise SystemExit("the memory benchmark reads /proc, so it needs Linux")
    peers = installed(["tomotopy"])
    for corpus in options.corpus_names(args, ["wiki"]):
        data = corpora.load(args.data, corpus)
        for n_topics, threads in product(args.topics, args.threads):
            settings = Settings(n_topics, options.sweeps_for(args, corpus), threads)
            cell = {"corpus": corpus, "K": n_topics, "threads": threads}
            if "peak" in args.parts:
                Table(args.out, "memory-peak").add(cell, peak(data, settings, peers))
            if "growth" in args.parts:
                Table(args.out, "memory-growth").add(cell, growth(data, settings, args.repeats))
