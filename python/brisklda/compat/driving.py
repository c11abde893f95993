"""What the adapters share in running the native model."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from brisklda import checks, starting, training
from brisklda.corpus import Corpus, Lexicon
from brisklda.fitted import Fitted
from brisklda.model import LDA
from brisklda.results import NotFittedError
from brisklda.sampler.machine import Machine


def seed_from(random_state: Any) -> int:
    """As in the peers, None draws from NumPy's global state, so ``numpy.random.seed`` holds."""
    if random_state is None or random_state is np.random:
        return int.from_bytes(np.random.bytes(8), "little")
    return checks.seed_from(random_state)


def start(corpus: Corpus, base: sparse.csr_matrix | None = None, **settings: Any) -> LDA:
    """A model with every token placed and no sweep made. `base` is a prior of counts, (V, K)."""
    model, lexicon = LDA(**settings, progress=False), Lexicon.of(corpus.nonempty())
    recipe, priors = starting.from_settings(vars(model), corpus, lexicon, settings["random_state"])
    machine = Machine(model.n_threads)
    model._fitted = training.start(corpus, lexicon, replace(recipe, base=base), priors, machine)
    return model


def forget_documents(model: LDA) -> None:
    """The peers' models do not hold their training documents, so nor may a pickle of ours."""
    with model.reading() as fitted:
        model._fitted = Fitted.of(fitted.snapshot(inference_only=True), fitted.machine)


def trained(model: LDA | None, method: str) -> LDA:
    """The model, or an error that names the method to call first."""
    if model is None:
        raise NotFittedError(f"this model is not fitted yet; call {method} first")
    return model


def pseudo_counts(model: LDA) -> np.ndarray:
    """n_kw + eta, (K, V): what variational models call lambda."""
    with model.reading() as fitted:
        return fitted.counts_by_topic.toarray() + fitted.priors.eta


def dirichlet_parameters(model: LDA, corpus: Corpus, **options: Any) -> np.ndarray:
    """The expected n_dk + alpha of new documents, (D, K): what variational models call gamma."""
    return (
        model.transform(corpus, **options) * (np.diff(corpus.offsets) + model.alpha_.sum())[:, None]
    )
