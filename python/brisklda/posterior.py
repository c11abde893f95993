"""Draws of theta and phi given the counts, which are Dirichlet by conjugacy."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from brisklda.fitted import Fitted
from brisklda.resources import require_memory


class PosteriorDraws(NamedTuple):
    """Draws of theta, (n, documents, K), and of phi, (n, topics, V)."""

    doc_topic: np.ndarray
    topic_word: np.ndarray


def sample_posterior(
    fitted: Fitted, n: int, documents: Any, topics: Any, seed: int
) -> PosteriorDraws:
    """`n` draws for the chosen training documents and topics; None chooses all."""
    topics = np.arange(fitted.n_topics) if topics is None else np.array(topics, int, ndmin=1)
    n_documents = len(fitted.corpus) if documents is None else np.size(documents)
    cells = n_documents * fitted.n_topics + len(topics) * fitted.n_words
    require_memory(8 * (n + 4) * cells, f"{n:,} draws (choose fewer documents or topics)")
    if documents is None:
        n_dk = fitted.doc_topic_counts
    else:
        rows = [range(len(fitted.corpus))[d] for d in np.array(documents, int, ndmin=1)]
        n_dk = np.array([fitted.sparse_doc_topic_counts(d, d + 1).toarray() for d in rows])
    rng = np.random.default_rng(seed)
    return PosteriorDraws(
        _dirichlet(rng, n, n_dk.reshape(-1, fitted.n_topics) + fitted.priors.alpha),
        _dirichlet(rng, n, fitted.counts_by_topic[topics].toarray() + fitted.priors.eta),
    )


def _dirichlet(rng: np.random.Generator, n: int, shapes: np.ndarray) -> np.ndarray:
    """Gamma(a) is Gamma(a + 1) * U**(1 / a). In logs, that cannot underflow for a tiny a."""
    draws = np.empty((n, *shapes.shape))
    for draw in draws:
        logs = (
            np.log(rng.standard_gamma(shapes + 1)) - rng.standard_exponential(shapes.shape) / shapes
        )
        np.exp(logs - logs.max(axis=1, keepdims=True), out=draw)
        draw /= draw.sum(axis=1, keepdims=True)
    return draws
