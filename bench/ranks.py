"""One-thread MPI ranks against one rank, with the bytes exchanged and the time to apply them."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from statistics import median
from typing import Any

from bench import corpora, options
from bench.records import Row, Table
from bench.runs import seconds_of


def add_options(parser: ArgumentParser) -> None:
    options.add_number(parser, "--topics", [100, 1000], "numbers of topics")
    options.add_number(parser, "--ranks", 2, "number of ranks")
    options.add_number(parser, "--sweeps", 30, "sweeps")
    options.add_number(parser, "--repeats", 3, "runs of each")


def phases(model: Any) -> Row:
    """One more sweep, a round at a time, with a clock on either side of each exchange."""
    from brisklda import _core

    with model.reading() as fitted:
        chain = fitted.chain()
    totals = dict.fromkeys(["sampling ns", "exchange ns", "applying ns", "bytes"], 0.0)
    times = []

    def exchange(*changes: Any) -> Any:
        times.append(time.perf_counter_ns())
        chain.machine.cluster.comm.Barrier()  # waiting for a slower rank is not the exchange
        times.append(time.perf_counter_ns())
        joined = chain.machine.cluster.exchange(*changes)
        times.append(time.perf_counter_ns())
        totals["bytes"] += sum(part.nbytes for part in joined)
        return joined

    for _ in range(chain.n_rounds):
        began = time.perf_counter_ns()
        chain.core.run(_core.Pass.RESAMPLE, 1, exchange)
        totals["applying ns"] += time.perf_counter_ns() - times[-1]
        totals["exchange ns"] += times[-1] - times[-2]
        totals["sampling ns"] += times[-3] - began
    return {name: total / chain.corpus.n_tokens for name, total in totals.items()}


def rank_main(path: str, n_topics: int, sweeps: int) -> None:
    from mpi4py.MPI import COMM_WORLD

    import brisklda

    alpha = 0.05 if n_topics >= 1000 else 0.1
    model = brisklda.LDA(n_topics, sweeps, alpha, 0.01, 1, n_threads=1, warm_up=False)
    comm = COMM_WORLD if COMM_WORLD.size > 1 else None
    COMM_WORLD.Barrier()
    row = {"s": seconds_of(lambda: model.fit(brisklda.Corpus.read(path), comm=comm))}
    row |= phases(model) if comm else {}
    if COMM_WORLD.rank == 0:
        print(json.dumps(row))


def launch(n_ranks: int, *arguments: object) -> Row:
    command = ["mpiexec", "-n", n_ranks, sys.executable, "-m", __name__, *arguments]
    return json.loads(subprocess.check_output(list(map(str, command))))


def run(args: Namespace) -> None:
    import brisklda

    if not shutil.which("mpiexec"):
        raise SystemExit("this needs mpiexec and mpi4py: pip install mpich mpi4py")
    table = Table(args.out, "ranks")
    for name in options.corpus_names(args, ["wiki"]):
        with tempfile.TemporaryDirectory(dir=args.out) as folder:
            path = Path(folder) / "corpus.bldc"
            brisklda.Corpus.from_matrix(corpora.load(args.data, name).counts).save(path)
            for n_topics in args.topics:
                pairs = [
                    [launch(n, path, n_topics, args.sweeps) for n in (1, args.ranks)]
                    for _ in range(args.repeats)
                ]
                row = {"x one rank": median(one["s"] / many["s"] for one, many in pairs)}
                row |= {key: median(many[key] for _, many in pairs) for key in pairs[0][1]}
                cell = {"corpus": name, "K": n_topics, "ranks": args.ranks, "sweeps": args.sweeps}
                table.add(cell, row)


if __name__ == "__main__":
    rank_main(sys.argv[1], *map(int, sys.argv[2:]))
