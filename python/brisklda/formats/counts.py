"""Counts in text files, a block of cells at a time: UCI docword, LDA-C and Matrix Market."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from brisklda.formats.text_files import encoding_of, first_lines, read_lines, suffix_of

BLOCK_CELLS = 1 << 17

_BANNER = "%%matrixmarket"
_COUNT = r"[-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?"
_LDAC_LINE = re.compile(rf"\s*\d+(?:\s+\d+:{_COUNT})*\s*", re.ASCII)
_UCI_START = re.compile(rf"(\d+\s*\n){{3}}\d+\s+\d+\s+{_COUNT}", re.ASCII)


class Triples(NamedTuple):
    """Cells of a matrix, in any order. Rows and columns are numbered from 0."""

    rows: np.ndarray
    columns: np.ndarray
    counts: np.ndarray


class CountFile:
    """A matrix in a file. A size that the file does not state is None until the blocks are read."""

    def __init__(
        self, blocks: Iterable[Triples], n_rows: int | None, n_columns: int | None, first: int = 0
    ) -> None:
        self.blocks, self.n_rows, self.n_columns = blocks, n_rows, n_columns
        self.first = first  # The number that the file gives its first row and column.


def open_counts(path: Path, encoding: str | None) -> CountFile | None:
    """The matrix, or None if neither the name nor the first lines are those of a count format."""
    encoding = encoding or encoding_of(path)
    suffix, lines = suffix_of(path), Lines(read_lines(path, encoding))
    start = list(islice(filter(None, map(str.strip, first_lines(path, encoding))), 20))
    if suffix in (".mtx", ".mm") or "".join(start[:1]).lower().startswith(_BANNER):
        return _matrix_market(lines)
    if suffix == ".uci" or "docword" in path.name.lower() or _UCI_START.match("\n".join(start)):
        return _uci(lines)
    first_filled = next((line for line in start if line != "0"), "")
    if suffix in (".ldac", ".lda-c") or (
        ":" in first_filled and _LDAC_LINE.fullmatch(first_filled)
    ):
        file = CountFile((), None, None)
        file.blocks = _ldac_blocks(lines, file)
        return file
    return None


class Lines:
    """A file's lines, one at a time or in blocks. `number` is that of the last one taken."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines, self.number = lines, 0

    def __iter__(self) -> Iterator[str]:
        for line in self._lines:
            self.number += 1
            yield line

    def take(self, n: int) -> list[str]:
        """The next `n`, or as many as are left."""
        block = list(islice(self._lines, n))
        self.number += len(block)
        return block


def _sizes(lines: Lines, n: int, meaning: str) -> list[int]:
    """The next `n` whole numbers, on one line or several."""
    fields: list[str] = []
    for line in lines:
        fields += line.partition("%")[0].split()
        if len(fields) >= n:
            break
    if len(fields) != n or not all(field.isdecimal() and len(field) < 19 for field in fields):
        raise ValueError(f"its header must give {meaning}, not {' '.join(fields)[:60]!r}")
    return list(map(int, fields))


def _uci(lines: Lines) -> CountFile:
    n_rows, n_columns, n_cells = _sizes(lines, 3, "the numbers of documents, words and cells")
    return CountFile(map(_triples, _tables(lines, 3, n_cells)), n_rows, n_columns, first=1)


def _matrix_market(lines: Lines) -> CountFile:
    banner = next((line for line in lines if line.strip()), "").lower().split()
    if len(banner) != 5 or banner[0] != _BANNER:
        raise ValueError("a Matrix Market file must start with its %%MatrixMarket line")
    layout, field, symmetry = banner[2:]
    if (layout, symmetry) == ("array", "general") and field != "complex":
        n_rows, n_columns = _sizes(lines, 2, "the numbers of rows and columns")
        blocks = _by_column(_tables(lines, 1, n_rows * n_columns), n_rows)
    elif layout == "coordinate" and symmetry in ("general", "symmetric") and field != "complex":
        n_rows, n_columns, n_cells = _sizes(lines, 3, "the numbers of rows, columns and cells")
        blocks = map(_triples, _tables(lines, 2 if field == "pattern" else 3, n_cells))
    else:
        raise ValueError(f"a matrix that is '{layout} {field} {symmetry}' is not read as counts")
    blocks = map(_mirrored, blocks) if symmetry == "symmetric" else blocks
    return CountFile(blocks, n_rows, n_columns, first=1)


