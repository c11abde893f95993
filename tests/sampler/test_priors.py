"""Learned priors maximise the likelihood of the counts, and given ones never move."""

import numpy as np
import pytest
from scipy import optimize, stats

import planted
from brisklda import LDA
from brisklda.sampler import priors
from brisklda.sampler.histograms import histogram_of
from brisklda.sampler.priors import warmed
from brisklda.sampler.state import Priors
from chains import zipf_corpus


def most_likely(counts, n_parameters):
    def cost(logs):
        prior = np.broadcast_to(np.exp(logs), counts.shape[1])
        return -stats.dirichlet_multinomial.logpmf(counts, prior, counts.sum(axis=1)).sum()

    return np.exp(optimize.minimize(cost, np.zeros(n_parameters), method="L-BFGS-B").x)


def dirichlet_counts(prior, n_rows):
    rng = np.random.default_rng(0)
    return rng.multinomial(rng.integers(1, 400, n_rows), rng.dirichlet(prior, n_rows))


def test_alpha_converges_to_the_maximum_of_the_likelihood():
    counts = dirichlet_counts([0.05, 0.3, 1.0, 2.0], 500)
    bins = np.vstack([histogram_of(n) + [k, 0, 0] for k, n in enumerate(counts.T)])
    alpha = np.full(4, priors.FIRST_ALPHA)
    for _ in range(100):
        alpha = priors.learn_alpha(alpha, bins, histogram_of(counts.sum(axis=1)))
    np.testing.assert_allclose(alpha, most_likely(counts, 4), rtol=1e-3)


def test_eta_converges_to_the_maximum_of_the_likelihood():
    counts = dirichlet_counts([0.07] * 200, 30)
    eta = np.array([priors.FIRST_ETA])
    for _ in range(100):
        eta = priors.learn_eta(eta, 200, histogram_of(counts), histogram_of(counts.sum(axis=1)))
    np.testing.assert_allclose(eta, most_likely(counts, 1), rtol=1e-3)


def test_an_unused_topic_keeps_a_positive_alpha():
    bins, lengths = np.array([[0, 5, 100]]), np.array([[0, 5, 100]])
    assert priors.learn_alpha(np.ones(2), bins, lengths)[1] == priors.FLOOR > 0


def test_only_auto_priors_move():
    counts, _ = planted.draw([0.5] * 4)
    given_alpha, given_eta = LDA(4, 100, 0.2, "auto", 0), LDA(4, 100, "auto", 0.03, 0)
    assert given_alpha.fit(counts).alpha_.tolist() == [0.2] * 4
    assert given_alpha.eta_ != priors.FIRST_ETA
    assert given_eta.fit(counts).eta_ == 0.03
    assert len(set(given_eta.alpha_)) == 4


@pytest.mark.parametrize("n_iter", [0, 5])
def test_results_use_the_given_priors_during_the_warm_up(n_iter):
    model = LDA(4, n_iter, 0.1, 0.01, 0).fit(zipf_corpus())
    smoothed = model.topic_word_counts_ + 0.01
    np.testing.assert_allclose(model.topic_word_, smoothed / smoothed.sum(axis=1, keepdims=True))


def test_exact_sampling_has_no_warm_up():
    models = [LDA(4, 3, random_state=0, exact=True, warm_up=on) for on in (True, False)]
    np.testing.assert_array_equal(*(model.fit(zipf_corpus()).assignments_ for model in models))


@pytest.mark.parametrize(("n_topics", "warm_eta"), [(4, 0.6), (100, 0.17)])
def test_the_warm_up_falls_along_a_parabola_to_the_real_priors(n_topics, warm_eta):
    real = Priors(np.linspace(0.05, 0.15, n_topics), np.array([0.01]))
    for sweep in range(120):
        left = max(0, 1 - sweep / 100) ** 2
        warm = warmed(real, sweep, mean_n_dk=10, mean_n_kw=4)
        gain = left * (warm_eta - 0.01)
        np.testing.assert_allclose(warm.alpha, real.alpha * (1 + 9 * left), rtol=1e-12)
        np.testing.assert_allclose(warm.eta, 0.01 + gain, rtol=1e-12)
        np.testing.assert_allclose(warm.eta * warm.eta_share, 0.01 + 0.03 * gain, rtol=1e-12)


def test_the_warm_up_leaves_priors_that_are_large_already():
    real = Priors(np.full(4, 1e12), np.array([5.0]))
    warm = warmed(real, 0, mean_n_dk=10, mean_n_kw=4)
    assert (warm.alpha.tolist(), warm.eta.tolist(), warm.eta_share) == ([1e12] * 4, [5], 1)
