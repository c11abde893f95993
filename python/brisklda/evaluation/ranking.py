"""Each topic's top words, from the sparse counts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from numbers import Real

import numpy as np

from brisklda.checks import whole_number
from brisklda.fitted import Fitted
from brisklda.resources import require_memory

DEFAULT_WEIGHTS = {"probability": None, "relevance": 0.6, "frex": 0.5}

# From some words of a topic, their phi, and which of them it has tokens of, to their scores.
Score = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def top_word_ids(
    fitted: Fitted,
    n: int = 10,
    by: str = "probability",
    weight: float | None = None,
    topics: Sequence[int] | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each topic's best words and their scores, as two (K, min(n, V)) arrays.

    Ties go to the lower id. By relevance and FREX, words that a topic has no tokens of come last.
    """
    n = min(whole_number(n, "n", 1), fitted.n_words)
    score = _scorer(fitted, by, weight)
    topics = range(fitted.n_topics) if topics is None else topics
    require_memory(12 * len(topics) * n, f"the top {n:,} words of {len(topics):,} topics")
    ids, scores = np.empty((len(topics), n), np.int32), np.empty((len(topics), n))
    table, eta = fitted.counts_by_topic, fitted.priors.eta
    # Without tokens a word has its prior alone, so only these can reach a list that way.
    spare = best_places(eta, n) if len(eta) > 1 else np.arange(n)
    for place, k in enumerate(topics):
        row = slice(table.indptr[k], table.indptr[k + 1])
        words, counts = table.indices[row], table.data[row]
        if len(words) < n or (by == "probability" and len(eta) > 1):
            extra = spare[~np.isin(spare, words, assume_unique=True)]
            words = np.concatenate([words, extra])
            counts = np.concatenate([counts, np.zeros_like(extra)])
        held = counts > 0
        values = score(words, fitted.phi(k, words, counts), held)
        ranks = values if by == "probability" else np.where(held, values, -np.inf)
        best = best_places(ranks, n, words)
        ids[place], scores[place] = words[best], values[best]
    return ids, scores


def top_words(
    fitted: Fitted, n: int = 10, by: str = "probability", weight: float | None = None
) -> list[list[str]]:
    """The words of `top_word_ids`."""
    vocabulary = fitted.lexicon.vocabulary
    return [[vocabulary[w] for w in row] for row in top_word_ids(fitted, n, by, weight)[0].tolist()]


def mix_topics(fitted: Fitted, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """sum_k weights_k * phi_kw, for each word."""
    scaled = weights / fitted.denominators
    return fitted.counts @ scaled + fitted.eta_by_word * scaled.sum()


def best_places(values: np.ndarray, n: int, ids: np.ndarray | None = None) -> np.ndarray:
    """The places of the `n` largest values, best first, with ties in the order of any `ids`."""
    places = np.flatnonzero(values >= np.partition(values, -n)[-n])
    return places[np.lexsort((places if ids is None else ids[places], -values[places]))[:n]]


def _scorer(fitted: Fitted, by: str, weight: float | None) -> Score:
    if not isinstance(by, str) or by not in DEFAULT_WEIGHTS:
        raise ValueError(f"by must be 'probability', 'relevance' or 'frex', not {by!r:.60}")
    if (default := DEFAULT_WEIGHTS[by]) is None:
        if weight is not None:
            raise ValueError("weight has no meaning by probability; pass by='relevance' or 'frex'")
        return lambda words, phi, held: phi
    w = default if weight is None else weight
    if not (isinstance(w, Real) and 0 <= w <= 1):
        raise ValueError(f"weight must be a number from 0 to 1, not {weight!r:.60}")
    return _relevance(fitted, float(w)) if by == "relevance" else _frex(fitted, float(w))


def _relevance(fitted: Fitted, weight: float) -> Score:
    """weight * log phi + (1 - weight) * log(phi / p(w)) (Sievert and Shirley 2014)."""
    penalty = (1 - weight) * np.log(mix_topics(fitted, fitted.totals / fitted.totals.sum()))
    return lambda words, phi, held: np.log(phi) - penalty[words]


def _frex(fitted: Fitted, weight: float) -> Score:
    """The harmonic mean of ranks by exclusivity and by frequency (Bischof and Airoldi 2012)."""
    everywhere = mix_topics(fitted)

    def score(words: np.ndarray, phi: np.ndarray, held: np.ndarray) -> np.ndarray:
        values, own = np.zeros(len(words)), phi[held]
        exclusive, frequent = _ecdf(own / everywhere[words[held]]), _ecdf(own)
        values[held] = 1 / (weight / exclusive + (1 - weight) / frequent)
        return values

    return score


def _ecdf(values: np.ndarray) -> np.ndarray:
    """The share of the values that are no larger than each."""
    order, shares = values.argsort(), np.empty(len(values))
    ordered = values[order]
    shares[order] = ordered.searchsorted(ordered, "right") / max(1, len(values))
    return shares
