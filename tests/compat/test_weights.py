import numpy as np
import pytest
from scipy import sparse

from brisklda.compat import weights


def tokens(X, scale):
    return weights.as_tokens(weights.tidy(X), scale).to_matrix().toarray()


@pytest.fixture
def X():
    rng = np.random.default_rng(0)
    return rng.random((3000, 30)) * (rng.random((3000, 30)) < 0.5) * (rng.random((3000, 1)) < 0.9)


def test_whole_numbers_are_left_alone(counts):
    assert weights.scale_for(weights.tidy(counts * 1.0)) == 1
    np.testing.assert_array_equal(tokens(counts * 1.0, 1), counts)


@pytest.mark.parametrize(("factor", "mean"), [(1e-9, 2), (1, 2), (10, 5), (1e9, 16)])
def test_the_scale_brings_the_mean_weight_into_range(X, factor, mean):
    matrix = weights.tidy(X * factor)
    assert matrix.data.mean() * weights.scale_for(matrix) == pytest.approx(mean, rel=0.01)


def test_cells_and_rows_are_within_a_token_and_no_column_is_favoured(X):
    error = tokens(X * 0.4, 1) - X * 0.4
    assert abs(error).max() < 1 and abs(error.sum(axis=1)).max() < 1
    assert abs(error.sum(axis=0) / (X * 0.4).sum(axis=0)).max() < 0.2


def test_a_row_is_rounded_alone(X):
    whole = tokens(X, 3.3)
    np.testing.assert_array_equal(tokens(X[::-1], 3.3), whole[::-1])
    np.testing.assert_array_equal([tokens(row[None], 3.3)[0] for row in X[:40]], whole[:40])


def test_a_faint_row_keeps_its_heaviest_word():
    assert tokens([[1e-9, 3e-9], [0, 0]], 1).tolist() == [[0, 1], [0, 0]]


def test_an_untidy_matrix_is_the_clean_one_and_stays_as_it_was():
    X = sparse.csr_matrix((np.uint8([200, 0, 200]), [2, 0, 2], [0, 3]), (1, 3))
    for form in X, X.tocoo():
        assert tokens(form, 1).tolist() == [[0, 0, 400]]
    assert X.indices.tolist() == [2, 0, 2]


@pytest.mark.parametrize("value", [-0.5, np.nan, np.inf])
def test_a_bad_weight_is_named(value):
    with pytest.raises(ValueError, match="word 0 of document 1"):
        weights.tidy([[1, 0], [value, 2]])
