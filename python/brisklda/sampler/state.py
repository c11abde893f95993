"""What defines a chain, apart from its corpus and its assignments."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

TRACE_FIELDS = np.dtype(
    [("sweep", "<i8"), ("loglikelihood", "<f8"), ("alpha_sum", "<f8"), ("eta_mean", "<f8")]
)


@dataclass(frozen=True, eq=False)
class Recipe:
    """What stays the same while a chain runs."""

    n_topics: int
    seed: int
    exact: bool
    warm_up: bool
    learn_alpha: bool
    learn_eta: bool
    # Fixed counts in the table, a row for each word: seed words and earlier batches.
    base: sparse.csr_matrix | None = None
    batch: int = 0  # how many updates came before
    topic_names: tuple[str, ...] = ()
    missing_seed_words: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Priors:
    """The priors, and the trace up to the sweep that set them.

    They change as one value, so that Ctrl-C cannot leave half a change behind.
    """

    alpha: np.ndarray  # one for each topic
    eta: np.ndarray  # one, or one for each word
    trace: tuple[tuple[int, float, float, float], ...] = ()
    eta_share: float = 1.0  # of sum(eta) in the sampler's denominators; less in the warm-up

    def eta_sum(self, n_words: int) -> float:
        """sum(eta) over the vocabulary."""
        return float(self.eta[0] * n_words if len(self.eta) == 1 else self.eta.sum())
