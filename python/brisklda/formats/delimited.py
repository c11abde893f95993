"""CSV and its kin: cells between commas, semicolons, tabs or bars."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from brisklda.formats.columns import names_ids, names_texts
from brisklda.formats.grid import Row
from brisklda.formats.text_files import first_lines, read_lines

_SEPARATORS = "\t;|,"  # Of two that fit equally well, the one rarer in prose comes first.
_ONE_COLUMN = "\x1f"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[\r\n]*', re.IGNORECASE)
_QUOTED = re.compile(r' *"([^"]*(?:""[^"]*)*)" *')


def rows(path: Path, encoding: str | None) -> Iterator[Row]:
    """The rows, each with the number of its first line."""
    csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))  # A cell may hold a book.
    sample = first_lines(path, encoding, newline="")
    hint = _EXCEL_HINT.fullmatch(sample[0]) if sample else None
    separator = hint[1] if hint else find_separator(sample) or _ONE_COLUMN
    skipped = 1 if hint else 0
    raw = islice(read_lines(path, encoding, newline=""), skipped, None)
    lines = (line.replace("\0", " ") for line in raw)  # so that a row of NULs is an empty one
    if separator == "\t" and _has_even_tabs(read_lines(path, encoding)):
        # Many programs write tabs and no quoting, so a text may start with a quote of its own.
        for number, line in enumerate(lines, 1 + skipped):
            yield number, list(map(_unquoted, line.rstrip("\r\n").split("\t")))
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1 + skipped
    try:
        for cells in reader:
            yield number, cells
            # A lone column is numbered by rows, since a gap there stands for an empty document.
            number = 1 + (number if separator == _ONE_COLUMN else reader.line_num + skipped)
    except csv.Error:
        raise ValueError(
            f"line {number:,} opens a quote that does not end with its cell; "
            'write a quote inside a quoted text as ""'
        ) from None


def find_separator(lines: list[str]) -> str | None:
    """The separator that cuts these lines into a table, if any does."""
    best = _best_cut(lines)
    return None if best is None else best.separator


def is_surely_table(lines: list[str]) -> bool:
    """Whether these lines are a table even though their file's name does not say so."""
    best = _best_cut(lines)
    return best is not None and best.even and (best.named or best.separator == "\t")


class _Cut(NamedTuple):
    """How well a separator fits. The better one compares greater."""

    named: bool  # The first row of the usual width has a usual name for texts or for ids.
    share: float  # of the rows, that have the usual width
    even: bool  # Nearly all do, below any title.
    separator: str


def _best_cut(lines: list[str]) -> _Cut | None:
    cuts = filter(None, (_cut(lines, separator) for separator in _SEPARATORS))
    return max(cuts, key=lambda cut: cut[:2], default=None)


def _cut(lines: list[str], separator: str) -> _Cut | None:
    """None if the separator is absent, or is only the punctuation of prose."""
    if separator not in (text := "".join(lines)):
        return None
    table: list[list[str]] = []
    with suppress(csv.Error):
        table.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    table = [row for row in table if "".join(row).strip()]
    widths = [len(row) for row in table]
    if max(widths, default=1) == 1 or (widths[0] == 1 and names_texts(table[0][0].strip())):
        return None
    width, times = Counter(width for width in widths if width > 1).most_common(1)[0]
    start = widths.index(width)
    named = any(names_texts(cell.strip()) or names_ids(cell.strip()) for cell in table[start])
    even = start < 30 and times > 1 and times >= 0.9 * (len(widths) - start)
    spaced = separator != "\t" and 10 * text.count(f"{separator} ") > 9 * text.count(separator)
    if spaced:
        first = next(line for line in lines if separator in line)
        fits = (even and (named or (start == 0 and times > 2))) or f"{separator} " not in first
    else:
        fits = even or named or start == 0 or widths[0] > 1
    mostly_cut = 2 * widths[start:].count(1) < len(widths) - start
    return _Cut(named, times / len(widths), even, separator) if fits and mostly_cut else None


def _has_even_tabs(lines: Iterable[str]) -> bool:
    """Whether every line has the same number of tabs, so that no cell spans lines."""
    counts = (line.count("\t") for line in lines if line.strip())
    first = next(counts, 0)
    return all(count == first for count in counts)


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
