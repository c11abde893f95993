"""The promises, over corpora of many shapes, numbers of topics and priors."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brisklda
from brisklda import LDA, Corpus
from brisklda.sampler.chain import MIN_DOCUMENTS, MIN_TOKENS
from contract import assert_same, assert_sound, is_fast, normalised

# Around the widths of a vector and of a block, and where the kernels change.
TOPICS = st.sampled_from([1, 2, 3, 15, 16, 17, 31, 33, 64, 100, 128, 129, 255, 257, 700])
MAGNITUDES = st.sampled_from([1e-8, 1e-3, 0.1, 1.0, 50.0, 1e4])


@st.composite
def cases(draw, fast):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_documents = draw(st.sampled_from([MIN_DOCUMENTS, 17, 33, 400, 3000] if fast else [1, 2, 40]))
    n_words, n_topics = draw(st.sampled_from([1, 2, 17, 300, 3000])), draw(TOPICS)
    n_tokens = MIN_TOKENS if fast else draw(st.integers(0, 400))
    shares = rng.dirichlet(np.full(n_documents, draw(st.sampled_from([0.02, 1.0, 100.0]))))
    lengths = 1 + rng.multinomial(n_tokens, shares)
    lengths = np.insert(lengths, rng.integers(n_documents + 1, size=draw(st.integers(0, 3))), 0)
    tokens = (n_words * rng.random(lengths.sum()) ** draw(st.sampled_from([1, 3, 20]))).astype(int)

    def prior(size):
        uneven = st.lists(MAGNITUDES, min_size=2, max_size=3).map(lambda v: rng.choice(v, size))
        return draw(st.just("auto") | MAGNITUDES | uneven)

    return Corpus(tokens, np.r_[0, lengths.cumsum()], n_words), {
        "n_topics": n_topics,
        "alpha": prior(n_topics),
        "eta": prior(n_words),
        "warm_up": draw(st.booleans()),
        "random_state": draw(st.integers(0, 2**64 - 1)),
    }


@pytest.mark.parametrize("fast", [True, False], ids=["fast", "sequential"])
@settings(max_examples=40)
@given(data=st.data())
def test_the_promises_hold(fast, tmp_path_factory, data):
    corpus, options = data.draw(cases(fast))
    n_iter = data.draw(st.sampled_from([1, 4, 52]))
    whole = LDA(n_iter=n_iter, **options).fit(corpus)
    assert is_fast(whole) == fast
    assert_sound(whole)

    first = data.draw(st.integers(0, n_iter))
    path = tmp_path_factory.getbasetemp() / "property.brisk"
    pickle.loads(pickle.dumps(LDA(n_iter=first, n_threads=1, **options).fit(corpus))).save(path)
    resumed = brisklda.load(path).train(n_iter - first)
    assert_same(resumed, whole)

    some = corpus[:40]
    rows = whole.transform(some, 4)
    assert rows.min() > 0 and np.allclose(rows.sum(axis=1), 1)
    assert np.allclose(rows[np.diff(some.offsets) == 0], normalised(whole.alpha_))
    assert np.array_equal(resumed.transform(some[::-2], 4), rows[::-2])

    base = whole.topic_word_counts_
    assert_sound(whole.update(corpus, 1), base)
