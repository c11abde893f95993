import inspect
import pickle

import numpy as np
import pytest

pytest.importorskip("gensim")

import gensim
from gensim.corpora import Dictionary, HashDictionary, MmCorpus
from gensim.models import CoherenceModel, TfidfModel
from gensim.models.callbacks import ConvergenceMetric, PerplexityMetric

import brisklda
from brisklda.compat import to_gensim
from brisklda.compat.gensim import LdaMallet, LdaModel, LdaMulticore, malletmodel2ldamodel
from brisklda.compat.gensim.packing import Packing

WORDS = [f"w{i:02}" for i in range(58)] + ["葱", "鱼"]


@pytest.fixture(scope="module")
def texts(counts):
    rng = np.random.default_rng(0)
    return [rng.permutation(np.repeat(WORDS, row)).tolist() for row in counts]


@pytest.fixture(scope="module")
def dictionary():
    return Dictionary([WORDS])


@pytest.fixture(scope="module")
def corpus(texts, dictionary):
    return [dictionary.doc2bow(text) for text in texts]


@pytest.fixture(scope="module")
def model(corpus, dictionary):
    return LdaModel(iter(corpus), 4, dictionary, alpha="asymmetric", random_state=0)


@pytest.fixture(scope="module")
def twin(model, dictionary):
    """Real gensim, with the same topics."""
    return to_gensim(model.native, id2word=dictionary, dtype=np.float32)


@pytest.fixture(scope="module")
def mallet(corpus, dictionary):
    return LdaMallet("/no/java", corpus, 4, 2, dictionary, iterations=100, random_seed=1)


def assert_alike(ours, theirs, tolerance=1e-6):
    """The same nesting, words, ids and types of number."""
    if isinstance(theirs, (list, tuple)):
        assert type(ours) is type(theirs)
        for a, b in zip(ours, theirs, strict=True):
            assert_alike(a, b, tolerance)
    elif isinstance(theirs, np.floating):
        assert type(ours) is type(theirs) and ours == pytest.approx(theirs, abs=tolerance)
    else:
        assert ours == theirs


@pytest.mark.parametrize("ours", [LdaModel, LdaMulticore])
def test_arguments_and_defaults_are_gensims(ours):
    names = "__init__ update get_document_topics show_topics show_topic get_topic_terms "
    for name in (names + "get_term_topics top_topics log_perplexity bound inference").split():
        a, b = (
            [(p.name, p.default) for p in inspect.signature(getattr(cls, name)).parameters.values()]
            for cls in (ours, getattr(gensim.models, ours.__name__))
        )
        assert a == b


def test_one_pass_finds_the_planted_topics_on_any_workers(model, corpus, dictionary, purity):
    assert purity(model.get_topics()) > 0.97
    other = LdaMulticore(corpus, 4, dictionary, 1, alpha="asymmetric", random_state=0)
    np.testing.assert_array_equal(other.get_topics(), model.get_topics())


def test_topics_are_shown_as_gensim_shows_them(model, twin):
    np.testing.assert_allclose(model.get_topics(), twin.get_topics(), rtol=1e-5, strict=True)
    assert_alike(model.print_topics(num_words=1), twin.print_topics(num_words=1))
    assert_alike(model.show_topics(3, 1, formatted=False), twin.show_topics(3, 1, formatted=False))
    assert_alike(model.get_topic_terms(-1, 1), twin.get_topic_terms(-1, 1))
    assert_alike(model.get_term_topics("葱"), twin.get_term_topics("葱"), 1e-3)
    for topn in None, 0, 20, 99:
        ours, theirs = ([p for _, p in m.show_topic(1, topn)] for m in (model, twin))
        assert_alike(ours, theirs)
    np.testing.assert_array_equal(model.state.sstats, twin.state.sstats)
    np.testing.assert_allclose(model.expElogbeta, twin.expElogbeta, rtol=1e-4, strict=True)
    ours, theirs = (m.diff(twin, "hellinger", annotation=False)[0] for m in (model, twin))
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
    with pytest.raises(AttributeError):
        model.state.sstats = twin.state.sstats


