"""How often each topic's top words occur together, in the measures of Röder et al. (2015)."""

from __future__ import annotations

from typing import Any

import numpy as np

from brisklda import _core
from brisklda.checks import whole_number
from brisklda.corpus import Corpus, Lexicon
from brisklda.corpus.build import word_list_stream
from brisklda.corpus.inputs import classify
from brisklda.corpus.stream import LIMIT, document_ranges
from brisklda.evaluation.ranking import top_word_ids
from brisklda.fitted import Fitted
from brisklda.resources import require_memory

WINDOWS = {"u_mass": LIMIT, "c_uci": 10, "c_npmi": 10, "c_v": 110}  # LIMIT: the whole document
EPSILON = 1e-12  # added to a pair's probability, so that its logarithm is finite


def coherence(
    fitted: Fitted,
    data: Any = None,
    measure: str = "c_npmi",
    n: int = 10,
    window: int | None = None,
) -> np.ndarray:
    """The coherence of each topic's `n` likeliest words in `data`, or in the training corpus."""
    _window(measure, window)
    ids = top_word_ids(fitted, whole_number(n, "n", 2))[0]
    corpus = fitted.corpus if data is None else _reference(fitted.lexicon, data)
    if corpus.named and fitted.lexicon.named and corpus.vocabulary is not fitted.lexicon.vocabulary:
        words, index = fitted.lexicon.vocabulary, Lexicon.of(corpus).index
        ids = np.array([[index.get(words[w], -1) for w in row] for row in ids.tolist()], np.int32)
    return coherence_of(ids, corpus, measure, window)


def coherence_of(
    ids: np.ndarray, corpus: Corpus, measure: str = "c_npmi", window: int | None = None
) -> np.ndarray:
    """The coherence of each row of the corpus's word ids, best first. -1 is a word it lacks."""
    size = _window(measure, window)
    n_topics, n = ids.shape
    if n < 2:
        return np.zeros(n_topics)
    require_memory(48 * ids.size * n, f"counting pairs of {n:,} words for {n_topics:,} topics")
    lists, places = np.unique(ids, axis=0, return_inverse=True)  # Empty topics share one list.
    counts, n_windows = cooccurrences(lists, corpus, size if corpus.ordered else LIMIT)
    if not counts.any():
        raise ValueError("none of the topics' top words occurs in the reference documents")
    # An absent word counts as seen once, alone: finite, and never a reward.
    slots = np.arange(n)
    counts[:, slots, slots] = np.maximum(counts[:, slots, slots], 1)
    return _confirm(counts / n_windows, measure)[places.ravel()]


def cooccurrences(ids: np.ndarray, corpus: Corpus, window: int) -> tuple[np.ndarray, int]:
    """The windows that hold each pair of each row's words, (K, n, n), and the windows in all."""
    counter = _core.Cooccurrence(ids.astype(np.int32), len(corpus.vocabulary), window)
    for start, stop in document_ranges(corpus.offsets):
        counter.add(corpus.tokens, corpus.offsets[start : stop + 1])
    return counter.counts().reshape(*ids.shape, -1), counter.n_windows


def _confirm(joint: np.ndarray, measure: str) -> np.ndarray:
    """Each topic's score, from p(i, j) of its words."""
    single = joint.diagonal(axis1=1, axis2=2)
    later, earlier = np.tril_indices(joint.shape[1], -1)
    smoothed = joint + EPSILON
    if measure == "u_mass":
        return np.log(smoothed[:, later, earlier] / single[:, earlier]).mean(axis=1)
    pmi = np.log(smoothed / (single[:, :, None] * single[:, None, :]))
    if measure == "c_uci":
        return pmi[:, later, earlier].mean(axis=1)
    npmi = pmi / -np.log(smoothed)
    if measure == "c_npmi":
        return npmi[:, later, earlier].mean(axis=1)
    whole = npmi.sum(axis=1, keepdims=True)
    norms = np.linalg.norm(npmi, axis=2) * np.linalg.norm(whole, axis=2)
    return ((npmi * whole).sum(axis=2) / np.maximum(norms, EPSILON)).mean(axis=1)


def _window(measure: str, window: int | None) -> int:
    if not isinstance(measure, str) or measure not in WINDOWS:
        raise ValueError(f"measure must be one of {', '.join(WINDOWS)}, not {measure!r:.60}")
    return WINDOWS[measure] if window is None else whole_number(window, "window", 2)


def _reference(lexicon: Lexicon, data: Any) -> Corpus:
    """The documents to count in. Words that come already split keep their places, known or not."""
    if isinstance(data, Corpus):
        return data if data.named and lexicon.named else lexicon.align(data)
    kind, documents = classify(data)
    if kind == "words" and lexicon.named and not (lexicon.tokenizer and lexicon.tokenizer.custom):
        return Corpus.from_stream(word_list_stream(documents))
    return lexicon.align(documents)
