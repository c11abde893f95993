"""Pairing the topics of two models."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from brisklda.corpus import Lexicon
from brisklda.fitted import CHUNK_CELLS, Fitted
from brisklda.resources import require_memory


def match_topics(first: Fitted, second: Fitted) -> tuple[np.ndarray, np.ndarray]:
    """Each of the first model's topics' partner in the second, or -1, and their similarity.

    No topic has two partners, and the summed similarity is the largest there is.
    """
    from scipy.optimize import linear_sum_assignment

    costs = cosines(first, second)
    rows, columns = linear_sum_assignment(np.negative(costs, out=costs))
    partners, similarities = np.full(first.n_topics, -1), np.zeros(first.n_topics)
    partners[rows], similarities[rows] = columns, np.minimum(-costs[rows, columns], 1)
    return partners, similarities


def cosines(first: Fitted, second: Fitted) -> np.ndarray:
    """The cosine between the word counts of each topic of one model and each of the other."""
    shape = first.n_topics, second.n_topics
    require_memory(16 * shape[0] * shape[1], f"comparing {shape[0]:,} topics with {shape[1]:,}")
    left, right = _unit_topics(first), _unit_topics(second)
    ours, theirs = _shared_words(first.lexicon, second.lexicon)
    left, right = left[ours].T.tocsr(), right[theirs]
    result, step = np.empty(shape), max(1, CHUNK_CELLS // shape[1])
    for start in range(0, shape[0], step):
        result[start : start + step] = (left[start : start + step] @ right).toarray()
    return result


def _unit_topics(fitted: Fitted) -> sparse.csr_matrix:
    """The (V, K) counts, with each topic scaled to length 1."""
    table = fitted.counts.astype(np.float64)
    table.data /= np.sqrt(np.bincount(table.indices, table.data**2))[table.indices]
    return table


def _shared_words(first: Lexicon, second: Lexicon) -> tuple[np.ndarray, np.ndarray]:
    """The ids, in each lexicon, of the words that both have."""
    if not (first.named and second.named):
        if len(first) != len(second):
            raise ValueError(
                f"one model has {len(first):,} words and another {len(second):,}; without a "
                "vocabulary on both sides, the columns must be the same"
            )
        return np.arange(len(first)), np.arange(len(second))
    theirs = np.array([second.index.get(word, -1) for word in first.vocabulary])
    return np.flatnonzero(theirs >= 0), theirs[theirs >= 0]
