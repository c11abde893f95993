"""The map of topics: circles placed so that topics with words in common lie together."""

from __future__ import annotations

import numpy as np
from scipy import sparse

SIDE = 400  # of the square that the map fills
NEIGHBOURS = 3
_COVER = 0.16  # the share of the square under circles
_ROOM = 18  # between circles, for a line of text
_STEPS = 240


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
    points = _embed(_affinities(distances))
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1e-9)
    margin = radii[:, None]
    return _separate(margin + points * (SIDE - 2 * margin), radii), radii


def _affinities(distances: np.ndarray) -> np.ndarray:
    """Symmetric weights that sum to 1, and fall with the rank of each topic's neighbours.

    Nearly all topics are about equally far apart, which no flat map can show. Ranks can be.
    """
    others = distances + np.diag(np.full(len(distances), np.inf))
    ranks = np.array([np.sort(row).searchsorted(row, "right") for row in others])
    weights = np.exp(-ranks.clip(0, 60) / NEIGHBOURS)
    np.fill_diagonal(weights, 0)
    weights /= weights.sum(axis=1, keepdims=True)
    return (weights + weights.T) / (2 * len(weights))


def _embed(affinities: np.ndarray) -> np.ndarray:
    """t-SNE (van der Maaten and Hinton 2008), from a fixed start."""
    n, affinities = len(affinities), affinities.astype(np.float32)
    points = np.random.default_rng(0).normal(0, 0.01, (n, 2)).astype(np.float32)
    velocity = np.zeros_like(points)
    for attraction in np.geomspace(4, 1, _STEPS, dtype=np.float32):
        closeness = 1 / (1 + _squared_gaps(points))
        repulsion = closeness / (closeness.sum() - n)
        forces = _pushes(points, (repulsion - attraction * affinities) * closeness)
        velocity = 0.8 * velocity + n / 8 * forces
        points += velocity
    return points.astype(np.float64)


def _separate(points: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Push overlapping circles apart as they grow, which keeps them among their neighbours."""
    room = min(_ROOM, 0.2 * SIDE / np.sqrt(len(radii)))
    wanted, margin = radii + radii[:, None] + room, radii[:, None]
    np.fill_diagonal(wanted, 0)
    rng = np.random.default_rng(0)
    for growth in np.linspace(0, 2, _STEPS // 3).clip(0, 1):
        points = points + rng.normal(0, 0.01, points.shape)  # parts circles that coincide
        gaps = np.sqrt(_squared_gaps(points) + 1e-12)
        overlaps = (growth * wanted - gaps).clip(0)
        points = (points + _pushes(points, 0.5 * overlaps / gaps)).clip(margin, SIDE - margin)
    return points


def _squared_gaps(points: np.ndarray) -> np.ndarray:
    x, y = points.T
    return (x - x[:, None]) ** 2 + (y - y[:, None]) ** 2


def _pushes(points: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """For each point i, the sum over j of ``strengths[i, j] * (points[i] - points[j])``."""
    return points * strengths.sum(axis=1)[:, None] - strengths @ points
