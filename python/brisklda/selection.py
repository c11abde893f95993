"""Comparing models: which number of topics to use, and which topics other seeds find too."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from brisklda import _core, checks
from brisklda.corpus import Corpus, as_corpus
from brisklda.evaluation.matching import match_topics
from brisklda.evaluation.perplexity import seen_in_training
from brisklda.model import LDA
from brisklda.optional import need

FIELDS = np.dtype(
    [("n_topics", "<i8"), ("perplexity", "<f8"), ("coherence", "<f8"), ("exclusivity", "<f8")]
)

LADDER = (5, 10, 20, 40, 80, 160)
REFINEMENTS = 3
SLACK = 0.05  # of the fall in log perplexity from one topic to the best candidate
# A smaller difference in log perplexity is never a reason for more topics. Chance alone makes
# larger ones on few held-out tokens, in proportion to the inverse of their root.
NOISE, TOKEN_NOISE = 0.002, 0.4
SEARCH_TOKENS = 1_000_000  # to train on when there are no candidates
HELD_OUT_TOKENS = 250_000
FEWEST_DOCUMENTS = 200  # that either limit on tokens leaves
RESTART_TOKENS, MOST_STARTS = 600_000, 3


@dataclass(frozen=True, eq=False)
class Selection:
    """What `select_topics` found. Print it to see the table.

    Attributes
    ----------
    best : int
        The recommended number of topics.
    table : structured array
        For each candidate, in order: ``n_topics``, held-out ``perplexity``, and the topics' mean
        ``coherence`` (NPMI) and ``exclusivity``.
    n_training, n_held_out : int
        The documents on each side of the split.
    """

    best: int
    table: np.ndarray
    n_training: int
    n_held_out: int

    def __repr__(self) -> str:
        lines = ["topics  perplexity  coherence  exclusivity"]
        for k, perplexity, coherence, exclusivity in self.table.tolist():
            mark = "  <- recommended" if k == self.best else ""
            lines.append(f"{k:6}  {perplexity:10,.1f}  {coherence:9.3f}  {exclusivity:11.3f}{mark}")
        lines.append(f"Trained on {self.n_training:,} documents, scored on {self.n_held_out:,}.")
        if len(self.table) > 1 and self.best == self.table["n_topics"][-1]:
            lines.append("The largest candidate won, so a larger one may do better still.")
        return "\n".join(lines)

    def plot(self, ax: Any = None) -> Any:
        """Draw perplexity and coherence against the number of topics, and return the axes."""
        if ax is None:
            ax = need("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]
        counts = self.table["n_topics"]
        for axes, field, label, style in (
            (ax, "perplexity", "held-out perplexity (lower is better)", "C0o-"),
            (ax.twinx(), "coherence", "NPMI coherence (higher is better)", "C1s--"),
        ):
            axes.plot(counts, self.table[field], style)
            axes.set_ylabel(label, color=style[:2])
        ax.axvline(self.best, color="0.5", linestyle=":")
        ax.set(xscale="log", xlabel="topics", title=f"Recommended: {self.best:,} topics")
        ax.xaxis.set_major_formatter("{x:,.0f}")
        ax.xaxis.set_minor_locator(need("matplotlib.ticker", "plot").NullLocator())
        ax.set_xticks(_spaced(counts.tolist()))
        return ax


def select_topics(
    data: Any,
    candidates: Iterable[int] | None = None,
    *,
    held_out: float = 0.2,
    n_iter: int = 200,
    n_starts: int | None = None,
    random_state: Any = None,
    **settings: Any,
) -> Selection:
    """Fit several numbers of topics on part of the documents, and score them on the rest.

    The recommendation is the smallest number that achieves 95% of the fall in held-out log
    perplexity from one topic to the best candidate.

    Parameters
    ----------
    data : Corpus, texts, lists of words, or a matrix of counts
    candidates : ints, optional
        By default, a search from 2 to 160 on a sample of about a million tokens.
    held_out : float
        The share of documents to score on, up to about 250,000 tokens.
    n_iter : int
        The sweeps of each fit.
    n_starts : int, optional
        Fits of each candidate, of which the likeliest is scored. By default 3, or fewer on a
        large corpus.
    random_state : int, Generator or RandomState, optional
        Fixes the split and the fits.
    **settings
        Further arguments of `LDA`.

    Examples
    --------
    >>> themes = [["oak", "elm"], ["tea", "milk"], ["red", "blue"]]
    >>> documents = [theme * 10 for theme in themes] * 20
    >>> select_topics(documents, [2, 3, 6], random_state=0).best
    3
    """
    if "n_topics" in settings:
        raise TypeError("select_topics chooses n_topics; pass the numbers to try as candidates")
    if not (isinstance(held_out, (float, np.floating)) and 0 < held_out < 1):
        raise ValueError(f"held_out must be a share between 0 and 1, not {held_out!r:.60}")
    given = None if candidates is None else _checked(candidates)
    rng = np.random.default_rng(checks.seed_from(random_state))
    train, test = _split(as_corpus(data), held_out, SEARCH_TOKENS if given is None else None, rng)
    if n_starts is None:
        n_starts = min(MOST_STARTS, max(1, RESTART_TOKENS // train.n_tokens))
    seeds = rng.integers(2**63, size=checks.whole_number(n_starts, "n_starts", 1)).tolist()
    trials = _Trials(train, test, seeds, {**settings, "n_iter": n_iter})
    if given is None:
        _search(trials, len(settings.get("seed_words") or ()))
    for n_topics in given or ():
        trials.run(n_topics)
    table = np.array(sorted(trials.rows.values()), FIELDS)
    return Selection(trials.best(), table, len(train), len(test))


class _Trials:
    """The candidates scored so far on one split."""

    def __init__(self, train: Corpus, test: Corpus, seeds: list[int], settings: dict) -> None:
        self.train, self.test, self.seeds, self.settings = train, test, seeds, settings
        self.rows: dict[int, tuple[int, float, float, float]] = {}
        shared: dict[str, Any] = {**settings, "alpha": 1.0, "seed_words": None, "n_iter": 0}
        unigram = LDA(1, random_state=0, **shared).fit(train)
        with unigram.reading() as fitted:
            if not seen_in_training(fitted, test).n_tokens:
                raise ValueError(
                    "the documents share too few words to choose a number of topics: no word of "
                    f"the {len(test):,} held out is in the other {len(train):,}"
                )
        self.baseline = math.log(unigram.perplexity(test))

    def run(self, n_topics: int) -> None:
        # One chain can stick with two themes in a topic, and so hide the right number.
        fits = (LDA(n_topics, random_state=s, **self.settings).fit(self.train) for s in self.seeds)
        model = max(fits, key=LDA.loglikelihood)
        coherence, exclusivity = model.coherence().mean(), model.diagnostics()["exclusivity"].mean()
        self.rows[n_topics] = n_topics, model.perplexity(self.test), coherence, exclusivity

    def best(self) -> int:
        logs = {n_topics: math.log(row[1]) for n_topics, row in self.rows.items()}
        least = min(logs.values())
        noise = max(NOISE, TOKEN_NOISE / math.sqrt(self.test.n_tokens))
        enough = least + max(SLACK * (self.baseline - least), noise)
        return min(n_topics for n_topics, value in logs.items() if value <= enough)


def _search(trials: _Trials, n_seeded: int) -> None:
    """Double the topics while that pays, then close in on the recommendation from below."""
    for n_topics in [k for k in LADDER if k >= n_seeded] or [n_seeded]:
        trials.run(n_topics)
        if trials.best() < n_topics:
            break
    for _ in range(REFINEMENTS):
        best = trials.best()
        below = max([k for k in trials.rows if k < best], default=max(1, n_seeded - 1))
        if best - below <= max(1, best // 8):
            break
        trials.run((below + best) // 2)


def _split(
    corpus: Corpus, share: float, most_tokens: int | None, rng: np.random.Generator
) -> tuple[Corpus, Corpus]:
    """Random documents to train on and to score on, none of them empty."""
    lengths = np.diff(corpus.offsets)
    rows = rng.permutation(np.flatnonzero(lengths))
    if len(rows) < 2:
        raise ValueError("choosing a number of topics needs at least 2 documents with words")

    def sample(rows: np.ndarray, n_tokens: int) -> np.ndarray:
        return rows[: max(FEWEST_DOCUMENTS, lengths[rows].cumsum().searchsorted(n_tokens) + 1)]

    test = sample(rows[: min(max(1, round(share * len(rows))), len(rows) - 1)], HELD_OUT_TOKENS)
    train = rows[len(test) :] if most_tokens is None else sample(rows[len(test) :], most_tokens)
    return corpus[np.sort(train)], corpus[np.sort(test)]


def _checked(candidates: Iterable[int]) -> list[int]:
    if isinstance(candidates, str) or not isinstance(candidates, Iterable):
        raise TypeError(f"candidates must be a list of numbers of topics, not {candidates!r:.60}")
    numbers = {checks.whole_number(k, "each candidate", 1, _core.MAX_TOPICS) for k in candidates}
    if not numbers:
        raise ValueError("candidates is empty; list some numbers of topics, or pass None")
    return sorted(numbers)


def _spaced(counts: list[int]) -> list[int]:
    """Those of the counts that have room for a label on a logarithmic axis."""
    kept, gap = counts[:1], (counts[-1] / counts[0]) ** (1 / 18)
    for count in counts[1:]:
        if count >= gap * kept[-1]:
            kept.append(count)
    return kept


class Stability(NamedTuple):
    """What `stability` found, with a column for each topic of the first model.

    Attributes
    ----------
    scores : (K,) array
        Each topic's mean similarity to its partners in the other models, from 0 to 1.
    matches, similarities : (models, K) arrays
        Its partner's number in each model, or -1 if none was left, and their similarity.
    """

    scores: np.ndarray
    matches: np.ndarray
    similarities: np.ndarray


def stability(models: Iterable[LDA]) -> Stability:
    """Pair the first model's topics with those of each other model, and score how well they agree.

    Similarity is the cosine between two topics' word counts. A topic that only one seed finds
    scores low. The models may differ in their vocabularies and numbers of topics.

    Examples
    --------
    >>> documents = [["oak", "elm"] * 10, ["tea", "milk"] * 10] * 10
    >>> models = [LDA(2, n_iter=100, random_state=seed).fit(documents) for seed in range(3)]
    >>> stability(models).scores.round(2).tolist()
    [1.0, 1.0]
    """
    if not isinstance(models, Iterable):
        raise TypeError(f"models must be a list of fitted models, not {models!r:.60}")
    given = list(models)
    if strays := [model for model in given if not isinstance(model, LDA)]:
        raise TypeError(f"models must all be fitted LDA models, not {strays[0]!r:.60}")
    if len(given) < 2:
        raise ValueError(f"stability compares at least 2 models, but got {len(given)}")
    with given[0].reading() as first:
        pairs = [(np.arange(first.n_topics), np.ones(first.n_topics))]
        for model in given[1:]:
            with model.reading() as other:
                pairs.append(match_topics(first, other))
    matches, similarities = map(np.array, zip(*pairs, strict=True))
    return Stability(similarities[1:].mean(axis=0), matches, similarities)
