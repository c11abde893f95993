"""A few facts about each topic, shared by the page, the notebook view and the spreadsheet."""

from __future__ import annotations

from typing import Any

import numpy as np

from brisklda.corpus.summary import plural
from brisklda.evaluation.coherence import coherence_of
from brisklda.evaluation.ranking import top_word_ids
from brisklda.fitted import Fitted


def by_size(fitted: Fitted) -> np.ndarray:
    """The topics' numbers, largest topic first."""
    return np.argsort(-fitted.totals, kind="stable")


def facts(fitted: Fitted) -> list[str]:
    """The model's sizes, in words."""
    corpus = fitted.source.corpus
    sizes = [] if corpus is None else [(len(corpus), "document"), (corpus.n_tokens, "token")]
    sizes += [(fitted.n_words, "distinct word"), (fitted.source.position[0], "sweep")]
    return [plural(*size) for size in [(fitted.n_topics, "topic"), *sizes]]


def coherences(fitted: Fitted) -> np.ndarray:
    """NPMI in the training documents; NaN without them, and for an empty topic."""
    if fitted.source.corpus is None:
        return np.full(fitted.n_topics, np.nan)
    return np.where(fitted.totals > 0, coherence_of(top_word_ids(fitted)[0], fitted.corpus), np.nan)


def records(
    fitted: Fitted, n: int = 10, by: str = "probability", weight: float | None = None
) -> list[dict[str, Any]]:
    """Each topic's number, name, share of the tokens, and best words among those that it holds."""
    ids = top_word_ids(fitted, n, by, weight)[0]
    topics = np.arange(fitted.n_topics).repeat(ids.shape[1])
    held = np.asarray(fitted.counts[ids.ravel(), topics]).reshape(ids.shape) > 0
    names, vocabulary = dict(enumerate(fitted.recipe.topic_names)), fitted.lexicon.vocabulary
    return [
        {
            "topic": topic,
            "name": names.get(topic),
            "share": share,
            "words": [vocabulary[word] for word in ids[topic, held[topic]].tolist()],
        }
        for topic, share in enumerate((fitted.totals / fitted.totals.sum()).tolist())
    ]
