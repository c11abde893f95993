"""The LdaMallet wrapper of gensim 3, with no Java."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from gensim import utils
from scipy import sparse

from brisklda import checks
from brisklda.compat.convert import to_gensim
from brisklda.compat.gensim.bags import Bag
from brisklda.compat.gensim.base import TopicModel
from brisklda.text.stop_words import built_in_stop_words

BETA = 0.01


class LdaMallet(TopicModel):
    """``gensim.models.wrappers.LdaMallet``, which gensim 4 removed.

    Like the wrapper, it drops English stop words from every document.

    Parameters
    ----------
    mallet_path, prefix
        Ignored: nothing is run, and nothing is written.
    corpus : iterable of lists of (word id, count), optional
    num_topics : int
    alpha : float
        The sum over topics. After training, the attribute has a value for each topic.
    id2word : Dictionary or mapping, optional
    workers : int
        The most threads to use.
    optimize_interval : int
        Above 0, alpha and beta are learned.
    iterations : int
        The sweeps.
    topic_threshold : float
        ``model[bow]`` leaves out smaller proportions, and rescales the rest.
    random_seed : int
        0 takes a new seed each time.

    Examples
    --------
    >>> LdaMallet(None, [[(0, 3)], [(1, 2)]], num_topics=2, alpha=5).alpha.tolist()
    [2.5, 2.5]
    """

    _trainer = "train"

    def __init__(
        self,
        mallet_path: Any = None,
        corpus: Iterable[Bag] | None = None,
        num_topics: int = 100,
        alpha: Any = 50,
        id2word: Any = None,
        workers: int = 4,
        prefix: Any = None,
        optimize_interval: int = 0,
        iterations: int = 1000,
        topic_threshold: float = 0.0,
        random_seed: int = 0,
    ) -> None:
        matrix = self._set_up(corpus, num_topics, id2word)
        self.mallet_path, self.prefix = (p and str(p) for p in (mallet_path, prefix))
        self.alpha, self.optimize_interval, self.iterations = alpha, optimize_interval, iterations
        self.workers, self.topic_threshold, self.random_seed = workers, topic_threshold, random_seed
        self._stop_ids = _stop_ids(self.id2word)
        if matrix is not None:
            self._learn(self._without_stop_words(matrix))

    def _weights(self, corpus: Iterable[Bag]) -> sparse.csr_matrix:
        return self._without_stop_words(super()._weights(corpus))

    def _without_stop_words(self, matrix: sparse.csr_matrix) -> sparse.csr_matrix:
        matrix.data[np.isin(matrix.indices, self._stop_ids)] = 0
        matrix.eliminate_zeros()
        return matrix

    def train(self, corpus: Iterable[Bag]) -> None:
        """Train a new model."""
        self._learn(self._weights(corpus))

    def _learn(self, matrix: sparse.csr_matrix) -> None:
        n_sweeps = checks.whole_number(self.iterations, "iterations", 0)
        if not matrix.nnz:
            raise ValueError("the corpus has no words, once English stop words are dropped")
        priors = {"alpha": float(np.sum(self.alpha)) / self.num_topics, "eta": BETA}
        native = self._start(
            matrix,
            **{} if self.optimize_interval > 0 else priors,
            random_state=checks.seed_from(self.random_seed % 2**32 or None),
            n_threads=self.workers,
        )
        self.alpha = native.train(n_sweeps).alpha_

    def load_word_topics(self) -> np.ndarray:
        """The tokens of each word in each topic, (K, V)."""
        return self.native.topic_word_counts_.astype(np.float64)

    word_topics = wordtopics = property(load_word_topics)

    def show_topic(
        self, topicid: int, topn: int = 10, num_words: int | None = None
    ) -> list[tuple[str, Any]]:
        """A topic's likeliest words, as (word, probability). `num_words` is another `topn`."""
        return super().show_topic(topicid, topn if num_words is None else num_words)

    def __getitem__(self, bow: Any, iterations: int = 100) -> Any:
        is_corpus, bow = utils.is_corpus(bow)
        theta = self.native.transform(self._documents(bow if is_corpus else [bow]), iterations)
        rows = [_above(row, self.topic_threshold) for row in theta]
        return rows if is_corpus else rows[0]

    def load_document_topics(self) -> Iterator[list[tuple[int, float]]]:
        """The (topic, proportion) pairs of each training document."""
        with self.native.reading() as fitted:
            chunks = fitted.doc_topic_chunks()
        return (_above(row, 0) for theta in chunks for row in theta)


def _stop_ids(id2word: Any) -> np.ndarray:
    stop_words = set(built_in_stop_words("en"))
    ids = id2word.keys()  # Not all of gensim's dictionaries have items, or can be iterated.
    return np.array([i for i in ids if str(id2word[i]).lower() in stop_words], np.int32)


def _above(theta: np.ndarray, threshold: float) -> list[tuple[int, float]]:
    kept = np.flatnonzero(theta >= threshold)
    return list(zip(kept.tolist(), (theta[kept] / theta[kept].sum()).tolist(), strict=True))


def malletmodel2ldamodel(
    mallet_model: LdaMallet, gamma_threshold: float = 0.001, iterations: int = 50
) -> Any:
    """A real ``gensim.models.LdaModel`` with the same topics and the same dictionary."""
    return to_gensim(
        mallet_model.native,
        id2word=mallet_model.id2word,
        gamma_threshold=gamma_threshold,
        iterations=iterations,
    )
