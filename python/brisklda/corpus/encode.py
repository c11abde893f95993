"""From texts or lists of words to chunks of word ids."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from brisklda import _core
from brisklda.corpus.matrix import is_frame, is_sparse
from brisklda.corpus.stream import CHUNK_TOKENS, Chunk, check_lengths


class GrowingIndex(dict[str, int]):
    """Gives each new word the next id."""

    def __missing__(self, word: str) -> int:
        if not isinstance(word, str):
            raise TypeError(f"{word!r} is not a string")
        self[str(word)] = number = len(self)
        return number


def is_missing(value: Any) -> bool:
    """Whether this is None, NaN or one of pandas' missing values."""
    if isinstance(value, Real):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def check_collection(documents: Any) -> None:
    """Refuse the things that can be iterated but are not a collection of documents."""
    if isinstance(documents, (str, bytes, os.PathLike)):
        raise TypeError(
            "expected a list of documents, not one string or path; "
            "pass [text] for one document, or Corpus.read(path) for a file"
        )
    if is_frame(documents):
        raise TypeError("expected a list of documents, not a table; pass one column: frame[name]")
    if isinstance(documents, Mapping):
        raise TypeError("expected a list of documents, not a mapping; pass its .values()")
    if isinstance(documents, (set, frozenset)):
        raise TypeError("expected a list of documents, not a set, whose order is not repeatable")
    if is_sparse(documents):
        raise TypeError("expected a list of documents, not a matrix; use Corpus.from_matrix")
    if not isinstance(documents, Iterable):
        raise TypeError(f"expected a list of documents, not {type(documents).__name__}")


def checked_texts(texts: Iterable[Any]) -> Iterator[str]:
    """The texts, with a missing one as an empty string."""
    for row, text in enumerate(texts):
        if isinstance(text, str):
            yield text
        elif is_missing(text):
            yield ""
        else:
            hint = "; decode it first" if isinstance(text, bytes) else ""
            raise TypeError(f"texts must be strings, but document {row} is {text!r:.60}{hint}")


def encode_word_lists(
    documents: Iterable[Any],
    index: dict[str, int],
    refine: Callable[[Iterable[str]], Iterable[str]],
) -> Iterator[bytes]:
    """Each document's ids as packed 32-bit integers; -1 for a word that a plain `index` lacks."""
    for row, words in enumerate(documents):
        if type(words) is not list:
            if is_missing(words):
                words = []
            elif isinstance(words, (str, bytes, Mapping, set, frozenset)):
                raise _not_words(row, words)
        try:
            yield _core.word_ids(index, tuple(refine(words)))
        except TypeError:
            raise _not_words(row, words) from None


def _not_words(row: int, words: Any) -> TypeError:
    hint = "; for raw texts, use Corpus.from_texts" if isinstance(words, str) else ""
    return TypeError(f"document {row} must be a list of strings, but is {words!r:.60}{hint}")


def into_chunks(documents: Iterable[bytes]) -> Iterator[Chunk]:
    """Gather documents of packed ids into chunks."""
    batch: list[bytes] = []
    size = first = 0
    for document in documents:
        batch.append(document)
        size += len(document) + 16  # Empty documents fill a chunk too.
        if size >= 4 * CHUNK_TOKENS:
            yield _chunk(batch, first)
            batch, size, first = [], 0, first + len(batch)
    if batch:
        yield _chunk(batch, first)


def _chunk(batch: list[bytes], first_document: int) -> Chunk:
    lengths = np.fromiter(map(len, batch), np.int64, len(batch)) // 4
    check_lengths(lengths, first_document)
    return Chunk(np.frombuffer(b"".join(batch), np.int32), lengths)
