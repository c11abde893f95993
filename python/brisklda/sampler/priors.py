"""How the priors change as a chain runs: eta's warm-up, then learning.

Both depend on the absolute sweep number, and use only arithmetic that IEEE 754 fixes to the bit.
"""

from __future__ import annotations

import math

import numpy as np

from brisklda import _core

FIRST_ALPHA, FIRST_ETA = 0.1, 0.01  # where learned priors start
FLOOR, CEILING = 1e-5, 1e3  # of learned priors
LEARN_FROM = 50  # the sweep
FIXED_POINT_STEPS = 5

WARM_UP_HALVINGS = 5
WARM_UP_SWEEPS = 2**WARM_UP_HALVINGS
WARM_ETA = 0.3
WARM_SHARE = 0.5


def warm_eta(eta: np.ndarray, sweep: int, mean_count: float) -> np.ndarray:
    """eta for a sweep: larger at first, so that words move freely, and falling geometrically.

    `mean_count` is that of a cell of the table. A prior above it would drown the data.
    """
    lowest = float(eta.min())
    start = min(WARM_ETA, WARM_SHARE * mean_count)
    if sweep >= WARM_UP_SWEEPS or start <= lowest:
        return eta
    step = lowest / start
    for _ in range(WARM_UP_HALVINGS):
        step = math.sqrt(step)
    return np.maximum(eta, math.prod([step] * sweep, start=start))


def learn_alpha(alpha: np.ndarray, counts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """A better alpha, from the histograms of n_dk and of the documents' lengths."""
    return _core.learn_prior(alpha, 1, counts, lengths, FIXED_POINT_STEPS, FLOOR, CEILING)


def learn_eta(eta: np.ndarray, n_words: int, counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """A better common eta, from the histograms of n_kw and of n_k."""
    return _core.learn_prior(eta, n_words, counts, totals, FIXED_POINT_STEPS, FLOOR, CEILING)
