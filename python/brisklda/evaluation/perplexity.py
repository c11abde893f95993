"""Held-out likelihood by document completion."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from brisklda import _core
from brisklda.corpus import Corpus
from brisklda.fitted import Fitted


def halves(corpus: Corpus) -> Corpus:
    """Each document as two, dealt at random by a key that depends on its bag of words alone."""
    offsets = corpus.offsets.repeat(2)[:-1]
    offsets[1::2] += np.diff(corpus.offsets) // 2
    tokens = _core.shuffle_by_content(corpus.tokens, corpus.offsets)
    return Corpus(tokens, offsets, len(corpus.vocabulary))


def document_scores(fitted: Fitted, corpus: Corpus) -> Iterator[np.ndarray]:
    """Each document's log likelihood, some at a time. Each half is scored by the other's theta."""
    table = fitted.counts
    rows = table.data, table.indices.astype(np.int32, copy=False), table.indptr.astype(np.int64)
    for start, stop in fitted.chunks(corpus):
        offsets = corpus.offsets[start : stop + 1]
        part = Corpus(corpus.tokens[offsets[0] : offsets[-1]], offsets - offsets[0], fitted.n_words)
        both = halves(part)
        weights = fitted.infer(both)[np.arange(len(both)) ^ 1]
        weights /= fitted.denominators
        scores = _core.log_mixtures(both.tokens, both.offsets, weights, *rows, fitted.priors.eta)
        yield scores[::2] + scores[1::2]


def seen_in_training(fitted: Fitted, corpus: Corpus) -> Corpus:
    """The documents without words that are in the vocabulary but have no tokens in the model."""
    seen = np.diff(fitted.counts.indptr) > 0
    if seen.all() or seen[corpus.word_counts() > 0].all():
        return corpus
    new_ids = np.where(seen, np.arange(len(seen)), -1).astype(np.int32)
    chunks = (chunk._replace(tokens=new_ids[chunk.tokens]) for chunk in corpus.chunks())
    return Corpus.from_stream(fitted.lexicon.stream(chunks))


def completion(fitted: Fitted, corpus: Corpus) -> tuple[float, int]:
    """The summed log likelihood of documents in the model's vocabulary, and the tokens scored."""
    corpus = seen_in_training(fitted, corpus)
    parts = document_scores(fitted, corpus)
    # An exact sum does not depend on the documents' order.
    return math.fsum(score for part in parts for score in part.tolist()), corpus.n_tokens


def perplexity(fitted: Fitted, corpus: Corpus) -> float:
    """exp(-log likelihood per token) of documents in the model's vocabulary."""
    loglikelihood, n_tokens = completion(fitted, corpus)
    if not n_tokens:
        cause = "they hold no word seen in training" if len(corpus) else "there are none"
        raise ValueError(f"the documents cannot be scored: {cause}")
    return math.exp(-loglikelihood / n_tokens)
