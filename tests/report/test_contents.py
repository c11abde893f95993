import numpy as np
import pandas as pd
import pytest

import brisklda
from brisklda import LDA, Corpus
from brisklda.report import contents as contents_module


def text_of(document):
    return "".join(part if isinstance(part, str) else part[0] for part in document["parts"])


def test_topics_come_by_size_with_the_models_own_numbers_and_figures(survey, contents):
    _, model = survey
    sizes = model.topic_word_counts_.sum(axis=1)
    topics = contents(model)["topics"]
    assert [topic["number"] for topic in topics] == [1, 2, 0] == np.argsort(-sizes).tolist()
    for topic in topics:
        assert topic["share"] == pytest.approx(sizes[topic["number"]] / sizes.sum(), abs=1e-6)
        assert topic["coherence"] == pytest.approx(model.coherence()[topic["number"]], abs=1e-3)


def test_each_step_of_the_slider_ranks_by_the_relevance_formula(survey, contents):
    _, model = survey
    report, phi, counts = contents(model), model.topic_word_, model.topic_word_counts_
    overall = counts.sum(axis=1) @ phi / counts.sum()
    for topic in report["topics"]:
        k = topic["number"]
        ids = np.array([model.vocabulary_.index(report["words"][w]) for w in topic["words"]])
        assert topic["counts"] == counts[k, ids].tolist()
        assert set(ids) == set(np.flatnonzero(counts[k]))
        for weight, order in zip(report["relevances"], topic["orders"], strict=True):
            scores = np.log(phi[k]) - (1 - weight) * np.log(overall)
            assert len(order) == len(ids) and (np.diff(scores[ids[order]]) <= 1e-12).all()


def test_the_search_index_has_each_words_topics_largest_first(survey, contents):
    _, model = survey
    report = contents(model)
    assert sorted(report["words"]) == sorted(model.vocabulary_)
    for word, pairs in zip(report["words"], report["wordTopics"], strict=True):
        column = model.topic_word_counts_[:, model.vocabulary_.index(word)]
        assert pairs[1::2] == sorted(column[column > 0], reverse=True) == list(column[pairs[::2]])


def test_typical_documents_are_the_top_ones_in_their_own_words(survey, contents):
    texts, model = survey
    report = contents(model, texts)
    for topic in report["topics"]:
        rows = [int(document["label"][1:]) for document in topic["documents"]]
        assert rows == model.top_documents(topic["number"], 10)
        for row, document in zip(rows, topic["documents"], strict=True):
            assert text_of(document) == texts[row]
            theta = model.doc_topic_[row, topic["number"]]
            assert document["share"] == pytest.approx(theta, abs=1e-4)
            marks = [part for part in document["parts"] if not isinstance(part, str)]
            assert [raw.lower() for raw, _ in marks] == [report["words"][w] for _, w in marks]
            assert len(marks) == model.corpus_[row].n_tokens - 1  # one is of another theme


def test_repeated_and_empty_documents_are_not_shown_and_an_empty_topic_has_nothing(contents):
    corpus = Corpus.from_tokens([["tea", "jam"]] * 4 + [[], ["oak"], ["tea"]])
    model = LDA.from_assignments(corpus, [0] * 8 + [1, 0], n_topics=3)
    topics = contents(model)["topics"]
    shown = [[text_of(document) for document in topic["documents"]] for topic in topics]
    assert shown == [["tea jam", "tea"], ["oak"], []]
    assert (topics[2]["words"], topics[2]["coherence"], topics[2]["related"]) == ([], None, [])


def test_shares_by_a_column_are_means_over_its_documents_that_have_words(survey, contents):
    _, model = survey
    report, frame = contents(model), pd.DataFrame(model.doc_topic_).drop(7)
    assert [column["name"] for column in report["columns"]] == ["region", "year"]
    for column in report["columns"]:
        means = frame.groupby(pd.Series(model.corpus_.metadata[column["name"]])).mean()
        assert column["groups"] == means.index.tolist()
        np.testing.assert_allclose(column["shares"], means[[1, 2, 0]].T, atol=1e-4)
        np.testing.assert_allclose(column["averages"], frame.mean()[[1, 2, 0]], atol=1e-4)


