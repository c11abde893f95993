"""The counts equal a recount of the assignments, and the likelihood its formula."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.special import gammaln

import planted
from brisklda import LDA, Corpus, _core
from brisklda.sampler.table import counts_of
from chains import (
    KERNELS,
    RawChain,
    assert_recounted,
    chain_of,
    recount,
    took_the_fast_path,
    zipf_corpus,
)

CORPUS = zipf_corpus()


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    "n_topics", [1, 5, 16, 17, 24, 25, 33, 127, 128, 129, 257, 512, 513, 700, 1024, 4096]
)
def test_each_kernel_keeps_the_table_equal_to_a_recount(kernel, n_topics):
    chain = RawChain(CORPUS, n_topics, 0.1, 0.05, kernel)
    for _ in range(3):
        topics = chain.sweep()
        expected = recount(CORPUS.tokens, topics, (len(CORPUS.vocabulary), n_topics))
        assert (counts_of(chain.table) != expected).nnz == 0
        np.testing.assert_array_equal(chain.table.totals(), np.bincount(topics, None, n_topics))


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("n_topics", [7, 65, 129, 1025, 2500])
def test_results_equal_a_recount(n_topics, exact):
    model = LDA(n_topics, 4, exact=exact, random_state=0).fit(CORPUS)
    assert took_the_fast_path(model) != exact
    assert_recounted(model)


@pytest.mark.parametrize(
    ("n_words", "n_topics", "n_bytes"),
    [(2**16, 256, 3), (2**16, 257, 4), (70_000, 128, 3), (140_000, 128, 4), (140_000, 20_000, 6)],
)
def test_every_packing_of_words_and_topics_keeps_both(n_words, n_topics, n_bytes):
    tokens = np.random.default_rng(0).permutation(n_words)
    corpus = Corpus(tokens, [*range(0, n_words, 777), n_words], n_words)
    assert _core.token_bytes(n_words, n_topics) == n_bytes
    chain = RawChain(corpus, n_topics, 0.1, 0.05, "sparse")
    topics = chain.sweep()
    assert topics.max() >= 0.99 * (n_topics - 1)
    assert (counts_of(chain.table) != recount(tokens, topics, (n_words, n_topics))).nnz == 0


@pytest.mark.parametrize("n_topics", [1, 2, 140])
def test_a_cell_a_document_and_a_word_may_pass_65535(n_topics):
    counts = np.ones((40, 3), int)
    counts[3, 1] = 200_000
    counts[:, 2] = 65_535 // 40
    model = LDA(n_topics, 3, alpha=1e-3, random_state=0).fit(counts)
    assert took_the_fast_path(model)
    assert_recounted(model)


@pytest.mark.parametrize("kernel", ["lanes", "few"])
@pytest.mark.parametrize("n_topics", [3, 30, 130])
def test_a_grid_carries_between_the_halves_of_its_counts(kernel, n_topics):
    base = np.zeros((len(CORPUS.vocabulary), n_topics), np.int64)
    common = np.argsort(-CORPUS.word_counts())[:20]
    base[common] = 2**17 - CORPUS.word_counts()[common, None] // n_topics
    chain = RawChain(CORPUS, n_topics, 0.1, 0.05, kernel, base=base)
    above = []
    for _ in range(3):
        expected = base + recount(CORPUS.tokens, chain.sweep(), base.shape).toarray()
        np.testing.assert_array_equal(counts_of(chain.table).toarray(), expected)
        above.append(expected >= 2**17)
    assert (above[0] & ~above[2]).any() and (above[2] & ~above[0]).any()


@pytest.mark.parametrize("eta", [1e-12, 300, 1e12])
def test_any_eta_suits_a_grid_of_hundreds_of_topics(eta):
    model = LDA(200, 3, eta=eta, random_state=0).fit(CORPUS)
    assert (chain_of(model).core.lane_tokens > 0) == (eta < 1e12)
    assert_recounted(model)


@pytest.mark.parametrize("n_documents", [1, 64])
def test_a_word_may_pass_2_to_the_24(n_documents):
    each = 2**24 // n_documents + 3
    counts = np.tile([each, 1], (n_documents, 1))
    model = LDA(1, 1, random_state=0).fit(counts)
    assert model.topic_word_counts_.tolist() == [[each * n_documents, n_documents]]


@pytest.mark.parametrize("n_topics", [5, 140])
def test_long_documents_sampled_in_segments_keep_their_counts(n_topics):
    model = LDA(n_topics, 3, random_state=0).fit(zipf_corpus(20, 15_000))
    assert took_the_fast_path(model)
    assert_recounted(model)
    with model.reading() as fitted:
        np.testing.assert_array_equal(fitted.totals, model.topic_word_counts_.sum(axis=1))


@pytest.mark.parametrize("n_topics", [5, 140])
def test_long_documents_gain_likelihood_nearly_as_fast_as_the_exact_sampler(n_topics):
    """Twenty documents are the hard case: segments and rounds both see old counts."""
    counts, _ = planted.draw([0.3] * 5, 20, 9000)
    exact = LDA(n_topics, 0, 0.1, 0.01, 0, exact=True).fit(counts)
    settings = {"n_topics": n_topics, "alpha": 0.1, "eta": 0.01, "random_state": 0}
    fast = LDA.from_assignments(exact.corpus_, exact.assignments_, **settings)
    start = exact.loglikelihood()
    gains = [model.train(100).loglikelihood() - start for model in (fast, exact)]
    assert took_the_fast_path(fast)
    assert gains[0] == pytest.approx(gains[1], rel=0.1)


def log_joint(n_dk, n_kw, alpha, eta):
    def log_beta(rows):
        return (gammaln(rows).sum(axis=-1) - gammaln(rows.sum(axis=-1))).sum()

    eta = np.full(n_kw.shape[1], eta)
    return (
        log_beta(n_dk + alpha)
        - len(n_dk) * log_beta(alpha)
        + log_beta(n_kw + eta)
        - len(n_kw) * log_beta(eta)
    )


@pytest.mark.parametrize("n_topics", [1, 6, 150])
@pytest.mark.parametrize("priors", ["even", "uneven", "auto"])
def test_the_log_likelihood_matches_scipy(n_topics, priors):
    rng = np.random.default_rng(0)
    alpha, eta = {
        "even": (0.1, 0.01),
        "uneven": (rng.uniform(0.01, 2, n_topics), rng.uniform(0.01, 2, len(CORPUS.vocabulary))),
        "auto": ("auto", "auto"),
    }[priors]
    model = LDA(n_topics, 60, alpha, eta, 0).fit(CORPUS)
    assert took_the_fast_path(model)
    counts = model.doc_topic_counts_, model.topic_word_counts_
    expected = log_joint(*counts, model.alpha_, model.eta_)
    assert model.loglikelihood() == pytest.approx(expected, rel=1e-9)
    assert model.trace_["loglikelihood"][-1] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("n_topics", [8, 80])
def test_planted_topics_are_recovered(n_topics):
    """Even a good chain may merge two topics and split another, so a few are excused."""
    counts, phi = planted.draw([0.05] * n_topics, 60 * n_topics, 80, 40 * n_topics)
    model = LDA(n_topics, 200, random_state=0).fit(Corpus.from_matrix(counts))
    assert took_the_fast_path(model)
    distances = cdist(model.topic_word_, phi, "cosine")
    assert (
        np.quantile(distances[linear_sum_assignment(distances)], 0.7) < 0.1
    )  # unrelated: over 0.9
