"""The commands and their options. This module imports nothing heavy."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

INPUT_HELP = (
    "CSV, TSV, Excel, JSON Lines, Parquet, one text per line, a folder of texts, counts "
    "(UCI, LDA-C, Matrix Market, .npz) or a prepared .bldc corpus"
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"brisklda: error: {message} (see {self.prog} --help)\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        import brisklda

        print(f"brisklda {brisklda.__version__}")
        parser.exit()


def parser() -> argparse.ArgumentParser:
    """The parser of the whole command line."""
    top = _Parser(
        prog="brisklda",
        description="Find the topics in a collection of texts.",
        **_examples("demo", "fit answers.xlsx --topics 20 --out results/", "fit --help"),
    )
    top.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, purpose: str, *examples: str) -> argparse.ArgumentParser:
        description = f"{purpose[0].upper()}{purpose[1:]}."
        one = commands.add_parser(
            name, help=purpose, description=description, **_examples(*examples)
        )
        one.add_argument("-q", "--quiet", action="store_true", help="print no progress")
        return one

    fit = command(
        "fit",
        "train a model, and write it with its tables and a report",
        "fit answers.xlsx --topics 20 --out results/",
        "fit papers/ --topics auto --phrases",
        "fit posts.jsonl.gz --text-column body --language de --by year",
        "fit corpus.bldc --topics 1000 --scratch /var/tmp",
    )
    fit.add_argument("input", type=Path, metavar="INPUT", help=INPUT_HELP)
    _training(fit, topics=10)
    _reading(fit)
    _text(fit)

    infer = command(
        "infer",
        "find the topics of new documents",
        "infer results/ new_answers.csv --out new_topics.csv",
    )
    _model(infer, "the new documents")
    _output(infer, "FILE", "the CSV file to write (default: standard output)")
    infer.add_argument(
        "--iterations", type=_whole(1), metavar="N", help="sweeps over each document"
    )
    _by(infer, "a column to copy into the table")
    _threads(infer)
    _scratch(infer)

    topics = command(
        "topics", "print a model's topics", "topics results/", "topics results/ --relevance 0.4"
    )
    _model(topics)
    topics.add_argument(
        "-n",
        "--words",
        type=_whole(1),
        default=10,
        metavar="N",
        help="words of each topic (default: 10)",
    )
    topics.add_argument(
        "--relevance",
        type=float,
        metavar="X",
        help="rank words from distinctive (0) to frequent (1, the default)",
    )

    evaluate = command(
        "evaluate",
        "print each topic's coherence, and the perplexity of held-out documents",
        "evaluate results/",
        "evaluate results/ held_out.csv --measure c_v",
    )
    _model(evaluate, "held-out documents, for perplexity", optional=True)
    evaluate.add_argument(
        "--measure",
        choices=["c_npmi", "c_uci", "c_v", "u_mass"],
        default="c_npmi",
        help="of coherence (default: c_npmi)",
    )
    _threads(evaluate)
    _scratch(evaluate)

    report = command(
        "report",
        "write a model's report again",
        "report results/ answers.xlsx --by region --out by_region.html",
    )
    _model(report, "the file that the model was trained on, for texts and columns", optional=True)
    _output(report, "FILE", "the page to write (default: report.html)", Path("report.html"))
    _page(report)
    _scratch(report)

    export = command("export", "write a model as MALLET's files", "export results/ --out mallet/")
    _model(export)
    _output(export, "FOLDER", "where to write them (default: mallet)", Path("mallet"))
    _scratch(export)

    prepare = command(
        "prepare",
        "turn any input into a corpus on disk, which fit need not hold in memory",
        "prepare articles.jsonl.gz --out corpus.bldc",
    )
    prepare.add_argument("input", type=Path, metavar="INPUT", help=INPUT_HELP)
    _output(prepare, "CORPUS", "the corpus to write (default: corpus.bldc)", Path("corpus.bldc"))
    _reading(prepare)
    _text(prepare)

    demo = command("demo", "fit the docstrings of Python's standard library", "demo --out demo/")
    _training(demo, topics=20)
    return top


def _examples(*lines: str) -> dict[str, Any]:
    epilog = "\n".join(["examples:", *(f"  brisklda {line}" for line in lines)])
    return {"epilog": epilog, "formatter_class": argparse.RawDescriptionHelpFormatter}


def _training(command: argparse.ArgumentParser, topics: int) -> None:
    _output(command, "FOLDER", "where to write the results (default: results)", Path("results"))
    _page(command)
    group = command.add_argument_group(
        "training", "After an interruption, the same command resumes."
    )
    add = group.add_argument
    add(
        "-k",
        "--topics",
        type=_or_auto(_whole(1)),
        default=topics,
        metavar="N",
        help=f"how many, or auto to choose by held-out perplexity (default: {topics})",
    )
    add("--iterations", type=_whole(0), metavar="N", help="sweeps over the corpus")
    add("--seed", type=_whole(0), default=0, metavar="N", help="one seed, one model (default: 0)")
    _threads(group)
    add(
        "--seed-words",
        type=Path,
        metavar="FILE",
        help="guides topics: a line 'name: word, word' for each",
    )
    for prior, whose in ("alpha", "a document's topics"), ("eta", "a topic's words"):
        add(
            f"--{prior}",
            type=_or_auto(_number),
            default="auto",
            metavar="X",
            help=f"the prior of {whose} (default: learned)",
        )
    again = group.add_mutually_exclusive_group().add_argument
    again(
        "--resume",
        action="store_true",
        help="train the finished model in --out further, up to --iterations",
    )
    again("--restart", action="store_true", help="discard an interrupted run's checkpoint")
    _scratch(group)
    add("--mpi", action="store_true", help="train on all the ranks that mpiexec started")


def _reading(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("reading").add_argument
    add("--text-column", metavar="NAME", help="the column of texts, if that is not obvious")
    add("--id-column", metavar="NAME", help="the column of ids, if that is not obvious")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--encoding", metavar="NAME", help="of a text file, such as cp1252")
    add("--vocabulary", type=Path, metavar="FILE", help="the words of a file of counts")


def _text(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("from texts to words").add_argument
    add(
        "--language",
        metavar="CODE",
        help="chooses the stop words; zh segments Chinese (default: en)",
    )
    add("--stop-words", type=Path, metavar="FILE", help="words to drop, besides the language's own")
    add("--keep-stop-words", action="store_true", help="keep the language's own stop words")
    add("--phrases", action="store_true", help="count pairs such as 'new york' as one word")
    for name, rule in ("min", "fewer"), ("max", "more"):
        add(
            f"--{name}-df",
            type=_or_auto(_number),
            metavar="N",
            help=f"drop words in {rule} documents than this number, or this share such as 0.5",
        )
    add("--max-words", type=_whole(1), metavar="N", help="keep only the most frequent words")


def _model(command: argparse.ArgumentParser, data: str = "", optional: bool = False) -> None:
    command.add_argument(
        "model", type=Path, metavar="MODEL", help="a model file, or the folder that fit wrote"
    )
    if data:
        command.add_argument(
            "input", type=Path, metavar="INPUT", nargs="?" if optional else None, help=data
        )
        _reading(command)


def _output(
    command: argparse.ArgumentParser, kind: str, what: str, default: Path | None = None
) -> None:
    command.add_argument("-o", "--out", type=Path, default=default, metavar=kind, help=what)
    command.add_argument("-f", "--force", action="store_true", help="replace earlier results")


def _page(command: argparse.ArgumentParser) -> None:
    _by(command, "a column to show topic shares by (default: those with a few large groups)")
    command.add_argument("--title", metavar="TEXT", help="of the report")


def _by(command: argparse.ArgumentParser, what: str) -> None:
    command.add_argument("--by", action="append", metavar="COLUMN", help=f"{what}; may be repeated")


def _threads(command: Any) -> None:
    command.add_argument(
        "--threads", type=_whole(1), metavar="N", help="the most to use (default: every core)"
    )


def _scratch(command: Any) -> None:
    command.add_argument(
        "--scratch", type=_folder, metavar="FOLDER", help="keep the tokens here, and not in memory"
    )


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {text!r}")
    return Path(text)


def _whole(least: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not text.strip().isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"expected a whole number from {least}, not {text!r}")
        return int(text)

    return convert


def _number(text: str) -> int | float:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected a number, not {text!r}") from None


def _or_auto(convert: Callable[[str], Any]) -> Callable[[str], Any]:
    return lambda text: "auto" if text.lower() == "auto" else convert(text)
