"""The words of the page: each topic's lists for the slider, and the index for the search."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse

from brisklda.evaluation.ranking import top_word_ids
from brisklda.fitted import Fitted
from brisklda.sampler.table import word_totals

RELEVANCES = [step / 10 for step in range(11)]
LISTED = 20
SEARCHABLE = 50_000  # of the commonest words, besides those in some topic's list
TOPICS_OF_A_WORD = 8


def gather(fitted: Fitted, topics: np.ndarray) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The page's vocabulary, commonest first, and each topic's lists in terms of it."""
    rankings = np.stack(
        [top_word_ids(fitted, LISTED, "relevance", weight)[0][topics] for weight in RELEVANCES], 1
    )
    totals = word_totals(fitted.counts)
    order = np.argsort(-totals, kind="stable")
    wanted = np.zeros(fitted.n_words, bool)
    wanted[order[:SEARCHABLE]] = wanted[rankings] = True
    kept = order[(wanted & (totals > 0))[order]]
    numbers = np.full(fitted.n_words, -1)
    numbers[kept] = np.arange(len(kept))
    vocabulary = {
        "relevances": RELEVANCES,
        "words": [fitted.lexicon.vocabulary[word] for word in kept.tolist()],
        "wordCounts": totals[kept].tolist(),
        "wordTopics": _main_topics(fitted.counts[kept][:, topics], topics),
    }
    lists = []
    for topic, ranking in zip(topics, rankings, strict=True):
        words = np.unique(ranking)
        counts = fitted.counts_by_topic[topic][:, words].toarray().ravel()
        words, counts = words[counts > 0], counts[counts > 0]
        place = {word: i for i, word in enumerate(words.tolist())}
        orders = [[place[word] for word in row if word in place] for row in ranking.tolist()]
        lists.append(
            {"words": numbers[words].tolist(), "counts": counts.tolist(), "orders": orders}
        )
    return vocabulary, lists


def _main_topics(counts: sparse.csr_matrix, topics: np.ndarray) -> list[list[int]]:
    """For each row, ``[topic, count, topic, count, ...]`` of its largest cells."""
    rows = np.arange(counts.shape[0]).repeat(np.diff(counts.indptr))
    order = np.lexsort((-counts.data, rows))
    order = order[np.arange(len(rows)) - counts.indptr[rows] < TOPICS_OF_A_WORD]
    pairs = np.c_[topics[counts.indices[order]], counts.data[order]].ravel().tolist()
    ends = (2 * np.diff(counts.indptr).clip(0, TOPICS_OF_A_WORD).cumsum()).tolist()
    return [pairs[start:end] for start, end in zip([0, *ends], ends, strict=False)]
