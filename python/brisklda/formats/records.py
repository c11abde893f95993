"""Formats that need no header found: JSON, Parquet, one text a line, and a folder of texts."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from brisklda.formats.columns import Record, names_texts
from brisklda.formats.text_files import read_lines, suffix_of
from brisklda.optional import need

TEXT_SUFFIXES = ".txt", ".text", ".md", ".rst", ".tex"

_DECODER = json.JSONDecoder(strict=False)
_VALUE_START = re.compile(r"[^\s,]")


def from_json(path: Path, encoding: str | None) -> Iterator[Record]:
    """A record for each value of the file or, if it has only one, for each row of that."""
    values = _json_values(enumerate(read_lines(path, encoding), 1))
    first = list(islice(values, 2))
    yield from map(_record, _rows_of(first[0]) if len(first) == 1 else chain(first, values))


def _json_values(lines: Iterator[tuple[int, str]]) -> Iterator[Any]:
    """A value on each line; but if the first value spans lines, the file is parsed whole."""
    started = False
    for number, line in lines:
        if not line.strip():
            continue
        try:
            values: Iterable[Any] = [_DECODER.decode(line)]
        except (ValueError, RecursionError):
            rest = "" if started else "".join(later for _, later in lines)
            values = _values_in(line + rest, number)
        yield from values
        started = True


def _values_in(text: str, first_line: int) -> Iterator[Any]:
    end = 0
    while start := _VALUE_START.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            line = first_line + text.rstrip().count("\n", 0, getattr(error, "pos", start.start()))
            raise ValueError(f"line {line:,} is not JSON: {getattr(error, 'msg', error)}") from None
        yield value


def _rows_of(value: Any) -> list[Any]:
    """The rows of a list, of ``{"data": [...]}``, or of the objects that pandas writes."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    kinds = set(map(type, value.values()))
    if kinds == {dict} and any(map(names_texts, value)):  # {column: {row: cell}}
        rows = dict.fromkeys(chain.from_iterable(value.values()))
        return [{name: cells.get(row) for name, cells in value.items()} for row in rows]
    if kinds == {dict}:  # {id: {column: cell}}
        return [{"id": key, **cells} for key, cells in value.items()]
    lists = [cells for cells in value.values() if isinstance(cells, list) and cells]
    if any(isinstance(cell, str) and names_texts(name) for name, cell in value.items()):
        return [value]
    if len(tables := [rows for rows in lists if isinstance(rows[0], dict)]) == 1:
        return tables[0]
    if kinds == {list} and len(set(map(len, value.values()))) == 1:  # {column: [cell]}
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    if lists:
        raise ValueError("its rows are not obvious; save it as JSON Lines, an object on each line")
    return [value]


def _record(value: Any) -> Record:
    """Nested objects become columns such as ``user.name``."""
    if not isinstance(value, dict):
        return {"text": value}
    while dict in map(type, value.values()):
        value = dict(chain.from_iterable(map(_opened, value.items())))
    return value


def _opened(item: tuple[str, Any]) -> list[tuple[str, Any]]:
    name, value = item
    if not isinstance(value, dict):
        return [item]
    return [(f"{name}.{key}", inner) for key, inner in value.items()]


def from_parquet(path: Path) -> Iterator[Record]:
    """The rows, a batch at a time, with dates and decimals as text."""
    arrow, parquet = need("pyarrow", "parquet"), need("pyarrow.parquet", "parquet")
    with open(path, "rb") as file:
        try:
            table = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            for batch in table.iter_batches(256, use_threads=False):
                for row in map(_record, batch.to_pylist()):
                    yield {name: _plain(value) for name, value in row.items()}
        except (arrow.ArrowException, OSError) as error:
            raise ValueError(f"it cannot be read as Parquet: {error}") from None


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if value is None or isinstance(value, (str, int, float)):
        return value
    return str(value).removesuffix(" 00:00:00")


def from_lines(path: Path, encoding: str | None) -> Iterator[Record]:
    """Line n is document n, even if it is blank; blank lines at the end are not documents."""
    n_blank = 0
    for line in read_lines(path, encoding):
        if line.isspace() or not line:
            n_blank += 1
        else:
            yield from ({"text": ""} for _ in range(n_blank))
            yield {"text": line.removesuffix("\n")}
            n_blank = 0


def from_folder(folder: Path, encoding: str | None, notes: list[str]) -> Iterator[Record]:
    """A document for each text file, with its path as the id and its subfolder as a column."""
    others: dict[str, int] = {}
    found = False
    for path in files_in(folder):
        if not is_text_file(path):
            others[suffix_of(path)] = others.get(suffix_of(path), 0) + 1
            continue
        name = Path(os.fsencode(path.relative_to(folder)).decode(errors="replace"))
        inner = {"folder": name.parent.as_posix()} if len(name.parts) > 1 else {}
        yield {"id": name.as_posix(), "text": "".join(read_lines(path, encoding)), **inner}
        found = True
    skipped = ", ".join(f"{n:,} {suffix}" for suffix, n in sorted(others.items()))
    if not found:
        advice = f", only {skipped}; name one file, or convert them to .txt" if others else ""
        raise ValueError(f"the folder has no text files{advice}")
    if others:
        notes.append(f"Skipped files that are not plain text: {skipped}.")


def is_text_file(path: Path) -> bool:
    """Whether a file in a folder is a document: its suffix is that of text, a number or none."""
    suffix = suffix_of(path)
    return suffix in TEXT_SUFFIXES or not re.fullmatch(r"\.\d?[a-z][a-z\d]*", suffix)


def files_in(folder: Path) -> Iterator[Path]:
    """The files that are not hidden, at any depth, with 2.txt before 10.txt."""

    def order(name: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name

    for name in sorted(os.listdir(folder), key=order):
        path = folder / name
        if name.startswith((".", "~$", "__MACOSX")):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from files_in(path)
