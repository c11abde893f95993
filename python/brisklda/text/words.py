"""What a word is: where it starts and ends in a text, and its one spelling."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, chain, repeat
from typing import Any

from brisklda.optional import need
from brisklda.text.memo import Memo

# A span is (start, end, word): the word as it is counted, and where it stood in the raw text.
Span = tuple[int, int, str]

_LETTERS = r"[\p{L}\p{Nd}][\p{L}\p{M}\p{Nd}]*+"
_INVISIBLE_JOINERS = r"\u00ad\u200c\u200d\u2060"
_WORD = rf"{_LETTERS}(?:[{_INVISIBLE_JOINERS}]++[\p{{L}}\p{{M}}\p{{Nd}}]++)*+"
# An apostrophe ends a word (l'état, nation's), except in "don't" and in Ukrainian.
_WITH_NOT = rf"{_WORD}(?:(?<=[nN])['’][tT](?![\p{{L}}\p{{M}}\p{{Nd}}]))?"
_WITH_APOSTROPHES = rf"{_WORD}(?:['’]{_WORD})*+"
# _WITH_NOT for ASCII, where the standard library's engine is several times faster.
_ASCII_WORD = re.compile(r"([A-Za-z0-9]+(?:(?<=[nN])'[tT](?![A-Za-z0-9]))?)")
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
    parts = _words_between_gaps(text, language)
    ends = list(accumulate(map(len, parts)))
    return zip(ends[::2], ends[1::2], map(_folder(language), parts[1::2]), strict=False)


def words_and_gaps(text: str, language: str | None) -> tuple[list[str], list[str]]:
    """The words of `find_words`, and the text between each and the next."""
    parts = _words_between_gaps(text, language)
    return list(map(_folder(language), parts[1::2])), parts[2:-1:2]


@cache
def _folder(language: str | None) -> Callable[[str], str]:
    return Memo(lambda word: fold(word, language)).__getitem__


def _words_between_gaps(text: str, language: str | None) -> list[str]:
    """The whole text as gap, word, gap, ..., gap."""
    if language in ("uk", "zh") or not text.isascii():
        pattern = _compiled(f"({_WITH_APOSTROPHES if language == 'uk' else _WITH_NOT})")
    else:
        pattern = _ASCII_WORD
    parts: list[str] = pattern.split(text)
    if language != "zh":
        return parts
    finer = parts[:1]
    for run, gap in zip(parts[1::2], parts[2::2], strict=True):
        words = _segment(run)
        finer += [*chain.from_iterable(zip(words[:-1], repeat(""))), words[-1], gap]
    return finer


def _segment(run: str) -> list[str]:
    cut = _segmenter()
    # Only Chinese characters go to the segmenter, which would break up words such as "café".
    parts = _compiled(r"(\p{Han}+)|(\P{Han}+)").findall(run)
    return [word for chinese, other in parts for word in (cut(chinese) if chinese else [other])]


@cache
def _segmenter() -> Callable[[str], list[str]]:
    return need("rjieba", "zh").cut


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
