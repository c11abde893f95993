import numpy as np
import pytest
from scipy.stats import rankdata

from brisklda import LDA, NotFittedError
from brisklda.evaluation.ranking import top_word_ids
from planted import random_model


def ranked(model, *arguments):
    with model.reading() as fitted:
        return top_word_ids(fitted, *arguments)


@pytest.mark.parametrize("n", [1, 7, 40, 99])
@pytest.mark.parametrize("n_topics", [1, 6, 500])
@pytest.mark.parametrize("eta", [0.1, np.random.default_rng(0).integers(1, 9, 40) / 2])
def test_probability_is_a_stable_sort_of_phi(n, n_topics, eta):
    model = random_model(n_topics, eta=eta)
    expected = np.argsort(-model.topic_word_, axis=1, kind="stable")[:, :n]
    ids, scores = ranked(model, n)
    np.testing.assert_array_equal(ids, expected)
    np.testing.assert_array_equal(scores, np.take_along_axis(model.topic_word_, expected, 1))
    assert model.top_words(n) == [[f"w{i}" for i in row] for row in expected]


def assert_ranked_by(formula, model, by, weight):
    ids, scores = ranked(model, 8, by, weight)
    for k, held in enumerate(model.topic_word_counts_ > 0):
        best = np.sort(formula[k, held])[::-1][:8]
        assert held[ids[k, : len(best)]].all() and len(set(ids[k])) == 8
        np.testing.assert_allclose(scores[k, : len(best)], best)
        np.testing.assert_allclose(scores[k], formula[k, ids[k]])


@pytest.mark.parametrize("weight", [0, 0.3, None, 1])
@pytest.mark.parametrize("n_topics", [6, 500])
def test_relevance_follows_its_formula(weight, n_topics):
    model = random_model(n_topics)
    phi, w = model.topic_word_, 0.6 if weight is None else weight
    overall = np.average(phi, axis=0, weights=model.topic_word_counts_.sum(axis=1))
    formula = w * np.log(phi) + (1 - w) * np.log(phi / overall)
    assert_ranked_by(formula, model, "relevance", weight)


@pytest.mark.parametrize("weight", [0, 0.7, None, 1])
@pytest.mark.parametrize("n_topics", [6, 500])
def test_frex_follows_its_formula(weight, n_topics):
    # An eta for each word leaves no ties for rounding to break.
    model = random_model(n_topics, eta=np.linspace(0.1, 0.2, 40))
    phi, w = model.topic_word_, 0.5 if weight is None else weight
    formula = np.zeros_like(phi)
    for k, held in enumerate(model.topic_word_counts_ > 0):
        exclusive = rankdata((phi[k] / phi.sum(axis=0))[held], "max") / max(1, held.sum())
        frequent = rankdata(phi[k, held], "max") / max(1, held.sum())
        formula[k, held] = 1 / (w / exclusive + (1 - w) / frequent)
    assert_ranked_by(formula, model, "frex", weight)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": 0}, "n must be"),
        ({"by": "lift"}, "'relevance' or 'frex'"),
        ({"by": "frex", "weight": 2}, "from 0 to 1"),
        ({"by": "relevance", "weight": float("nan")}, "from 0 to 1"),
        ({"weight": 0.5}, "no meaning"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        random_model().top_words(**arguments)


@pytest.mark.parametrize(
    "method", ["top_words", "top_documents", "perplexity", "coherence", "diagnostics"]
)
def test_judging_before_fit_says_to_fit(method):
    with pytest.raises(NotFittedError, match="fit first"):
        getattr(LDA(), method)(1)
