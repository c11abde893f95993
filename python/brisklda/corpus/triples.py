"""From the cells of a file of counts, in any order, to documents, in bounded memory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from brisklda.corpus.matrix import Cells, check_counts, expand
from brisklda.corpus.sequences import Numbered
from brisklda.corpus.spool import Spool
from brisklda.corpus.stream import CHUNK_TOKENS, LIMIT, Chunk, Stream
from brisklda.formats.counts import CountFile, Triples

# One cell's row in so many is kept in memory, as an index to its run.
_STRIDE = 1 << 10
_MERGED_CELLS = 1 << 18
# A size above both of these is a damaged number, and would cost memory or disk for nothing.
_ANY_SIZE = 1 << 24
_SIZE_PER_CELL = 100


def count_stream(file: CountFile, vocabulary: Sequence[str] | None, spool: Spool) -> Stream:
    """Check every cell, and stream the tokens. A matrix with a row for each word is turned."""
    n_documents, n_words, notes = file.n_rows, file.n_columns, []
    turned = False
    if vocabulary is not None:
        turned = n_words != len(vocabulary) == n_documents
        if turned:
            n_documents = n_words
            notes.append("Took the columns as documents, since there is a row for each word.")
        elif n_words not in (None, len(vocabulary)):
            raise ValueError(
                f"it has {n_words:,} words, but its vocabulary has {len(vocabulary):,}"
            )
        n_words = len(vocabulary)
    runs = _Runs(spool)
    n_tokens = n_cells = width = 0
    for block in file.blocks:
        if len(block.rows):
            cells = Triples(block.columns, block.rows, block.counts) if turned else block
            n_tokens += _checked_total(cells, n_documents, n_words, file.first)
            n_cells += len(cells.rows)
            width = max(width, int(cells.columns.max()) + 1)
            runs.add(cells)
    n_documents = (file.n_rows or 0) if n_documents is None else n_documents
    n_words = width if n_words is None else n_words
    for size, what in (n_documents, "documents"), (n_words * (vocabulary is None), "words"):
        if size > min(LIMIT, max(_ANY_SIZE, _SIZE_PER_CELL * n_cells)):
            raise ValueError(f"it claims {size:,} {what}, too many for its {n_cells:,} cells")
    named = vocabulary is not None
    words = Numbered(n_words) if vocabulary is None else vocabulary
    return Stream(runs.merged(n_documents), n_documents, n_tokens, words, False, named, notes=notes)


def _checked_total(cells: Triples, n_documents: int | None, n_words: int | None, first: int) -> int:
    for places, size, what in (
        (cells.rows, n_documents, "document"),
        (cells.columns, n_words, "word"),
    ):
        size = LIMIT if size is None else min(size, LIMIT)
        low, high = int(places.min()), int(places.max())
        if low < 0 or high >= size:
            raise ValueError(
                f"it has a count for {what} {(low if low < 0 else high) + first:,}, "
                f"but {what}s are numbered from {first} to {size - 1 + first:,}"
            )
    return check_counts(
        cells.counts,
        lambda i: f"word {cells.columns[i] + first} of document {cells.rows[i] + first}",
    )


class _Runs:
    """An external sort: each block is set aside in order of rows, and the runs are then merged."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._numbers: list[int] = []
        self._marks: list[np.ndarray] = []
        self._spans: list[tuple[int, int]] = []

    def add(self, cells: Triples) -> None:
        run = np.empty((len(cells.rows), 3), np.int32)
        run[:, 0], run[:, 1], run[:, 2] = cells
        if (cells.rows[1:] < cells.rows[:-1]).any():
            run = run.take(cells.rows.argsort(kind="stable"), axis=0)
        self._numbers.append(self._spool.put(run.ravel()))
        self._marks.append(run[::_STRIDE, 0].copy())
        self._spans.append((int(run[0, 0]), int(run[-1, 0])))

    def merged(self, n_documents: int) -> Iterator[Chunk]:
        marks = np.sort(np.concatenate([[n_documents], *self._marks]))
        cuts = np.r_[0:n_documents:CHUNK_TOKENS, marks[:: _MERGED_CELLS // _STRIDE], n_documents]
        firsts, lasts = np.reshape(self._spans, (-1, 2)).T
        for start, stop in pairwise(np.unique(cuts).tolist()):
            runs = np.flatnonzero((firsts < stop) & (lasts >= start)).tolist()
            parts = [self._part(run, start, stop) for run in runs]
            cells = np.concatenate([np.empty((0, 3), np.int32), *parts])
            if (cells[1:, 0] < cells[:-1, 0]).any():
                cells = cells.take(cells[:, 0].argsort(kind="stable"), axis=0)
            rows, words, counts = np.ascontiguousarray(cells.T)
            indptr = rows.searchsorted(np.arange(start, stop + 1))
            yield from expand(Cells(indptr, words, counts, start))
            for run in runs:
                if lasts[run] < stop:
                    self._spool.release(self._numbers[run])

    def _part(self, run: int, start: int, stop: int) -> np.ndarray:
        """The cells of a run whose rows are from `start` to before `stop`."""
        low, high = self._marks[run].searchsorted([start, stop]).tolist()
        near = self._spool.get(
            self._numbers[run], 3 * _STRIDE * max(low - 1, 0), 3 * _STRIDE * high
        )
        cells = near.reshape(-1, 3)
        return cells[slice(*cells[:, 0].searchsorted([start, stop]))]
