import itertools

import numpy as np
import pytest
from scipy.special import gammaln, softmax

from brisklda import LDA, Corpus
from contract import N_WORDS, normalised, quick
from planted import word_lists


@pytest.mark.parametrize("n_topics", [4, 300])
def test_a_row_does_not_depend_on_its_batch_its_place_or_the_call(make, corpus, n_topics):
    model = make(n_topics).fit(corpus)
    whole = model.transform(corpus)
    order = np.random.default_rng(0).permutation(len(corpus))[:77]
    assert np.array_equal(model.transform(corpus[order]), whole[order])
    assert np.array_equal(model.transform(corpus[[5, 5, 5]]), whole[[5, 5, 5]])
    for d in 1, 17, 298:
        assert np.array_equal(model.transform(corpus[d]), whole[[d]])
    model.n_threads = 1
    assert np.array_equal(model.transform(corpus), whole)


@pytest.mark.parametrize("n_topics", [16, 17, 40, 64, 100, 128, 200, 256])
def test_a_lone_document_gets_the_bits_that_it_has_in_a_batch(corpus, n_topics):
    model = quick(n_topics, 5).fit(corpus)
    rng = np.random.default_rng(0)
    rows = np.array([rng.multinomial(n, model.topic_word_[0]) for n in (1, 2, 17, 1024, 2100)])
    alone = np.vstack([model.transform(row[None]) for row in rows])
    assert np.array_equal(alone, model.transform(rows))


def test_every_form_of_a_document_gives_the_same_row(model, corpus):
    expected, words = model.transform(corpus), word_lists(corpus)
    for data in (
        words,
        (document[::-1] for document in words),
        Corpus.from_tokens(words),  # numbers the words in another order
        corpus.to_matrix(),
        corpus.to_matrix().toarray(),
    ):
        assert np.array_equal(model.transform(data), expected)


def test_empty_and_unknown_documents_get_the_prior(make, corpus):
    model = make(alpha=[1, 2, 3, 4]).fit(corpus)
    documents = [[], ["w1", "new", "w2"], ["new", "newer"], ["w1", "w2"], None]
    rows = model.transform(documents)
    np.testing.assert_allclose(rows[[0, 2, 4]], [[0.1, 0.2, 0.3, 0.4]] * 3)
    assert np.array_equal(rows[1], rows[3])
    assert model.align(documents).n_unknown == 3
    assert model.transform([]).shape == (0, 4)


def test_a_short_document_gets_its_exact_posterior_mean():
    corpus = Corpus([0, 0, 0, 1, 1, 1, 2, 2, 0, 2], [0, 10], ["a", "b", "c"])
    alpha = np.array([0.3, 0.8, 1.5])
    topics = [0, 0, 1, 1, 1, 2, 2, 2, 0, 0]
    model = LDA.from_assignments(corpus, topics, n_topics=3, alpha=alpha, eta=[0.1, 0.4, 0.2])
    document = [0, 0, 1, 2]
    states = np.array(list(itertools.product(range(3), repeat=4)))
    n_dk = np.eye(3)[states].sum(axis=1)
    words = np.log(model.topic_word_[states, document]).sum(axis=1)
    exact = softmax(gammaln(n_dk + alpha).sum(axis=1) + words) @ normalised(n_dk + alpha)
    [row] = model.transform([["a", "a", "b", "c"]], n_iter=200_000)
    np.testing.assert_allclose(row, exact, atol=0.005)


def test_training_documents_come_out_near_their_own_rows(make, corpus):
    model = make(n_iter=100).fit(corpus)
    assert np.abs(model.transform(corpus) - model.doc_topic_).mean() < 0.03


@pytest.mark.parametrize("width", [N_WORDS - 1, N_WORDS + 1])
def test_the_wrong_width_is_refused_with_both_widths(corpus, width):
    with pytest.raises(ValueError, match=f"{width} columns.*{N_WORDS} words"):
        quick().fit(corpus).transform(np.ones((2, width)))


def test_raw_texts_are_tokenised_as_in_training():
    texts = ["Le café de New York", "Un thé et un café"] * 3
    model = quick(2).fit(Corpus.from_texts(texts, "fr", max_df=1.0, phrases=["new york"]))
    assert np.array_equal(
        model.transform(["LE CAFE\u0301 de new york!"]), model.transform([["café", "new_york"]])
    )
