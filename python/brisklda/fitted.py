"""A fitted model: its state, and the results that follow from it by formula."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from brisklda import _core
from brisklda.corpus import Corpus, Lexicon
from brisklda.corpus.stream import document_ranges
from brisklda.resources import require_memory
from brisklda.sampler.chain import Chain
from brisklda.sampler.likelihood import Statistics
from brisklda.sampler.machine import Machine, usable_threads
from brisklda.sampler.state import Priors, Recipe
from brisklda.sampler.table import counts_of, table_of

CHUNK_CELLS = 1 << 20  # of a documents-by-topics array that is worked on in parts
INFERENCE_SWEEPS = 20


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Plain data that describes a fitted model whole."""

    lexicon: Lexicon
    recipe: Recipe
    priors: Priors
    position: tuple[int, int]
    counts: sparse.csr_matrix  # n_kw, a row for each word
    corpus: Corpus | None = None  # both None in a model for inference only
    assignments: np.ndarray | None = None


class Fitted:
    """A model's state, held by a live chain or by a snapshot.

    Results are worked out when first asked for, and are read-only because they are shared.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        recipe: Recipe,
        priors: Priors,
        source: Chain | Snapshot,
        machine: Machine,
    ) -> None:
        self.lexicon, self.recipe, self.priors = lexicon, recipe, priors
        self.source, self.machine = source, machine
        self.n_topics, self.n_words = recipe.n_topics, len(lexicon)

    @classmethod
    def of(cls, snapshot: Snapshot, machine: Machine | None = None) -> Fitted:
        """The model of a snapshot. Its chain is not rebuilt until it is needed."""
        return cls(
            snapshot.lexicon, snapshot.recipe, snapshot.priors, snapshot, machine or Machine()
        )

    def snapshot(self, inference_only: bool = False) -> Snapshot:
        """The present state, which later training does not change."""
        topics = Snapshot(self.lexicon, self.recipe, self.priors, self.source.position, self.counts)
        if inference_only or self.source.corpus is None:
            return topics
        return replace(topics, corpus=self.corpus, assignments=self.assignments)

    def chain(self) -> Chain:
        """The live chain."""
        source = self.source
        if isinstance(source, Snapshot):
            chain = Chain(self.corpus, self.recipe, self.machine)
            chain.restore(self.assignments, source.position)
            self.source = source = chain
        return source

    def forget_results(self) -> None:
        """To be called before the chain or the priors change."""
        for name in _RESULTS:
            self.__dict__.pop(name, None)

    def loglikelihood(self) -> float:
        """log p(w, z)."""
        return Statistics(self.chain()).loglikelihood(self.priors)

    # The topic-word side

    @cached_property
    def table(self) -> _core.Table:
        """n_kw as the core holds it."""
        source = self.source
        return source.table if isinstance(source, Chain) else table_of(source.counts)

    @cached_property
    def counts(self) -> sparse.csr_matrix:
        """n_kw with the base counts, as a sparse (V, K) matrix."""
        source = self.source
        return counts_of(source.table) if isinstance(source, Chain) else source.counts

    @cached_property
    def counts_by_topic(self) -> sparse.csr_matrix:
        """The same as a sparse (K, V) matrix."""
        return self.counts.T.tocsr()

    @cached_property
    def totals(self) -> np.ndarray:
        """n_k."""
        return _shared(self.table.totals())

    @cached_property
    def denominators(self) -> np.ndarray:
        """n_k + sum(eta)."""
        return _shared(self.totals + self.priors.eta_sum(self.n_words))

    @cached_property
    def eta_by_word(self) -> np.ndarray:
        """eta, with a value for each word."""
        return np.broadcast_to(self.priors.eta, self.n_words)

    @cached_property
    def topic_word_counts(self) -> np.ndarray:
        """n_kw as a dense (K, V) array."""
        require_memory(4 * self.n_topics * self.n_words, "the array of topic-word counts")
        return _shared(self.counts_by_topic.toarray())

    @cached_property
    def topic_word(self) -> np.ndarray:
        """phi as a dense (K, V) array."""
        require_memory(8 * self.n_topics * self.n_words, "the array of topic-word probabilities")
        n_threads = usable_threads(self.machine.n_threads)
        return _shared(self.table.phi(self.priors.eta, self.denominators, n_threads))

    def phi(self, topic: int, words: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """phi of some words in a topic, given their n_kw."""
        return (counts + self.eta_by_word[words]) / self.denominators[topic]

    # The training documents

    @property
    def corpus(self) -> Corpus:
        """The training documents; after an update, the latest batch."""
        if self.source.corpus is None:
            raise ValueError(
                "this model was saved for inference only, so it has no training documents; "
                "use transform or update, or load a model that was saved whole"
            )
        return self.source.corpus

    @cached_property
    def assignments(self) -> np.ndarray:
        """The topic of each of the corpus's tokens."""
        source, cluster = self.source, self.machine.cluster
        if self.corpus is not None and isinstance(source, Snapshot):
            topics = source.assignments
        else:
            topics = self.chain().assignments() if cluster.size == 1 else None
        if topics is None:
            raise ValueError("the documents' topics are on rank 0 alone, once training has ended")
        return _shared(topics)

    def gather(self) -> None:
        """Bring a cluster's assignments to its first process. Every process must call this."""
        if self.machine.cluster.size > 1 and (topics := self.chain().assignments()) is not None:
            self.assignments = _shared(topics)

    def chunks(self, corpus: Corpus) -> Iterator[tuple[int, int]]:
        """Ranges of documents with few enough tokens, and few enough rows, to handle at once."""
        step = max(8, CHUNK_CELLS // self.n_topics)
        for start, stop in document_ranges(corpus.offsets):
            yield from ((first, min(first + step, stop)) for first in range(start, stop, step))

    def sparse_doc_topic_counts(self, start: int, stop: int) -> sparse.csr_matrix:
        """n_dk of some training documents, with an entry for each token, not yet added up."""
        offsets = self.corpus.offsets[start : stop + 1]
        if isinstance(self.source, Chain) and self.machine.cluster.size == 1:
            topics = self.source.core.topics(start, stop, ordered=False)
        else:
            topics = self.assignments[offsets[0] : offsets[-1]]
        parts = np.ones(len(topics), np.int32), topics, offsets - offsets[0]
        return sparse.csr_matrix(parts, (stop - start, self.n_topics))

    def theta(self, counts: np.ndarray) -> np.ndarray:
        """Topic proportions from rows of n_dk."""
        rows = counts + self.priors.alpha
        rows /= rows.sum(axis=1, keepdims=True)
        return rows

    def doc_topic_chunks(self) -> Iterator[np.ndarray]:
        """theta of the training documents, some rows at a time."""
        for start, stop in self.chunks(self.corpus):
            yield self.theta(self.sparse_doc_topic_counts(start, stop).toarray())

    @cached_property
    def doc_topic_counts(self) -> np.ndarray:
        """n_dk as a dense (D, K) array."""
        parts = (self.sparse_doc_topic_counts(*rows).toarray() for rows in self.chunks(self.corpus))
        return _shared(self.stack(parts, len(self.corpus), np.int32))

    @cached_property
    def doc_topic(self) -> np.ndarray:
        """theta as a dense (D, K) array."""
        return _shared(self.stack(self.doc_topic_chunks(), len(self.corpus), np.float64))

    def stack(self, parts: Iterator[np.ndarray], n_rows: int, dtype: type) -> np.ndarray:
        """Chunks of rows as one (n_rows, K) array."""
        what = f"an array of {n_rows:,} documents by {self.n_topics:,} topics"
        require_memory(np.dtype(dtype).itemsize * n_rows * self.n_topics, what)
        whole: np.ndarray = np.empty((n_rows, self.n_topics), dtype)
        start = 0
        for part in parts:
            whole[start : start + len(part)] = part
            start += len(part)
        return whole

    # New documents

    @cached_property
    def inference(self) -> _core.Inference:
        """The table with its priors, ready for new documents."""
        return _core.Inference(self.table, self.priors.alpha, self.priors.eta)

    def infer_chunks(self, corpus: Corpus, n_iter: int = INFERENCE_SWEEPS) -> Iterator[np.ndarray]:
        """theta of documents in this vocabulary, some rows at a time."""
        n_threads, burn_in = usable_threads(self.machine.n_threads), n_iter // 8
        for start, stop in self.chunks(corpus):
            offsets = corpus.offsets[start : stop + 1]
            counts = self.inference.expected_counts(
                corpus.tokens, offsets, self.recipe.seed, burn_in, n_iter - burn_in, n_threads
            )
            yield self.theta(counts)

    def infer(self, corpus: Corpus, n_iter: int = INFERENCE_SWEEPS) -> np.ndarray:
        """theta of documents in this vocabulary."""
        return self.stack(self.infer_chunks(corpus, n_iter), len(corpus), np.float64)


_RESULTS = [name for name, value in vars(Fitted).items() if isinstance(value, cached_property)]


def _shared(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
