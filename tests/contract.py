"""What every fitted model must satisfy, and the means to compare two."""

import os
import subprocess
import sys
import textwrap
from functools import cache
from pathlib import Path

import numpy as np

from brisklda import LDA, Corpus
from brisklda.sampler.chain import MIN_TOKENS

N_WORDS = 120
EMPTY = [0, 150, 299]


@cache
def themed_corpus():
    """300 documents on four themes, three of them empty. It is large enough for the fast path."""
    rng = np.random.default_rng(0)
    mixtures = rng.dirichlet(np.full(4, 0.3), 300) @ rng.dirichlet(np.full(N_WORDS, 0.1), 4)
    lengths = 1 + MIN_TOKENS // 297 + rng.integers(30, size=300)
    lengths[EMPTY] = 0
    tokens = [rng.choice(N_WORDS, n, p=p) for n, p in zip(lengths, mixtures, strict=True)]
    vocabulary = [f"w{i}" for i in range(N_WORDS)]
    return Corpus(np.concatenate(tokens), np.r_[0, lengths.cumsum()], vocabulary)


def quick(n_topics=4, n_iter=12, **settings):
    return LDA(n_topics, n_iter, **{"random_state": 3} | settings)


def is_fast(model):
    return not model._fitted.chain().sequential


def recount(model):
    """n_dk and n_kw of the training documents, from their assignments."""
    corpus, topics = model.corpus_, model.assignments_
    n_dk = np.zeros((len(corpus), len(model.alpha_)), int)
    n_kw = np.zeros((len(model.alpha_), len(model.vocabulary_)), int)
    np.add.at(n_dk, (np.repeat(np.arange(len(corpus)), np.diff(corpus.offsets)), topics), 1)
    np.add.at(n_kw, (topics, corpus.tokens), 1)
    return n_dk, n_kw


def normalised(rows):
    return rows / rows.sum(axis=-1, keepdims=True)


def assert_sound(model, base=0):
    """The counts are those of the assignments, and theta and phi follow by their formulas."""
    n_dk, n_kw = recount(model)
    assert np.array_equal(model.doc_topic_counts_, n_dk)
    assert np.array_equal(model.topic_word_counts_, n_kw + base)
    np.testing.assert_allclose(model.doc_topic_, normalised(n_dk + model.alpha_), 1e-12)
    np.testing.assert_allclose(model.topic_word_, normalised(n_kw + base + model.eta_), 1e-12)
    assert np.isfinite(model.loglikelihood())


def assert_same(one, other):
    for name in "assignments_", "topic_word_counts_", "alpha_", "eta_", "n_iter_", "trace_":
        assert np.array_equal(getattr(one, name), getattr(other, name)), name


def python_command(code):
    """A command that runs `code` in a new interpreter, after this module's names are imported."""
    start = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\n"
    return [sys.executable, "-c", f"{start}from contract import *\n{textwrap.dedent(code)}"]


def run_python(code, status=0, **environment):
    """What `code` prints."""
    done = subprocess.run(
        python_command(code),
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == status, done.stderr
    return done.stdout
