import numpy as np
import pytest
from scipy.special import gammaln

import brisklda
from contract import N_WORDS, assert_same, assert_sound, is_fast, quick, recount
from planted import word_lists


def widened(counts, n_new):
    return np.pad(counts, [(0, 0), (0, n_new)])


def log_evidence(counts, prior):
    """Of sequences with these rows of counts, under Dirichlet priors."""
    return np.sum(log_beta(counts + prior) - log_beta(prior))


def log_beta(rows):
    return gammaln(rows).sum(axis=-1) - gammaln(rows.sum(axis=-1))


def test_the_present_counts_are_the_prior_and_all_else_stays(make, corpus):
    model = make(n_iter=70).fit(corpus)
    counts, alpha, eta = model.topic_word_counts_, model.alpha_, model.eta_
    model.update([[*words, "new"] for words in word_lists(corpus)], 70)
    assert is_fast(model) != model.exact
    assert model.vocabulary_ == [*corpus.vocabulary, "new"] and len(corpus.vocabulary) == N_WORDS
    assert np.array_equal(model.alpha_, alpha) and model.eta_ == eta and model.n_iter_ == 70
    assert_sound(model, widened(counts, 1))


@pytest.mark.parametrize("eta", [0.2, np.linspace(0.01, 1, N_WORDS)])
@pytest.mark.parametrize("n_topics", [4, 600])
def test_the_likelihood_is_that_of_the_batch_given_the_earlier_counts(corpus, n_topics, eta):
    model = quick(n_topics, 2, eta=eta).fit(corpus)
    earlier = model.topic_word_counts_
    n_dk, n_kw = recount(model.update(corpus[1:4], 2))
    assert earlier[:, n_kw.sum(axis=0) == 0].any(), "the batch must lack some of the words"
    expected = log_evidence(n_dk, model.alpha_) + log_evidence(n_kw, earlier + eta)
    assert model.loglikelihood() == pytest.approx(expected, rel=1e-9)


def test_new_tokens_follow_the_earlier_topics(make, corpus):
    exact = make().exact
    model = brisklda.LDA.from_assignments(
        corpus, corpus.tokens % 4, n_topics=4, alpha=5, exact=exact, random_state=0
    )
    assert np.mean(model.update(corpus, 20).assignments_ == corpus.tokens % 4) > 0.98


def test_one_tiny_document_moves_the_topics_only_by_its_own_tokens(model):
    before = widened(model.topic_word_counts_, 1)
    change = model.update([["w3", "w3", "new"]]).topic_word_counts_ - before
    assert change.min() == 0 and change.sum() == 3
    assert change[:, 3].sum() == 2 and change[:, -1].sum() == 1


def test_batches_add_up_and_can_be_trained_further(make, corpus):
    def updated(n_iter):
        return make().fit(corpus[:100]).update(corpus[100:200], 5).update(corpus[200:], n_iter)

    model = updated(5).train(8)
    assert_same(model, updated(13))
    assert np.array_equal(model.topic_word_counts_.sum(axis=0), corpus.word_counts())
    assert len(model.doc_topic_) == 100


def test_new_words_get_the_mean_of_an_uneven_eta():
    model = quick(2, eta=[0.1, 0.5]).fit([["tea", "milk"]]).update([["jam"]])
    np.testing.assert_allclose(model.eta_, [0.1, 0.5, 0.3])


def test_a_wider_matrix_brings_new_words_and_a_narrower_one_is_refused():
    model = quick(2).fit([[1, 2], [3, 0]]).update([[0, 1, 5]])
    assert model.topic_word_counts_.sum(axis=0).tolist() == [4, 3, 5]
    with pytest.raises(ValueError, match="2 columns.*3 words"):
        model.update([[1, 1]])


def test_texts_bring_new_words_but_not_stop_words():
    model = quick(2).fit(["cats purr", "dogs bark"]).update(["The cats and the mice"])
    assert sorted(model.vocabulary_) == ["bark", "cats", "dogs", "mice", "purr"]
    assert model.align(["mice"]).n_tokens == 1


@pytest.mark.parametrize("data", [[], [[]], "a text"])
def test_a_refused_batch_leaves_the_model(corpus, data):
    model = quick().fit(corpus)
    with pytest.raises((ValueError, TypeError), match="no documents|no tokens|list"):
        model.update(data)
    assert_same(model, quick().fit(corpus))


@pytest.mark.parametrize("inference_only", [False, True])
def test_a_loaded_model_updates_like_the_original(model, corpus, tmp_path, inference_only):
    model.save(tmp_path / "model", inference_only=inference_only)
    assert_same(brisklda.load(tmp_path / "model").update(corpus, 5), model.update(corpus, 5))
