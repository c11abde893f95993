"""gensim's LdaModel and LdaMulticore."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from gensim import utils
from gensim.models.callbacks import Callback
from scipy import sparse

from brisklda import checks
from brisklda.compat import driving, weights
from brisklda.compat.gensim import bags, priors
from brisklda.compat.gensim.bags import Bag
from brisklda.compat.gensim.base import LEAST, TopicModel, listed, logger


class LdaModel(TopicModel):
    """``gensim.models.LdaModel``, fitted by collapsed Gibbs sampling.

    Parameters
    ----------
    corpus : iterable of lists of (word id, weight), optional
        Read once. Without it, the model waits for `update`.
    num_topics : int
    id2word : Dictionary or mapping, optional
    passes : int
        Training makes ``100 + 10 * passes`` sweeps.
    alpha : "symmetric", "asymmetric", "auto", float or array
    eta : None, "symmetric", "auto", float, array of (V,) or array of (K, V)
    minimum_probability, minimum_phi_value, per_word_topics, random_state, callbacks, dtype
        As in gensim.
    distributed, chunksize, update_every, decay, offset, eval_every, iterations, gamma_threshold, \
ns_conf
        Accepted, with no effect: they steer steps that a sampler does not take.

    Examples
    --------
    >>> model = LdaModel([[(0, 30)], [(1, 20)]], 2, {0: "tea", 1: "oak"}, random_state=0)
    >>> sorted(model.show_topic(k, topn=1)[0][0] for k in range(2))
    ['oak', 'tea']
    """

    workers: int | None = None

    def __init__(
        self,
        corpus: Iterable[Bag] | None = None,
        num_topics: int = 100,
        id2word: Any = None,
        distributed: bool = False,
        chunksize: int = 2000,
        passes: int = 1,
        update_every: int = 1,
        alpha: Any = "symmetric",
        eta: Any = None,
        decay: float = 0.5,
        offset: float = 1.0,
        eval_every: int | None = 10,
        iterations: int = 50,
        gamma_threshold: float = 0.001,
        minimum_probability: float = 0.01,
        random_state: Any = None,
        ns_conf: Any = None,
        minimum_phi_value: float = 0.01,
        per_word_topics: bool = False,
        callbacks: Any = None,
        dtype: Any = np.float32,
    ) -> None:
        matrix = self._set_up(corpus, num_topics, id2word)
        self.distributed, self.chunksize, self.update_every = distributed, chunksize, update_every
        self.decay, self.offset, self.eval_every = decay, offset, eval_every
        self.iterations, self.gamma_threshold = iterations, gamma_threshold
        self.minimum_probability, self.minimum_phi_value = minimum_probability, minimum_phi_value
        self.passes, self.per_word_topics, self.callbacks = passes, per_word_topics, callbacks
        self.dtype, self.num_updates = np.finfo(dtype).dtype, 0
        self.random_state = utils.get_random_state(random_state)
        self._alpha = priors.alpha_from(alpha, self.num_topics)
        self._eta = priors.eta_from(eta, self.num_topics, self.num_terms)
        self.optimize_alpha, self.optimize_eta = self._alpha is None, self._eta is None
        if matrix is not None:
            self._learn(matrix, passes)

    @property
    def alpha(self) -> np.ndarray:
        """alpha, for each topic."""
        given = self._alpha if self._model is None else self._model.alpha_
        return np.full(self.num_topics, 1 / self.num_topics if given is None else given, self.dtype)

    @property
    def eta(self) -> np.ndarray:
        """eta, for each word, or for each topic and word if it was given so."""
        if self._eta is not None and self._eta.ndim == 2:
            return self._eta.astype(self.dtype)
        given = self._eta if self._model is None else self._model.eta_
        return np.full(self.num_terms, 1 / self.num_topics if given is None else given, self.dtype)

    def update(
        self,
        corpus: Iterable[Bag],
        chunksize: int | None = None,
        decay: float | None = None,
        offset: float | None = None,
        passes: int | None = None,
        update_every: int | None = None,
        eval_every: int | None = None,
        iterations: int | None = None,
        gamma_threshold: float | None = None,
        chunks_as_numpy: bool = False,
    ) -> None:
        """Learn from more documents, with the present counts as their prior."""
        self._learn(self._weights(corpus), self.passes if passes is None else passes)

    def _learn(self, matrix: sparse.csr_matrix, passes: int) -> None:
        passes = checks.whole_number(passes, "passes", 0)
        if not matrix.nnz:
            logger.warning("the corpus has no words, so the model is unchanged")
            return
        if self._model is None:
            seed = driving.seed_from(self.random_state)
            settings = priors.settings(self._alpha, self._eta)
            self._start(matrix, **settings, random_state=seed, n_threads=self.workers or None)
        else:
            self._model.update(weights.as_tokens(matrix, self.weight_scale), 0)
        self.num_updates += matrix.shape[0]
        n_sweeps = driving.burn_in(self.native) + driving.SWEEPS_PER_PASS * passes
        try:
            if self.callbacks:
                self._train_with_callbacks(n_sweeps, max(passes, 1))
            else:
                self.native.train(n_sweeps)
        finally:
            driving.forget_documents(self.native)

    def _train_with_callbacks(self, n_sweeps: int, passes: int) -> None:
        self.metrics: dict[str, list[Any]] = defaultdict(list)
        callback = Callback(self.callbacks)
        callback.set_model(self)
        for epoch in range(passes):
            self.native.train(n_sweeps * (epoch + 1) // passes - self.native.n_iter_)
            for name, value in callback.on_epoch_end(epoch).items():
                self.metrics[name].append(value)

    def get_document_topics(
        self,
        bow: Any,
        minimum_probability: float | None = None,
        minimum_phi_value: float | None = None,
        per_word_topics: bool = False,
    ) -> Any:
        """A document's (topic, proportion) pairs; for a corpus, a lazy sequence of such lists.

        With `per_word_topics`, two more lists follow: each word's topics, likeliest first, and
        its weight shared among them.
        """
        default = self.minimum_probability
        options: dict[str, Any] = {
            "least": default if minimum_probability is None else minimum_probability,
            "least_share": default if minimum_phi_value is None else minimum_phi_value,
            "per_word": per_word_topics,
        }
        is_corpus, bow = utils.is_corpus(bow)
        return (
            bags.Inferred(self, bow, **options)
            if is_corpus
            else self._topics_of([bow], **options)[0]
        )

    def __getitem__(self, bow: Any, eps: float | None = None) -> Any:
        return self.get_document_topics(bow, eps, self.minimum_phi_value, self.per_word_topics)

    def _topics_of(
        self, batch: Sequence[Bag], least: float, least_share: float, per_word: bool
    ) -> list[Any]:
        documents = [list(bag) for bag in batch] if per_word else batch
        plain = None
        if len(documents) == 1 and self.weight_scale == 1:
            plain = bags.plain_document(documents[0], self.native.lexicon_.vocabulary)
        theta = self.native.transform(plain or self._documents(documents))
        topics = [listed(row, least) for row in theta.astype(self.dtype)]
        if not per_word:
            return topics
        rows = zip(topics, documents, theta, strict=True)
        return [(pairs, *self._by_word(bag, row, least_share)) for pairs, bag, row in rows]

    def _by_word(self, bag: Bag, theta: np.ndarray, least: float) -> tuple[list[Any], list[Any]]:
        """p(topic | word, document) is proportional to theta_k * phi_kw."""
        ids = [int(word) for word, _ in bag]
        shares = self.native.topic_word_[:, ids].T * theta
        shares *= (np.array([weight for _, weight in bag]) / shares.sum(axis=1))[:, None]
        words, topics = np.nonzero(shares >= max(least, LEAST))
        values = shares[words, topics].astype(self.dtype)
        ranked = topics[np.lexsort((-values, words))].tolist()
        pairs = list(zip(topics.tolist(), values, strict=True))
        starts = words.searchsorted(np.arange(len(ids) + 1)).tolist()
        parts = list(zip(ids, starts, starts[1:], strict=False))
        return [(w, ranked[a:b]) for w, a, b in parts], [(w, pairs[a:b]) for w, a, b in parts]


class LdaMulticore(LdaModel):
    """``gensim.models.LdaMulticore``: `LdaModel` on at most `workers` threads.

    Examples
    --------
    >>> LdaMulticore([[(0, 3)], [(1, 2)]], num_topics=2, workers=2).get_topics().shape
    (2, 2)
    """

    def __init__(
        self,
        corpus: Iterable[Bag] | None = None,
        num_topics: int = 100,
        id2word: Any = None,
        workers: int | None = None,
        chunksize: int = 2000,
        passes: int = 1,
        batch: bool = False,
        alpha: Any = "symmetric",
        eta: Any = None,
        decay: float = 0.5,
        offset: float = 1.0,
        eval_every: int | None = 10,
        iterations: int = 50,
        gamma_threshold: float = 0.001,
        random_state: Any = None,
        minimum_probability: float = 0.01,
        minimum_phi_value: float = 0.01,
        per_word_topics: bool = False,
        dtype: Any = np.float32,
    ) -> None:
        shared = {name: v for name, v in locals().items() if name not in _NOT_SHARED}
        self.workers, self.batch = workers, batch
        super().__init__(**shared)

    def update(self, corpus: Iterable[Bag], chunks_as_numpy: bool = False) -> None:  # type: ignore[override]
        """Learn from more documents, with the present counts as their prior."""
        super().update(corpus)


_NOT_SHARED = "self", "__class__", "workers", "batch"
