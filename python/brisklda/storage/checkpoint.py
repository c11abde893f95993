"""A chain saved as it runs: a model file with its assignments, and a fingerprint of its inputs."""

from __future__ import annotations

import hashlib
import json
import os
import time
from dataclasses import replace

import numpy as np

from brisklda.corpus import Corpus
from brisklda.fitted import Fitted
from brisklda.sampler.machine import Machine
from brisklda.sampler.state import Priors, Recipe
from brisklda.storage import container, model_file
from brisklda.storage.container import Path

MIN_SECONDS = 10.0  # between saves
COST_RATIO = 20  # and at least this many times as long as the last save took


class Checkpoint:
    """The file of one run. Every process of a cluster calls each method; the first writes."""

    def __init__(
        self, path: Path, corpus: Corpus, recipe: Recipe, priors: Priors, machine: Machine
    ) -> None:
        self.path, self.corpus, self.recipe, self.machine = path, corpus, recipe, machine
        cluster = machine.cluster
        self._inputs = cluster.agree({} if cluster.number else _inputs(corpus, recipe, priors))
        self._due = 0.0

    def resume(self, n_iter: int, any_seed: bool) -> Fitted | None:
        """The model in the file, or None if there is no file yet."""
        if not self.machine.cluster.agree(os.path.exists(self.path)):
            return None
        arrays = model_file.read_arrays(self.path, self.machine)
        with model_file.checking(self.path):
            snapshot, about = model_file.from_arrays(arrays)
            inputs = dict(about.get("inputs", {}))
        if not inputs or snapshot.assignments is None:
            raise self._refusal("is a saved model and not a checkpoint")
        others = [name for name, value in self._inputs.items() if inputs.get(name) != value]
        if not any_seed and snapshot.recipe.seed != self.recipe.seed:
            others.append("random_state")
        if others:
            raise self._refusal(
                f"is the checkpoint of another run, which differs in: {', '.join(others)}"
            )
        sizes = len(self.corpus.vocabulary), self.recipe.n_topics, self.corpus.n_tokens
        if (*snapshot.counts.shape, len(snapshot.assignments)) != sizes:
            raise container.damaged(self.path, "its sizes are not those of its run")
        if snapshot.position > (n_iter, 0):
            raise self._refusal(f"is already past the {n_iter:,} sweeps asked for")
        recipe = replace(self.recipe, seed=snapshot.recipe.seed)
        return Fitted.of(replace(snapshot, corpus=self.corpus, recipe=recipe), self.machine)

    def _refusal(self, reason: str) -> ValueError:
        return ValueError(f"{self.path} {reason}; delete it or name another file")

    def save_if_due(self, fitted: Fitted) -> None:
        """Save, if that keeps both the work at risk and the time spent saving small."""
        if self.machine.cluster.agree(time.monotonic() >= self._due):
            self.save(fitted)

    def save(self, fitted: Fitted) -> None:
        """Replace the file with the present state."""
        began = time.monotonic()
        fitted.gather()
        if self.machine.cluster.number == 0:
            snapshot = replace(fitted.snapshot(), corpus=None)
            container.write(
                self.path, model_file.to_arrays(snapshot, settings={}, inputs=self._inputs)
            )
        ended = time.monotonic()
        self._due = ended + max(MIN_SECONDS, COST_RATIO * (ended - began))


def _inputs(corpus: Corpus, recipe: Recipe, priors: Priors) -> dict[str, object]:
    """Everything but the seed that decides where the chain goes."""
    base = recipe.base
    tokenizer = corpus.tokenizer and corpus.tokenizer.settings()
    words = json.dumps([list(corpus.vocabulary), tokenizer]).encode()
    return {
        "documents": _digest(corpus.offsets, corpus.tokens),
        "vocabulary": _digest(np.frombuffer(words, np.uint8)),
        "n_topics": recipe.n_topics,
        "alpha": "auto" if recipe.learn_alpha else _digest(priors.alpha),
        "eta": "auto" if recipe.learn_eta else _digest(priors.eta),
        "exact": recipe.exact,
        "warm_up": recipe.warm_up,
        "seed_words": None if base is None else _digest(base.indptr, base.indices, base.data),
    }


def _digest(*arrays: np.ndarray) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(array.data)
    return digest.hexdigest()
