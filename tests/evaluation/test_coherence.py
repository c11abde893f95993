from itertools import combinations
from math import log

import numpy as np
import pytest

from brisklda import LDA, Corpus, _core
from brisklda.evaluation import coherence
from planted import random_model, word_lists

WINDOWS = {"u_mass": None, "c_uci": 10, "c_npmi": 10, "c_v": 110}
each_measure = pytest.mark.parametrize("measure", WINDOWS)


def brute_force(topics, documents, measure, size):
    windows = [
        set(words[start : start + size] if size else words)
        for words in documents
        for start in range(max(1, len(words) - size + 1) if size else 1)
    ]

    def p(*words):
        return sum(window.issuperset(words) for window in windows) / len(windows)

    def pmi(a, b):
        return log((p(a, b) + 1e-12) / (p(a) * p(b)))

    def npmi(a, b):
        return pmi(a, b) / -log(p(a, b) + 1e-12)

    def score(words):
        if measure == "c_v":
            vectors = np.array([[npmi(a, b) for b in words] for a in words])
            whole = vectors.sum(axis=0)
            return np.mean([v @ whole / np.sqrt((v @ v) * (whole @ whole)) for v in vectors])
        pair = {"c_uci": pmi, "c_npmi": npmi, "u_mass": lambda a, b: log((p(a, b) + 1e-12) / p(a))}
        return np.mean([pair[measure](a, b) for a, b in combinations(words, 2)])

    return [score(words) for words in topics]


@each_measure
@pytest.mark.parametrize("window", [None, 2, 25])
def test_equals_a_count_of_every_window(measure, window):
    model = random_model(n_words=300, n_documents=25, longest=150)
    size = window or WINDOWS[measure]
    expected = brute_force(model.top_words(5), word_lists(model.corpus_), measure, size)
    np.testing.assert_allclose(model.coherence(None, measure, 5, window=window), expected)


def test_topics_that_share_words_and_corpora_in_chunks_are_counted_right(monkeypatch):
    monkeypatch.setattr(coherence, "document_ranges", lambda o: [(0, 7), (7, 8), (8, len(o) - 1)])
    model = random_model(n_topics=150, n_words=12, n_documents=20)
    expected = brute_force(model.top_words(3), word_lists(model.corpus_), "c_npmi", 10)
    np.testing.assert_allclose(model.coherence(n=3), expected, atol=1e-12)


@each_measure
def test_in_a_matrix_the_document_is_the_window(measure):
    model = random_model(n_words=300, n_documents=25, longest=150)
    expected = brute_force(model.top_words(5), word_lists(model.corpus_), measure, None)
    np.testing.assert_allclose(model.coherence(model.corpus_.to_matrix(), measure, 5), expected)


@each_measure
@pytest.mark.parametrize("as_data", [list, iter, Corpus.from_tokens])
def test_equals_gensim_where_no_window_repeats_a_word(measure, as_data):
    gensim = pytest.importorskip("gensim")
    model, rng = random_model(n_topics=4), np.random.default_rng(0)
    # Most of these words are unknown to the model, and still take up room in a window.
    texts = [[f"w{i}" for i in rng.permutation(200)[:n]] for n in [0, *rng.integers(150, size=40)]]
    theirs = gensim.models.CoherenceModel(
        topics=model.top_words(),
        texts=texts,
        dictionary=gensim.corpora.Dictionary(texts),
        coherence=measure,
        processes=1,
    ).get_coherence_per_topic()
    np.testing.assert_allclose(model.coherence(as_data(texts), measure), theirs, atol=1e-6, rtol=0)


def test_raw_texts_are_filtered_as_in_training():
    rng = np.random.default_rng(0)
    words = ["the", "and", "oak", "elm", "tea", "milk", "rare"]
    texts = [" ".join(rng.choice(words, 40)) for _ in range(30)]
    model = LDA(2, n_iter=5).fit(Corpus.from_texts(texts, max_df=1.0, max_words=4))
    np.testing.assert_array_equal(model.coherence(texts), model.coherence())


@each_measure
def test_a_vocabulary_of_one_word_has_no_pairs(measure):
    assert LDA(2, n_iter=1).fit([["tea"]]).coherence(measure=measure).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"measure": "npmi"}, "c_npmi"),
        ({"n": 1}, "n must be"),
        ({"window": 1}, "window must be"),
        ({"data": []}, "reference"),
        ({"data": [["none", "known"]]}, "reference"),
        ({"data": np.ones((2, 3))}, "3 columns"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        random_model().coherence(**arguments)


def test_a_word_id_outside_the_vocabulary_is_refused():
    model = random_model()
    for method in model.coherence, model.perplexity:
        with pytest.raises(ValueError, match="vocabulary|word id"):
            method(Corpus([0, 40], [0, 2], model.vocabulary_))
    with pytest.raises(ValueError, match="out of range"):
        _core.Cooccurrence(np.array([[0, 3]], np.int32), 3, 10)
