"""Short passages of documents, with a topic's words marked."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest

import numpy as np

from brisklda.text import Span

SEARCHED = 3000  # characters at the start of a document, among which the passage is chosen
PASSAGE_BYTES = 560  # in UTF-8, so that a page is about as large in any script

Part = str | tuple[str, int]  # plain text, or the raw form of a marked word with its number


def joined(words: Sequence[str], endings: Sequence[str] = ()) -> tuple[str, list[Span]]:
    """Words as a text, for documents whose own text is not at hand."""
    text, spans = "", []
    for word, ending in zip_longest(words, endings, fillvalue=""):
        spans.append((len(text), len(text) + len(word), word))
        text += f"{word}{ending} "
    return text.rstrip(), spans


def passage(text: str, spans: list[Span], numbers: Mapping[str, int]) -> list[Part]:
    """The stretch of the text that is richest in the words of `numbers`.

    Examples
    --------
    >>> passage("Green  tea.", [(0, 5, "green"), (7, 10, "tea")], {"tea": 4})
    ['Green ', ('tea', 4), '.']
    """
    marks = [span for span in spans if span[2] in numbers and span[1] > span[0]]
    head = text[:SEARCHED]
    length = PASSAGE_BYTES * len(head) // max(1, len(head.encode(errors="replace")))
    start = _richest_start(head, marks, length)
    stop = start + length
    if stop < len(text) and (space := text.rfind(" ", stop - 30, stop)) > start:
        stop = space
    parts: list[Part] = ["… "] if start else []
    for first, last, word in marks:
        if start <= first and last <= stop:
            parts += [_tidy(text[start:first]), (_tidy(text[first:last]), numbers[word])]
            start = last
    parts.append(_tidy(text[start:stop]) + (" …" if text[stop : stop + 99].strip() else ""))
    return [part for part in parts if part]


def _richest_start(text: str, marks: list[Span], length: int) -> int:
    """The opening reads best, so it stands unless a later stretch has clearly more marks."""
    if len(text) <= length or not marks:
        return 0
    firsts = np.array([0, *(mark[0] for mark in marks)]).clip(0, len(text) - length)
    starts = np.array([mark[0] for mark in marks])
    held = starts.searchsorted(firsts + length - 30) - starts.searchsorted(firsts)
    best = int(firsts[held.argmax()])
    if held.max() <= 1.5 * held[0] or best < 30:
        return 0
    return text.rfind(" ", best - 30, best) + 1 or best


def _tidy(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f]+", " ", text)
