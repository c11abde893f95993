"""The draws follow the formula: enumerated posteriors, closed forms and the generator."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

from brisklda import LDA, _core
from chains import KERNELS, RawChain, chain_of, corpus_of
from posterior import DOCUMENTS, EVEN, N_WORDS, UNEVEN, Posterior

each_model = pytest.mark.parametrize("model", [EVEN, UNEVEN], ids=["even", "uneven"])
TINY = corpus_of(DOCUMENTS, N_WORDS)
LARGEST_UNIFORM = 1 - 2**-24


@each_model
def test_the_exact_sampler_follows_the_true_posterior(model):
    fitted = LDA(n_iter=100, exact=True, random_state=0, **model).fit(TINY)
    samples = [fitted.train(10).assignments_ for _ in range(4000)]
    assert chain_of(fitted).sequential
    assert Posterior(DOCUMENTS, n_words=N_WORDS, **model).distance(samples) < 1


@each_model
@pytest.mark.parametrize("kernel", KERNELS)
def test_each_kernel_follows_the_true_posterior_at_one_document_a_round(kernel, model):
    chain = RawChain(TINY, **model, kernel=kernel)
    assert chain.schedule.n_rounds == len(DOCUMENTS)
    samples = [chain.sweep(10) for _ in range(10_000)]
    assert Posterior(DOCUMENTS, n_words=N_WORDS, **model).distance(samples) < 1


@pytest.mark.parametrize(
    ("kernel", "n_topics"),
    [
        *product(["sparse", "mixed"], [100, 300, 1000, 1400, 3000]),
        *product(["lanes"], [24, 100, 129, 300, 512, 513, 1024, 4096]),
        *product(["split", "changing"], [100, 250]),
        ("few", 300),
    ],
)
def test_the_posterior_holds_among_many_topics(kernel, n_topics):
    """All but three topics have a negligible alpha, which leaves the enumerated problem."""
    chosen = [5, n_topics // 2 + 1, n_topics - 1]
    alpha = np.full(n_topics, 1e-12)
    alpha[chosen] = UNEVEN["alpha"]
    chain = RawChain(TINY, n_topics, alpha, UNEVEN["eta"], kernel)
    samples = np.array([chain.sweep(10) for _ in range(4000)])
    assert np.isin(samples, chosen).all()
    truth = Posterior(DOCUMENTS, n_words=N_WORDS, **UNEVEN)
    assert truth.distance(np.searchsorted(chosen, samples)) < 1


@pytest.mark.parametrize(
    ("kernel", "n_topics"),
    [
        ("lanes", 22),
        ("lanes", 50),
        ("lanes", 128),
        ("lanes", 400),
        ("lanes", 1000),
        ("dense", 50),
        ("sparse", 90),
        ("sparse", 200),
        ("sparse", 1100),
    ],
)
def test_long_rows_and_repeats_keep_the_prior_of_a_one_word_vocabulary(kernel, n_topics):
    """With one word phi is 1, so n_dk is Dirichlet-multinomial. Its row holds most topics."""
    alpha, length = np.linspace(0.2, 3, n_topics), 70
    chain = RawChain(corpus_of([[0] * length] * 8, 1), n_topics, alpha, 0.5, kernel)
    assert chain.schedule.n_rounds == 8
    topics = np.array([chain.sweep(10) for _ in range(300)]).reshape(-1, length)
    n_dk = np.array([np.bincount(row, minlength=n_topics) for row in topics])
    p = alpha / alpha.sum()
    inflation = (length + alpha.sum()) / (1 + alpha.sum())
    expected = len(n_dk) * length * p
    statistic = ((n_dk.sum(axis=0) - expected) ** 2 / expected).sum() / inflation
    assert statistic < stats.chi2.isf(1e-4, n_topics - 1)
    squares = ((n_dk - length * p) ** 2).sum(axis=1)
    variance = (length * p * (1 - p)).sum() * inflation
    assert abs(squares.mean() - variance) < 4.5 * stats.sem(squares)


@pytest.mark.parametrize("kernel", ["dense", "sparse"])
def test_the_rounding_of_coefficients_leaves_no_bias(kernel):
    """A vast eta makes p(k) proportional to alpha. Rounded to 16 bits, these two are equal."""
    alpha, n_words = np.array([1.0002, 1.0076]), 4096
    corpus = corpus_of(np.arange(n_words)[:, None], n_words)
    chain = RawChain(corpus, 2, alpha, 2.0**20, kernel)
    n, ones = 1000 * n_words, sum(int(chain.sweep().sum()) for _ in range(1000))
    assert stats.binomtest(ones, n, alpha[1] / alpha.sum()).pvalue > 1e-4
    assert stats.binomtest(ones, n, 0.5).pvalue < 1e-4


@pytest.mark.parametrize(
    ("kernel", "n_topics"),
    [("lanes", 23), ("lanes", 40), ("lanes", 300), ("lanes", 900), ("dense", 40), ("sparse", 600)],
)
def test_overrelaxed_draws_keep_the_probabilities_and_leave_the_old_topic(kernel, n_topics):
    """Vast equal counts make p(k) proportional to alpha. No column holds half of it."""
    alpha, n_documents = np.full(n_topics, 1e-12), 4000
    chosen = [1, 19, min(37, n_topics - 1)]
    alpha[chosen] = 0.4, 0.35, 0.25
    base = np.full((n_documents, n_topics), 50)
    corpus = corpus_of(np.arange(n_documents)[:, None], n_documents)
    chain = RawChain(corpus, n_topics, alpha, 1e-3, kernel, base=base)
    before, after = (chain.sweep(n, _core.Pass.OVERRELAX) for n in (5, 1))
    seen = np.bincount(after, minlength=n_topics)[chosen]
    assert stats.chisquare(seen, alpha[chosen] * n_documents).pvalue > 1e-4
    # Plain draws stay 34.5% of the time. At 900 topics these words are heavy, and the rounding
    # leaves an eighth of their draws to be plain.
    assert (before == after).mean() < (0.06 if n_topics == 900 else 0.02)


@pytest.mark.parametrize("n_topics", [250, 1100])
@pytest.mark.parametrize("lengths", [(200, 96, 64, 32, 5), (97, 65, 33, 17), (90, 2), (60, 2)])
def test_a_short_row_keeps_nothing_of_the_longer_ones_before_it(lengths, n_topics):
    """Vast alpha and totals make a token's topic uniform among its word's, which are all rare."""
    rng, n_documents = np.random.default_rng(0), 1000
    shape = n_documents, len(lengths)
    places = rng.permuted(np.tile(np.arange(n_topics), (np.prod(shape), 1)), axis=1)
    rows = places < np.tile(lengths, n_documents)[:, None]
    base = np.vstack([rows, np.full(n_topics, 10**6)])
    corpus = corpus_of(np.arange(len(rows)).reshape(shape), len(base))
    topics = RawChain(corpus, n_topics, 1e6, 1e-12, "sparse", base=base).sweep(2)
    drawn = places[np.arange(len(rows)), topics].reshape(shape)
    for column, length in zip(drawn.T, lengths, strict=True):
        assert column.max() < length
        assert stats.chisquare(np.bincount(column, minlength=length)).pvalue > 1e-4


def chances_given_counts(document, base, alpha, eta, topics):
    """The posterior of one document's assignments among `topics`, beside fixed counts."""
    weights = []
    for assignment in product(topics, repeat=len(document)):
        n_wk, n_dk, weight = base.astype(float), np.zeros(len(alpha)), 1
        for w, k in zip(document, assignment, strict=True):
            weight *= (n_dk[k] + alpha[k]) * (n_wk[w, k] + eta[w]) / (n_wk[:, k].sum() + eta.sum())
            n_wk[w, k] += 1
            n_dk[k] += 1
        weights.append(weight)
    return np.array(weights) / sum(weights)


