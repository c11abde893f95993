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

SWEEPS_PER_PASS = 10
MOST_BURN_IN, LEAST_BURN_IN = 100, 20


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


def burn_in(model: LDA) -> int:
    """The sweeps before a variational model's first pass, by the batch's share of all tokens.

    A small batch cannot move the topics far, so it settles as quickly as inference does.
    """
    with model.reading() as fitted:
        earlier = fitted.recipe.batch > 0
        share = fitted.corpus.n_tokens / fitted.totals.sum() if earlier else 1
    return max(LEAST_BURN_IN, round(MOST_BURN_IN * share))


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


def exp_expected_log(parameters: np.ndarray) -> np.ndarray:
    """exp(E[log p]) under the Dirichlet distribution of each row."""
    from scipy.special import digamma

    return np.exp(digamma(parameters) - digamma(parameters.sum(axis=1))[:, None])


def dirichlet_parameters(model: LDA, corpus: Corpus) -> np.ndarray:
    """The expected n_dk + alpha of new documents, (D, K): what variational models call gamma."""
    return model.transform(corpus) * (np.diff(corpus.offsets) + model.alpha_.sum())[:, None]
