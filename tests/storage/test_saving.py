import datetime
import errno
import os
import pickle
import signal
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import brisklda
from brisklda import Corpus
from contract import N_WORDS, assert_same, assert_sound, quick, run_python, themed_corpus

FIXTURES = Path(__file__).parents[1] / "fixtures"
TEXTS = ["The cats purr in New York", "Stocks rise, and cats nap", "", "Stocks fall in New York"]

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.brisk"


@pytest.fixture
def reloaded(path):
    def save_and_load(model, **options):
        model.save(path, **options)
        return brisklda.load(path)

    return save_and_load


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"exact": True, "tol": 1e-9},
        {"n_topics": 300, "warm_up": False, "random_state": 2**64 - 1},
        {"alpha": np.arange(1, 9)[::2] / 10, "eta": np.linspace(0.01, 1, N_WORDS)},
        {"seed_words": {"one": ["w1", "w2"], "two": ["w3"]}},
    ],
    ids=lambda settings: "-".join(settings),
)
def test_a_loaded_model_is_the_same_and_goes_on_the_same(reloaded, settings):
    corpus = themed_corpus()
    model = quick(**settings).fit(corpus)
    loaded = reloaded(reloaded(model))
    assert_same(loaded, model)
    assert repr(loaded) == repr(model) and loaded.topic_names_ == model.topic_names_
    assert loaded.loglikelihood() == model.loglikelihood()
    assert np.array_equal(loaded.transform(corpus), model.transform(corpus))
    assert_same(loaded.train(50), model.train(50))
    assert_same(loaded.fit(corpus), model.fit(corpus))


def test_a_model_without_a_seed_keeps_the_one_it_drew(reloaded):
    model = quick(random_state=None).fit(themed_corpus())
    assert_same(reloaded(model).fit(themed_corpus()), model)


def test_an_updated_model_keeps_its_earlier_batches(reloaded):
    model = quick().fit(themed_corpus()).update([["w1", "new"], ["w2"]], 3)
    assert_same(reloaded(model).train(5), model.train(5))


@pytest.mark.parametrize("words", [("cats",), {"cats"}, {"cats": 1}.keys(), np.array(["cats"])])
def test_seed_words_are_saved_whatever_holds_them(reloaded, words):
    model = quick(seed_words={("pets", 1): words}).fit(TEXTS)
    assert_same(reloaded(model).fit(TEXTS), model)


@pytest.mark.parametrize("inference_only", [False, True])
def test_the_tokeniser_is_saved(reloaded, inference_only):
    corpus = Corpus.from_texts(TEXTS, extra_stop_words=["nap"], phrases=["new york"])
    loaded = reloaded(quick().fit(corpus), inference_only=inference_only)
    assert loaded.align(["CATS nap in New York"]).words(0) == ["cats", "new_york"]


def test_a_custom_tokeniser_is_not_saved_and_the_error_says_so(reloaded):
    model = quick().fit(Corpus.from_texts(TEXTS, tokenizer=str.split))
    loaded = reloaded(model)
    with pytest.raises(ValueError, match="split"):
        loaded.transform(TEXTS)
    assert np.array_equal(loaded.transform(map(str.split, TEXTS)), model.transform(TEXTS))


def test_any_word_survives(reloaded):
    words = [
        "葱",
        "हिन्दी",
        "café",
        "cafe\u0301",
        "null",
        "nan",
        "",
        "a\nb",
        "\0",
        '"',
        "\ud800",
        "1",
    ]
    assert reloaded(quick().fit([words])).vocabulary_ == words


def test_words_without_names_stay_so(reloaded):
    loaded = reloaded(quick().fit([[1, 0, 2]]))
    assert not loaded.lexicon_.named and not loaded.corpus_.ordered
    assert loaded.transform([[0, 1, 1]]).shape == (1, 4)


def test_ids_are_saved_and_metadata_is_not(reloaded, path):
    ids = ["=1+1", np.int64(7), ("a", 2), datetime.date(2020, 1, 2)]
    corpus = Corpus.from_texts(TEXTS, ids=ids, metadata={"email": ["a@example.org"] * 4})
    assert reloaded(quick().fit(corpus)).corpus_.ids == ["=1+1", 7, ("a", 2), "2020-01-02"]
    assert b"example.org" not in path.read_bytes()


def test_the_form_for_inference_has_the_topics_and_no_documents(reloaded):
    corpus = themed_corpus()
    model = quick().fit(corpus)
    loaded = pickle.loads(pickle.dumps(reloaded(reloaded(model, inference_only=True))))
    assert np.array_equal(loaded.topic_word_, model.topic_word_)
    assert np.array_equal(loaded.transform(corpus), model.transform(corpus))
    assert "for inference only" in repr(loaded)
    for use in (lambda: loaded.doc_topic_, lambda: loaded.train(1), loaded.loglikelihood):
        with pytest.raises(ValueError, match="saved for inference only"):
            use()


