"""Corpora drawn from known topics, and models whose counts are known."""

import numpy as np

from brisklda import LDA, Corpus


def draw(alpha, n_documents=800, length=80, n_words=400, seed=0):
    """A matrix of counts from LDA with this alpha, and the topics it was drawn from."""
    rng = np.random.default_rng(seed)
    phi = rng.dirichlet(np.full(n_words, 0.05), len(alpha))
    return rng.multinomial(length, rng.dirichlet(alpha, n_documents) @ phi), phi


def random_model(n_topics=6, n_words=40, n_documents=60, longest=30, seed=0, **settings):
    """Random assignments, with uneven topics and words, many ties, and some empty documents."""
    rng = np.random.default_rng(seed)
    lengths = rng.integers(longest + 1, size=n_documents)
    lengths[[0, n_documents // 2, -1]] = 0
    tokens = (n_words * rng.random(lengths.sum()) ** 2).astype(int)
    topics = (n_topics * rng.random(lengths.sum()) ** 3).astype(int)
    corpus = Corpus(tokens, np.r_[0, lengths.cumsum()], [f"w{i}" for i in range(n_words)])
    settings = {"alpha": rng.uniform(0.05, 2, n_topics), "eta": 0.1, "random_state": 0} | settings
    return LDA.from_assignments(corpus, topics, n_topics=n_topics, **settings)


def word_lists(corpus):
    return [corpus.words(d) for d in range(len(corpus))]
