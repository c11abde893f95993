"""Awkward data as it meets `LDA`. tests/corpus has the finer points of reading it."""

import copy

import numpy as np
import pytest
from scipy import sparse

from contract import assert_same, assert_sound, quick

X = np.array([[2, 0, 1, 0], [1, 3, 0, 0], [0, 0, 0, 0], [4, 1, 1, 0]])


@pytest.fixture(params=["fit", "transform", "update", "perplexity"])
def door(request):
    return getattr(quick().fit(X), request.param)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "no documents"),
        (np.zeros((0, 3)), "no documents"),
        (np.zeros((2, 3)), "every count is 0"),
        ([[], []], "every document is empty"),
        (["the and", "of the"], "stop word"),
    ],
)
def test_nothing_to_train_on_says_why(data, message):
    with pytest.raises(ValueError, match=message):
        quick().fit(data)


@pytest.mark.parametrize("value", [-1, np.nan, np.inf, 0.37])
@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_a_bad_count_is_named_by_its_cell(door, form, value):
    counts = X.astype(float)
    counts[3, 1] = value
    with pytest.raises(ValueError, match=r"\[3, 1\]"):
        door(form(counts))


@pytest.mark.parametrize("data", ["one text", b"bytes", 7, None, [7]])
def test_what_is_no_collection_of_documents_is_refused(door, data):
    with pytest.raises((TypeError, ValueError), match="list"):
        door(data)


def untidy_matrices():
    # Unsorted and repeated indices, and explicit zeros.
    parts = [1, 1, 0, 1, 3, 1, 0, 1, 4, 1], [2, 0, 3, 0, 1, 0, 1, 2, 0, 1], [0, 4, 6, 7, 10]
    yield sparse.csr_matrix(parts, X.shape)
    yield from (sparse.csr_matrix(parts, X.shape).asformat(form) for form in ("coo", "csc", "lil"))
    yield from (X.astype(dtype) for dtype in (float, np.uint8, ">i4"))
    yield np.asfortranarray(X)
    yield np.repeat(X, 2, axis=1)[:, ::2]
    yield np.broadcast_to(X, X.shape)  # read-only
    yield X.tolist()


@pytest.mark.parametrize("matrix", [*untidy_matrices()], ids=lambda matrix: type(matrix).__name__)
def test_an_untidy_matrix_gives_the_same_model_and_is_left_as_it_was(matrix):
    before, model, clean = copy.deepcopy(matrix), quick().fit(matrix), quick().fit(X)
    assert np.array_equal(model.transform(matrix), clean.transform(X))
    assert_same(model.update(matrix, 3), clean.update(X, 3))
    for part in ("data", "indices", "indptr", "row", "col", "rows"):
        if sparse.issparse(matrix) and hasattr(matrix, part):
            assert np.array_equal(getattr(matrix, part), getattr(before, part))
    assert sparse.issparse(matrix) or np.array_equal(matrix, before)


def test_changing_the_data_afterwards_does_not_reach_the_model():
    matrix = sparse.csr_matrix(X)
    model = quick().fit(matrix)
    matrix.data[:], matrix.indices[:] = 9, 0
    assert_same(model.train(3), quick(n_iter=15).fit(X))


def test_a_missing_text_is_an_empty_document():
    texts = [None, "cats purr", float("nan"), "dogs bark", ""]
    model = quick(2, alpha=[1, 3])
    for rows in model.fit_transform(texts), model.transform(texts):
        np.testing.assert_allclose(rows[::2], [[0.25, 0.75]] * 3)


def test_a_word_that_never_occurs_and_one_in_every_document(make, corpus):
    counts = np.c_[corpus.to_matrix().toarray(), np.zeros(300, int), np.ones(300, int)]
    model = make(n_iter=60).fit(counts)
    assert_sound(model)
    assert model.topic_word_counts_.sum(axis=0)[-2:].tolist() == [0, 300]
    np.testing.assert_allclose(model.transform(np.eye(122, dtype=int)[-2:]).sum(axis=1), 1)
