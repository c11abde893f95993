import gc
import inspect

import numpy as np
import pytest

from brisklda import LDA, NotFittedError, fitted
from contract import EMPTY, N_WORDS, assert_same, assert_sound, normalised, quick

ATTRIBUTES = [name for name in dir(LDA) if name.endswith("_") and not name.startswith("_")]
ARRAYS = ["topic_word_", "doc_topic_", "topic_word_counts_", "doc_topic_counts_", "assignments_"]
METHODS = sorted(
    {name for name in dir(LDA) if not name.startswith("_")}
    - {*ATTRIBUTES, "fit", "fit_transform", "from_assignments", "reading"}
)


@pytest.mark.parametrize("n_topics", [4, 300])
def test_results_follow_from_the_assignments(make, corpus, n_topics):
    model = make(n_topics, 60).fit(corpus)
    assert_sound(model)
    assert np.ptp(model.alpha_) > 0 and isinstance(model.eta_, float)


@pytest.mark.parametrize("eta", [0.3, np.linspace(0.01, 1, 1500)])
@pytest.mark.parametrize("n_topics", [100, 600])
def test_phi_of_a_vocabulary_that_is_shared_among_threads(n_topics, eta):
    counts = np.random.default_rng(0).poisson(0.4, (40, 1500))
    assert_sound(quick(n_topics, 1, eta=eta, n_threads=2).fit(counts))


def test_given_priors_never_move_and_are_copied(make, corpus):
    alpha, eta = np.array([0.1, 0.5, 2, 0.01]), np.linspace(0.01, 1, N_WORDS)
    given = alpha.copy(), eta.copy()
    model = make(4, 70, alpha=given[0], eta=given[1]).fit(corpus)
    for array in *given, model.alpha_, model.eta_:
        array[:] = 9
    assert np.array_equal(model.alpha_, alpha) and np.array_equal(model.eta_, eta)
    assert_sound(model)


def test_an_empty_document_keeps_its_row_and_gets_the_prior(make, corpus):
    rows = make(alpha=[1, 2, 3, 4]).fit_transform(corpus)
    assert len(rows) == len(corpus)
    np.testing.assert_allclose(rows[EMPTY], [[0.1, 0.2, 0.3, 0.4]] * 3)


def test_fit_transform_gives_a_copy_of_doc_topic(make, corpus):
    model = make()
    rows = model.fit_transform(corpus)
    assert np.array_equal(rows, model.doc_topic_)
    rows[:] = 0
    assert_sound(model)


def test_chunks_make_up_the_whole(model, corpus, monkeypatch):
    theta, inferred = model.doc_topic_, model.transform(corpus)
    monkeypatch.setattr(fitted, "CHUNK_CELLS", 100)
    for chunks, whole in (
        (list(model.doc_topic_chunks()), theta),
        (list(model.transform_chunks(corpus)), inferred),
    ):
        assert len(chunks) > 5 and np.array_equal(np.vstack(chunks), whole)


def test_token_topics_are_in_reading_order(corpus):
    topics = corpus.tokens % 4
    model = LDA.from_assignments(corpus, topics, n_topics=4)
    assert model.token_topics(7) == [(word, int(word[1:]) % 4) for word in corpus.words(7)]
    assert model.token_topics(0) == []
    np.testing.assert_allclose(model.doc_topic_, normalised(model.doc_topic_counts_ + model.alpha_))
    with pytest.raises(ValueError, match="document must be from 0 to 299"):
        model.token_topics(300)


@pytest.mark.parametrize("topics", [[0, 1], [0, 1, 2], [0, -1, 1], [0.0, 1.0, 1.0]])
def test_wrong_assignments_are_refused(topics):
    with pytest.raises(ValueError, match="assignments must be"):
        LDA.from_assignments([["tea", "milk", "tea"]], topics, n_topics=2)


def test_a_kept_array_outlives_training_refitting_and_the_model(make, corpus):
    model = make().fit(corpus)
    kept = [getattr(model, name) for name in ARRAYS]
    copies = [array.copy() for array in kept]
    assert not any(array.flags.writeable for array in kept)
    assert not np.array_equal(model.train(3).assignments_, copies[-1])
    model.update(corpus[:20], 2).fit(corpus[:100])
    del model
    gc.collect()
    make(random_state=9).fit(corpus)  # takes the memory that was freed
    assert all(map(np.array_equal, kept, copies))


def test_asking_for_results_does_not_change_the_chain(make, corpus):
    def ask(model):
        assert_sound(model)
        model.transform(corpus[:3])
        model.sample_posterior(1, documents=[1])

    assert_same(make().fit(corpus, ask), make().fit(corpus))


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_an_attribute_before_fit_says_to_fit(name):
    with pytest.raises(NotFittedError, match="call fit first"):
        getattr(LDA(), name)
    assert not hasattr(LDA(), name)


@pytest.mark.parametrize("name", METHODS)
def test_a_method_before_fit_says_to_fit(name):
    method = getattr(LDA(), name)
    needed = [1 for p in inspect.signature(method).parameters.values() if p.default is p.empty]
    with pytest.raises(NotFittedError, match="call fit first"):
        list(method(*needed))


def test_repr(corpus):
    model = quick()
    assert repr(model) == "<LDA: 4 topics, not fitted>"
    assert repr(model.fit(corpus)) == "<LDA: 4 topics, 120 words, 300 documents, 12 sweeps>"
