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

WARM_HOLD = 40  # sweeps at the warm priors
WARM_ALPHA, WARM_ETA = 0.1, 0.075
MOST_WARM_ALPHA = 2.0
MANY_TOPICS = 128  # more than this gain from a slower fall


def warm_sweeps(n_topics: int) -> int:
    """The length of the warm-up. The fall, after the hold, is a power of two."""
    return WARM_HOLD + (64 if n_topics > MANY_TOPICS else 8)


def warmed(priors: Priors, sweep: int, mean_n_dk: float, mean_n_kw: float) -> Priors:
    """The priors for a sweep. Under small ones, tokens stick to the topics that they first had.

    The warm values scale with the mean counts, as a prior above those would drown the data.
    """
    fall = warm_sweeps(len(priors.alpha)) - WARM_HOLD
    left = min(fall, WARM_HOLD + fall - sweep)
    return Priors(
        _raised(priors.alpha, min(WARM_ALPHA * mean_n_dk, MOST_WARM_ALPHA), left, fall),
        _raised(priors.eta, WARM_ETA * math.sqrt(mean_n_kw), left, fall),
    )


def _raised(prior: np.ndarray, warm: float, steps: int, of: int) -> np.ndarray:
    """The prior scaled up as a whole, `steps` / `of` of the way to a mean of `warm`, in logs."""
    if steps <= 0:
        return prior
    step = max(1, warm * len(prior) / math.fsum(prior.tolist()))
    for _ in range(of.bit_length() - 1):
        step = math.sqrt(step)
    return np.minimum(prior * math.prod([step] * steps), _core.MAX_PRIOR)


def steady_until(sweep: int, n_topics: int) -> float:
    """The last sweep that has the same warm-up as this one."""
    return max(sweep, WARM_HOLD) if sweep < warm_sweeps(n_topics) else math.inf


def learn_alpha(alpha: np.ndarray, counts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """A better alpha, from the histograms of n_dk and of the documents' lengths."""
    return _core.learn_prior(alpha, 1, counts, lengths, FIXED_POINT_STEPS, FLOOR, CEILING)


def learn_eta(eta: np.ndarray, n_words: int, counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """A better common eta, from the histograms of n_kw and of n_k."""
    return _core.learn_prior(eta, n_words, counts, totals, FIXED_POINT_STEPS, FLOOR, CEILING)
