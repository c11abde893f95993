"""Results as CSV in UTF-8, in which no text can be taken for a formula."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from brisklda.corpus import Corpus
from brisklda.report.cells import cell_text

_FORMULA = re.compile(r"(?![-+]?\d+(\.\d+)?\Z)(\s*[-=+@＝＋－＠]|[\t\r])")


def text_cell(value: Any) -> str:
    """A quoted cell. An apostrophe goes before anything that a spreadsheet would evaluate.

    Examples
    --------
    >>> print(text_cell("=1+1"), text_cell("tea, milk"), text_cell("-5"))
    "'=1+1" "tea, milk" "-5"
    """
    text = cell_text(value).replace('"', '""')
    return f'"\'{text}"' if _FORMULA.match(text) else f'"{text}"'


def table(rows: Sequence[Mapping[str, Any]], *names: str) -> Iterator[bytes]:
    """These fields of the records, as lines under a header."""
    yield _encoded(",".join(names) + "\n")
    for row in rows:
        yield _encoded(",".join(_cell(row[name]) for name in names) + "\n")


def doc_topics(
    corpus: Corpus,
    chunks: Iterable[np.ndarray],
    n_topics: int,
    columns: Mapping[str, Sequence[Any]],
) -> Iterator[bytes]:
    """A line for each document: its id, `columns`, its length, its main topic and its theta."""
    names = "id", *map(text_cell, columns), "n_tokens", "main_topic"
    yield _encoded(",".join([*names, *(f"topic_{k}" for k in range(n_topics))]) + "\n")
    start = 0
    for theta in chunks:
        stop = start + len(theta)
        labels = [map(text_cell, values[start:stop]) for values in (corpus.ids, *columns.values())]
        lengths = np.diff(corpus.offsets[start : stop + 1]).tolist()
        mains = theta.argmax(axis=1).tolist()
        yield b"".join(
            _encoded(f"{','.join(cells)},{length},{main if length else ''}") + shares + b"\n"
            for shares, length, main, *cells in zip(
                _share_cells(theta), lengths, mains, *labels, strict=True
            )
        )
        start = stop


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.6f}"
    return str(value) if isinstance(value, int) else text_cell(value)


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _share_cells(theta: np.ndarray) -> list[bytes]:
    """Each row as ``,0.123456,0.654321``. Looking up three digits at a time beats formatting."""
    heads, tails = _digits()
    millionths = (theta * 1e6 + 0.5).astype(np.uint32)
    thousandths = millionths // 1000
    # A cell is the comma, then eight characters as one 64-bit number.
    cells = np.empty(theta.shape, [("comma", "u1"), ("digits", "u8")])
    cells["comma"] = ord(",")
    cells["digits"] = heads.take(thousandths) | tails.take(millionths - 1000 * thousandths)
    return cells.view(f"V{cells.itemsize * theta.shape[1]}").ravel().tolist()


@cache
def _digits() -> tuple[np.ndarray, np.ndarray]:
    heads = [b"%d.%03d" % divmod(n, 1000) for n in range(1001)]
    tails = [b"\0\0\0\0\0%03d" % n for n in range(1000)]
    return np.array(heads, "S8").view(np.uint64), np.array(tails, "S8").view(np.uint64)
