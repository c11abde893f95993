"""CSV and its kin: cells between commas, semicolons, tabs or bars."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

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
    lines = islice(read_lines(path, encoding, newline=""), skipped, None)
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
    fits = {separator: _fit(lines, separator) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] else None


def has_header(lines: list[str], separator: str) -> bool:
    """Whether an early row has the usual name for texts or for ids in a cell."""
    cells = (cell.strip() for row in _sample(lines, separator)[:10] if row[1:] for cell in row)
    return any(names_texts(cell) or names_ids(cell) for cell in cells)


def _sample(lines: list[str], separator: str) -> list[list[str]]:
    found: list[list[str]] = []
    with suppress(csv.Error):
        found.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    return [row for row in found if "".join(row).strip()]


def _fit(lines: list[str], separator: str) -> float:
    """The share of rows that have the usual width, and more for a header; 0 for mere prose."""
    table = _sample(lines, separator)
    widths = [len(row) for row in table]
    if max(widths, default=1) == 1 or (widths[0] == 1 and names_texts(table[0][0].strip())):
        return 0
    width, times = Counter(width for width in widths if width > 1).most_common(1)[0]
    share, start = times / len(widths), widths.index(width)
    if has_header(lines, separator) and 2 * widths.count(1) <= len(widths) + 2 * start:
        return 1 + share
    text = "".join(lines)
    spaced = separator != "\t" and 10 * text.count(f"{separator} ") > 9 * text.count(separator)
    if widths[0] > 1 and not spaced:
        return share if 2 * widths.count(1) < len(widths) else 0
    even = start < 30 and times >= max(3 if spaced else 2, 0.9 * (len(widths) - start))
    return share if even and (start == 0 or not spaced) else 0


def _has_even_tabs(lines: Iterable[str]) -> bool:
    """Whether every line has the same number of tabs, so that no cell spans lines."""
    counts = (line.count("\t") for line in lines if line.strip())
    first = next(counts, 0)
    return all(count == first for count in counts)


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
