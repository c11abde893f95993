"""The attributes and methods of `LDA` that read its fitted state."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from brisklda import checks, posterior
from brisklda.corpus import Corpus, Lexicon
from brisklda.fitted import Fitted
from brisklda.guard import Guard
from brisklda.sampler.state import TRACE_FIELDS


class NotFittedError(ValueError, AttributeError):
    """A model was used before `fit`."""


class Results:
    """Arrays are made when first asked for, are read-only, and never change afterwards."""

    n_threads: int | None
    _fitted: Fitted | None
    _guard: Guard

    def _require_fitted(self) -> Fitted:
        if (fitted := self._fitted) is None:
            raise NotFittedError("this model is not fitted yet; call fit first")
        if fitted.machine.n_threads != self.n_threads:
            fitted.machine = replace(fitted.machine, n_threads=self.n_threads)
        return fitted

    @contextmanager
    def reading(self) -> Iterator[Fitted]:
        """The fitted state, safe from training meanwhile. For the package's own modules."""
        with self._guard.reading():
            yield self._require_fitted()

    def _result(self, name: str) -> Any:
        with self._guard.reading():
            return getattr(self._require_fitted(), name)

    @property
    def topic_word_(self) -> np.ndarray:
        """Each topic's word probabilities, (K, V)."""
        return self._result("topic_word")

    @property
    def doc_topic_(self) -> np.ndarray:
        """Each training document's topic proportions, (D, K)."""
        return self._result("doc_topic")

    @property
    def topic_word_counts_(self) -> np.ndarray:
        """The tokens of each word in each topic, (K, V), seeds and earlier batches included."""
        return self._result("topic_word_counts")

    @property
    def doc_topic_counts_(self) -> np.ndarray:
        """The tokens of each topic in each training document, (D, K)."""
        return self._result("doc_topic_counts")

    @property
    def assignments_(self) -> np.ndarray:
        """The topic of each of ``corpus_.tokens``."""
        return self._result("assignments")

    @property
    def corpus_(self) -> Corpus:
        """The training documents."""
        return self._result("corpus")

    @property
    def lexicon_(self) -> Lexicon:
        """The vocabulary with its tokeniser."""
        return self._result("lexicon")

    @property
    def vocabulary_(self) -> Sequence[str]:
        """The word of each column."""
        return self.lexicon_.vocabulary

    @property
    def alpha_(self) -> np.ndarray:
        """alpha, for each topic."""
        return self._result("priors").alpha.copy()

    @property
    def eta_(self) -> float | np.ndarray:
        """eta: one number, unless it was given for each word."""
        eta = self._result("priors").eta
        return float(eta[0]) if len(eta) == 1 else eta.copy()

    @property
    def n_iter_(self) -> int:
        """The sweeps completed."""
        return self._result("source").position[0]

    @property
    def trace_(self) -> np.ndarray:
        """A record for every tenth sweep: sweep, loglikelihood, alpha_sum and eta_mean."""
        return np.array(list(self._result("priors").trace), TRACE_FIELDS)

    @property
    def topic_names_(self) -> list[str | None]:
        """Each topic's name in `seed_words`, or None."""
        recipe = self._result("recipe")
        return [*recipe.topic_names, *[None] * (recipe.n_topics - len(recipe.topic_names))]

    @property
    def missing_seed_words_(self) -> list[str]:
        """The seed words that are not in the vocabulary."""
        return list(self._result("recipe").missing_seed_words)

    def doc_topic_chunks(self) -> Iterator[np.ndarray]:
        """The rows of `doc_topic_`, some at a time, for corpora where it is too large to hold."""
        with self.reading() as fitted:
            yield from fitted.doc_topic_chunks()

    def token_topics(self, document: int) -> list[tuple[str, int]]:
        """Each word of a training document, in reading order, with its topic."""
        with self.reading() as fitted:
            corpus = fitted.corpus
            d = checks.whole_number(document, "document", 0, len(corpus) - 1)
            topics = fitted.assignments[corpus.offsets[d] : corpus.offsets[d + 1]]
            return list(zip(corpus.words(d), topics.tolist(), strict=True))

    def loglikelihood(self) -> float:
        """The joint log likelihood of the training words and their topics, log p(w, z)."""
        with self.reading() as fitted:
            return fitted.loglikelihood()

    def sample_posterior(
        self, n: int = 100, *, documents: Any = None, topics: Any = None, random_state: Any = None
    ) -> posterior.PosteriorDraws:
        """Draw theta and phi given the present counts, for intervals.

        The draws leave out the uncertainty in the assignments, the priors and K, so their
        intervals are too narrow.

        Parameters
        ----------
        n : int
        documents, topics : lists of int, optional
            The rows of theta and of phi to draw. By default, all.
        random_state : optional
            By default, the model's own seed.

        Returns
        -------
        doc_topic, topic_word : arrays of shape (n, documents, K) and (n, topics, V)

        Examples
        --------
        >>> from brisklda import LDA
        >>> model = LDA(2, n_iter=10).fit([["tea", "milk"], ["oak"]])
        >>> [draws.shape for draws in model.sample_posterior(500, documents=[1])]
        [(500, 1, 2), (500, 2, 3)]
        """
        with self.reading() as fitted:
            seed = fitted.recipe.seed if random_state is None else checks.seed_from(random_state)
            n = checks.whole_number(n, "n", 1)
            return posterior.sample_posterior(fitted, n, documents, topics, seed)
