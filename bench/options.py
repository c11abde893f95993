"""The options that subcommands share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def sweeps_entry(text: str) -> tuple[str, int]:
    corpus, _, number = text.rpartition("=")
    return corpus, positive(number)


def add_number(parser: ArgumentParser, flag: str, default: int | list[int], about: str) -> None:
    """An option that takes a positive number, or several if its default is a list."""
    nargs = "+" if isinstance(default, list) else None
    about = f"{about} (default: {default})" if default else about
    parser.add_argument(flag, type=positive, nargs=nargs, default=default, metavar="N", help=about)


def add_choices(parser: ArgumentParser, flag: str, choices: Sequence[str]) -> None:
    parser.add_argument(flag, nargs="+", choices=choices, default=choices, help="default: all")


def add_sweeps(parser: ArgumentParser, default: str) -> None:
    parser.set_defaults(default_sweeps=[sweeps_entry(entry) for entry in default.split()])
    parser.add_argument(
        "--sweeps",
        type=sweeps_entry,
        nargs="+",
        default=[],
        metavar="[CORPUS=]N",
        help=f"for every corpus, or for the one named (default: {default})",
    )


def sweeps_for(args: Namespace, corpus: str) -> int:
    tables = dict(args.sweeps), dict(args.default_sweeps)
    return next(table[name] for table in tables for name in (corpus, "") if name in table)


def corpus_names(args: Namespace, default: Sequence[str]) -> Sequence[str]:
    return (args.corpora or default) if args.data else ["generated"]
