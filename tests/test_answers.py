"""Cases whose right answer is known in advance."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import planted
from brisklda import LDA

ALPHA = np.geomspace(0.1, 0.4, 10)


def test_one_topic_has_the_perplexity_of_the_smoothed_unigram_model():
    train, test = np.random.default_rng(0).poisson(np.linspace(0.5, 3, 30), (2, 40, 30))
    unigram = (train.sum(axis=0) + 0.7) / (train.sum() + 0.7 * 30)
    expected = np.exp(-(test @ np.log(unigram)).sum() / test.sum())
    assert LDA(1, n_iter=3, eta=0.7).fit(train).perplexity(test) == pytest.approx(expected, 1e-12)


@pytest.fixture(scope="module")
def ten_topics():
    counts, phi = planted.draw(ALPHA, n_documents=700, length=60)
    models = {}
    for k in 2, 5, 8, 10, 20:
        # A single chain may stick in a local optimum.
        starts = [
            LDA(k, 500, random_state=seed).fit(counts[200:]) for seed in range(7 if k == 10 else 1)
        ]
        models[k] = max(starts, key=LDA.loglikelihood)
    return models, counts[:200], phi


def test_perplexity_falls_until_the_planted_number_of_topics(ten_topics):
    models, test, _ = ten_topics
    perplexity = {k: model.perplexity(test) for k, model in models.items()}
    assert perplexity[2] > perplexity[5] > perplexity[8] > 1.02 * perplexity[10]
    assert perplexity[20] > 0.99 * perplexity[10]


def test_planted_topics_and_an_uneven_alpha_are_recovered(ten_topics):
    models, _, phi = ten_topics
    distances = np.abs(phi[:, None] - models[10].topic_word_).sum(axis=2) / 2
    true, found = linear_sum_assignment(distances)
    assert distances[true, found].max() < 0.2
    np.testing.assert_allclose(models[10].alpha_[found], ALPHA, rtol=0.35)


def test_the_test_set_given_twice_has_the_same_perplexity(ten_topics):
    models, test, _ = ten_topics
    assert models[10].perplexity(np.vstack([test, test])) == models[10].perplexity(test)


def test_a_one_token_document_gets_the_closed_form_posterior_mean():
    model = planted.random_model()
    alpha, phi = model.alpha_, model.topic_word_
    responsibility = (alpha[:, None] * phi / (alpha @ phi)).T
    expected = (alpha + responsibility) / (alpha.sum() + 1)
    np.testing.assert_allclose(model.transform(np.eye(40)), expected, rtol=1e-5)
    assert model.perplexity([["w3"]]) == pytest.approx(alpha.sum() / (alpha @ phi[:, 3]))


@pytest.mark.parametrize("measure", ["u_mass", "c_uci", "c_npmi", "c_v"])
@pytest.mark.parametrize("absent", ["oak", "elm", "ash"])
def test_a_top_word_absent_from_the_reference_gives_a_finite_and_lower_score(measure, absent):
    model = LDA(1, n_iter=1).fit([["oak", "oak", "oak", "elm", "elm", "ash"]])
    whole = [["oak", "elm", "ash"]] * 5 + [["tea"]] * 5
    lacking = [[word for word in words if word != absent] for words in whole]
    for reference in lacking, model.align(lacking).to_matrix():
        [score] = model.coherence(reference, measure)
        assert np.isfinite(score) and score < model.coherence(whole, measure)[0] - 0.1
