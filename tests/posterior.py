"""The true posterior of a tiny corpus, by enumeration, and a check of samples against it.

    truth = posterior.Posterior(posterior.DOCUMENTS, n_topics=3, n_words=3, alpha=0.5, eta=0.4)
    assert truth.distance(posterior.thin(chain)) < 1

A sample is the topic of every token, flat, in the order of the documents given.
"""

from itertools import islice, product

import numpy as np
from scipy.special import gammaln, softmax
from scipy.stats import chi2

# Words repeat within and across documents. Each document is sorted by word.
DOCUMENTS = [[0, 0, 1], [1, 2, 2], [0]]
N_WORDS = 3
# Priors small enough that a miscounted token shows, and large enough that a chain forgets its
# state between the sweeps that `thin` keeps.
EVEN = {"n_topics": 2, "alpha": 0.5, "eta": 0.4}
UNEVEN = {"n_topics": 3, "alpha": [0.25, 0.5, 0.9], "eta": [0.2, 0.7, 0.35]}


def thin(chain, n=10_000, every=10):
    """`n` nearly independent samples from an iterable with one for each sweep."""
    return [np.array(z) for z in islice(chain, 10 * every, (n + 10) * every, every)]


class Posterior:
    """`probabilities[i]` is p(z = states[i] | words), for every assignment there is."""

    def __init__(self, documents, n_topics, n_words, alpha, eta):
        d, w = np.array([(d, w) for d, words in enumerate(documents) for w in words]).T
        alpha, eta = np.full(n_topics, alpha), np.full(n_words, eta)
        self.states = np.array(list(product(range(n_topics), repeat=len(w))))
        in_topic = np.eye(n_topics)[self.states]
        n_dk = np.einsum("sik,id->sdk", in_topic, np.eye(len(documents))[d])
        n_kw = np.einsum("sik,iw->skw", in_topic, np.eye(n_words)[w])
        # log p(w, z), without the terms that are the same for every z
        self.probabilities = softmax(
            gammaln(n_dk + alpha).sum(axis=(1, 2))
            + gammaln(n_kw + eta).sum(axis=(1, 2))
            - gammaln(n_kw.sum(axis=2) + eta.sum()).sum(axis=1)
        )
        # Copies of a word in a document are exchangeable, so states that differ only in their
        # order share a class, and a sampler may keep such copies in any order.
        self._shape = (n_topics,) * len(w)
        unordered = np.sort((d * n_words + w) * n_topics + self.states, axis=1)
        self._classes = np.unique(unordered, axis=0, return_inverse=True)[1].ravel()

    def distance(self, samples, false_alarms=1e-4):
        """Pearson's chi-square over its critical value.

        Independent samples from the posterior reach 1 with probability `false_alarms`.
        """
        states = np.ravel_multi_index(np.transpose(samples), self._shape)
        expected = np.bincount(self._classes, self.probabilities) * len(states)
        observed = np.bincount(self._classes[states], minlength=len(expected))
        # Pool classes, rarest first, so that each bin expects enough for the chi-square law.
        order = np.argsort(expected, kind="stable")
        bins = (np.cumsum(expected[order]) - expected[order]) // 40
        bins = np.unique(bins, return_inverse=True)[1]
        assert bins.max() >= 10, "too few samples to tell anything"
        expected, observed = np.bincount(bins, expected[order]), np.bincount(bins, observed[order])
        statistic = np.sum((observed - expected) ** 2 / expected)
        return statistic / chi2.isf(false_alarms, len(expected) - 1)
