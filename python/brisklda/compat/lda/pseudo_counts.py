"""Inference with no random draws, by iterated pseudo-counts (Buntine 2009, section 3.3)."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from brisklda import _core
from brisklda.corpus import Corpus
from brisklda.fitted import Fitted
from brisklda.resources import require_memory
from brisklda.sampler.machine import usable_threads


def infer_by_pseudo_counts(fitted: Fitted, corpus: Corpus, n_passes: int, tol: float) -> np.ndarray:
    """The mean of each document's tokens' shares, (D, K), which alpha does not smooth.

    An empty document gets the normalised alpha.
    """
    alpha, eta = fitted.priors.alpha, fitted.priors.eta
    n_threads = usable_threads(fitted.machine.n_threads)

    def chunks() -> Iterator[np.ndarray]:
        for start, stop in fitted.chunks(corpus):
            offsets = corpus.offsets[start : stop + 1]
            lengths = np.diff(offsets)
            n_words = int(np.sort(lengths.clip(max=fitted.n_words))[-n_threads:].sum())
            require_memory(16 * n_words * fitted.n_topics, "the shares of the longest documents")
            counts = _core.pseudo_counts(
                fitted.table, alpha, eta, corpus.tokens, offsets, n_passes, tol, n_threads
            )
            counts[lengths == 0] = alpha
            yield counts / counts.sum(axis=1, keepdims=True)

    return fitted.stack(chunks(), len(corpus), np.float64)