def test_a_column_that_identifies_people_stays_out_unless_it_is_asked_for(survey, contents):
    texts, model = survey
    assert "example.org" not in str(contents(model, texts))
    assert "example.org" in str(contents(model, texts, by="Email"))
    assert contents(model, by=[])["columns"] == []


@pytest.mark.parametrize("wrap", [dict, pd.DataFrame, lambda d: pd.Series(d["half"], name="half")])
def test_groups_can_be_given_as_values(survey, contents, wrap):
    (column,) = contents(survey[1], by=wrap({"half": ["a"] * 60 + ["b"] * 60}))["columns"]
    assert (column["name"], column["groups"], column["sizes"]) == ("half", ["a", "b"], [59, 60])


def test_other_data_or_columns_are_refused_and_the_earlier_page_stays(survey, tmp_path):
    texts, model = survey
    (page := tmp_path / "report.html").write_text("earlier")
    for options, message in [
        ({"data": texts[1:]}, "119 documents, and the model 120"),
        ({"data": [*texts[:3], *texts[:2:-1]]}, "its document 3 has other words"),
        ({"by": "age"}, "no column 'age'.*'region', 'year'"),
        ({"by": {"age": [1, 2]}}, "2 values for 120 documents"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.report(page, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_model_of_counts_shows_counts_or_else_the_texts_it_is_given(contents):
    model = LDA(1, n_iter=1).fit(Corpus.from_matrix([[3, 1]], ["tea", "jam"]))
    assert text_of(contents(model)["topics"][0]["documents"][0]) == "tea ×3 jam"
    parts = contents(model, ["Tea, tea, TEA or jam?"])["topics"][0]["documents"][0]["parts"]
    assert [part[0] for part in parts if isinstance(part, list)] == ["Tea", "tea", "TEA", "jam"]


def test_a_saved_model_reports_as_the_live_one_and_without_documents_shows_none(
    survey, contents, tmp_path
):
    texts, model = survey
    model.save(tmp_path / "whole")
    model.save(tmp_path / "small", inference_only=True)
    assert contents(brisklda.load(tmp_path / "whole"), texts) == contents(model, texts, by=[])
    topics = contents(brisklda.load(tmp_path / "small"))["topics"]
    assert [(topic["number"], topic["documents"]) for topic in topics] == [
        (1, []),
        (2, []),
        (0, []),
    ]


def test_only_the_largest_of_very_many_topics_are_shown(survey, contents, monkeypatch, tmp_path):
    monkeypatch.setattr(contents_module, "MAX_TOPICS", 2)
    report = contents(survey[1])
    assert [topic["number"] for topic in report["topics"]] == [1, 2]
    assert {topic for pairs in report["wordTopics"] for topic in pairs[::2]} == {1, 2}
    assert "The largest 2 of 3 topics" in (tmp_path / "report.html").read_text("utf-8")


def test_the_page_is_under_10_mb_at_300_topics_and_100_000_documents(contents, tmp_path):
    rng, n_documents, n_words = np.random.default_rng(0), 100_000, 60_000
    # The long documents are each topic's most typical, so every passage has its full length.
    lengths = np.where(np.arange(n_documents) < 3000, 150, 4)
    topics = (np.arange(n_documents) % 300).repeat(lengths)
    common = rng.random(len(topics)) < 0.5
    tokens = np.where(common, 30 * topics + rng.integers(30, size=len(topics)), 0)
    tokens[~common] = rng.integers(n_words, size=(~common).sum())
    metadata = {name: rng.integers(100, size=n_documents) for name in "abcdefgh"}
    vocabulary = [f"word{w:05}" for w in range(n_words)]
    corpus = Corpus(tokens, np.r_[0, lengths.cumsum()], vocabulary, metadata=metadata)
    report = contents(LDA.from_assignments(corpus, topics, n_topics=300))
    assert len(report["columns"]) == 8 and all(topic["documents"] for topic in report["topics"])
    assert (tmp_path / "report.html").stat().st_size < 10_000_000
