import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from brisklda.report import layout


def test_distances_are_hellingers():
    counts = np.random.default_rng(0).poisson(1, (6, 30))
    roots = np.sqrt(counts / counts.sum(axis=1, keepdims=True))
    expected = squareform(pdist(roots)) / np.sqrt(2)
    np.testing.assert_allclose(layout.hellinger(sparse.csr_matrix(counts)), expected, atol=1e-9)


def test_related_topics_are_neighbours_and_circles_keep_apart_with_areas_by_size():
    rng = np.random.default_rng(0)
    families = np.arange(30) % 6
    counts = rng.poisson(0.2 + 4 * (families[:, None] == np.arange(240) % 6))
    shares = rng.uniform(1, 5, 30)
    centres, radii = layout.circles(layout.hellinger(sparse.csr_matrix(counts)), shares)
    gaps = squareform(pdist(centres)) + np.diag(np.full(30, np.inf))
    assert (families[gaps.argmin(axis=1)] == families).mean() >= 0.85  # by chance, 0.14
    assert (gaps > radii + radii[:, None] - 1).all()
    np.testing.assert_allclose(radii**2 / shares, radii[0] ** 2 / shares[0])


@pytest.mark.parametrize(
    "counts", [[[1]], [[1, 0], [0, 1]], [[1, 1]] * 5, [[9, 1], [0, 0], [0, 0]], np.eye(12)]
)
def test_lone_equal_empty_or_unrelated_topics_get_places_of_their_own_inside_the_map(counts):
    counts = np.array(counts)
    centres, radii = layout.circles(layout.hellinger(sparse.csr_matrix(counts)), counts.sum(axis=1))
    assert (abs(centres - layout.SIDE / 2) + radii[:, None] <= layout.SIDE / 2 + 1e-6).all()
    assert (pdist(centres) > 2).all()
