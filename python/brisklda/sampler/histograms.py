"""Histograms of counts, as rows of (group, count, how often it occurs), without the count 0."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from scipy import sparse


def histogram_of(counts: np.ndarray) -> np.ndarray:
    """All the counts as group 0."""
    values, times = np.unique(counts[counts > 0], return_counts=True)
    return np.column_stack([0 * times, values, times])


def histogram_by_word(counts: sparse.csr_matrix) -> np.ndarray:
    """Each row of n_kw as a group."""
    words = np.repeat(np.arange(counts.shape[0], dtype=np.int64), np.diff(counts.indptr))
    return np.column_stack([words, counts.data, np.ones_like(words)])


class BaseHistograms:
    """Those of a chain's base counts. They never change, and can dwarf a batch's own counts."""

    def __init__(self, counts: sparse.csr_matrix, word_counts: np.ndarray) -> None:
        self.counts, self._word_counts = counts, word_counts

    @cached_property
    def cells(self) -> np.ndarray:
        """Of n_kw."""
        return histogram_of(self.counts.data)

    @cached_property
    def idle_cells(self) -> np.ndarray:
        """Of n_kw, for the words that the chain's corpus lacks."""
        idle = (self._word_counts == 0).repeat(np.diff(self.counts.indptr))
        return histogram_of(self.counts.data[idle])

    @cached_property
    def totals(self) -> np.ndarray:
        """Of n_k."""
        return histogram_of(np.bincount(self.counts.indices, self.counts.data).astype(np.int64))
