"""The methods of `LDA` that describe and judge its topics."""

from __future__ import annotations

import numpy as np

from brisklda.results import Results


class Judging(Results):
    def top_words(self, n: int = 10) -> list[list[str]]:
        """Each topic's likeliest words."""
        order = np.argsort(-self.topic_word_, axis=1, kind="stable")[:, :n]
        return [[self.vocabulary_[word] for word in row] for row in order.tolist()]
