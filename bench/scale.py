"""Corpora on disk: a billion tokens, and a run past 2^31 tokens under a cap on memory.

Parts: "billion" compares tokens per second at K=1000 with an ordinary corpus; "capped" trains a
corpus several times the size of the process's data limit, and checks its totals. Linux only. The
two need 13 and 16 GB free in the output folder.
"""

from __future__ import annotations

import os
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench import corpora, options
from bench.isolate import fresh_processes
from bench.memory import status_mb
from bench.records import Row, Table

N_WORDS, N_THEMES, LENGTH = 500_000, 1000, 250
CHUNK_DOCUMENTS = 1000


def add_options(parser: ArgumentParser) -> None:
    options.add_choices(parser, "--parts", ["billion", "capped"])
    options.add_number(parser, "--threads", 2, "number of threads")
    options.add_number(parser, "--sweeps", 3, "sweeps")
    options.add_number(parser, "--cap", 2000, "the cap on memory, in MB")
    options.add_number(parser, "--shrink", 1, "divide the generated corpora by this")


def zipf_chunks(n_tokens: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Word r has probability 1 / (r + 10), near enough, and a document has three themes.

    Past the commonest words, every word belongs to one theme: its number modulo N_THEMES.
    """
    rng = np.random.default_rng(0)
    for _ in range(-(-n_tokens // (CHUNK_DOCUMENTS * LENGTH))):
        uniform = rng.random((CHUNK_DOCUMENTS, LENGTH), np.float32)
        words = (10 * np.exp(uniform * np.float32(np.log(N_WORDS / 10))) - 10).astype(np.int32)
        themes = rng.integers(N_THEMES, size=(CHUNK_DOCUMENTS, 3), dtype=np.int32)
        themed = words - words % N_THEMES + themes[:, np.arange(LENGTH) % 3]
        yield np.where(words < N_THEMES, words, themed).ravel(), np.full(CHUNK_DOCUMENTS, LENGTH)


def write_generated(path: Path, n_tokens: int) -> None:
    from brisklda.corpus.file_writer import write_corpus
    from brisklda.corpus.sequences import Numbered
    from brisklda.corpus.stream import Chunk, Stream

    chunks = (Chunk(*chunk) for chunk in zipf_chunks(n_tokens))
    write_corpus(path, Stream(chunks, 0, 0, Numbered(N_WORDS), named=False))


def train(path: Path, n_topics: int, args: Namespace, cap: int | None = None) -> Row:
    """The start is the set-up and the pass that places the tokens."""
    import resource

    import brisklda
    from brisklda.sampler.table import word_totals

    if cap:
        resource.setrlimit(resource.RLIMIT_DATA, (cap * 10**6,) * 2)
    settings = {"n_threads": args.threads, "warm_up": False, "progress": False}
    model = brisklda.LDA(n_topics, 0, 0.05, 0.01, 1, **settings)
    began = time.perf_counter()
    corpus = brisklda.Corpus.read(path)
    model.fit(corpus, scratch=path.parent)
    started = time.perf_counter()
    model.train(args.sweeps)
    seconds, resident = time.perf_counter() - started, status_mb("RssAnon")
    with model.reading() as fitted:
        exact = np.array_equal(word_totals(fitted.counts), corpus.word_counts())
        exact &= int(fitted.totals.sum()) == corpus.n_tokens
    return {
        "tokens": f"{corpus.n_tokens:,}",
        "file MB": os.path.getsize(path) / 1e6,
        "cap MB": cap,
        "MB not backed by files": resident,
        "start s": started - began,
        "sweeps": args.sweeps,
        "million tokens/s": corpus.n_tokens * args.sweeps / seconds / 1e6,
        "exact totals": exact,
    }


def run(args: Namespace) -> None:
    import brisklda

    def measure(name: str, n_topics: int, cap: int | None = None) -> None:
        with fresh_processes() as process:
            row = process.submit(train, path, n_topics, args, cap).result()
        table.add({"corpus": name, "K": n_topics, "threads": args.threads}, row)

    table = Table(args.out, "scale")
    with tempfile.TemporaryDirectory(dir=args.out) as folder:
        path = Path(folder) / "corpus.bldc"
        if "billion" in args.parts:
            for name in options.corpus_names(args, ["wiki"]):
                brisklda.Corpus.from_matrix(corpora.load(args.data, name).counts).save(path)
                measure(name, 1000)
            write_generated(path, 10**9 // args.shrink)
            measure("Zipf", 1000)
        if "capped" in args.parts:
            write_generated(path, 2_200_000_000 // args.shrink)
            measure("Zipf, capped", 20, args.cap)
