"""The core's table of topic-word counts, to and from a sparse matrix with a row for each word."""

from __future__ import annotations

import math

import numpy as np
from scipy import sparse

from brisklda import _core
from brisklda.resources import require_memory

# A table's form is the frequency from which a word's row may be dense. Between these two, the
# core makes the commonest words' rows dense for as long as that is cheaper.
GRID, LISTS = 0, 2**16

# With hundreds of topics, dense rows are for enough documents that are long enough.
LANE_DOCUMENTS = 150
TOPICS_PER_TOKEN = 32  # of a document, at most
# They are all dense if that makes a small table.
GRID_TOPICS, GRID_BYTES, GRID_TOKEN_BYTES = 512, 2**24, 8

# Measured costs, in entries of a sparse row that a token reads. That of a dense row grows as K^1.5,
# as longer ones fit the caches worse and are rounded more coarsely.
DENSE_ENTRIES = 0.003
SPLIT_ENTRIES = 2  # for each topic, in sampling a document's dense and sparse words apart


def word_totals(counts: sparse.csr_matrix) -> np.ndarray:
    """The sum of each row, in 64 bits."""
    return np.diff(np.concatenate([[0], counts.data.cumsum(dtype=np.int64)])[counts.indptr])


def choose_form(n_topics: int, frequencies: np.ndarray, n_documents: int, n_tokens: int) -> int:
    """The form for training on that many documents side by side."""
    if n_topics <= _core.MAX_FLOAT_LANE_TOPICS:
        return GRID
    fills_lanes = n_topics <= _core.MAX_LANE_TOPICS and n_documents >= LANE_DOCUMENTS
    repays_opening = n_tokens * TOPICS_PER_TOKEN >= n_topics * n_documents
    if not (fills_lanes and repays_opening):
        return LISTS
    most_bytes = GRID_BYTES + GRID_TOKEN_BYTES * n_tokens
    if n_topics <= GRID_TOPICS and table_bytes(n_topics, frequencies, GRID) <= most_bytes:
        return GRID
    return n_topics // 2  # a dense row then takes at most 4 bytes for each of its tokens


def row_costs(
    n_topics: int, form: int, frequencies: np.ndarray, mean_length: float
) -> _core.RowCosts | None:
    """What the core weighs in choosing the dense rows, if the form leaves it a choice."""
    if form in (GRID, LISTS):
        return None
    n_documents = int(frequencies.sum()) / mean_length  # as if they held all the table's tokens
    dense = DENSE_ENTRIES * n_topics * math.sqrt(n_topics)
    return _core.RowCosts(dense, SPLIT_ENTRIES * n_topics * n_documents)


def table_bytes(n_topics: int, frequencies: np.ndarray, form: int) -> int:
    """The memory that a table for words of these frequencies takes."""
    return int(_core.Table.bytes_needed(n_topics, frequencies, form))


def make_table(
    n_topics: int, frequencies: np.ndarray, counts: sparse.csr_matrix | None, form: int
) -> _core.Table:
    """A table that holds `counts`, with room for each word up to its frequency."""
    what = f"the table of {n_topics:,} topics by {len(frequencies):,} words"
    require_memory(table_bytes(n_topics, frequencies, form), what)
    table = _core.Table(n_topics, frequencies, form)
    if counts is not None:
        table.fill(counts.data, counts.indices.astype(np.int32, copy=False), counts.indptr)
    return table


def table_of(counts: sparse.csr_matrix) -> _core.Table:
    """A table that holds just these counts."""
    n_topics, frequencies = counts.shape[1], word_totals(counts)
    return make_table(n_topics, frequencies, counts, choose_form(n_topics, frequencies, 0, 0))


def counts_of(table: _core.Table) -> sparse.csr_matrix:
    """A copy of the table's counts."""
    counts, topics, starts = table.counts()
    return sparse.csr_matrix((counts, topics, starts), (len(starts) - 1, len(table.totals())))
