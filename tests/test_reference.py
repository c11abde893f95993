import doctest
import random
from itertools import islice

import numpy as np
import pytest

import posterior
from brisklda import reference
from posterior import DOCUMENTS, EVEN, N_WORDS, UNEVEN, Posterior

each_sampler = pytest.mark.parametrize("sampler", [reference.collapsed, reference.uncollapsed])
each_model = pytest.mark.parametrize("model", [EVEN, UNEVEN], ids=["even", "uneven"])


def recounting_sampler(n_topics, alpha, eta, take_out):
    """Collapsed Gibbs on DOCUMENTS, which counts the token itself unless `take_out` is set."""
    alpha, eta = np.full(n_topics, alpha).tolist(), np.full(N_WORDS, eta).tolist()
    tokens = [(d, w) for d, words in enumerate(DOCUMENTS) for w in words]
    rng = random.Random(0)
    z = [0] * len(tokens)
    while True:
        for i, (d, w) in enumerate(tokens):
            if take_out:
                z[i] = None
            weights = []
            for k in range(n_topics):
                members = [token for token, topic in zip(tokens, z, strict=True) if topic == k]
                n_dk = [document for document, _ in members].count(d)
                n_kw = [word for _, word in members].count(w)
                weights.append((n_dk + alpha[k]) * (n_kw + eta[w]) / (len(members) + sum(eta)))
            [z[i]] = rng.choices(range(n_topics), weights)
        yield z


@each_sampler
@each_model
def test_samples_follow_the_true_posterior(sampler, model):
    chain = sampler(DOCUMENTS, n_words=N_WORDS, random_state=0, **model)
    assert Posterior(DOCUMENTS, n_words=N_WORDS, **model).distance(posterior.thin(chain)) < 1


@each_model
@pytest.mark.parametrize("take_out", [True, False])
def test_a_sampler_passes_only_if_it_takes_the_token_out(model, take_out):
    samples = posterior.thin(recounting_sampler(take_out=take_out, **model))
    assert (Posterior(DOCUMENTS, n_words=N_WORDS, **model).distance(samples) < 1) == take_out


@pytest.mark.parametrize("prior", ["alpha", "eta"])
def test_the_check_notices_an_uneven_prior_taken_as_even(prior):
    wrong = Posterior(DOCUMENTS, n_words=N_WORDS, **UNEVEN | {prior: np.mean(UNEVEN[prior])})
    samples = np.random.default_rng(0).choice(wrong.states, 4000, p=wrong.probabilities)
    assert Posterior(DOCUMENTS, n_words=N_WORDS, **UNEVEN).distance(samples) > 1


@each_model
def test_the_check_raises_false_alarms_at_its_stated_rate(model):
    truth = Posterior(DOCUMENTS, n_words=N_WORDS, **model)
    runs = np.random.default_rng(0).choice(truth.states, (400, 4000), p=truth.probabilities)
    alarms = [truth.distance(samples, false_alarms=0.1) >= 1 for samples in runs]
    assert 0.05 < np.mean(alarms) < 0.15


def test_the_enumeration_equals_the_chain_rule():
    truth = Posterior([[0, 0]], n_topics=2, n_words=2, alpha=[1, 2], eta=[3, 4])
    # p(z1) p(w1 | z1) p(z2 | z1) p(w2 | w1, z), for z = 00, 01, 10 and 11
    joint = np.prod(
        [
            [1 / 3, 3 / 7, 2 / 4, 4 / 8],
            [1 / 3, 3 / 7, 2 / 4, 3 / 7],
            [2 / 3, 3 / 7, 1 / 4, 3 / 7],
            [2 / 3, 3 / 7, 3 / 4, 4 / 8],
        ],
        axis=1,
    )
    np.testing.assert_allclose(truth.probabilities, joint / joint.sum())


@each_sampler
def test_a_seed_fixes_the_chain_whatever_the_caller_does_with_a_sample(sampler):
    kept = list(islice(sampler(DOCUMENTS, 3, N_WORDS, 1, 1, random_state=1), 20))
    for expected, z in zip(kept, sampler(DOCUMENTS, 3, N_WORDS, 1, 1, 1), strict=False):
        np.testing.assert_array_equal(z, expected)
        z[:] = 0
    other = list(islice(sampler(DOCUMENTS, 3, N_WORDS, 1, 1, random_state=2), 20))
    assert not np.array_equal(kept, other)


@each_sampler
@pytest.mark.parametrize("prior", [1e-8, 1e4])
def test_extreme_priors_and_empty_documents_give_topics_in_range(sampler, prior):
    chain = sampler([[], *DOCUMENTS, []], 10, N_WORDS + 1, prior, prior, random_state=0)
    samples = np.array(list(islice(chain, 50)))
    assert samples.shape == (50, 7)
    assert np.isin(samples, range(10)).all()


@each_sampler
@pytest.mark.parametrize(
    "change, message",
    [
        ({"documents": [[0], [-1]]}, "document 1 holds -1"),
        ({"documents": [[3]]}, "from 0 to 2"),
        ({"documents": [["cat"]]}, "holds 'cat'"),
        ({"documents": [[]]}, "no words"),
        ({"n_topics": 0}, "n_topics"),
        ({"alpha": [1, 2, 3]}, "alpha .* 2 of them"),
        ({"alpha": float("nan")}, "alpha"),
        ({"eta": 0}, "eta"),
    ],
)
def test_bad_input_is_named(sampler, change, message):
    with pytest.raises(ValueError, match=message):
        next(sampler(**{"documents": DOCUMENTS, "n_topics": 2, "n_words": N_WORDS} | change))


def test_the_docstring_examples_run():
    failed, attempted = doctest.testmod(reference)
    assert attempted and not failed
