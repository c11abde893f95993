"""Seed words name topics and keep them on their themes."""

import numpy as np
import pytest

from brisklda import LDA, Corpus, load

N_THEMES, THEME_WORDS = 8, 30


def themed(shares, n_documents, length=40, seed=0):
    """Each document is about one theme. Word 3 of theme 2 is "2.3"; "shared" is in 0 and 1."""
    rng = np.random.default_rng(seed)
    themes = rng.choice(N_THEMES, n_documents, p=np.divide(shares, sum(shares)))
    return Corpus.from_tokens(
        [f"{theme}.{word}" for word in rng.integers(THEME_WORDS, size=length)]
        + ["shared"] * int(theme < 2)
        for theme in themes
    )


def theme_of(model, topic):
    """The share of the topic's probability that its main theme has, and that theme."""
    themes = [N_THEMES if word == "shared" else int(word[0]) for word in model.vocabulary_]
    shares = np.bincount(themes, model.topic_word_[topic])
    return shares.argmax() if shares.max() > 0.7 else None


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("n_documents", [200, 800], ids=["exact", "fast"])
def test_one_seed_word_draws_its_whole_theme(n_documents, seed):
    seeds = {"five": ["5.0"], "two": ["2.7"]}
    model = LDA(N_THEMES, 100, random_state=seed, seed_words=seeds)
    model.fit(themed([1] * N_THEMES, n_documents))
    assert [theme_of(model, topic) for topic in (0, 1)] == [5, 2]
    assert model.topic_names_ == ["five", "two", *[None] * 6]


def test_a_minor_theme_keeps_its_topic_for_2000_sweeps():
    """There are fewer topics than themes, so unguided it would have no topic of its own."""
    seeds = {"minor": ["7.0", "7.1", "7.2"]}
    model = LDA(6, 2000, random_state=0, seed_words=seeds).fit(themed([10] * 7 + [2], 800))
    columns = [word.startswith("7.") for word in model.vocabulary_]
    counts = model.topic_word_counts_[:, columns].sum(axis=1)
    assert counts[0] > 0.95 * counts.sum()
    assert theme_of(model, 0) == 7


def test_one_word_may_seed_two_topics():
    seeds = {"one": ["shared", "1.0"], "zero": ["shared", "0.0"]}
    model = LDA(N_THEMES, 300, random_state=0, seed_words=seeds).fit(themed([1] * N_THEMES, 800))
    assert [theme_of(model, topic) for topic in (0, 1)] == [1, 0]


def test_every_topic_may_be_seeded():
    seeds = {str(theme): [f"{theme}.0"] for theme in range(N_THEMES)}
    model = LDA(N_THEMES, 50, random_state=0, seed_words=seeds).fit(themed([1] * N_THEMES, 800))
    assert [theme_of(model, topic) for topic in range(N_THEMES)] == list(range(N_THEMES))


def test_guidance_outlasts_saving_and_updating(tmp_path):
    corpus = themed([1] * N_THEMES, 200)
    whole = LDA(N_THEMES, 70, random_state=0, seed_words={"five": ["5.0"]}).fit(corpus)
    LDA(N_THEMES, 20, random_state=0, seed_words={"five": ["5.0"]}).fit(corpus).save(tmp_path / "m")
    resumed = load(tmp_path / "m").train(50)
    np.testing.assert_array_equal(resumed.topic_word_counts_, whole.topic_word_counts_)
    resumed.update(themed([1] * N_THEMES, 100, seed=1))
    assert (resumed.topic_names_[0], theme_of(resumed, 0)) == ("five", 5)


def test_missing_seed_words_are_reported():
    model = LDA(2, 1, seed_words={"pets": ["Cats", "unicorns"]})
    with pytest.warns(UserWarning, match="not in the vocabulary: unicorns$"):
        model.fit(["cats purr", "stocks rise"])
    assert model.missing_seed_words_ == ["unicorns"]


@pytest.mark.parametrize(
    ("seeds", "error", "message"),
    [
        (["cats"], TypeError, "must map each topic's name"),
        ({"pets": "cats"}, TypeError, "must be a list of words"),
        ({"pets": ["unicorns"]}, ValueError, "none of the seed words of 'pets'"),
        (dict.fromkeys("abc", ["cats"]), ValueError, "names 3 topics, but n_topics is 2"),
    ],
)
def test_bad_seed_words_are_named(seeds, error, message):
    with pytest.raises(error, match=message):
        LDA(2, 1, seed_words=seeds).fit(["cats purr", "stocks rise"])
