"""The package's public functions and commands, so that none is left out of the table unnoticed."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterable, Iterator

import brisklda
from brisklda import compat
from brisklda.cli.arguments import parser
from brisklda.compat import lda, mallet

# Methods for the package's own modules, and checks that do no work.
PLUMBING = {
    "reading",
    "contents",
    "from_stream",
    "stream",
    "chunks",
    "replace",
    "nonempty",
    "check_random_state",
}


def names() -> Iterator[str]:
    for module in brisklda, compat, mallet, lda.utils:
        yield from (name for name in module.__all__ if inspect.isfunction(getattr(module, name)))
    for cls in brisklda.LDA, brisklda.Corpus:
        yield from (name for name, _ in inspect.getmembers(cls, callable) if name[0] != "_")
    commands = next(action for action in parser()._actions if action.dest == "command")
    yield from (f"brisklda {command}" for command in commands.choices)


def not_among(doors: Iterable[str]) -> list[str]:
    text = "\n".join(doors)
    return [name for name in sorted(set(names()) - PLUMBING) if not re.search(rf"\b{name}\b", text)]
