"""The joint log likelihood, log p(w, z), from histograms of the counts.

With r(a, n) = log(Gamma(a + n) / Gamma(a)), it is

    sum_dk r(alpha_k, n_dk) - sum_d r(sum(alpha), n_d)
  + sum_kw r(eta_w, n_kw)   - sum_k r(sum(eta), n_k)

Base counts are prior and not data, so their own second line is taken off.
"""

from __future__ import annotations

import numpy as np

from brisklda import _core
from brisklda.sampler.chain import Chain
from brisklda.sampler.histograms import histogram_by_word, histogram_of
from brisklda.sampler.state import Priors
from brisklda.sampler.table import counts_of


class Statistics:
    """The histograms of a chain's present counts."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self.n_words = len(chain.corpus.vocabulary)
        self.doc_topic = chain.doc_histogram()
        self.lengths = chain.length_histogram
        self.topic_word = chain.word_histogram()
        self.totals = histogram_of(chain.table.totals())

    def loglikelihood(self, priors: Priors) -> float:
        """log p(w, z) under these priors."""
        eta, eta_sum = priors.eta, priors.eta_sum(self.n_words)
        cells = self.topic_word if len(eta) == 1 else histogram_by_word(counts_of(self.chain.table))
        total = _dirichlet_multinomial(
            self.doc_topic, priors.alpha, self.lengths, priors.alpha.sum()
        )
        total += _dirichlet_multinomial(cells, eta, self.totals, eta_sum)
        if base := self.chain.base:
            cells = base.cells if len(eta) == 1 else histogram_by_word(base.counts)
            total -= _dirichlet_multinomial(cells, eta, base.totals, eta_sum)
        return total


def _dirichlet_multinomial(
    counts: np.ndarray, prior: np.ndarray, sizes: np.ndarray, prior_sum: float
) -> float:
    return _core.log_rising_sum(counts, prior) - _core.log_rising_sum(sizes, np.array([prior_sum]))
