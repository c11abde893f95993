"""The `fit` and `demo` commands."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from brisklda.cli import files
from brisklda.cli.console import Console, one_line
from brisklda.cli.listing import print_topics
from brisklda.cli.seed_file import read_seed_words
from brisklda.corpus import Corpus
from brisklda.corpus.summary import plural
from brisklda.formats.atomic import atomic_write
from brisklda.model import LDA, load
from brisklda.optional import need
from brisklda.report import groups, spreadsheets, summary
from brisklda.sampler.cluster import Cluster, cluster_of
from brisklda.sampler.machine import Machine
from brisklda.storage.checkpoint import Checkpoint

RESULTS = files.MODEL, "topics.csv", "doc_topics.csv", "report.html"
CHECKPOINT = "checkpoint.blda"
LISTED_TOPICS = 30
TABLE_WORDS = 20


def fit(args: Namespace, console: Console) -> None:
    """Train and write the results. With MPI every rank runs this, and rank 0 speaks and writes."""
    comm = need("mpi4py.MPI", "mpi").COMM_WORLD if args.mpi else None
    cluster = cluster_of(comm)
    first = cluster.number == 0
    console.silent = not first
    with cluster.together(one_line):
        corpus, settings = _inputs(args, console, cluster)
        with _folder(args, console) if first else nullcontext():
            n_topics = cluster.agree(_n_topics(args, corpus, settings, console) if first else 0)
            settings |= files.given(args, n_iter="iterations")
            model = LDA(n_topics, **settings, progress=not args.quiet)
            console.say(f"Fitting {plural(n_topics, 'topic')} in {plural(model.n_iter, 'sweep')}")
            model.fit(corpus, checkpoint=args.out / CHECKPOINT, scratch=args.scratch, comm=comm)
            if first:
                _write_results(model, corpus, args, console)


def demo(args: Namespace, console: Console) -> None:
    """`fit`, on a file of docstrings that is left among the results as an example of an input."""
    from brisklda.cli.docstrings import standard_library

    if args.mpi:
        raise ValueError("the demo runs in one process; use --mpi with fit")
    source = args.out / "docstrings.jsonl"
    files.claim(args, source, *(args.out / name for name in RESULTS), replace=_continues(args))
    args.out.mkdir(parents=True, exist_ok=True)
    with atomic_write(source) as temporary:
        temporary.write_text("".join(f"{json.dumps(record)}\n" for record in standard_library()))
    args.input, args.title = source, args.title or "Topics in Python's standard library"
    fit(args, console)


def _continues(args: Namespace) -> bool:
    """A checkpoint lasts until all results are written, so any that lie beside it may go."""
    return args.resume or (not args.restart and (args.out / CHECKPOINT).exists())


def _inputs(args: Namespace, console: Console, cluster: Cluster) -> tuple[Corpus, dict[str, Any]]:
    """The corpus and the arguments of `LDA`. Rank 0 goes first, so a fault is told only once."""
    if cluster.number:
        cluster.agree(None)
    else:
        files.claim(args, *(args.out / name for name in RESULTS), replace=_continues(args))
    settings = files.given(args, "alpha", "eta", random_state="seed", n_threads="threads")
    if args.seed_words:
        settings["seed_words"] = read_seed_words(args.seed_words)
    corpus = files.read_corpus(args, console).nonempty()
    groups.chosen_columns(corpus.metadata, args.by or ())
    if not cluster.number:
        cluster.agree(None)
    return corpus, settings


@contextmanager
def _folder(args: Namespace, console: Console) -> Iterator[None]:
    """The output folder with the checkpoint to start from. A refusal leaves it as it was."""
    checkpoint, saved, new = args.out / CHECKPOINT, args.out / files.MODEL, not args.out.exists()
    start = saved if args.resume and not checkpoint.exists() else checkpoint
    if args.restart:
        checkpoint.unlink(missing_ok=True)
    elif start == saved:
        # As a checkpoint, the model is held to the same documents and settings as any other.
        with load(saved, scratch=args.scratch).reading() as old:
            Checkpoint(checkpoint, old.corpus, old.recipe, old.priors, Machine()).save(old)
    if checkpoint.exists():
        console.say(f"Resuming from {start}")
    args.out.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except KeyboardInterrupt:
        raise KeyboardInterrupt("; the same command resumes" * checkpoint.exists()) from None
    except ValueError as error:
        reason, refused, _ = str(error).partition("; delete it or name another file")
        if not refused:
            raise
        if start == saved:
            checkpoint.unlink()
        way = "--force in place of --resume" if start == saved else "--restart"
        reason = reason.replace(str(checkpoint), str(start))
        raise ValueError(f"{reason}; to start anew, use {way}") from None
    finally:
        if new and not any(args.out.iterdir()):
            args.out.rmdir()


def _n_topics(args: Namespace, corpus: Corpus, settings: dict[str, Any], console: Console) -> int:
    if args.topics != "auto":
        return args.topics
    from brisklda.selection import select_topics

    console.say("Choosing the number of topics")
    selection = select_topics(corpus, **settings, progress=False)
    console.say(selection)
    return selection.best


def _write_results(model: LDA, corpus: Corpus, args: Namespace, console: Console) -> None:
    """No earlier result is replaced until all the new ones are whole."""
    title = args.title or f"Topics in {Path(args.input).absolute().name}"
    columns = groups.chosen_columns(corpus.metadata, args.by or ())
    with model.reading() as fitted, ExitStack() as stack:
        saved, topics, documents, page = (
            stack.enter_context(atomic_write(args.out / name)) for name in RESULTS
        )
        model.save(saved)
        coherences = summary.coherences(fitted).tolist()
        rows = [
            {**record, "words": ", ".join(record["words"]), "coherence": coherence}
            for record, coherence in zip(
                summary.records(fitted, TABLE_WORDS), coherences, strict=True
            )
        ]
        files.write_csv(
            topics, spreadsheets.table(rows, "topic", "name", "share", "coherence", "words")
        )
        chunks = model.doc_topic_chunks()
        files.write_csv(
            documents, spreadsheets.doc_topics(corpus, chunks, fitted.n_topics, columns)
        )
        model.report(page, corpus, by=args.by, title=title)
        records, largest = summary.records(fitted, 8), summary.by_size(fitted)[:LISTED_TOPICS]
    (args.out / CHECKPOINT).unlink(missing_ok=True)
    if not args.quiet:
        print_topics([records[topic] for topic in largest], {})
        sys.stdout.flush()
    console.say(f"Wrote {', '.join(RESULTS)} in {args.out}; open {args.out / RESULTS[-1]}")
