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
    topics = _rows(topics, "topics", fitted.n_topics)
    # A model for inference only has no corpus to ask, and can still draw phi.
    none = documents is not None and not np.size(documents)
    documents = np.arange(0) if none else _rows(documents, "documents", len(fitted.corpus))
    cells = len(documents) * fitted.n_topics + len(topics) * fitted.n_words
    require_memory(8 * (n + 4) * cells, f"drawing {n:,} times (choose fewer documents or topics)")
    n_dk = np.zeros((len(documents), fitted.n_topics))
    for row, d in zip(n_dk, documents, strict=True):
        start, stop = fitted.corpus.offsets[d : d + 2]
        row += np.bincount(fitted.assignments[start:stop], minlength=fitted.n_topics)
    rng = np.random.default_rng(seed)
    return PosteriorDraws(
        _dirichlet(rng, n, n_dk + fitted.priors.alpha),
        _dirichlet(rng, n, fitted.counts_by_topic[topics].toarray() + fitted.priors.eta),
    )


def _rows(chosen: Any, name: str, size: int) -> np.ndarray:
    rows = np.arange(size) if chosen is None else np.atleast_1d(chosen)
    if rows.ndim > 1 or (rows.size and rows.dtype.kind not in "iu"):
        raise TypeError(f"{name} must be a list of row numbers, not {chosen!r:.60}")
    if (outside := rows[(rows < 0) | (rows >= size)]).size:
        raise ValueError(f"{name} must be from 0 to {size - 1:,}, not {outside[0]:,}")
    return rows.astype(np.int64)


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
