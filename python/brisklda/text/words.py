"""What a word is: where it starts and ends in a text, and its one spelling."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any

from brisklda.optional import need

# A span is (start, end, word): the word as it is counted, and where it stood in the raw text.
Span = tuple[int, int, str]

_LETTERS = r"[\p{L}\p{Nd}][\p{L}\p{M}\p{Nd}]*+"
_INVISIBLE_JOINERS = r"\u00ad\u200c\u200d\u2060"
_WORD = rf"{_LETTERS}(?:[{_INVISIBLE_JOINERS}]++[\p{{L}}\p{{M}}\p{{Nd}}]++)*+"
# An apostrophe ends a word (l'état, nation's), except in "don't" and in Ukrainian.
_WITH_NOT = rf"{_WORD}(?:(?<=[nN])['’][tT](?![\p{{L}}\p{{M}}\p{{Nd}}]))?"
_WITH_APOSTROPHES = rf"{_WORD}(?:['’]{_WORD})*+"
# Longer than nearly any word of a script that is written without spaces.
_CHINESE_SENTENCE = r"\p{Han}{6}"
_OTHER_SENTENCE = (
    r"(?=\P{Hiragana}*+\p{Hiragana})^[\p{Han}\p{Hiragana}\p{Katakana}ー]{7}"
    r"|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{16}"
)
_SPELLING = str.maketrans({"İ": "i", "’": "'", "\u00ad": None, "\u2060": None})


@cache
def _compiled(pattern: str) -> Any:
    import regex

    return regex.compile(pattern)


def fold(word: str, language: str | None) -> str:
    """The one spelling of a word: lower case, in Unicode's form NFKC."""
    if not word.isascii():
        word = unicodedata.normalize("NFKC", word).translate(_SPELLING)
    if language == "tr":
        word = word.replace("I", "ı")
    return word.lower()


def is_noise(word: str) -> bool:
    """Whether this is a number or a lone letter. A lone character such as 葱 is a word."""
    return word.isdecimal() or (len(word) == 1 and word.islower())


def is_sentence(word: str, language: str | None) -> bool:
    """Whether this is a run of several words in a script that puts no spaces between them."""
    if word.isascii():
        return False
    pattern = _OTHER_SENTENCE if language == "zh" else f"{_CHINESE_SENTENCE}|{_OTHER_SENTENCE}"
    return _compiled(pattern).search(word) is not None


def find_words(text: str, language: str | None) -> Iterator[Span]:
    """Every word of a text, folded, with numbers and stop words still among them."""
    pattern = _compiled(_WITH_APOSTROPHES if language == "uk" else _WITH_NOT)
    for match in pattern.finditer(text):
        start, end = match.span()
        run = match[0]
        if language == "zh" and not run.isascii():
            yield from _segment(run, start)
        else:
            yield start, end, fold(run, language)


def _segment(run: str, start: int) -> Iterator[Span]:
    cut = need("rjieba", "zh").cut
    # Only Chinese characters go to the segmenter, which would break up words such as "café".
    for part in _compiled(r"(\p{Han}+)|\P{Han}+").finditer(run):
        for word in cut(part[0]) if part[1] else [part[0]]:
            yield start, start + len(word), fold(word, "zh")
            start += len(word)


def ascii_table(language: str | None) -> bytes:
    """A table for bytes.translate that lowers ASCII letters and blanks ASCII punctuation.

    It never moves a word boundary, so splitting its result at spaces and running `find_words`
    on each piece gives the words of the whole text.
    """
    kept = "'I" if language == "tr" else "'"
    characters = (
        c if c in kept else c.lower() if c.isalnum() else " " for c in map(chr, range(128))
    )
    return "".join(characters).encode() + bytes(range(128, 256))
