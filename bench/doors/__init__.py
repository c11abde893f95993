"""Every public function, adapter and command, on a small and a large input, beside its peer.

The small input is a twentieth of the large one. brisklda and its peer take turns, each call on a
model that has worked out no result yet. Times and ratios are medians.
"""

from __future__ import annotations

import gc
import os
import re
import tempfile
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

import numpy as np

from bench import corpora, options
from bench.contenders import installed
from bench.records import Row, Table, ratios
from bench.runs import seconds_of

if TYPE_CHECKING:
    from bench.doors.inputs import Door, Inputs, Prepare

SHRINK = 20
FEWEST_TURNS, MOST_TURNS, ENOUGH_SECONDS = 3, 15, 1.0
NOTICEABLE_MS = 5  # below it, growth is the noise of a tiny time


def add_options(parser: ArgumentParser) -> None:
    options.add_number(parser, "--topics", 40, "the number of topics")
    options.add_number(parser, "--sweeps", 50, "of every fit that takes a number of sweeps")
    parser.add_argument("--only", default="", metavar="REGEX", help="the doors to time")
    parser.add_argument("--no-peers", action="store_true", help="time brisklda alone")


def seconds_apart(call: Callable[[], object]) -> float:
    """The call pays for its own garbage and its own writes alone.

    The collector would otherwise go through the inputs of every door, and flushing one file would
    wait for whatever the last call left unwritten.
    """
    os.sync()
    gc.freeze()
    try:
        return seconds_of(call)
    finally:
        gc.unfreeze()


def take_turns(sides: list[Prepare], inputs: Inputs) -> np.ndarray:
    """Milliseconds, with a row for each side. A side gives the call to time, and is not timed."""
    turns: list[list[float]] = []
    while len(turns) < FEWEST_TURNS or (len(turns) < MOST_TURNS and np.sum(turns) < ENOUGH_SECONDS):
        turns.append([seconds_apart(prepare(inputs)) for prepare in sides])
    return 1e3 * np.transpose(turns)


def measure(door: Door, small: Inputs, large: Inputs, peers: Iterable[str]) -> Row:
    sides = [door.ours, door.theirs] if door.theirs and door.needs in peers else [door.ours]
    times = {"small": take_turns(sides, small), "large": take_turns(sides, large)}
    row: Row = {f"{size} ms": median(ms[0]) for size, ms in times.items()}
    row["growth"] = row["large ms"] / row["small ms"] * small.data.n_tokens / large.data.n_tokens
    if len(sides) > 1:
        row["peer"] = door.peer
        row |= {f"peer {size} ms": median(ms[1]) for size, ms in times.items()}
        row |= {f"x peer, {size}": median(ms[1] / ms[0]) for size, ms in times.items()}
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
