"""lda's LDA class."""

from __future__ import annotations

import logging
from typing import Any

import numpy as np

from brisklda import checks, model
from brisklda.compat import driving
from brisklda.compat.lda import utils
from brisklda.compat.lda.pseudo_counts import infer_by_pseudo_counts
from brisklda.sampler.priors import WARM_SWEEPS

logger = logging.getLogger("lda")


class LDA:
    """``lda.LDA``, with its arguments, attributes and log lines.

    Parameters
    ----------
    n_topics, n_iter : int
        The topics, and the sweeps that `fit` makes.
    alpha, eta : float
        Symmetric priors, which never move.
    random_state : int or RandomState, optional
    refresh : int
        The sweeps between entries of ``loglikelihoods_``, and between lines of the log.

    Attributes
    ----------
    components_, topic_word_ : (K, V) array of float64
    doc_topic_ : (D, K) array of float64
    nzw_, ndz_, nz_ : arrays of int32
        The counts by topic and word, by document and topic, and by topic.
    loglikelihoods_ : list of float

    Examples
    --------
    >>> model = LDA(n_topics=2, n_iter=50, random_state=1).fit(np.array([[9, 0], [0, 7]]))
    >>> sorted(model.nz_.tolist())
    [7, 9]
    """

    _model: model.LDA | None = None

    def __init__(
        self,
        n_topics: int,
        n_iter: int = 2000,
        alpha: float = 0.1,
        eta: float = 0.01,
        random_state: Any = None,
        refresh: int = 10,
    ) -> None:
        if alpha <= 0 or eta <= 0:
            raise ValueError(f"alpha and eta must be greater than zero, not {alpha} and {eta}")
        utils.check_random_state(random_state)
        self.n_topics, self.n_iter, self.refresh = n_topics, n_iter, refresh
        self.alpha, self.eta, self.random_state = alpha, eta, random_state

    def fit(self, X: Any, y: Any = None) -> LDA:
        """Train on a dense or sparse matrix of counts, with a row for each document."""
        n_iter = checks.whole_number(self.n_iter, "n_iter", 0)
        refresh = checks.whole_number(self.refresh, "refresh", 1)
        corpus = utils.corpus_of(X)
        logger.info("n_documents: %d", len(corpus))
        logger.info("vocab_size: %d", len(corpus.vocabulary))
        logger.info("n_words: %d", corpus.n_tokens)
        logger.info("n_topics: %s", self.n_topics)
        logger.info("n_iter: %d", n_iter)
        utils.warn_of_zeros(corpus)
        n_topics = checks.whole_number(self.n_topics, "n_topics", 1)
        native = driving.start(
            corpus,
            n_topics=n_topics,
            alpha=self.alpha,
            eta=self.eta,
            random_state=driving.seed_from(self.random_state),
            warm_up=n_iter >= 2 * WARM_SWEEPS,  # or too few are at the user's priors
        )
        self.loglikelihoods_: list[float] = []
        try:
            for sweep in range(0, n_iter, refresh):
                self.loglikelihoods_.append(_logged_likelihood(native, sweep))
                native.train(min(refresh, n_iter - sweep))
        finally:
            self._keep(native)
        return self

    def _keep(self, native: model.LDA) -> None:
        """The arrays are copies, as lda's are the user's to change."""
        self._loglikelihood = _logged_likelihood(native, native.n_iter_ - 1)
        self.components_ = self.topic_word_ = native.topic_word_.copy()
        self.doc_topic_ = native.doc_topic_.copy()
        self.nzw_, self.ndz_ = native.topic_word_counts_.copy(), native.doc_topic_counts_.copy()
        totals = self.nzw_.sum(axis=1, dtype=np.int64)
        self.nz_ = totals.astype(np.int32) if totals.max() < 2**31 else totals
        driving.forget_documents(native)
        self._model = native

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """`fit`, and return `doc_topic_`."""
        return self.fit(X).doc_topic_

    def transform(self, X: Any, max_iter: int = 20, tol: float = 1e-16) -> np.ndarray:
        """The topic proportions of new documents, or of one 1-D row, by iterated pseudo-counts.

        Up to `max_iter` passes follow the first, until one changes a document by less than `tol`.
        """
        with driving.trained(self._model, "fit").reading() as fitted:
            corpus = fitted.lexicon.align(utils.corpus_of(X))
            utils.warn_of_zeros(corpus)
            n_passes = checks.whole_number(max_iter, "max_iter", 0, 2**31 - 2) + 1
            return infer_by_pseudo_counts(fitted, corpus, n_passes, float(tol))

    def loglikelihood(self) -> float:
        """The joint log likelihood of the training words and their topics, log p(w, z)."""
        driving.trained(self._model, "fit")
        return self._loglikelihood


def _logged_likelihood(native: model.LDA, label: int) -> float:
    known = native.trace_[-1:]
    traced = len(known) and known["sweep"][0] == native.n_iter_
    value = float(known["loglikelihood"][0]) if traced else native.loglikelihood()
    logger.info("<%d> log likelihood: %.0f", label, value)
    return value
