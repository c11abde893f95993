"""The one training loop: sweeps, prior learning, the trace, progress, callbacks and checkpoints."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from brisklda import _core
from brisklda.corpus import Corpus, Lexicon
from brisklda.fitted import Fitted
from brisklda.sampler.chain import Chain
from brisklda.sampler.likelihood import Statistics
from brisklda.sampler.machine import Machine
from brisklda.sampler.priors import LEARN_FROM, WARM_SWEEPS, learn_alpha, learn_eta, warmed
from brisklda.sampler.state import Priors, Recipe
from brisklda.seeding import first_topics
from brisklda.storage.checkpoint import Checkpoint

REVIEW_EVERY = 10  # sweeps between entries of the trace, and between changes of learned priors
CONVERGENCE_REVIEWS = 5
SMALL_TOPIC = 10_000  # tokens; below this, the first documents placed would each seize a topic


@dataclass(frozen=True)
class Watch:
    """Who follows a run, and what may end it early."""

    progress: bool | str = False
    after_sweep: Callable[[], object] | None = None  # returns True to stop
    tol: float | None = None
    checkpoint: Checkpoint | None = None


def start(
    corpus: Corpus, lexicon: Lexicon, recipe: Recipe, priors: Priors, machine: Machine
) -> Fitted:
    """A new chain with every token placed."""
    chain = Chain(corpus, recipe, machine)
    fitted = Fitted(lexicon, recipe, priors, chain, machine)
    if recipe.topic_names and not recipe.batch:
        chain.restore(first_topics(corpus, recipe, machine), (0, 0))
    else:
        chain.place(_first_priors(fitted))
    return fitted


def train(fitted: Fitted, until: int, watch: Watch) -> None:
    """Sample until that many sweeps are complete. Ctrl-C anywhere leaves a state to go on from."""
    try:
        _run(fitted, until, watch)
    except KeyboardInterrupt:
        if watch.checkpoint and fitted.machine.cluster.size == 1:
            watch.checkpoint.save(fitted)
        raise
    if watch.checkpoint:
        watch.checkpoint.save(fitted)
    else:
        fitted.gather()


def _run(fitted: Fitted, until: int, watch: Watch) -> None:
    chain, agree = fitted.chain(), fitted.machine.cluster.agree
    with _progress_bar(fitted, until, watch.progress) as show_progress:
        _review(fitted)
        while (sweeps := chain.position[0]) < until and not agree(_converged(fitted, watch.tol)):
            to_review = REVIEW_EVERY - sweeps % REVIEW_EVERY
            warming = fitted.recipe.warm_up and sweeps < WARM_SWEEPS
            stop = min(until, sweeps + (1 if warming or watch.after_sweep else to_review))
            fitted.forget_results()
            for _ in chain.resample(_priors_for(fitted, sweeps + 1), stop, overrelax=warming):
                show_progress()
                if watch.checkpoint:
                    watch.checkpoint.save_if_due(fitted)
                    fitted.forget_results()
            _review(fitted)
            if watch.after_sweep and agree(_is_true(watch.after_sweep())):
                break


def _is_true(answer: object) -> bool:
    """Only a real True stops training: a callback may end in a call that returns anything."""
    return answer is True or answer is np.True_


def _first_priors(fitted: Fitted) -> Priors:
    """Those that place the tokens. A vast prior hides its side's counts from the draws."""
    recipe, priors = fitted.recipe, _priors_for(fitted, 0)
    vast_alpha = np.full(recipe.n_topics, _core.MAX_PRIOR)
    if recipe.base is not None:
        return priors
    if recipe.exact:  # the textbook start, where every topic is equally likely
        return Priors(vast_alpha, np.array([_core.MAX_PRIOR]))
    if recipe.warm_up and fitted.corpus.n_tokens < SMALL_TOPIC * recipe.n_topics:
        return replace(priors, alpha=vast_alpha)
    return priors


def _priors_for(fitted: Fitted, sweep: int) -> Priors:
    if not fitted.recipe.warm_up:
        return fitted.priors
    per_topic = fitted.corpus.n_tokens / fitted.n_topics
    return warmed(fitted.priors, sweep, per_topic / len(fitted.corpus), per_topic / fitted.n_words)


def _review(fitted: Fitted) -> None:
    """Learn the priors and extend the trace, if that is due and not yet done."""
    recipe, priors, chain = fitted.recipe, fitted.priors, fitted.chain()
    sweeps, round_in_sweep = chain.position
    if round_in_sweep or sweeps % REVIEW_EVERY or (priors.trace and priors.trace[-1][0] == sweeps):
        return
    statistics, alpha, eta = Statistics(chain), priors.alpha, priors.eta
    if recipe.learn_alpha and sweeps >= LEARN_FROM:
        alpha = learn_alpha(alpha, statistics.doc_topic, statistics.lengths)
    if recipe.learn_eta and sweeps >= LEARN_FROM:
        eta = learn_eta(eta, fitted.n_words, statistics.topic_word, statistics.totals)
    loglikelihood = statistics.loglikelihood(Priors(alpha, eta))
    entry = sweeps, loglikelihood, float(alpha.sum()), float(eta.mean())
    fitted.forget_results()
    fitted.priors = Priors(alpha, eta, (*priors.trace, entry))


def _converged(fitted: Fitted, tol: float | None) -> bool:
    """Whether the log likelihood per token gained under `tol` from one window to the next."""
    n = CONVERGENCE_REVIEWS
    recent = [entry[1] for entry in fitted.priors.trace[-2 * n :] if entry[0] >= LEARN_FROM]
    if tol is None or len(recent) < 2 * n:
        return False
    return (sum(recent[n:]) - sum(recent[:n])) / n / fitted.corpus.n_tokens < tol


@contextmanager
def _progress_bar(fitted: Fitted, until: int, wanted: bool | str) -> Iterator[Callable[[], None]]:
    automatic = wanted == "auto"
    watched = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    if not (watched if automatic else wanted) or fitted.machine.cluster.number:
        yield lambda: None
        return
    from tqdm import tqdm

    chain = fitted.chain()

    def show() -> None:
        per_token = (
            fitted.priors.trace[-1][1] / fitted.corpus.n_tokens if fitted.priors.trace else 0
        )
        bar.set_postfix_str(f"log likelihood per token {per_token:.3f}", refresh=False)
        bar.update(chain.position[0] - bar.n)

    pace = {"delay": int(automatic), "mininterval": 0.1 if watched else 10}
    with tqdm(total=until, initial=chain.position[0], unit="sweep", **pace) as bar:
        yield show
