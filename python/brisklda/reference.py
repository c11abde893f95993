"""Two Gibbs samplers for LDA, written to be read. They define what the fast core computes.

Both draw from the same posterior over the topics of all tokens, and neither ever stops: take as
many sweeps as you need with `itertools.islice`.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

__all__ = ["collapsed", "uncollapsed"]


def collapsed(
    documents: Sequence[Sequence[int]],
    n_topics: int,
    n_words: int,
    alpha: ArrayLike = 0.1,
    eta: ArrayLike = 0.01,
    random_state: int | None = None,
) -> Iterator[np.ndarray]:
    """Sample each token's topic given all the others, with theta and phi integrated out.

    ``p(z = k | rest)`` is proportional to ``(n_dk + alpha_k) * (n_kw + eta_w) / (n_k + sum(eta))``,
    where the counts leave out the token itself (Griffiths and Steyvers, 2004).

    Parameters
    ----------
    documents : sequence of sequences of int
        The word ids of each document, from 0 to ``n_words - 1``.
    n_topics, n_words : int
        The number of topics, and the size of the vocabulary.
    alpha, eta : float or array_like
        The Dirichlet priors: a number, or a value for each topic and for each word.
    random_state : int, optional
        The seed.

    Yields
    ------
    ndarray of int
        After each sweep, a new array with the topic of every token, in reading order.

    Examples
    --------
    >>> from itertools import islice
    >>> chain = collapsed([[0, 0, 1], [2, 3, 3]], n_topics=2, n_words=4, random_state=0)
    >>> [z.shape for z in islice(chain, 2)]
    [(6,), (6,)]
    """
    tokens = _tokens(documents, n_topics, n_words)
    alphas = _prior("alpha", alpha, n_topics).tolist()
    etas = _prior("eta", eta, n_words).tolist()
    eta_sum = sum(etas)
    rng = random.Random(random_state)
    topics = range(n_topics)

    n_dk = [[0] * n_topics for _ in documents]
    n_wk = [[0] * n_topics for _ in range(n_words)]
    n_k = [0] * n_topics

    def count(d: int, w: int, k: int, change: int) -> None:
        n_dk[d][k] += change
        n_wk[w][k] += change
        n_k[k] += change

    z = rng.choices(topics, k=len(tokens))
    for (d, w), k in zip(tokens, z, strict=True):
        count(d, w, k, +1)

    while True:
        for i, (d, w) in enumerate(tokens):
            count(d, w, z[i], -1)
            weights = [
                (n_dk[d][k] + alphas[k]) * (n_wk[w][k] + etas[w]) / (n_k[k] + eta_sum)
                for k in topics
            ]
            [z[i]] = rng.choices(topics, weights)
            count(d, w, z[i], +1)
        yield np.array(z, dtype=int)


def uncollapsed(
    documents: Sequence[Sequence[int]],
    n_topics: int,
    n_words: int,
    alpha: ArrayLike = 0.1,
    eta: ArrayLike = 0.01,
    random_state: int | None = None,
) -> Iterator[np.ndarray]:
    """Sample theta, phi and the tokens' topics in turn.

    Given the topics, ``theta_d ~ Dirichlet(alpha + n_d)`` and ``phi_k ~ Dirichlet(eta + n_k)``.
    Given those, tokens are independent, with ``p(z = k)`` proportional to ``theta_dk * phi_kw``.

    Parameters
    ----------
    documents, n_topics, n_words, alpha, eta, random_state
        As for `collapsed`.

    Yields
    ------
    ndarray of int
        After each sweep, a new array with the topic of every token, in reading order.

    Examples
    --------
    >>> chain = uncollapsed([[0, 0, 1], [2, 3, 3]], n_topics=2, n_words=4, alpha=[1.0, 0.5])
    >>> next(chain).shape
    (6,)
    """
    d, w = np.array(_tokens(documents, n_topics, n_words)).T
    alphas = _prior("alpha", alpha, n_topics)
    etas = _prior("eta", eta, n_words)
    rng = np.random.default_rng(random_state)

    z = rng.integers(n_topics, size=len(w))
    while True:
        n_dk = np.zeros((len(documents), n_topics))
        n_kw = np.zeros((n_topics, n_words))
        np.add.at(n_dk, (d, z), 1)
        np.add.at(n_kw, (z, w), 1)

        theta = np.array([rng.dirichlet(alphas + counts) for counts in n_dk])
        phi = np.array([rng.dirichlet(etas + counts) for counts in n_kw])

        cumulative = np.cumsum(theta[d] * phi.T[w], axis=1)
        thresholds = rng.random((len(w), 1)) * cumulative[:, -1:]
        z = np.sum(cumulative <= thresholds, axis=1)
        yield z.copy()


def _tokens(
    documents: Sequence[Sequence[int]], n_topics: int, n_words: int
) -> list[tuple[int, int]]:
    """The (document, word) of every token, once the sizes and ids are known to be good."""
    if n_topics < 1:
        raise ValueError(f"n_topics must be at least 1, but is {n_topics}")
    tokens = [(d, w) for d, words in enumerate(documents) for w in words]
    if not tokens:
        raise ValueError("the documents hold no words")
    for d, w in tokens:
        if not (isinstance(w, int | np.integer) and 0 <= w < n_words):
            raise ValueError(
                f"word ids must be integers from 0 to {n_words - 1}, but document {d} holds {w!r}"
            )
    return tokens


def _prior(name: str, prior: ArrayLike, length: int) -> np.ndarray:
    values = np.asarray(prior, dtype=float)
    if values.shape not in ((), (length,)) or not np.all(np.isfinite(values) & (values > 0)):
        raise ValueError(f"{name} must be one positive number or {length} of them, not {prior!r}")
    return np.full(length, values)
