"""Topics as lines of text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from brisklda.cli.console import printable


def print_topics(records: list[dict[str, Any]], columns: Mapping[str, Iterable[float]]) -> None:
    """Print a line for each of `summary.records`, with a figure from each of `columns`."""
    print("  ".join(["topic", " share", *columns, "words"]))
    for record, *values in zip(records, *columns.values(), strict=True):
        figures = (f"{value:{len(name)}.3f}" for name, value in zip(columns, values, strict=True))
        name = "" if record["name"] is None else f"{record['name']}: "
        words = printable(name + " ".join(record["words"])).replace("\n", " ")
        print("  ".join([f"{record['topic']:5}", f"{record['share']:6.1%}", *figures, words]))
