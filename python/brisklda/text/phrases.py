"""Phrases such as "new york": finding them in a corpus, and joining them in a text."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from brisklda.text.words import Span

JOINER = "_"
_MIN_COUNT = 5
_MIN_NPMI = 0.6
# Beyond this many distinct pairs the rarest are forgotten, which bounds memory.
_MAX_PAIRS = 2_000_000


def adjacent(text: str, left: Span, right: Span) -> bool:
    """Whether only spaces, one line break or a hyphen stand between two words."""
    gap = text[left[1] : right[0]]
    return gap in (" ", "", "-") or (gap.isspace() and gap.count("\n") < 2)


class PhraseJoiner:
    """Joins known phrases into single words, from the left, the longest first."""

    def __init__(self, phrases: Iterable[tuple[str, ...]]) -> None:
        self._phrases = frozenset(phrases)
        self._longest: dict[str, int] = {}
        for phrase in sorted(self._phrases, key=len):
            self._longest[phrase[0]] = len(phrase)

    def __call__(self, text: str, spans: list[Span]) -> list[Span]:
        joined = []
        resume = 0
        for i, span in enumerate(spans):
            if i < resume:
                continue
            for size in range(self._longest.get(span[2], 0), 1, -1):
                parts = spans[i : i + size]
                words = tuple([part[2] for part in parts])
                if words in self._phrases and all(adjacent(text, *p) for p in pairwise(parts)):
                    span, resume = (span[0], parts[-1][1], JOINER.join(words)), i + size
                    break
            joined.append(span)
        return joined


def find_phrases(texts: Iterable[tuple[list[str], list[tuple[str, str]]]]) -> list[tuple[str, ...]]:
    """Pairs of adjacent words with a high normalised pointwise mutual information.

    Each text comes as its words and its adjacent pairs.
    The score is log(p(a, b) / (p(a) p(b))) / -log p(a, b) (Bouma 2009). A pair must occur in
    several documents, so that one text's refrain is no phrase.
    """
    words: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    documents: Counter[tuple[str, str]] = Counter()
    for text_words, found in texts:
        words.update(text_words)
        pairs.update(found)
        documents.update(set(found))
        if len(pairs) > _MAX_PAIRS:
            floor = sorted(pairs.values())[len(pairs) // 2]
            pairs = Counter({pair: n for pair, n in pairs.items() if n > floor})
            documents = Counter({pair: documents[pair] for pair in pairs})
    total = words.total()
    return [
        (a, b)
        for (a, b), n in pairs.items()
        if n >= _MIN_COUNT
        and a != b
        and documents[a, b] > 1
        and math.log(n * total / (words[a] * words[b])) >= _MIN_NPMI * math.log(total / n)
    ]
