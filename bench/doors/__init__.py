"""Every public function, adapter and command, on a small and a large input, beside its peer.

The small input is a twentieth of the large one. A time is the least of up to five calls, each on a
model that has worked out no result yet.
"""

from __future__ import annotations

import re
import tempfile
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from bench import corpora, options
from bench.contenders import installed
from bench.records import Row, Table, ratios
from bench.runs import seconds_of

SHRINK = 20
MOST_CALLS, ENOUGH_SECONDS = 5, 0.15
NOTICEABLE_MS = 5  # below it, growth is the noise of a tiny time


def add_options(parser: ArgumentParser) -> None:
    options.add_number(parser, "--topics", 40, "the number of topics")
    options.add_number(parser, "--sweeps", 50, "of every fit that takes a number of sweeps")
    parser.add_argument("--only", default="", metavar="REGEX", help="the doors to time")
    parser.add_argument("--no-peers", action="store_true", help="time brisklda alone")


def milliseconds(prepare, inputs, fewest_calls: int) -> float:
    """`prepare` gives the call to time, and is not timed itself."""
    times: list[float] = []
    while len(times) < fewest_calls or (len(times) < MOST_CALLS and sum(times) < ENOUGH_SECONDS):
        times.append(seconds_of(prepare(inputs)))
    return 1e3 * min(times)


def measure(door, small, large, peers: Iterable[str]) -> Row:
    """The first call on the small input pays for imports, so there is always a second."""
    ours = [milliseconds(door.ours, small, 2), milliseconds(door.ours, large, 1)]
    growth = ours[1] / ours[0] * small.data.n_tokens / large.data.n_tokens
    row = {"small ms": ours[0], "large ms": ours[1], "growth": growth}
    if door.theirs and door.needs in peers:
        theirs = [milliseconds(door.theirs, small, 2), milliseconds(door.theirs, large, 1)]
        row |= {"peer": door.peer, "peer small ms": theirs[0], "peer large ms": theirs[1]}
        row |= {"x peer, small": theirs[0] / ours[0], "x peer, large": theirs[1] / ours[1]}
    return row


def summary(rows: list[Row]) -> str:
    gaps = {
        "slower than the peer on the small input": lambda row: row.get("x peer, small", 1) < 1,
        "slower than the peer on the large input": lambda row: row.get("x peer, large", 1) < 1,
        "time per token over 1.5 times as high on the large input": lambda row: (
            row["growth"] > 1.5 and row["large ms"] > NOTICEABLE_MS
        ),
    }
    return ratios(rows) + "".join(
        f"- {gap}: {'; '.join(row['door'] for row in rows if has(row)) or 'none'}\n"
        for gap, has in gaps.items()
    )


def run(args: Namespace) -> None:
    # These import brisklda, which the other subcommands' fresh processes must do for themselves.
    from bench.doors import adapters, commands, native, public
    from bench.doors.inputs import Inputs

    warnings.simplefilter("ignore")
    doors = [*native.DOORS, *adapters.DOORS, *commands.DOORS]
    if missing := public.not_among(door.name for door in doors):
        print(f"These public names have no door yet: {', '.join(missing)}")
    doors = [door for door in doors if re.search(args.only, door.name)]
    peers = [] if args.no_peers else installed({door.needs for door in doors if door.theirs})
    for corpus in options.corpus_names(args, ["ap"]):
        data = corpora.load(args.data, corpus)
        with tempfile.TemporaryDirectory() as folder:
            small, large = (
                Inputs(part, args.topics, args.sweeps, Path(folder, name))
                for name, part in (("small", data.sample(data.n_tokens // SHRINK)), ("large", data))
            )
            table = Table(args.out, f"doors-{corpus}", summary)
            for door in doors:
                table.add({"door": door.name, "K": args.topics}, measure(door, small, large, peers))
        print(summary(table.records.results()))