def test_the_form_for_inference_does_not_grow_with_the_documents(path):
    sizes = []
    for n in 10, 10_000:
        corpus = Corpus.from_matrix(np.ones((n, 5)), ids=[f"secret{d}" for d in range(n)])
        quick(1, 0).fit(corpus).save(path, inference_only=True)
        sizes.append(path.stat().st_size)
    assert abs(sizes[1] - sizes[0]) < 40 and b"secret" not in path.read_bytes()


@pytest.mark.parametrize("option", ["inference_only", "scratch"])
def test_a_large_model_loads_without_its_tokens_in_memory(path, option):
    corpus = Corpus.from_matrix(np.arange(6).reshape(3, 2) * 200_000)
    model = quick(2, 0).fit(corpus)
    model.save(path)
    options = {option: path.parent if option == "scratch" else True}
    tracemalloc.start()
    try:
        loaded = brisklda.load(path, **options)
        assert tracemalloc.get_traced_memory()[1] < corpus.n_tokens
    finally:
        tracemalloc.stop()
    assert np.array_equal(loaded.topic_word_, model.topic_word_)
    if option == "scratch":
        assert_same(loaded.train(1), model.train(1))
    else:
        assert "for inference only" in repr(loaded)
    with path.open("r+b") as file:
        file.seek(corpus.n_tokens)  # among the tokens
        file.write(b"\xff")
    with pytest.raises(ValueError, match="checksum"):
        brisklda.load(path, **options)


def test_other_programs_can_read_the_file_as_safetensors(path):
    model = quick().fit(TEXTS)
    model.save(path)
    assert np.array_equal(load_file(path)["assignments"], model.assignments_)


def test_a_loaded_model_does_not_depend_on_its_file(reloaded, path):
    model = quick().fit(themed_corpus())
    loaded = reloaded(model)
    path.write_bytes(b"")
    assert_same(loaded.train(1), model.train(1))


def test_a_file_of_version_1_still_loads():
    model = brisklda.load(FIXTURES / "version-1.brisk")
    assert model.vocabulary_ == ["cats", "new_york", "purr", "stocks", "葱"]
    assert model.corpus_.ids == ["a", "b", "c"] and model.topic_names_ == ["pets", None]
    assert model.token_topics(0) == [("cats", 0), ("purr", 0), ("new_york", 1), ("cats", 0)]
    assert model.doc_topic_counts_.tolist() == [[3, 1], [0, 0], [0, 3]]
    assert model.topic_word_counts_.tolist() == [[4, 0, 1, 0, 0], [0, 2, 0, 1, 1]]
    assert model.alpha_.tolist() == [0.25, 0.5] and model.eta_ == 0.125
    seeds = np.array([[2, 0, 0, 0, 0], [0] * 5])
    assert_sound(model, seeds)
    weights = model.alpha_ * model.topic_word_[:, 1]
    [row] = model.transform(["In NEW YORK."])
    np.testing.assert_allclose(row, (weights / weights.sum() + model.alpha_) / 1.75, 1e-3)
    assert_sound(model.train(5), seeds)


@posix
def test_a_full_disk_leaves_the_earlier_file_and_nothing_else(path):
    quick().fit(TEXTS).save(path)
    earlier = path.read_bytes()
    message = run_python(f"""
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
        try:
            quick().fit(themed_corpus()).save({str(path)!r})
        except OSError as error:
            print(error)
    """)
    assert str(path) in message and os.strerror(errno.EFBIG) in message
    assert path.read_bytes() == earlier and os.listdir(path.parent) == [path.name]


@posix
def test_a_kill_in_the_middle_of_a_save_leaves_the_earlier_file(path):
    quick().fit(TEXTS).save(path)
    earlier = path.read_bytes()
    code = f"""
        import resource, signal
        model = quick().fit(themed_corpus())
        model.save({str(path.with_name("other"))!r})
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # The kernel kills at byte 20,000.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
        model.save({str(path)!r})
    """
    run_python(code, status=-signal.SIGXFSZ)
    assert path.read_bytes() == earlier


@posix
def test_permissions_are_the_umasks_or_the_earlier_files(path):
    model, plain = quick().fit(TEXTS), path.with_name("plain")
    plain.touch()
    model.save(path)
    assert path.stat().st_mode == plain.stat().st_mode
    path.chmod(0o600)
    model.save(path)
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_wrong_place_to_save_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere"):
        quick().fit(TEXTS).save(tmp_path / "nowhere" / "model")
    with pytest.raises(IsADirectoryError):
        quick().fit(TEXTS).save(tmp_path)
