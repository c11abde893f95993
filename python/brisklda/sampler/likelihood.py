"""The joint log likelihood, log p(w, z), from histograms of the counts.

With r(a, n) = log(Gamma(a + n) / Gamma(a)), it is

    sum_dk r(alpha_k, n_dk) - sum_d r(sum(alpha), n_d)
  + sum_kw r(eta_w, n_kw)   - sum_k r(sum(eta), n_k)

Base counts are prior and not data, so their own second line is taken off.
"""

from __future__ import annotations

import numpy as np
from scipy import sparse

from brisklda import _core
from brisklda.sampler.chain import Chain
from brisklda.sampler.state import Priors
from brisklda.sampler.table import counts_of


def histogram_of(counts: np.ndarray) -> np.ndarray:
    """Rows of (0, count, how often it occurs), without the count 0."""
    values, times = np.unique(counts[counts > 0], return_counts=True)
    return np.column_stack([0 * times, values, times])


class Statistics:
    """The histograms of a chain's present counts."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self.n_words = len(chain.corpus.vocabulary)
        self.doc_topic = chain.doc_histogram()
        self.lengths = chain.length_histogram
        self.topic_word = chain.table.histogram(chain.n_threads)
        self.totals = histogram_of(chain.table.totals())

    def loglikelihood(self, priors: Priors, base: sparse.csr_matrix | None) -> float:
        """log p(w, z) under these priors."""
        eta, eta_sum = priors.eta, priors.eta_sum(self.n_words)
        cells = self.topic_word if len(eta) == 1 else _by_word(counts_of(self.chain.table))
        total = _dirichlet_multinomial(
            self.doc_topic, priors.alpha, self.lengths, priors.alpha.sum()
        )
        total += _dirichlet_multinomial(cells, eta, self.totals, eta_sum)
        if base is not None:
            cells = histogram_of(base.data) if len(eta) == 1 else _by_word(base)
            totals = np.bincount(base.indices, base.data).astype(np.int64)
            total -= _dirichlet_multinomial(cells, eta, histogram_of(totals), eta_sum)
        return total


def _by_word(counts: sparse.csr_matrix) -> np.ndarray:
    words = np.repeat(np.arange(counts.shape[0], dtype=np.int64), np.diff(counts.indptr))
    return np.column_stack([words, counts.data, np.ones_like(words)])


def _dirichlet_multinomial(
    counts: np.ndarray, prior: np.ndarray, sizes: np.ndarray, prior_sum: float
) -> float:
    return _core.log_rising_sum(counts, prior) - _core.log_rising_sum(sizes, np.array([prior_sum]))
