"""Measure brisklda beside its peers. Raw JSON and Markdown tables go to the output folder."""

from __future__ import annotations

import logging
from argparse import ArgumentParser
from pathlib import Path

from bench import (
    adapters,
    coherence,
    curves,
    doors,
    memory,
    quality,
    ranks,
    scale,
    shapes,
    speed,
    texts,
    threads,
    transform,
)
from bench.runs import OUT

SUBCOMMANDS = (
    speed,
    threads,
    curves,
    transform,
    memory,
    shapes,
    quality,
    scale,
    ranks,
    texts,
    adapters,
    coherence,
    doors,
)


def main() -> None:
    parser = ArgumentParser(prog="python -m bench", description=__doc__)
    subcommands = parser.add_subparsers(required=True, metavar="SUBCOMMAND")
    for module in SUBCOMMANDS:
        about = (module.__doc__ or "").partition("\n")[0]
        name = module.__name__.removeprefix("bench.")
        command = subcommands.add_parser(name, help=about, description=module.__doc__)
        command.add_argument(
            "--data",
            type=Path,
            metavar="FOLDER",
            help="holds a folder for each corpus, with its bow.npz (default: generate a corpus)",
        )
        command.add_argument("--corpora", nargs="+", metavar="NAME", help="folders within --data")
        command.add_argument("--out", type=Path, default=OUT, help="default: bench/out")
        module.add_options(command)
        command.set_defaults(run=module.run)
    args = parser.parse_args()
    if args.corpora and not args.data:
        parser.error("--corpora names folders within --data, so give --data too")
    logging.basicConfig(level=logging.ERROR)  # or lda switches on every library's messages
    try:
        args.run(args)
    except FileNotFoundError as error:
        parser.error(f"{error.filename} does not exist; check --data and --corpora")
    print(f"The tables are in {args.out}")


if __name__ == "__main__":
    main()
