"""What every contender is asked to do, and what it hands back."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.corpora import Dataset

OUT = Path(__file__).parent / "out"


@dataclass(frozen=True)
class Settings:
    """With `learn_priors`, each contender starts from its own defaults, not `alpha` and `eta`."""

    n_topics: int
    sweeps: int
    threads: int = 1
    seed: int = 1
    alpha: float = 0.1
    eta: float = 0.01
    learn_priors: bool = False


@dataclass(frozen=True)
class Fit:
    """A finished run. Results are functions, so that only those asked for cost anything."""

    seconds: float
    topics: Callable[[], tuple[np.ndarray, np.ndarray]]  # the (K, V) matrix, and alpha
    loglikelihood: Callable[[], float] | None = None  # log p(w, z) per token
    best_sweep: float | None = None  # seconds that a sweep takes by the end of the run


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def ns_per_token(seconds: float, data: Dataset, sweeps: int) -> float:
    return 1e9 * seconds / (data.n_tokens * sweeps)
