"""Figures that show which topics are small, shared, narrow or mere background."""

from __future__ import annotations

import numpy as np

from brisklda.evaluation.documents import doc_topic_cells
from brisklda.evaluation.ranking import mix_topics, top_word_ids
from brisklda.fitted import Fitted
from brisklda.sampler.table import word_totals

FIELDS = np.dtype(
    [
        ("topic", "<i8"),
        ("tokens", "<i8"),
        ("share", "<f8"),
        ("exclusivity", "<f8"),
        ("document_entropy", "<f8"),
        ("corpus_distance", "<f8"),
    ]
)


def diagnostics(fitted: Fitted, n: int = 10) -> np.ndarray:
    """A record of `FIELDS` for each topic."""
    table = np.zeros(fitted.n_topics, FIELDS)
    table["topic"] = np.arange(fitted.n_topics)
    table["tokens"] = fitted.totals
    table["share"] = fitted.totals / fitted.totals.sum()
    table["exclusivity"] = exclusivity(fitted, n)
    table["document_entropy"] = np.nan if fitted.source.corpus is None else document_entropy(fitted)
    table["corpus_distance"] = corpus_distance(fitted)
    return table


def exclusivity(fitted: Fitted, n: int = 10) -> np.ndarray:
    """The mean of phi_kw / sum_j phi_jw over each topic's `n` likeliest words."""
    ids, phi = top_word_ids(fitted, n)
    return (phi / mix_topics(fitted)[ids]).mean(axis=1)


def document_entropy(fitted: Fitted) -> np.ndarray:
    """The entropy, in nats, of how each topic's tokens are spread over the training documents."""
    sizes, weighted_logs = np.zeros((2, fitted.n_topics))
    for _, topics, counts in doc_topic_cells(fitted):
        sizes += np.bincount(topics, counts, fitted.n_topics)
        weighted_logs += np.bincount(topics, counts * np.log(counts), fitted.n_topics)
    sizes = np.maximum(sizes, 1)
    return np.maximum(np.log(sizes) - weighted_logs / sizes, 0)


def corpus_distance(fitted: Fitted) -> np.ndarray:
    """The Kullback-Leibler divergence, in nats, of each topic's word counts from the corpus's."""
    table, sizes = fitted.counts, np.maximum(fitted.totals, 1)
    overall = word_totals(table) / fitted.totals.sum()
    terms = table.data / overall.repeat(np.diff(table.indptr))
    terms /= sizes[table.indices]
    np.log(terms, out=terms)
    terms *= table.data
    return np.maximum(np.bincount(table.indices, terms, fitted.n_topics) / sizes, 0)
