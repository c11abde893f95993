"""A few sweeps that show whether a peer can be spared a full run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bench.contenders import CONTENDERS
from bench.corpora import Dataset
from bench.runs import Settings

# MALLET's sweeps get cheaper as its counts get sparser. This bounds the gain after a pilot.
MALLET_SPEED_UP = 1.6


def projected_seconds(peer: str, data: Dataset, settings: Settings) -> tuple[float, float]:
    """The least and the most that a full run can be expected to take."""
    sweeps = min(settings.sweeps, max(2, settings.sweeps // 20))
    fit = CONTENDERS[peer](data, replace(settings, sweeps=sweeps))
    rest = (settings.sweeps - sweeps) * (fit.last_sweep or fit.seconds / sweeps)
    return fit.seconds + rest / (MALLET_SPEED_UP if peer == "MALLET" else 1), fit.seconds + rest


def survivors(bounds: Mapping[str, Sequence[float]], margin: float) -> list[str]:
    """The peers that at their best are within `margin` of every other at its worst."""
    bar = margin * min(most for _, most in bounds.values())
    return [peer for peer, (least, _) in bounds.items() if least <= bar]