def test_documents_get_about_gensims_topics_in_gensims_form(model, twin, corpus):
    bag = [(0, 9), (3, 7), (20, 2), (21, 2)]
    assert_alike(model[[]], twin[[]])
    for options in {}, {"per_word_topics": True}:
        results = (m.get_document_topics(bag, 0.05, 0.2, **options) for m in (model, twin))
        assert_alike(*results, 0.1)
    assert model.get_document_topics([], per_word_topics=True)[1:] == ([], [])
    assert len(model.get_document_topics(bag, minimum_probability=0)) == 4
    np.testing.assert_allclose(model.inference(corpus)[0], twin.inference(corpus)[0], atol=1.5)


def test_a_corpus_is_lazy_and_gives_each_documents_own_result(model, corpus, tmp_path):
    MmCorpus.serialize(str(tmp_path / "c.mm"), [[], *corpus * 3])
    inferred, alone = model[MmCorpus(str(tmp_path / "c.mm"))], [model[bag] for bag in corpus]
    assert list(inferred) == [model[[]], *alone * 3] and len(inferred) == 601
    assert inferred[5] == alone[4] and list(inferred[1:3]) == alone[:2]
    assert next(iter(model[(bag for bag in corpus)])) == alone[0]
    by_word = model.get_document_topics(corpus, per_word_topics=True)
    assert by_word[3] == list(by_word)[3] and by_word[3][0] == alone[3]


@pytest.mark.parametrize("measure", ["u_mass", "c_npmi", "c_v"])
def test_top_topics_have_gensims_coherence(model, corpus, texts, dictionary, measure):
    given = {"corpus": corpus, "texts": texts, "coherence": measure, "topn": 5, "processes": 1}
    ranked = model.top_topics(**given)
    topics = [[word for _, word in topic] for topic, _ in ranked]
    theirs = CoherenceModel(topics=topics, dictionary=dictionary, **given).get_coherence_per_topic()
    scores = [score for _, score in ranked]
    # gensim's sliding window forgets a word when one of two copies leaves it.
    np.testing.assert_allclose(scores, theirs, atol=0.1 if measure == "c_npmi" else 1e-6)
    assert scores == sorted(scores, reverse=True)


def test_coherence_model_and_pyldavis_take_them(model, mallet, corpus, dictionary, assert_shown):
    from pyLDAvis.gensim_models import prepare

    for ours in model, mallet:
        real = malletmodel2ldamodel(ours)
        a, b = (CoherenceModel(m, corpus=corpus, coherence="u_mass", topn=2) for m in (ours, real))
        assert a.get_coherence() == pytest.approx(b.get_coherence())
        data = prepare(ours, corpus, dictionary, n_jobs=1, sort_topics=False)
        assert_shown(data, ours.get_topics(), WORDS)


def test_log_perplexity_is_in_nats_per_word(corpus, counts):
    one = LdaModel(corpus, 1)
    total = counts.sum(axis=0) @ np.log((counts.sum(axis=0) + 1) / (counts.sum() + 60))
    assert one.log_perplexity(corpus) == pytest.approx(total / counts.sum())
    assert one.bound(corpus) == pytest.approx(total)


def test_updates_add_up_from_an_untrained_model(corpus, counts, dictionary):
    model = LdaModel(num_topics=4, id2word=dictionary)
    with pytest.raises(brisklda.NotFittedError, match="call update"):
        model[corpus[0]]
    for batch in [], corpus[:150], iter(corpus[150:]):
        model.update(batch)
    np.testing.assert_allclose(
        (model.state.get_lambda() - model.eta).sum(axis=0), counts.sum(axis=0)
    )


def test_an_update_gets_sweeps_by_its_share_of_the_tokens(corpus):
    model = LdaModel(corpus[:50], 4, passes=2)
    assert model.native.n_iter_ == 100 + 20
    model.update(corpus[50:])
    assert model.native.n_iter_ == 75 + 20
    model.update(corpus[:1], passes=1)
    assert model.native.n_iter_ == 20 + 10


@pytest.mark.parametrize("prior", [{}, {"alpha": "asymmetric", "eta": 0.3}, {"eta": range(1, 61)}])
def test_fixed_priors_are_gensims(corpus, dictionary, prior):
    prior = {name: list(v) if isinstance(v, range) else v for name, v in prior.items()}
    ours = LdaModel(corpus, 3, dictionary, **prior)
    theirs = gensim.models.LdaModel(None, 3, dictionary, **prior)
    np.testing.assert_allclose(ours.alpha, theirs.alpha, 1e-6, strict=True)
    np.testing.assert_allclose(ours.eta, theirs.eta, 1e-6, strict=True)


