"""gensim's ways to give alpha and eta. None stands for a prior that is learned."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse

from brisklda import checks
from brisklda.corpus.stream import LIMIT

MOST_ROUNDING = 0.25  # the share of a matrix eta's differences between topics that may be lost


def alpha_from(alpha: Any, n_topics: int) -> np.ndarray | None:
    """One value, or one for each topic."""
    if isinstance(alpha, str) and alpha == "asymmetric":
        falling = 1 / (np.arange(n_topics) + np.sqrt(n_topics))
        return falling / falling.sum()
    return checks.prior(_or_symmetric(alpha, n_topics), "alpha", n_topics, "topics")


def eta_from(eta: Any, n_topics: int, n_words: int) -> np.ndarray | None:
    """One value, one for each word, or a (K, V) matrix."""
    if np.ndim(eta) != 2:
        return checks.prior(_or_symmetric(eta, n_topics), "eta", n_words, "words")
    matrix = np.array(eta, np.float64)
    if matrix.shape != (n_topics, n_words):
        raise ValueError(f"a matrix eta must have shape {(n_topics, n_words)}, not {matrix.shape}")
    if not ((matrix > 0) & (matrix <= LIMIT)).all():
        raise ValueError(f"a matrix eta must have values above 0 and up to {LIMIT:,}")
    return matrix


def settings(alpha: np.ndarray | None, eta: np.ndarray | None) -> dict[str, Any]:
    """The priors as arguments of `driving.start`."""
    base = None
    if eta is not None and eta.ndim == 2:
        # The sampler's eta is the same in all topics. What a topic has beyond it becomes counts.
        excess = eta - eta.min(axis=0)
        eta, counts = eta.min(axis=0), np.rint(excess)
        if np.abs(excess - counts).sum() > MOST_ROUNDING * excess.sum():
            raise ValueError(
                "a matrix eta must differ between topics by about whole counts; "
                "give a seed word a value of 1 or more in its topic"
            )
        base = sparse.csr_matrix(counts.T.astype(np.int32))
    return {"alpha": _native(alpha), "eta": _native(eta), "base": base}


def _or_symmetric(prior: Any, n_topics: int) -> Any:
    symmetric = prior is None or (isinstance(prior, str) and prior == "symmetric")
    return 1 / n_topics if symmetric else prior


def _native(prior: np.ndarray | None) -> Any:
    if prior is None:
        return "auto"
    return float(prior[0]) if (prior == prior[0]).all() else prior
