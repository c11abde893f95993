"""Phrases such as "new york": finding them in a corpus, and joining them in a text."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import compress, count, pairwise

from brisklda.text.memo import Memo

JOINER = "_"
_MIN_COUNT = 5
_MIN_NPMI = 0.6
# Beyond this many distinct pairs the rarest are forgotten, which bounds memory.
_MAX_PAIRS = 2_000_000


def _is_close(gap: str) -> bool:
    return gap in ("", "-") or (gap.isspace() and gap.count("\n") < 2)


# Whether the text between two words is only spaces, one line break or a hyphen.
adjacent = Memo(_is_close, 1 << 10).__getitem__


class PhraseJoiner:
    """Joins known phrases into single words, from the left, the longest first."""

    def __init__(self, phrases: Iterable[tuple[str, ...]]) -> None:
        self._phrases = frozenset(phrases)
        # The longest phrase that starts with each pair of words.
        self._openings = {phrase[:2]: len(phrase) for phrase in sorted(self._phrases, key=len)}

    def join[T](
        self, items: list[T], words: list[str], gaps: list[str], merge: Callable[[list[T], str], T]
    ) -> list[T]:
        """The items, one for each word, with those of each phrase merged into one."""
        joined: list[T] = []
        done = 0
        for i in compress(count(), map(self._openings.__contains__, pairwise(words))):
            for size in range(self._openings[words[i], words[i + 1]] if i >= done else 0, 1, -1):
                phrase = tuple(words[i : i + size])
                end = i + len(phrase)
                if phrase in self._phrases and all(map(adjacent, gaps[i : end - 1])):
                    joined += [*items[done:i], merge(items[i:end], JOINER.join(phrase))]
                    done = end
                    break
        return joined + items[done:]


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
