"""Fractional weights, such as tf-idf, as whole tokens in the same proportions."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
from scipy import sparse

from brisklda.corpus import Corpus
from brisklda.corpus.matrix import matrix_stream
from brisklda.corpus.stream import LIMIT, document_ranges

MEAN_TOKENS = 2.0, 16.0  # the range that scaling brings a mean nonzero weight into
_BITS = 24  # of a token's fractions. Integers add exactly, so no row can affect the next.
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def tidy(X: Any) -> sparse.csr_matrix:
    """A float64 copy in canonical form. A weight that is negative or not finite is refused."""
    if sparse.issparse(X) and X.format != "csr":
        X = X.astype(np.float64)  # Converting adds up duplicates, which could overflow.
    X = sparse.csr_matrix(X, None, np.float64, True)
    X.check_format(full_check=True)
    return tidied(X)


def tidied(X: sparse.csr_matrix) -> sparse.csr_matrix:
    """The same in place, for a float64 matrix whose indices are known to be in range."""
    X.sum_duplicates()
    X.eliminate_zeros()
    if (bad := np.flatnonzero(~(np.isfinite(X.data) & (X.data > 0)))).size:
        row, column = X.indptr.searchsorted(bad[0], "right") - 1, X.indices[bad[0]]
        raise ValueError(
            f"weights must be finite and not negative, but word {column} of document {row} "
            f"has {X.data[bad[0]]}"
        )
    return X


def scale_for(X: sparse.csr_matrix) -> float:
    """Tokens for each unit of weight: 1 for whole numbers."""
    if _whole(X.data):
        return 1.0
    mean = float(X.data.mean())
    return float(np.clip(mean, *MEAN_TOKENS)) / mean


def as_tokens(X: sparse.csr_matrix, scale: float, vocabulary: Any = None) -> Corpus:
    """The documents of a `tidy` matrix.

    Each scaled weight is rounded down or up, with the remainder carried along its row, so the
    row's total is kept to within a token. A row with any weight has a token at least.

    Examples
    --------
    >>> as_tokens(tidy([[0.5, 0.25, 0.0], [0.0, 0.0, 0.001]]), 4).to_matrix().toarray().tolist()
    [[2, 1, 0], [0, 0, 1]]
    """
    amounts = X.data * scale
    if not _whole(amounts) and amounts.max() <= LIMIT:  # Beyond it, the corpus names the cell.
        for start, stop in document_ranges(X.indptr):
            indptr = X.indptr[start : stop + 1]
            cells = slice(indptr[0], indptr[-1])
            amounts[cells] = _rounded(amounts[cells], X.indices[cells], indptr - indptr[0])
    counts = copy.copy(X)
    counts.data = amounts
    return Corpus.from_stream(matrix_stream(counts, vocabulary))


def _whole(values: np.ndarray) -> bool:
    return bool((values == np.rint(values)).all())


def _rounded(amounts: np.ndarray, words: np.ndarray, indptr: np.ndarray) -> np.ndarray:
    starts = np.unique(indptr)[:-1]
    lengths = np.diff(starts, append=len(amounts))
    counts = np.floor(amounts)
    fractions = np.rint((amounts - counts) * 2**_BITS).astype(np.int64)
    running = fractions.cumsum()
    # The carry starts at a hash of the row's words, so that no column is always rounded one way.
    keys = np.add.reduceat((words.astype(np.uint64) + np.uint64(1)) ** 2, starts) * _GOLDEN
    carries = (keys >> np.uint64(64 - _BITS)).astype(np.int64)
    running += (carries - (running - fractions)[starts]).repeat(lengths)
    counts += (running >> _BITS) - ((running - fractions) >> _BITS)
    for row in np.flatnonzero(np.add.reduceat(counts, starts) == 0):
        counts[starts[row] + amounts[starts[row] : starts[row] + lengths[row]].argmax()] = 1
    return counts
