"""How many sweeps brisklda needs to reach a given held-out perplexity."""

from __future__ import annotations

from dataclasses import replace

from bench import scoring
from bench.contenders import brisklda_model, brisklda_topics
from bench.corpora import Split
from bench.runs import Settings

# Shares of the peer's sweeps.
RUNGS = (
    *(n / 40 for n in range(3, 12)),
    *(n / 20 for n in range(6, 12)),
    0.6,
    0.7,
    0.8,
    1,
    1.25,
    1.5,
    2,
    3,
)


class Ladder:
    """One chain, scored at each rung and run no further than needed.

    A seed gives one model on any number of threads, so one ladder serves them all.
    """

    def __init__(self, split: Split, settings: Settings) -> None:
        self.split = split
        self.rungs = sorted({max(1, round(share * settings.sweeps)) for share in RUNGS})
        self.model = brisklda_model(replace(settings, sweeps=self.rungs[0]))
        self.perplexities: dict[int, float] = {}

    def sweeps_to(self, target: float) -> int | None:
        for sweeps in self.rungs:
            if sweeps not in self.perplexities:
                if self.perplexities:
                    self.model.train(sweeps - max(self.perplexities))
                else:
                    self.model.fit(self.split.train.counts)
                topics = brisklda_topics(self.model)
                self.perplexities[sweeps] = scoring.perplexity(self.split.held_out, *topics)
            if self.perplexities[sweeps] <= target:
                return sweeps
        return None