def test_priors_can_be_learned_or_seed_the_topics(corpus, dictionary):
    learned = LdaModel(corpus, 4, dictionary, alpha="auto", passes=20, random_state=0)
    np.testing.assert_allclose(learned.alpha, 0.2, atol=0.07)
    eta = np.full((4, 60), 0.1)
    eta[range(4), [45, 30, 15, 0]] += 500
    seeded = LdaModel(corpus, 4, dictionary, eta=eta, random_state=0).get_topics()
    assert (seeded[range(4), [46, 31, 16, 1]] > 0.01).all()
    with pytest.raises(ValueError, match="whole counts"):
        LdaModel(corpus, 4, dictionary, eta=eta / 5000)


def test_tf_idf_gives_the_planted_topics(corpus, dictionary, purity):
    model = LdaModel(TfidfModel(corpus)[corpus], 4, dictionary, random_state=0)
    assert purity(model.get_topics()) > 0.95


def test_callbacks_run_after_each_pass_and_change_nothing(corpus):
    metrics = [PerplexityMetric(corpus, title="p"), ConvergenceMetric(title="c")]
    watched, plain = (
        LdaModel(corpus, 4, passes=3, random_state=0, callbacks=c) for c in (metrics, [])
    )
    assert [len(watched.metrics[name]) for name in "pc"] == [3, 3]
    np.testing.assert_array_equal(watched.get_topics(), plain.get_topics())


@pytest.mark.parametrize("kind", ["Dictionary", "dict", "none", "hashed"])
def test_save_and_load_lose_nothing_and_unpickle_nothing(
    corpus, texts, tmp_path, monkeypatch, kind
):
    hashed = HashDictionary(texts, id_range=60)
    names = {"Dictionary": Dictionary(texts), "dict": dict(enumerate(WORDS)), "hashed": hashed}
    weighted = list(TfidfModel(corpus)[corpus])
    model = LdaMulticore(weighted, 4, names.get(kind), 2, eta="auto", per_word_topics=True)
    model.labels = {0: ("tea", np.float32(0.5))}
    model.save(tmp_path / "m")
    for name in "load", "loads":
        monkeypatch.delattr(pickle, name)
    again = LdaModel.load(tmp_path / "m")
    monkeypatch.undo()
    assert type(again) is LdaMulticore and type(again.id2word) is type(model.id2word)
    assert list(vars(again).keys() ^ vars(model).keys()) == []
    for name in vars(model).keys() - {"_model", "random_state", "id2word"}:
        np.testing.assert_equal(getattr(again, name), getattr(model, name))
    assert getattr(again.id2word, "__dict__", again.id2word) == getattr(
        model.id2word, "__dict__", model.id2word
    )
    assert again.random_state.rand() == model.random_state.rand()
    for one in model, again:
        one.update(weighted[:20])
    assert list(again[weighted]) == list(model[weighted])
    assert "inference only" in repr(brisklda.load(tmp_path / "m"))


def test_what_cannot_be_saved_or_loaded_is_refused(corpus, twin, mallet, tmp_path):
    model, path = LdaModel(corpus, 2), str(tmp_path / "m")
    model.hook = print
    with pytest.raises(TypeError, match="ignore=..hook"):
        model.save(path)
    model.save(path, ignore=["hook"])
    assert LdaModel.load(path).hook is None
    for other, cause in (twin, "pickle"), (model.native, "brisklda.load"), (mallet, "LdaMallet"):
        other.save(path)
        with pytest.raises(ValueError, match=cause):
            LdaModel.load(path)


@pytest.mark.parametrize(
    ("bag", "error"),
    [
        ([(60, 1)], IndexError),
        ([(-1, 1)], IndexError),
        ([(0, -1)], ValueError),
        (["12"], ValueError),
    ],
)
def test_a_bad_bag_is_refused(model, bag, error):
    with pytest.raises(error, match="document"):
        model[bag]


