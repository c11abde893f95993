import random

import numpy as np
import pytest

from brisklda import _core
from contract import N_WORDS, assert_same, assert_sound, normalised, quick, run_python

WORDS = [["tea", "milk", "tea"], ["oak"]]


def test_one_topic_is_the_smoothed_unigram_model(make, corpus):
    model = make(1, 60).fit(corpus)
    np.testing.assert_allclose(model.topic_word_[0], normalised(corpus.word_counts() + model.eta_))
    assert (model.doc_topic_ == 1).all() and (model.transform(corpus) == 1).all()


@pytest.mark.parametrize("n_topics", [N_WORDS + 1, 40_000, _core.MAX_TOPICS])
def test_more_topics_than_words(make, corpus, n_topics):
    model = make(n_topics, 1).fit(corpus)
    assert model.assignments_.max() > 0.9 * n_topics
    counts = np.bincount(model.assignments_.astype(int) * N_WORDS + corpus.tokens)
    assert np.array_equal(model.topic_word_counts_.ravel()[: len(counts)], counts)
    np.testing.assert_allclose(model.transform(corpus[:3], 2).sum(axis=1), 1)


@pytest.mark.parametrize("n_topics", [4, 300])
@pytest.mark.parametrize("alpha", [_core.MIN_PRIOR, 1e-8, 1e4, _core.MAX_PRIOR])
@pytest.mark.parametrize("eta", [_core.MIN_PRIOR, 1e-8, 1e4, _core.MAX_PRIOR])
def test_extreme_priors_give_finite_results(make, corpus, n_topics, alpha, eta):
    model = make(n_topics, 2, alpha=alpha, eta=eta, warm_up=False).fit(corpus)
    assert_sound(model)
    np.testing.assert_allclose(model.transform(corpus[:20]).sum(axis=1), 1)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("n_topics", 0, "from 1 to 65,000, not 0"),
        ("n_topics", -3, "from 1 to 65,000"),
        ("n_topics", 65_001, "from 1 to 65,000"),
        ("n_topics", 10**30, "from 1 to 65,000"),
        ("n_iter", -1, "from 0"),
        ("n_threads", 0, "from 1"),
        ("random_state", -1, "from 0"),
        ("random_state", 2**64, "from 0"),
        ("tol", -1, "from 0"),
        ("tol", float("nan"), "from 0"),
        ("alpha", [0.1] * 3, r"each of the 4 topics.*\(3,\)"),
        ("alpha", [0.1], "each of the 4 topics"),
        ("alpha", [1, 1, 0, 1], r"alpha\[2\] is 0"),
        ("eta", [0.1] * 4, "each of the 3 words"),
        ("eta", np.ones((4, 3)), "each of the 3 words"),
        *(
            (name, value, message)
            for name in ("alpha", "eta")
            for values, message in (
                ([0, -0.1, np.nan, np.inf, 1e-300], "positive"),
                ([None, "symmetric", "0.1", True, 1j, [[1], [1, 2]]], "'auto', a number"),
            )
            for value in values
        ),
    ],
)
def test_a_value_out_of_range_is_named(name, value, message):
    with pytest.raises(ValueError, match=f"^{name} must be .*{message}"):
        quick(**{name: value}).fit(WORDS)


@pytest.mark.parametrize("name", ["n_topics", "n_iter", "n_threads", "random_state"])
@pytest.mark.parametrize("value", [2.5, "4", True])
def test_a_value_of_the_wrong_type_is_named(name, value):
    with pytest.raises(TypeError, match=f"^{name} must be a whole number"):
        quick(**{name: value}).fit(WORDS)


def test_a_callback_must_be_callable():
    with pytest.raises(TypeError, match="callback must be a function"):
        quick().fit(WORDS, [0, 1])


def test_numpy_numbers_count_as_numbers():
    model = quick(np.int8(4), np.uint64(12), alpha=np.float32(0.5), tol=np.float32(0.5))
    assert_same(model.fit(WORDS), quick(alpha=0.5).fit(WORDS))


@pytest.mark.parametrize("source", [int, np.random.default_rng, np.random.RandomState])
def test_a_seed_gives_one_model_whatever_the_global_state(make, corpus, source):
    models = []
    for noise, seed in enumerate([7, 7, 8]):
        np.random.seed(noise)
        random.seed(noise)
        models.append(make(random_state=source(seed)).fit(corpus))
        assert np.random.random() == np.random.RandomState(noise).random()
    assert_same(models[0], models[1])
    assert not np.array_equal(models[0].assignments_, models[2].assignments_)


def test_without_a_seed_models_differ_but_each_transforms_the_same_way(corpus):
    one, other = (quick(random_state=None).fit(corpus) for _ in range(2))
    assert not np.array_equal(one.assignments_, other.assignments_)
    assert np.array_equal(one.transform(corpus), one.transform(corpus))


def test_the_hash_seed_changes_nothing():
    code = """
        texts = [f"the {a} and {b} {a}" for a in ("tea", "oak", "jam") for b in ("ice", "elm")]
        model = quick(seed_words={"drinks": {"tea", "ice"}}).fit(texts).update(["fig yam tea"])
        print(model.vocabulary_, model.topic_word_.tolist(), model.transform(texts).tolist())
    """
    assert run_python(code, PYTHONHASHSEED="1") == run_python(code, PYTHONHASHSEED="2")
