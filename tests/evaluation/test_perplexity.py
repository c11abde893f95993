import numpy as np
import pytest

from brisklda import LDA, Corpus, fitted
from brisklda.evaluation.perplexity import completion, halves
from planted import random_model, word_lists


@pytest.mark.parametrize("eta", [0.1, np.linspace(0.01, 2, 40)])
def test_each_half_is_scored_by_the_other(monkeypatch, eta):
    monkeypatch.setattr(fitted, "CHUNK_CELLS", 64)
    model, test = random_model(eta=eta), random_model(seed=1).corpus_
    assert model.topic_word_counts_.any(axis=0).all()
    counts = halves(test).to_matrix().toarray()
    first, second = counts[::2], counts[1::2]
    np.testing.assert_array_equal(first + second, test.to_matrix().toarray())
    np.testing.assert_array_equal(first.sum(axis=1), np.diff(test.offsets) // 2)
    expected = sum(
        (scored * np.log(model.transform(seen) @ model.topic_word_)).sum()
        for seen, scored in [(first, second), (second, first)]
    )
    with model.reading() as state:
        assert completion(state, test) == (pytest.approx(expected), test.n_tokens)
    assert model.perplexity(test) == pytest.approx(np.exp(-expected / test.n_tokens))


def test_every_half_is_equally_likely():
    n = 6000
    split = halves(Corpus(np.arange(4 * n), np.arange(0, 4 * n + 1, 4), 4 * n))
    pairs = np.sort(split.tokens.reshape(n, 4)[:, :2] % 4)
    times = np.unique(pairs, axis=0, return_counts=True)[1]
    assert len(times) == 6 and np.abs(times - n / 6).max() < 4 * np.sqrt(n * 5 / 36)


def test_only_the_bags_of_words_matter():
    model, test = random_model(), random_model(seed=1).corpus_
    backwards = [words[::-1] for words in word_lists(test)][::-1]
    assert model.perplexity(test) == model.perplexity(test.to_matrix())
    assert model.perplexity(test) == model.perplexity(backwards)


def test_texts_and_their_matrix_agree():
    model = LDA(2, n_iter=50, random_state=0).fit(["cats purr and nap", "stocks rise, fall"] * 9)
    texts = ["Stocks fall as cats nap and purr", "cats rise, cats fall"]
    assert model.perplexity(texts) == model.perplexity(model.align(texts).to_matrix())


def test_words_unseen_in_training_are_left_out():
    model = LDA(2, n_iter=20, random_state=0).fit(np.array([[3, 0, 1, 1], [0, 0, 4, 2]]))
    assert model.perplexity(np.array([[2, 9, 1, 3]])) == model.perplexity(np.array([[2, 0, 1, 3]]))
    with pytest.raises(ValueError, match="no word seen in training"):
        model.perplexity(np.array([[0, 9, 0, 0]]))
    named = random_model()
    assert named.perplexity([["w1", "new", "w2"], []]) == named.perplexity([["w1", "w2"]])
    with pytest.raises(ValueError, match="there are none"):
        named.perplexity([])


@pytest.mark.parametrize("prior", [1e-8, 1e4])
def test_extreme_priors_give_finite_figures(prior):
    model = random_model(500, alpha=prior, eta=prior)
    assert 1 < model.perplexity(model.corpus_) < np.inf
    assert np.isfinite(model.diagnostics().tolist()).all()