def _tables(lines: Lines, width: int, n_cells: int) -> Iterator[np.ndarray]:
    """Blocks of lines as numbers. The header's total tells a file that was cut short."""
    seen = 0
    while block := lines.take(BLOCK_CELLS):
        table = _numbers(block, width)
        if table is None:
            number = lines.number - len(block) + 1
            while len(block) > 1:
                half = len(block) // 2
                if _numbers(block[:half], width) is None:
                    block = block[:half]
                else:
                    number, block = number + half, block[half:]
            found = block[0].strip()[:60]
            raise ValueError(f"line {number:,} must be {width} numbers, not {found!r}")
        seen += len(table)
        yield table
    if seen != n_cells:
        raise ValueError(f"its header promises {n_cells:,} cells, but it has {seen:,}")


def _numbers(lines: list[str], width: int) -> np.ndarray | None:
    """A row for each line that is not blank, with whole numbers before the count; or None."""
    # Whole numbers are the usual case, and far quicker to parse.
    text = "".join(lines).encode("ascii", "replace")
    plain = not text.translate(None, b"0123456789 \t\r\n") and max(map(len, lines)) < 19
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # That the lines are all blank.
            table = np.loadtxt(lines, np.int64 if plain else np.float64, comments="%", ndmin=2)
    except ValueError:
        return None
    if not table.size:
        return np.empty((0, width))
    places = table[:, : 2 * (width > 1)]
    whole = (places == np.rint(places.clip(-(2.0**53), 2.0**53))).all()
    return table if table.shape[1] == width and whole else None


def _triples(table: np.ndarray) -> Triples:
    rows, columns = table[:, :2].T.astype(np.int64) - 1
    return Triples(rows, columns, table[:, 2] if table.shape[1] == 3 else np.ones(len(table)))


def _by_column(tables: Iterator[np.ndarray], n_rows: int) -> Iterator[Triples]:
    start = 0
    for table in tables:
        filled = np.flatnonzero(table)
        columns, rows = np.divmod(start + filled, max(n_rows, 1))
        yield Triples(rows, columns, table[filled, 0])
        start += len(table)


def _mirrored(half: Triples) -> Triples:
    off = half.rows != half.columns
    other = half.columns[off], half.rows[off], half.counts[off]
    return Triples(*map(np.concatenate, zip(half, other, strict=True)))


def _ldac_blocks(lines: Lines, file: CountFile) -> Iterator[Triples]:
    """Each line is ``n word:count ...``. An empty document is ``0``, so blank lines are spacing."""
    fields: list[str] = []
    sizes: list[int] = []
    n_rows = 0

    def block() -> Triples:
        numbers = np.array(fields, np.float64)
        rows = np.arange(n_rows - len(sizes), n_rows).repeat(sizes)
        return Triples(rows, numbers[::2].clip(0, 2.0**53).astype(np.int64), numbers[1::2])

    for line in lines:
        if not line.strip():
            continue
        if not _LDAC_LINE.fullmatch(line):
            raise ValueError(
                f"line {lines.number:,} must look like '2 0:5 17:1', not {line.strip()[:60]!r}"
            )
        stated, *pairs = line.replace(":", " ").split()
        if float(stated) != len(pairs) // 2:
            raise ValueError(
                f"line {lines.number:,} promises {stated[:20]} words, but has {len(pairs) // 2:,}"
            )
        fields += pairs
        sizes.append(len(pairs) // 2)
        n_rows += 1
        if len(fields) + len(sizes) >= 2 * BLOCK_CELLS:
            yield block()
            fields, sizes = [], []
    yield block()
    file.n_rows = n_rows
