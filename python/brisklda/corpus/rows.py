"""Selecting documents."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from brisklda.corpus.sequences import Rows
from brisklda.corpus.stream import document_ranges
from brisklda.resources import require_memory


def chosen_row(row: int, n_documents: int) -> int:
    """One row, which may count from the end."""
    if not -n_documents <= operator.index(row) < n_documents:
        raise _no_document(row, n_documents)
    return operator.index(row) % n_documents


def _no_document(row: int, n_documents: int) -> IndexError:
    return IndexError(f"there is no document {row} among {n_documents:,}")


def chosen_rows(rows: Any, n_documents: int) -> Rows:
    """A range of step 1 where the selection can be a view, and else row numbers."""
    if isinstance(rows, slice):
        chosen = range(n_documents)[rows]
        return chosen if chosen.step == 1 else np.arange(chosen.start, chosen.stop, chosen.step)
    numbers = np.atleast_1d(rows)
    if numbers.ndim > 1 or (numbers.size and numbers.dtype.kind not in "biu"):
        raise TypeError(f"select documents by a slice, row numbers or a mask, not {rows!r:.60}")
    if numbers.dtype == bool:
        if len(numbers) != n_documents:
            raise IndexError(f"the mask has {len(numbers)} values for {n_documents} documents")
        return np.flatnonzero(numbers)
    numbers = numbers.astype(np.int64)
    if (outside := (numbers < -n_documents) | (numbers >= n_documents)).any():
        raise _no_document(numbers[outside][0], n_documents)
    return np.where(numbers < 0, numbers + n_documents, numbers)


def gather(source: np.ndarray, bounds: np.ndarray, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """The tokens and offsets of some rows, from all the tokens and all the offsets."""
    if isinstance(rows, range):
        offsets = bounds[rows.start : rows.start + len(rows) + 1]
        return source[offsets[0] : offsets[-1]], offsets - offsets[0]
    starts = bounds[rows]
    lengths = bounds[rows + 1] - starts
    offsets = np.r_[0, lengths.cumsum()]
    require_memory(4 * int(offsets[-1]), f"a selection of {int(offsets[-1]):,} tokens")
    tokens = np.empty(offsets[-1], np.int32)
    for a, b in document_ranges(offsets):
        if b - a == 1:
            part = source[starts[a] : starts[a] + lengths[a]]
        else:
            shifts = (starts[a:b] - offsets[a:b]).repeat(lengths[a:b])
            part = source[shifts + np.arange(offsets[a], offsets[b])]
        tokens[offsets[a] : offsets[b]] = part
    return tokens, offsets
