"""Chains of the core with a chosen kernel, and corpora large enough for the rounds."""

import numpy as np
from scipy import sparse

from brisklda import Corpus, _core
from brisklda.sampler.table import GRID, LISTS, make_table

ALWAYS = _core.RowCosts(-1, 0)  # every row that may be dense is

# (the table's form, the fewest documents that fill the lanes, what makes a row dense)
KERNELS = {
    "lanes": (GRID, 1, None),
    "few": (GRID, 99, None),
    "dense": (1, 99, ALWAYS),
    "sparse": (LISTS, 99, None),
    "mixed": (3, 99, ALWAYS),
    "split": (3, 1, ALWAYS),
    "changing": (1, 1, _core.RowCosts(0.9, 2)),
}


class RawChain:
    """`sequential` gives each document a round of its own. Every token is placed at once.

    `kernel` is a name in KERNELS, or a triple like theirs.
    `base` is counts by word and topic that the table holds besides the corpus's.
    """

    def __init__(self, corpus, n_topics, alpha, eta, kernel, sequential=False, seed=0, base=None):
        dense_from, lanes_from, row_costs = KERNELS.get(kernel, kernel)
        self.corpus = corpus
        in_floats = dense_from == GRID and n_topics <= _core.MAX_FLOAT_LANE_TOPICS
        self.in_lanes = lanes_from == 1 or in_floats
        frequencies = corpus.word_counts() + (0 if base is None else base.sum(axis=1))
        counts = None if base is None else sparse.csr_matrix(base, dtype=np.int32)
        self.table = make_table(n_topics, frequencies, counts, dense_from)
        self.schedule = _core.Schedule(corpus.offsets, sequential, 0, 1)
        memory = np.zeros(
            _core.token_bytes(len(corpus.vocabulary), n_topics) * corpus.n_tokens, np.uint8
        )
        self.core = _core.Chain(
            self.table,
            self.schedule,
            corpus.tokens,
            corpus.offsets,
            memory,
            seed,
            1,
            lanes_from,
            row_costs,
        )
        self.core.set_priors(np.full(n_topics, alpha, float), np.array(eta, float, ndmin=1), 1)
        self.core.run(_core.Pass.PLACE, self.schedule.n_rounds, None)

    def sweep(self, n=1, kind=_core.Pass.RESAMPLE):
        """The topics after `n` more sweeps."""
        self.core.run(kind, n * self.schedule.n_rounds, None)
        assert (self.core.lane_tokens > 0) == self.in_lanes
        return self.core.topics(0, len(self.corpus))


def corpus_of(documents, n_words):
    offsets = np.cumsum([0, *map(len, documents)])
    return Corpus(np.concatenate(documents).astype(int), offsets, n_words)


def zipf_corpus(n_documents=1500, mean_length=40, n_words=2000, seed=0):
    """Uneven lengths, some of them 0, and words that repeat within a document."""
    rng = np.random.default_rng(seed)
    offsets = np.cumsum([0, *rng.geometric(1 / (mean_length + 1), n_documents) - 1])
    tokens = (n_words ** rng.random(offsets[-1])).astype(int) - 1
    return Corpus(rng.permutation(n_words)[tokens], offsets, n_words)


def recount(rows, topics, shape):
    return sparse.csr_matrix((np.ones(len(topics), np.int64), (rows, topics)), shape)


def assert_recounted(model):
    corpus, topics, n_topics = model.corpus_, model.assignments_, model.n_topics
    documents = np.repeat(np.arange(len(corpus)), np.diff(corpus.offsets))
    n_wk = recount(corpus.tokens, topics, (len(corpus.vocabulary), n_topics))
    n_dk = recount(documents, topics, (len(corpus), n_topics))
    np.testing.assert_array_equal(model.topic_word_counts_, n_wk.T.toarray())
    np.testing.assert_array_equal(model.doc_topic_counts_, n_dk.toarray())


def chain_of(model):
    with model.reading() as fitted:
        return fitted.chain()


def took_the_fast_path(model):
    return not chain_of(model).sequential
