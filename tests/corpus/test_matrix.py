import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse

from brisklda import Corpus, resources

X = np.array([[0, 0, 0, 0], [2, 0, 1, 0], [0, 0, 0, 0], [1, 3, 0, 0], [0, 0, 0, 0]])
COUNTS = st.sampled_from([0, 1, 2, 7, 8, 9, 40])  # The core writes up to 8 tokens at a stroke.


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def messy_csr():
    """Unsorted, with a duplicate and an explicit zero, in read-only and strided arrays."""
    matrix = sparse.csr_matrix(X.shape, dtype=int)
    matrix.data = read_only(np.array([1, 1, 0, 1, 3, 1]).repeat(2))[::2]
    matrix.indices = read_only(np.array([2, 0, 3, 0, 1, 0], np.int32))
    matrix.indptr = read_only(np.array([0, 0, 4, 4, 6, 6], np.int32))
    return matrix


def snapshot(matrix):
    return matrix.to_dict() if isinstance(matrix, pd.DataFrame) else pickle.dumps(matrix)


LAYOUTS = "csr", "csc", "coo", "lil", "dok", "bsr", "dia"
FORMS = {
    "lists": X.tolist(),
    "whole floats": X.astype(np.float32),
    "objects": X.astype(object),
    "by columns": read_only(X.T).T,
    "strided": X.repeat(2, axis=1)[:, ::2],
    "big-endian": X.astype(">u2"),
    "frame": pd.DataFrame(X),
    "nullable frame": pd.DataFrame(X).astype("Int64"),
    "sparse frame": pd.DataFrame(X).astype(pd.SparseDtype(int, 0)),
    "messy csr": messy_csr(),
    "messy coo": sparse.coo_array(([3, 1, 1, 1, 1], ([3, 1, 3, 1, 1], [1, 2, 0, 0, 0])), X.shape),
    **{name: sparse.csr_array(X).asformat(name) for name in LAYOUTS},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_corpus_and_is_left_unchanged(form):
    before = snapshot(FORMS[form])
    corpus = Corpus.from_matrix(FORMS[form])
    assert corpus.tokens.tolist() == [0, 0, 2, 0, 1, 1, 1]
    assert corpus.offsets.tolist() == [0, 0, 3, 3, 7, 7]
    assert corpus.word_counts().tolist() == [3, 3, 1, 0]
    assert snapshot(FORMS[form]) == before


@given(arrays(int, array_shapes(min_dims=2, max_dims=2), elements=COUNTS).filter(np.any))
def test_a_matrix_comes_back(matrix):
    assert (Corpus.from_matrix(matrix).to_matrix().toarray() == matrix).all()


@pytest.mark.parametrize("width", [300, 2**30])
def test_unsorted_rows_are_sorted_across_blocks(width):
    rng = np.random.default_rng(0)
    words = rng.integers(width, size=(2000, 60))
    cells = np.full(words.size, 2), words.ravel(), 60 * np.arange(2001)
    corpus = Corpus.from_matrix(sparse.csr_array(cells, (2000, width)))
    np.testing.assert_array_equal(corpus.tokens, np.sort(words).repeat(2))


@pytest.mark.parametrize(
    "convert", [np.array, sparse.csr_array, sparse.csc_array, sparse.coo_array]
)
@pytest.mark.parametrize(
    ("value", "message"),
    [(-1, "negative"), (np.nan, "finite"), (np.inf, "finite"), (0.37, "tf-idf"), (2.0**31, "most")],
)
def test_a_bad_count_is_named_by_its_cell(convert, value, message):
    matrix = np.ones((700, 200))
    matrix[690, 17] = value
    with pytest.raises(ValueError, match=message) as caught:
        Corpus.from_matrix(convert(matrix))
    assert "X[690, 17]" in str(caught.value)


def test_large_counts_are_exact():
    corpus = Corpus.from_matrix([[2**24 + 1, 70_000], [1, 0]])
    assert corpus.word_counts().tolist() == [2**24 + 2, 70_000]
    assert corpus.to_matrix().toarray().tolist() == [[2**24 + 1, 70_000], [1, 0]]


def test_duplicates_do_not_overflow_a_narrow_type():
    cells = sparse.coo_array((np.array([200, 200], np.uint8), ([0, 0], [0, 0])))
    assert Corpus.from_matrix(cells).n_tokens == 400


@pytest.mark.parametrize(
    ("matrix", "error", "message"),
    [
        (np.eye(3) * 2**30, MemoryError, "3,221,225,472 tokens.* 12.9 GB"),
        ([[2**30, 2**30]], ValueError, "document 0 has 2,147,483,648 tokens"),
        ([[2**30], [2**30]], ValueError, "'0' occurs 2,147,483,648 times"),
        (sparse.coo_array((1, 2**31)), ValueError, "2,147,483,648 columns"),
        (np.zeros((0, 3)), ValueError, "no documents"),
        (np.zeros((2, 3)), ValueError, "every count is 0"),
        ([1, 2], ValueError, "reshape"),
        ([[1, 2], [3]], ValueError, "rows of one length"),
        ([["a"]], TypeError, "real numbers"),
        (pd.DataFrame({"n": [1], "text": ["tea"]}), TypeError, r"frame\['text'\]"),
    ],
)
def test_what_is_not_counts_or_cannot_fit_is_refused(monkeypatch, matrix, error, message):
    monkeypatch.setattr(resources, "available_memory", lambda: 10**9)
    with pytest.raises(error, match=message):
        Corpus.from_matrix(matrix)


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_indices_outside_the_matrix_are_refused(layout):
    matrix = sparse.csr_array(X).asformat(layout)
    matrix.indices[0] = 10**6
    with pytest.raises(ValueError, match="indices"):
        Corpus.from_matrix(matrix)


def test_words_come_from_a_list_a_mapping_or_a_frame():
    for vocabulary in ["b", "a"], {"a": 1, "b": 0}, {1: "a", 0: "b"}, np.array(["b", "a"]):
        assert Corpus.from_matrix([[1, 2]], vocabulary).words(0) == ["b", "a", "a"]
    corpus = Corpus.from_matrix(pd.DataFrame({"b": [1], "a": [2]}, index=["x"]))
    assert (corpus.vocabulary, corpus.ids) == (["b", "a"], ["x"])
    for vocabulary, message in (["a"], "2 columns.* 1 words"), (["a", "a"], "'a' 2 times"):
        with pytest.raises(ValueError, match=message):
            Corpus.from_matrix([[1, 2]], vocabulary)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array, sparse.coo_array])
def test_memory_is_little_more_than_the_tokens(convert):
    matrix = convert(np.random.default_rng(0).poisson(1.0, (4000, 1000)))
    tracemalloc.start()
    n_tokens = Corpus.from_matrix(matrix).n_tokens
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5.5 * n_tokens
