"""What gensim's topic models have in common: their results, and their files."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from gensim import utils
from gensim.interfaces import TransformationABC
from gensim.models import LdaModel
from gensim.models.basemodel import BaseTopicModel
from scipy import sparse

from brisklda import checks
from brisklda.compat import driving, weights
from brisklda.compat.gensim import bags, saving
from brisklda.compat.gensim.bags import Bag
from brisklda.corpus import Corpus
from brisklda.evaluation.coherence import coherence_of
from brisklda.evaluation.ranking import top_word_ids
from brisklda.model import LDA
from brisklda.storage.container import Path

logger = logging.getLogger("gensim.models.ldamodel")

LEAST = 1e-8  # gensim lists no probability below this, whatever the threshold


def listed(row: np.ndarray, least: float) -> list[tuple[int, Any]]:
    """(topic, value) for each value of `least` or more."""
    kept = (row >= max(least, LEAST)).nonzero()[0]
    return list(zip(kept.tolist(), row[kept], strict=True))


@dataclass(frozen=True)
class State:
    """The part of gensim's LdaState that describes the topics. It cannot be changed."""

    model: LDA

    @property
    def sstats(self) -> np.ndarray:
        """The tokens of each word in each topic, (K, V)."""
        return self.model.topic_word_counts_

    def get_lambda(self) -> np.ndarray:
        """`sstats` plus eta."""
        return driving.pseudo_counts(self.model)


