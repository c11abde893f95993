"""Corpora from texts and from words, and selections of them."""

import pickle
import tracemalloc
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from brisklda import Corpus
from brisklda.corpus import as_corpus

DOCUMENTS = [["a", "b"], [], ["c"], ["b", "b", "d"]]


def words_of(corpus):
    return [corpus.words(d) for d in range(len(corpus))]


def zipf_texts(n_documents, length=30):
    ranks = np.random.default_rng(0).zipf(1.3, (n_documents, length)) % 5000
    return [" ".join(f"w{rank}" for rank in row) for row in ranks.tolist()]


@pytest.mark.parametrize(("min_df", "max_df"), [(1, 1.0), (3, 0.5), (0.001, 900)])
def test_counts_and_filters_agree_with_scikit_learn(min_df, max_df):
    texts = zipf_texts(10_000)  # More than one chunk.
    vectorizer = CountVectorizer(min_df=min_df, max_df=max_df)
    expected = vectorizer.fit_transform(texts)
    corpus = Corpus.from_texts(iter(texts), min_df=min_df, max_df=max_df)
    assert corpus.vocabulary == vectorizer.get_feature_names_out().tolist()
    assert (corpus.to_matrix() != expected).nnz == 0


def test_max_words_keeps_the_most_frequent():
    assert Corpus.from_texts(["tea tea milk milk milk jam"], max_words=2).vocabulary == [
        "milk",
        "tea",
    ]


def test_automatic_filters_follow_the_number_of_texts_that_have_words():
    texts = [f"common {' '.join([f'group{d % 10}'] * 3)} once{d}" for d in range(200)]
    assert len(Corpus.from_texts(texts[:10]).vocabulary) == 21
    for unanswered in 0, 5000:
        vocabulary = Corpus.from_texts(texts + [""] * unanswered).vocabulary
        assert vocabulary == [f"group{g}" for g in range(10)]


def test_an_automatic_filter_never_takes_most_of_the_text():
    assert Corpus.from_texts(["green tea"] * 500).n_tokens == 1000


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ([], {}, "no documents"),
        (["the of", "12", None], {}, "tokenising left no words in 3 documents"),
        (["tea", "milk"], {"min_df": 2}, "min_df=2 removed every word"),
        (["tea", "tea"], {"max_df": 1}, "max_df=1 removed every word"),
        (["tea"], {"min_df": 1.5}, "min_df must be"),
        (["tea"], {"max_words": 0}, "max_words must be"),
        (["tea"], {"language": "xx"}, "unknown language"),
    ],
)
def test_an_error_names_the_step_that_failed(texts, options, message):
    with pytest.raises(ValueError, match=message):
        Corpus.from_texts(texts, **options)


@pytest.mark.parametrize("make", [Corpus.from_texts, Corpus.from_tokens, as_corpus])
@pytest.mark.parametrize(
    ("data", "message"),
    [("one text", "not one string"), ({"a": "tea"}, "mapping"), ({"tea"}, "set"), ([7], "7")],
)
def test_what_is_no_list_of_documents_is_refused(make, data, message):
    with pytest.raises(TypeError, match=message):
        make(data)


def test_texts_are_not_taken_for_lists_of_letters():
    with pytest.raises(TypeError, match="document 1 .* use Corpus.from_texts"):
        Corpus.from_tokens([["tea"], "milk"])


def test_a_missing_text_is_an_empty_document():
    texts = pd.Series([None, "tea", np.nan, pd.NA, "milk", ""], list("uvwxyz"), object)
    corpus = as_corpus(texts)
    assert words_of(corpus) == [[], ["tea"], [], [], ["milk"], []]
    assert corpus.ids == list("uvwxyz") and corpus.summary.n_empty == 4


@given(st.lists(st.lists(st.text(max_size=2), max_size=4), max_size=5).filter(any))
def test_words_are_taken_as_given_from_an_iterator(documents):
    corpus = as_corpus(iter(words) for words in documents)
    assert words_of(corpus) == documents
    counts = dict(zip(corpus.vocabulary, corpus.word_counts().tolist(), strict=True))
    assert counts == Counter(word for words in documents for word in words)


@pytest.mark.parametrize(
    "rows", [slice(1, 3), slice(None, None, -2), slice(3, 1), [3, -4, 3], [], [True, False] * 2]
)
def test_a_selection_keeps_ids_and_columns_with_their_rows(rows):
    corpus = Corpus.from_tokens(DOCUMENTS, metadata={"name": np.array(list("wxyz"))})
    numbers = np.arange(4)[rows].tolist()
    chosen = pickle.loads(pickle.dumps(corpus[rows]))
    assert words_of(chosen) == [DOCUMENTS[d] for d in numbers]
    assert list(chosen.ids) == numbers and chosen.metadata["name"] == ["wxyz"[d] for d in numbers]


def test_a_row_that_is_not_there_is_refused():
    corpus = Corpus.from_tokens(DOCUMENTS)
    assert corpus.words(-1) == DOCUMENTS[-1]
    for select in corpus.words, corpus.__getitem__:
        with pytest.raises(IndexError, match="no document 4 among 4"):
            select(4)


@pytest.mark.parametrize(
    ("tokens", "offsets", "options", "message"),
    [
        ([0, 1], [0, 1], {}, "offsets must run"),
        ([0, 1], [0, 3, 2], {}, "never decrease"),
        ([0, 2**32], [0, 2], {}, "must fit"),
        ([0, -1], [0, 2], {}, "word id -1"),
        ([0, 2], [0, 2], {}, "word id 2"),
        ([0, 1], [0, 2], {"ids": ["xy"] * 2}, "ids has 2 values for 1"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(tokens, offsets, options, message):
    with pytest.raises(ValueError, match=message):
        Corpus(tokens, offsets, 2, **options).word_counts()


def test_memory_follows_the_tokens_and_not_the_text():
    text = "extraordinarily " * 20 + "notwithstanding " * 500
    tracemalloc.start()
    corpus = Corpus.from_texts((f"{text}{d}" for d in range(5000)), stop_words=["notwithstanding"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert corpus.n_tokens == 100_000 and peak < 5000 * len(text) / 4
