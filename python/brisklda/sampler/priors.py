"""How the priors change as a chain runs: a warm-up, then learning.

Both depend on the absolute sweep number, and use only arithmetic that IEEE 754 fixes to the bit.
"""

from __future__ import annotations

import math

import numpy as np

from brisklda import _core
from brisklda.sampler.state import Priors

FIRST_ALPHA, FIRST_ETA = 0.1, 0.01  # where learned priors start
FLOOR, CEILING = 1e-5, 1e3  # of learned priors
LEARN_FROM = 50  # the sweep
FIXED_POINT_STEPS = 5

WARM_SWEEPS = 100
WARM_ALPHA, MOST_WARM_ALPHA = 0.1, 2.0  # times the mean n_dk; at most
WARM_ETA, MOST_WARM_ETA = 0.3, 1.7  # times the root of the mean n_kw; at most, over the root of K
DENOMINATOR_SHARE = 0.03


def warmed(priors: Priors, sweep: int, mean_n_dk: float, mean_n_kw: float) -> Priors:
    """The priors for a sweep. Under small ones, tokens stick to the topics that they first had.

    The warm values scale with the mean counts, as a prior above those would drown the data. A large
    eta would also starve the small topics, so the denominators get only a share of what it gains.
    """
    if sweep >= WARM_SWEEPS:
        return priors
    left = (WARM_SWEEPS - sweep) ** 2 / WARM_SWEEPS**2
    warm_alpha = min(WARM_ALPHA * mean_n_dk, MOST_WARM_ALPHA)
    warm_eta = min(WARM_ETA * math.sqrt(mean_n_kw), MOST_WARM_ETA / math.sqrt(len(priors.alpha)))
    eta_factor = _factor(priors.eta, warm_eta, left)
    return Priors(
        priors.alpha * _factor(priors.alpha, warm_alpha, left),
        priors.eta * eta_factor,
        eta_share=1 - (1 - DENOMINATOR_SHARE) * (1 - 1 / eta_factor),
    )


def _factor(prior: np.ndarray, warm: float, part: float) -> float:
    """What scales the prior up that part of the way to a mean of `warm`."""
    return 1 + part * max(0, warm * len(prior) / math.fsum(prior.tolist()) - 1)


def learn_alpha(alpha: np.ndarray, counts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """A better alpha, from the histograms of n_dk and of the documents' lengths."""
    return _core.learn_prior(alpha, 1, counts, lengths, FIXED_POINT_STEPS, FLOOR, CEILING)


def learn_eta(eta: np.ndarray, n_words: int, counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """A better common eta, from the histograms of n_kw and of n_k."""
    return _core.learn_prior(eta, n_words, counts, totals, FIXED_POINT_STEPS, FLOOR, CEILING)