@pytest.mark.parametrize("commonest", [9_000, 40_000, 300_000, 2 * 10**9])
@pytest.mark.parametrize("largest_alpha", [1e-12, 1e3])
@pytest.mark.parametrize(
    ("kernel", "n_topics"),
    [("lanes", 19), ("lanes", 300), ("lanes", 2010), ("few", 9), ("few", 130)],
)
def test_coarse_rounding_and_heavy_words_leave_no_bias(kernel, n_topics, largest_alpha, commonest):
    """Two topics that are never drawn set the scales, and leave the other three a few bits each.

    The first has nearly all of word 0 and no alpha. The second has none of the document's words.
    """
    document, chosen = [0, 0, 1], [2, n_topics // 2 + 1, n_topics - 1]
    base = np.zeros((3, n_topics), np.int64)
    base[:, chosen] = [[1, 7, 18], [3, 0, 1], [9, 2, 30]]
    base[0, 0] = commonest
    alpha, eta = np.full(n_topics, 1e-12), np.array([1e-11, 1e-11, 1])
    alpha[chosen], alpha[1] = [0.9, 0.2, 0.5], largest_alpha
    chain = RawChain(corpus_of([document], 3), n_topics, alpha, eta, kernel, base=base)
    samples = np.array([chain.sweep(6) for _ in range(5000)])
    assert np.isin(samples, chosen).all()
    seen = np.bincount(np.searchsorted(chosen, samples) @ [9, 3, 1], minlength=27)
    expected = len(samples) * chances_given_counts(document, base, alpha, eta, chosen)
    possible = expected > 1e-3
    assert seen[~possible].sum() == 0
    assert stats.chisquare(seen[possible], expected[possible]).pvalue > 1e-4


@pytest.mark.parametrize("isa", _core.instruction_sets())
def test_extreme_random_numbers_never_pick_a_weight_of_zero(isa, monkeypatch):
    monkeypatch.setenv("BRISKLDA_ISA", isa)
    rng = np.random.default_rng(0)
    for n in [1, 2, 15, 16, 17, 33, 100, 1000] * 20:
        weights = (10 ** rng.uniform(-20, 5, n) * (rng.random(n) < 0.3)).astype(np.float32)
        weights[rng.integers(n) // 16 * 16] = 1e-9
        for u in (0, LARGEST_UNIFORM):
            for v in (0, LARGEST_UNIFORM):
                assert weights[_core.draw(weights, u, v)] > 0


STREAMS = {
    "token": lambda i: _core.uniforms(1, 2, 3, 64 * (i + 1), 0)[-64:],
    "seed": lambda i: _core.uniforms(i, 2, 3, 64, 0),
    "sweep": lambda i: _core.uniforms(1, i, 3, 64, 0),
    "document": lambda i: _core.uniforms(1, 2, i, 64, 0),
    "draw": lambda i: _core.uniforms(1, 2, 3, 64, i),
}


@pytest.mark.parametrize("across", STREAMS)
@pytest.mark.parametrize("axis", [0, 1])
def test_neighbouring_random_numbers_are_uniform_and_independent(across, axis):
    u = np.array([STREAMS[across](i) for i in range(600)]).swapaxes(0, axis)
    assert u.min() >= 0 and u.max() <= LARGEST_UNIFORM
    cells = (u[0::2] * 16).astype(int) * 16 + (u[1::2] * 16).astype(int)
    assert stats.chisquare(np.bincount(cells.ravel(), minlength=256)).pvalue > 1e-4
