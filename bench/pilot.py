"""A few sweeps that show whether a peer can be spared a full run."""

from __future__ import annotations

import math
from dataclasses import replace

from bench.contenders import CONTENDERS
from bench.corpora import Dataset
from bench.runs import Settings

# MALLET's sweeps get cheaper as its counts get sparser. This bounds the gain after a pilot.
MALLET_SPEED_UP = 2.5

Bounds = dict[str, tuple[float, float]]  # for each peer, the least and most seconds of a full run
UNKNOWN = 0.0, math.inf


def projected_seconds(peer: str, data: Dataset, settings: Settings) -> tuple[float, float]:
    """The least and the most that a full run can be expected to take."""
    if peer == "MALLET":  # long enough for Java to have compiled it
        sweeps = min(settings.sweeps, max(2, settings.sweeps // 20, 20_000_000 // data.n_tokens))
    else:  # every sweep costs the same
        sweeps = max(1, settings.sweeps // 50)
    fit = CONTENDERS[peer](data, replace(settings, sweeps=sweeps))
    rest = (settings.sweeps - sweeps) * (fit.best_sweep or fit.seconds / sweeps)
    return fit.seconds + rest / (MALLET_SPEED_UP if peer == "MALLET" else 1), fit.seconds + rest


def survivors(bounds: Bounds, margin: float) -> list[str]:
    """The peers that at their best are within `margin` of every other at its worst."""
    bar = margin * min(most for _, most in bounds.values())
    return [peer for peer, (least, _) in bounds.items() if least <= bar]
