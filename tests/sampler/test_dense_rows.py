"""With hundreds of topics, the commonest words have dense rows while their rows are long."""

import numpy as np
import pytest

import planted
from brisklda import LDA, _core, load
from brisklda.sampler.table import counts_of
from chains import RawChain, assert_recounted, chain_of, recount, zipf_corpus

CORPUS = zipf_corpus(600, 150)


def n_dense(model):
    return chain_of(model).table.n_dense


@pytest.mark.parametrize("n_topics", [513, 1000, 2048])
def test_rows_change_form_as_the_chain_converges_and_keep_their_counts(n_topics):
    seen = []

    def check(model):
        seen.append(n_dense(model))
        assert_recounted(model)

    counts, _ = planted.draw([0.02] * 10, 600, 150, 100)
    model = LDA(n_topics, 12, 0.01, 0.001, 0).fit(counts, check)
    assert seen[-1] < seen[0]
    assert 0 < chain_of(model).core.lane_tokens < 13 * counts.sum()


@pytest.mark.parametrize("n_long", [0, 1, 20, 300])
def test_the_words_with_many_topics_are_the_dense_ones(n_long):
    """Every word is as common as the others, so only its topics can tell."""
    corpus = zipf_corpus(200, 50, 1000)
    base = np.zeros((1000, 600), np.int64)
    base[:, 0] = 3000 - corpus.word_counts()
    base[:n_long, 0] -= 599
    base[:n_long, 1:] = 1
    chain = RawChain(corpus, 600, 0.01, 1e-9, (1, 1, _core.RowCosts(100, 0)), base=base)
    assert chain.table.n_dense == pytest.approx(n_long, rel=0.04)
    expected = base + recount(corpus.tokens, chain.core.topics(0, 200), base.shape).toarray()
    np.testing.assert_array_equal(counts_of(chain.table).toarray(), expected)


def test_no_row_is_dense_where_that_would_not_repay_splitting_the_documents():
    gain = CORPUS.n_tokens * 600  # the most that rows of 600 topics could
    for splitting, any_dense in (0, True), (gain, False):
        chain = RawChain(CORPUS, 600, 0.1, 0.1, (1, 1, _core.RowCosts(0, splitting)))
        assert (chain.table.n_dense > 0) == any_dense


@pytest.mark.parametrize("n_rounds", [0, 3])
def test_a_saved_chain_goes_on_as_it_would_have(n_rounds, tmp_path):
    model = LDA(1000, 3, random_state=0).fit(CORPUS)
    chain_of(model).core.run(_core.Pass.RESAMPLE, n_rounds, None)
    model._fitted.forget_results()
    model.save(tmp_path / "model")
    again = load(tmp_path / "model")
    assert again._fitted.source.position == (3, n_rounds)
    np.testing.assert_array_equal(again.train(4).assignments_, model.train(4).assignments_)
    assert n_dense(again) == n_dense(model) > 0


def test_the_form_of_its_rows_changes_no_bit_of_what_a_model_infers(tmp_path):
    model = LDA(1000, 3, random_state=0).fit(CORPUS)
    model.save(tmp_path / "model", inference_only=True)
    assert n_dense(model) > 0
    expected = load(tmp_path / "model").transform(CORPUS[:30])
    np.testing.assert_array_equal(model.transform(CORPUS[:30]), expected)


def test_wide_words_and_long_documents_keep_their_counts_beside_sparse_rows():
    counts = np.random.default_rng(0).poisson(0.2, (200, 300))
    counts[:, :20] += 5
    counts[0, :2], counts[0, 100:] = [70_000, 3_000], 40  # sampled in segments
    model = LDA(600, 3, random_state=0).fit(counts)
    assert 1 < n_dense(model) < 300
    assert_recounted(model)
    np.testing.assert_array_equal(chain_of(model).table.totals(), model.topic_word_counts_.sum(1))