class TopicModel(TransformationABC, BaseTopicModel):
    """A native model behind gensim's methods. Subclasses train it."""

    _model: LDA | None = None
    _trainer = "update"  # the method to name in an error
    weight_scale = 1.0
    dtype: Any = np.float64
    minimum_probability = 0.01

    def _set_up(self, corpus: Any, num_topics: int, id2word: Any) -> sparse.csr_matrix | None:
        """Fix the topics and the words, and return the corpus's weights."""
        if corpus is None and id2word is None:
            raise ValueError("give a corpus or id2word, so that the number of words is known")
        self.num_topics = checks.whole_number(int(num_topics), "num_topics", 1)
        n_words = None if id2word is None else 1 + int(max(id2word.keys(), default=-1))
        if n_words == 0:
            raise ValueError("cannot compute LDA with no terms: id2word is empty")
        matrix = None if corpus is None else bags.matrix_of(corpus, n_words)
        self.num_terms: int = n_words if matrix is None else matrix.shape[1]  # type: ignore[assignment]
        self.id2word = utils.FakeDict(self.num_terms) if id2word is None else id2word
        return matrix

    def _weights(self, corpus: Iterable[Bag]) -> sparse.csr_matrix:
        return bags.matrix_of(corpus, self.num_terms)

    def _start(self, matrix: sparse.csr_matrix, **settings: Any) -> LDA:
        scale = weights.scale_for(matrix)
        corpus = weights.as_tokens(matrix, scale, bags.vocabulary_of(self.id2word, self.num_terms))
        self._model = driving.start(corpus, n_topics=self.num_topics, **settings)
        self.weight_scale = scale
        return self._model

    @property
    def native(self) -> LDA:
        """The `brisklda.LDA` behind this model."""
        return driving.trained(self._model, self._trainer)

    def _documents(self, corpus: Iterable[Bag]) -> Corpus:
        return weights.as_tokens(self._weights(corpus), self.weight_scale)

    @property
    def state(self) -> State:
        """The counts, where pyLDAvis looks for them."""
        return State(self.native)

    @property
    def expElogbeta(self) -> np.ndarray:
        """exp(E[log phi]) under the Dirichlet posterior, (K, V)."""
        return driving.exp_expected_log(self.state.get_lambda()).astype(self.dtype)

    def inference(self, chunk: Iterable[Bag], collect_sstats: bool = False) -> tuple[Any, None]:
        """Each document's expected topic counts plus alpha, (D, K), and None."""
        if collect_sstats:
            raise ValueError("a sampler has no E step to collect statistics from; call update")
        gamma = driving.dirichlet_parameters(self.native, self._documents(chunk))
        return gamma.astype(self.dtype, copy=False), None

    def log_perplexity(self, chunk: Iterable[Bag], total_docs: int | None = None) -> float:
        """The log likelihood per word, in nats, by document completion. Higher is better."""
        corpus = self._documents(chunk)
        per_word = -np.log(self.native.perplexity(corpus))
        logger.info(
            "%.3f per-word bound, %.1f perplexity estimate based on a held-out corpus of "
            "%i documents with %i words",
            *(per_word, np.exp2(-per_word), len(corpus), corpus.n_tokens),
        )
        return per_word

    def bound(
        self, corpus: Iterable[Bag], gamma: Any = None, subsample_ratio: float = 1.0
    ) -> float:
        """The log likelihood of the whole corpus, by document completion."""
        matrix = self._weights(corpus)
        perplexity = self.native.perplexity(weights.as_tokens(matrix, self.weight_scale))
        return -np.log(perplexity) * matrix.sum() * subsample_ratio

    def get_topics(self) -> np.ndarray:
        """Each topic's word probabilities, (K, V)."""
        return self.native.topic_word_.astype(self.dtype)

    def get_topic_terms(self, topicid: int, topn: int | None = 10) -> list[tuple[int, Any]]:
        """A topic's likeliest words, as (word id, probability)."""
        return self._terms([range(self.num_topics)[topicid]], topn)[0]

    def _terms(self, topics: list[int], topn: int | None) -> list[list[tuple[int, Any]]]:
        if topn is not None and topn < 1:
            return [[] for _ in topics]
        with self.native.reading() as fitted:
            ids, phi = top_word_ids(fitted, topn or self.num_terms, topics=topics)
        rows = zip(ids.tolist(), phi.astype(self.dtype), strict=True)
        return [list(zip(*row, strict=True)) for row in rows]

    def show_topic(self, topicid: int, topn: int = 10) -> list[tuple[str, Any]]:
        """A topic's likeliest words, as (word, probability)."""
        return [(self.id2word[w], p) for w, p in self.get_topic_terms(topicid, topn)]

    def show_topics(
        self, num_topics: int = 10, num_words: int = 10, log: bool = False, formatted: bool = True
    ) -> list[tuple[int, Any]]:
        """(topic, words) for all topics, or else for those of the least and the most alpha."""
        chosen, alpha = list(range(self.num_topics)), self.native.alpha_
        if 0 <= num_topics < self.num_topics:
            chosen.sort(key=alpha.__getitem__)
            del chosen[num_topics // 2 : len(chosen) - (num_topics + 1) // 2]
        topics: list[Any] = [
            [(self.id2word[w], p) for w, p in terms] for terms in self._terms(chosen, num_words)
        ]
        if formatted:
            topics = [" + ".join(f'{p:.3f}*"{word}"' for word, p in topic) for topic in topics]
        shown = list(zip(chosen, topics, strict=True))
        for k, words in shown if log else ():
            logger.info("topic #%i (%.3f): %s", k, alpha[k], words)
        return shown

    def get_term_topics(
        self, word_id: int | str, minimum_probability: float | None = None
    ) -> list[tuple[int, Any]]:
        """(topic, the word's probability in it), for a word or its id."""
        if isinstance(word_id, str):
            if not (found := self.id2word.doc2bow([word_id])):
                raise IndexError(f"{word_id!r} is not in the dictionary")
            word_id = found[0][0]
        least = self.minimum_probability if minimum_probability is None else minimum_probability
        return listed(self.native.topic_word_[:, int(word_id)].astype(self.dtype), least)

    def top_topics(
        self,
        corpus: Iterable[Bag] | None = None,
        texts: Iterable[list[str]] | None = None,
        dictionary: Any = None,
        window_size: int | None = None,
        coherence: str = "u_mass",
        topn: int = 20,
        processes: int = -1,
    ) -> list[tuple[list[tuple[Any, str]], float]]:
        """Each topic's (probability, word) pairs and its coherence, the most coherent first."""
        with self.native.reading() as fitted:
            ids, phi = top_word_ids(fitted, topn)
        if coherence == "u_mass" and corpus is not None:
            present = bags.matrix_of(corpus, self.num_terms).sign()
            reference, places = weights.as_tokens(present, 1), ids
        elif texts is not None:
            reference, names = Corpus.from_tokens(texts), dictionary or self.id2word
            index = {word: i for i, word in enumerate(reference.vocabulary)}
            places = np.array([[index.get(names[w], -1) for w in row] for row in ids.tolist()])
        else:
            raise ValueError("coherence needs texts, or for u_mass a corpus")
        scores = coherence_of(
            places, reference, coherence, None if coherence == "u_mass" else window_size
        )
        topics = [
            [(p, self.id2word[w]) for p, w in zip(*row, strict=True)]
            for row in zip(phi.astype(self.dtype), ids.tolist(), strict=True)
        ]
        return sorted(zip(topics, scores, strict=True), key=lambda topic: -topic[1])

    def diff(self, other: Any, *args: Any, **kwargs: Any) -> tuple[np.ndarray, Any]:
        """gensim's own comparison of topics, with another stand-in or a real gensim model."""
        # It asks for two objects of one class, and uses only these methods.
        ours, theirs = (
            SimpleNamespace(get_topics=model.get_topics, show_topic=model.show_topic)
            for model in (self, other)
        )
        return LdaModel.diff(ours, theirs, *args, **kwargs)

    def save(self, fname: Path, ignore: Any = (), *args: Any, **kwargs: Any) -> None:
        """Write the model, its dictionary and its attributes to one file, with no pickle.

        Attributes named in `ignore` come back as None. So do callbacks, which are code.
        """
        left_out = {"callbacks", *([ignore] if isinstance(ignore, str) else ignore or ())}
        attributes = {name: None if name in left_out else v for name, v in vars(self).items()}
        attributes.pop("_model", None)
        saving.write(fname, self.native, _kind(type(self)).__name__, attributes)

    @classmethod
    def load(cls, fname: Path, *args: Any, **kwargs: Any) -> Any:
        """Read a model that `save` wrote."""
        from brisklda.compat import gensim

        native, name, attributes = saving.read(fname)
        saved = getattr(gensim, name, None)
        if not isinstance(saved, type) or saved._trainer != cls._trainer:  # type: ignore[attr-defined]
            raise ValueError(f"{fname} was saved by {name:.40}, so {cls.__name__} cannot load it")
        model: Any = object.__new__(saved if _kind(cls) is cls else cls)
        vars(model).update(attributes, _model=native)
        native.n_threads = attributes.get("workers") or None
        return model

    def __str__(self) -> str:
        return f"{type(self).__name__}<num_terms={self.num_terms}, num_topics={self.num_topics}>"


def _kind(cls: type) -> type:
    """The class itself, or the one of ours that a user's class is derived from."""
    return next(base for base in cls.__mro__ if base.__module__.startswith(__package__))
