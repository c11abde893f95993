import numpy as np
import pytest
from scipy import stats

import brisklda
from contract import normalised
from planted import random_model


@pytest.fixture(scope="module")
def model():
    return random_model(n_topics=3, n_words=8, n_documents=6, eta=np.linspace(0.2, 2, 8))


def test_every_marginal_is_the_beta_of_its_dirichlet(model):
    theta, phi = model.sample_posterior(4000)
    for draws, shapes in (
        (theta, model.doc_topic_counts_ + model.alpha_),
        (phi, model.topic_word_counts_ + model.eta_),
    ):
        assert draws.shape == (4000, *shapes.shape)
        np.testing.assert_allclose(draws.sum(axis=2), 1)
        uniform = stats.beta.cdf(draws, shapes, shapes.sum(axis=1, keepdims=True) - shapes)
        for cell in uniform.reshape(4000, -1).T:
            assert stats.kstest(cell, "uniform").pvalue > 1e-6


def test_chosen_rows_come_in_the_order_asked(model):
    draws = model.sample_posterior(4000, documents=[4, 1, 4], topics=2)
    np.testing.assert_allclose(draws.doc_topic.mean(axis=0), model.doc_topic_[[4, 1, 4]], atol=0.02)
    np.testing.assert_allclose(draws.topic_word.mean(axis=0), model.topic_word_[[2]], atol=0.02)


def test_tiny_priors_put_an_empty_document_on_one_topic_at_the_right_odds():
    alpha = np.array([1e-8, 3e-8])
    draws = random_model(2, alpha=alpha, eta=1e-8).sample_posterior(4000, documents=[0])
    assert np.isfinite(draws.topic_word).all() and (draws.doc_topic.max(axis=2) > 0.99).all()
    np.testing.assert_allclose(draws.doc_topic.mean(axis=0)[0], normalised(alpha), atol=0.04)


def test_draws_repeat_unless_the_seed_differs(model):
    first = model.sample_posterior(3).doc_topic
    assert np.array_equal(model.sample_posterior(3).doc_topic, first)
    assert not np.array_equal(model.sample_posterior(3, random_state=5).doc_topic, first)


def test_a_model_for_inference_only_draws_phi(model, tmp_path):
    model.save(tmp_path / "model", inference_only=True)
    draws = brisklda.load(tmp_path / "model").sample_posterior(5, documents=[])
    assert np.array_equal(draws.topic_word, model.sample_posterior(5, documents=[]).topic_word)
    assert draws.doc_topic.shape == (5, 0, 3)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"n": 0}, ValueError, "n must be from 1"),
        ({"n": 2**31 - 1, "topics": [0] * 999}, MemoryError, "fewer documents or topics"),
        ({"topics": [3]}, ValueError, "topics must be from 0 to 2, not 3"),
        ({"documents": [-1]}, ValueError, "documents must be from 0 to 5, not -1"),
        ({"documents": [1.5]}, TypeError, "row numbers"),
        ({"topics": [True, False, True]}, TypeError, "row numbers"),
    ],
)
def test_wrong_arguments_are_named(model, options, error, message):
    with pytest.raises(error, match=message):
        model.sample_posterior(**options)