def test_lda_mallet_has_the_wrappers_meanings(mallet, corpus, counts, purity, tmp_path):
    assert mallet.alpha.tolist() == [0.5] * 4 and mallet.native.eta_ == 0.01
    assert mallet.native.n_iter_ == 100 and purity(mallet.get_topics()) > 0.97
    np.testing.assert_array_equal(mallet.word_topics.sum(axis=0), counts.sum(axis=0))
    assert mallet[corpus][3] == mallet[corpus[3]] and len(mallet[corpus[3]]) == 4
    mallet.save(tmp_path / "m")
    again = LdaMallet.load(tmp_path / "m")
    trained = np.array(list(again.load_document_topics()))[:, :, 1]
    np.testing.assert_allclose(trained, np.array(mallet[corpus])[:, :, 1], atol=0.06)
    again.topic_threshold = 0.5
    assert [weight for _, weight in again[[(0, 20)]]] == [1.0]
    again.optimize_interval, again.iterations = 10, 300
    again.train(corpus)
    np.testing.assert_allclose(again.alpha, 0.2, atol=0.07)


def test_lda_mallet_drops_stop_words_as_the_wrapper_did(tmp_path):
    words = Dictionary([["The", "of", "oak", "tea"]])
    corpus = [words.doc2bow(["The", "of", word] * 5) for word in ("oak", "tea")]
    LdaMallet(None, corpus, 2, id2word=words, iterations=5).save(tmp_path / "m")
    model = LdaMallet.load(tmp_path / "m")
    assert model.load_word_topics().sum(axis=0).tolist() == [0, 5, 0, 5]
    assert model[corpus[0]] == model[words.doc2bow(["oak"] * 5)]
    with pytest.raises(ValueError, match="stop words"):
        model.train([words.doc2bow(["of"])])
    for other in None, HashDictionary([["of", "oak"]], id_range=4):
        assert LdaMallet(None, corpus, 2, id2word=other, iterations=1).word_topics.sum() == 30


@pytest.mark.parametrize(
    "bag",
    [[(3, 2), (1, 5), (3, 1)], [(2, 0)], [(2, 0), (9, 4.0)], [(2, 0.5), (7, 3)], [(5, 700)], []],
)
def test_a_document_alone_has_the_topics_that_it_has_in_a_corpus(model, corpus, bag):
    assert model[bag] == list(model[[corpus[0], bag]])[1]


@pytest.mark.parametrize(
    "pair",
    [(60, 1), (-1, 1), (1.5, 1), (2**32, 1), (1, -1), (1, np.nan), (1, np.inf), (1, 2, 3), (1,)],
)
def test_a_document_alone_is_checked_as_in_a_corpus(model, pair):
    for bag in [pair], [(0, 1), pair]:
        with pytest.raises((IndexError, ValueError), match="word id|weights must be"):
            model[bag]


@pytest.mark.parametrize("odd", ["w", "", "a\0b", "\ud800", 2**70, True, 0.5, None])
def test_large_dictionaries_come_back_whole_whatever_they_hold(corpus, odd, tmp_path):
    model = LdaModel(corpus[:20], 2)
    model.words = {f"葱{i}": i - 5 for i in range(200)} | {odd: 7}
    model.numbers = {i: str(i) for i in range(200)} | {200: odd}
    model.save(tmp_path / "m")
    again = LdaModel.load(tmp_path / "m")
    assert repr((again.words, again.numbers)) == repr((model.words, model.numbers))


def test_a_loaded_dictionary_shares_the_vocabularys_strings(tmp_path):
    words = Dictionary([[f"word{i}" for i in range(200)]])
    LdaModel([[(0, 1), (199, 2)]], 2, words).save(tmp_path / "m")
    again = LdaModel.load(tmp_path / "m")
    assert again.id2word.token2id == words.token2id
    assert list(map(id, again.id2word.token2id)) == list(map(id, again.native.vocabulary_))


def test_other_words_that_join_as_the_vocabulary_does_are_not_taken_for_it():
    packing = Packing({"gensim.words": np.frombuffer(b"a\0b\0c", np.uint8)}, ["a\0b", "c"])
    assert packing.unpack(["words", 0, 5]) == ["a", "b", "c"]


def test_a_file_cannot_name_one_stretch_of_its_arrays_twice():
    packing = Packing({"gensim.numbers": np.arange(5)})
    assert packing.unpack(["numbers", 0, 5]) == [0, 1, 2, 3, 4]
    with pytest.raises(ValueError, match="arrays"):
        packing.unpack(["numbers", 0, 5])
