"""The core's table of topic-word counts, to and from a sparse matrix with a row for each word."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from brisklda import _core
from brisklda.resources import require_memory


def word_totals(counts: sparse.csr_matrix) -> np.ndarray:
    """The sum of each row, in 64 bits."""
    return np.diff(np.concatenate([[0], counts.data.cumsum(dtype=np.int64)])[counts.indptr])


def table_bytes(n_topics: int, frequencies: np.ndarray) -> int:
    """The memory that a table for words of these frequencies takes."""
    dense_from = _core.Table.usual_dense_from(n_topics)
    return int(_core.Table.bytes_needed(n_topics, frequencies, dense_from))


def make_table(
    n_topics: int, frequencies: np.ndarray, counts: sparse.csr_matrix | None
) -> _core.Table:
    """A table that holds `counts`, with room for each word up to its frequency."""
    what = f"the table of {n_topics:,} topics by {len(frequencies):,} words"
    require_memory(table_bytes(n_topics, frequencies), what)
    table = _core.Table(n_topics, frequencies, _core.Table.usual_dense_from(n_topics))
    if counts is not None:
        table.fill(counts.data, counts.indices.astype(np.int32, copy=False), counts.indptr)
    return table


def table_of(counts: sparse.csr_matrix) -> _core.Table:
    """A table that holds just these counts."""
    return make_table(counts.shape[1], word_totals(counts), counts)


def counts_of(table: _core.Table) -> sparse.csr_matrix:
    """A copy of the table's counts."""
    counts, topics, starts = table.counts()
    return sparse.csr_matrix((counts, topics, starts), (len(starts) - 1, len(table.totals())))
