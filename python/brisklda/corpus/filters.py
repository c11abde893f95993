"""Choosing the vocabulary by how many documents each word is in."""

from __future__ import annotations

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from brisklda.corpus.summary import plural


def automatic_min_df(n_documents: int) -> int:
    """1 below 30 documents, 2 below 1,000, 3 below 10,000, then 5 or one in 50,000."""
    for below, min_df in ((30, 1), (1_000, 2), (10_000, 3)):
        if n_documents < below:
            return min_df
    return max(5, n_documents // 50_000)


def automatic_max_df(n_documents: int) -> int:
    """Half of the documents, once there are 100."""
    return n_documents if n_documents < 100 else n_documents // 2


@dataclass(frozen=True)
class Filters:
    """Limits on a word's number of documents: an int counts them, and a float is a share."""

    min_df: int | float | str = "auto"
    max_df: int | float | str = "auto"
    max_words: int | None = None

    def __post_init__(self) -> None:
        for name, value in (("min_df", self.min_df), ("max_df", self.max_df)):
            if not _is_limit(value):
                raise ValueError(
                    f'{name} must be "auto", a number of documents (an int) '
                    f"or a share of them (a float from 0 to 1), not {value!r}"
                )
        if self.max_words is not None and not (_is_count(self.max_words) and self.max_words > 0):
            raise ValueError(f"max_words must be a positive int or None, not {self.max_words!r}")

    def apply(
        self, words: list[str], counts: np.ndarray, documents: np.ndarray, n_documents: int
    ) -> tuple[np.ndarray, list[str], list[str]]:
        """Which words stay, the words that were too common, and a note for each step.

        `n_documents` leaves out empty ones, so that unanswered questions change nothing.
        """
        min_df = math.ceil(_in_documents(self.min_df, n_documents, automatic_min_df(n_documents)))
        max_df = math.floor(_in_documents(self.max_df, n_documents, automatic_max_df(n_documents)))
        keep = counts > 0
        notes = []

        def drop(name: str, chosen: np.ndarray, reason: str) -> np.ndarray:
            chosen = np.flatnonzero(chosen & keep)
            n_tokens, n_left = int(counts[chosen].sum()), int(counts[keep].sum())
            # An automatic limit that takes most of the text does not suit this corpus.
            if not n_tokens or (getattr(self, name) == "auto" and 2 * n_tokens > n_left):
                return chosen[:0]
            if n_tokens == n_left:
                raise ValueError(
                    f"{name}={getattr(self, name)} removed every word: all that were left are "
                    f"{reason}, of {n_documents:,}"
                )
            keep[chosen] = False
            dropped = chosen[np.argsort(-counts[chosen], kind="stable")]
            examples = ", ".join(words[i][:30] for i in dropped[:5])
            notes.append(
                f"{name} removed {plural(len(dropped), 'word')} ({plural(n_tokens, 'token')}) "
                f"{reason}: {examples}{', ...' if len(dropped) > 5 else '.'}"
            )
            return dropped

        drop("min_df", documents < min_df, f"in fewer than {plural(min_df, 'document')}")
        common = drop("max_df", documents > max_df, f"in more than {plural(max_df, 'document')}")
        if self.max_words is not None:
            ranked = sorted(np.flatnonzero(keep), key=lambda i: (-counts[i], words[i]))
            beyond = np.zeros_like(keep)
            beyond[ranked[self.max_words :]] = True
            drop("max_words", beyond, f"beyond the {self.max_words:,} most frequent")
        return keep, [words[i] for i in common], notes


def _is_count(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 0


def _is_limit(value: Any) -> bool:
    if isinstance(value, Real) and not isinstance(value, Integral):
        return 0 <= float(value) <= 1
    return _is_count(value) or (isinstance(value, str) and value == "auto")


def _in_documents(limit: int | float | str, n_documents: int, automatic: int) -> float:
    if isinstance(limit, str):
        return automatic
    # Rounding keeps 0.07 of 100 documents at 7.
    return int(limit) if _is_count(limit) else round(float(limit) * n_documents, 6)
