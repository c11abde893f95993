"""The map of topics: circles placed so that topics with words in common lie together."""

from __future__ import annotations

import numpy as np
from scipy import sparse

SIDE = 400  # of the square that the map fills
NEIGHBOURS = 3
_COVER = 0.22  # the share of the square under circles
_STEPS = 60


def hellinger(counts: sparse.csr_matrix) -> np.ndarray:
    """The Hellinger distance, from 0 to 1, between each two rows of counts."""
    roots = counts.astype(np.float64)
    totals = np.asarray(roots.sum(axis=1)).ravel()
    roots.data = np.sqrt(roots.data / totals.repeat(np.diff(roots.indptr)))
    distances = np.sqrt(np.maximum(1 - (roots @ roots.T).toarray(), 0))
    np.fill_diagonal(distances, 0)
    return distances


def nearest(distances: np.ndarray) -> np.ndarray:
    """For each row, the closest others, in order."""
    others = distances + np.diag(np.full(len(distances), np.inf))
    return np.argsort(others, axis=1, kind="stable")[:, : min(NEIGHBOURS, len(distances) - 1)]


def circles(distances: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centres and radii within the square, with areas that follow the shares."""
    radii = SIDE * np.sqrt(_COVER * shares / max(shares.sum(), 1e-300) / np.pi).clip(0.006)
    if len(shares) == 1:
        return np.full((1, 2), SIDE / 2), radii
    points = _embed(_path_lengths(distances))
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1e-9)
    margin = radii[:, None]
    return _separate(margin + points * (SIDE - 2 * margin), radii), radii


def _path_lengths(distances: np.ndarray) -> np.ndarray:
    """Distances by way of close neighbours.

    Nearly all topics are about equally far apart, which no flat map can show. Measured along
    short links (as in Isomap), they keep their neighbourhoods.
    """
    from scipy.sparse.csgraph import floyd_warshall

    linked = np.zeros(distances.shape, bool)
    np.put_along_axis(linked, nearest(distances), True, axis=1)
    lengths = distances**4 + 0.02
    return floyd_warshall(np.where(linked, lengths, 5 * lengths), directed=False)


def _embed(lengths: np.ndarray) -> np.ndarray:
    """Classical scaling, then stress majorisation in which short lengths weigh most."""
    squares = lengths**2
    centred = squares.mean(axis=0) + squares.mean(axis=1)[:, None] - squares - squares.mean()
    values, vectors = np.linalg.eigh(centred / 2)
    points = vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0))
    points += np.random.default_rng(0).normal(0, 1e-3, points.shape)  # parts equal topics
    weights = np.divide(1, squares, out=np.zeros_like(squares), where=squares > 0)
    for _ in range(_STEPS):
        pushes = _pushes(points, weights * lengths / _gaps(points))
        points = (weights @ points + pushes) / weights.sum(axis=1)[:, None]
    return points


def _separate(points: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Push overlapping circles apart."""
    wanted, margin = radii + radii[:, None] + 2, radii[:, None]
    np.fill_diagonal(wanted, 0)
    for _ in range(_STEPS):
        gaps = _gaps(points)
        if (overlaps := (wanted - gaps).clip(0)).max() < 1:
            break
        points = (points + _pushes(points, 0.6 * overlaps / gaps)).clip(margin, SIDE - margin)
    return points


def _gaps(points: np.ndarray) -> np.ndarray:
    x, y = points.T
    return np.sqrt((x - x[:, None]) ** 2 + (y - y[:, None]) ** 2 + 1e-12)


def _pushes(points: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """For each point i, the sum over j of ``strengths[i, j] * (points[i] - points[j])``."""
    return points * strengths.sum(axis=1)[:, None] - strengths @ points
