"""The ways a chain begins: from settings, from an earlier model, or from given assignments."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from brisklda import _core, checks
from brisklda.corpus import Corpus, Lexicon
from brisklda.fitted import Fitted
from brisklda.sampler.chain import Chain
from brisklda.sampler.machine import Machine
from brisklda.sampler.priors import FIRST_ALPHA, FIRST_ETA
from brisklda.sampler.state import Priors, Recipe
from brisklda.seeding import seeded


def from_settings(
    settings: dict[str, Any], corpus: Corpus, lexicon: Lexicon, seed: int
) -> tuple[Recipe, Priors]:
    """Check the arguments of `LDA` against a corpus."""
    n_topics = checks.whole_number(settings["n_topics"], "n_topics", 1, _core.MAX_TOPICS)
    alpha = checks.prior(settings["alpha"], "alpha", n_topics, "topics")
    eta = checks.prior(settings["eta"], "eta", len(lexicon), "words")
    exact = bool(settings["exact"])
    warm_up = bool(settings["warm_up"]) and not exact
    recipe = Recipe(n_topics, seed, exact, warm_up, alpha is None, eta is None)
    if settings["seed_words"] is not None:
        recipe = seeded(recipe, settings["seed_words"], corpus, lexicon)
    alpha = np.full(n_topics, FIRST_ALPHA if alpha is None else alpha)
    return recipe, Priors(alpha, np.array([FIRST_ETA]) if eta is None else eta)


def from_earlier(fitted: Fitted, n_words: int) -> tuple[Recipe, Priors]:
    """One batch's posterior as the next batch's prior. New words get the mean eta."""
    base, eta = fitted.counts.copy(), fitted.priors.eta
    base.resize(n_words, fitted.n_topics)
    if len(eta) > 1:
        eta = np.pad(eta, (0, n_words - len(eta)), "mean")
    recipe = replace(
        fitted.recipe,
        warm_up=False,
        learn_alpha=False,
        learn_eta=False,
        base=base,
        batch=fitted.recipe.batch + 1,
    )
    return recipe, Priors(fitted.priors.alpha, eta)


def from_assignments(
    corpus: Corpus, assignments: Any, recipe: Recipe, priors: Priors, machine: Machine
) -> Fitted:
    """A chain that goes on from topics drawn elsewhere."""
    topics = np.asarray(assignments)
    if topics.shape != (corpus.n_tokens,) or topics.dtype.kind not in "iu":
        raise ValueError(
            f"assignments must be {corpus.n_tokens:,} topic numbers, one for each token"
        )
    if topics.min() < 0 or topics.max() >= recipe.n_topics:
        raise ValueError(f"assignments must be from 0 to {recipe.n_topics - 1}")
    chain = Chain(corpus, recipe, machine)
    chain.restore(topics.astype(np.uint16), (0, 0))
    return Fitted(Lexicon.of(corpus), replace(recipe, warm_up=False), priors, chain, machine)
