"""A corpus on its way to memory or to disk, a chunk of whole documents at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from brisklda import _core
from brisklda.resources import require_memory
from brisklda.text import Tokenizer

LIMIT = 2**31 - 1  # The most tokens in a document, tokens of one word, and words.
CHUNK_TOKENS = 1 << 18


class Chunk(NamedTuple):
    """Consecutive documents: their word ids end to end, and how many each has."""

    tokens: np.ndarray
    lengths: np.ndarray


@dataclass
class Stream:
    """Chunks that can be read once, and all else that a corpus knows."""

    chunks: Iterable[Chunk]
    n_documents: int
    n_tokens: int
    vocabulary: Sequence[str]
    ordered: bool = True
    named: bool = True
    tokenizer: Tokenizer | None = None
    n_unknown: int = 0
    notes: list[str] = field(default_factory=list)

    def collect(self) -> dict[str, Any]:
        """Gather the chunks in memory, as arguments for Corpus."""
        require_memory(
            4 * self.n_tokens + 8 * self.n_documents,
            f"a corpus of {self.n_tokens:,} tokens (brisklda prepare keeps one on disk instead)",
        )
        tokens = np.empty(self.n_tokens, np.int32)
        offsets = np.zeros(self.n_documents + 1, np.int64)
        token = document = 0
        for chunk in self.chunks:
            tokens[token : token + len(chunk.tokens)] = chunk.tokens
            offsets[document + 1 : document + 1 + len(chunk.lengths)] = chunk.lengths
            token += len(chunk.tokens)
            document += len(chunk.lengths)
        return {
            "tokens": tokens,
            "offsets": offsets.cumsum(out=offsets),
            "vocabulary": self.vocabulary,
            "ordered": self.ordered,
            "named": self.named,
            "tokenizer": self.tokenizer,
            "n_unknown": self.n_unknown,
            "notes": self.notes,
        }


def document_ranges(offsets: np.ndarray, size: int = CHUNK_TOKENS) -> Iterator[tuple[int, int]]:
    """Cut documents into ranges of at most `size` tokens, or of one longer document."""
    start, n_documents = 0, len(offsets) - 1
    while start < n_documents:
        window = offsets[start : start + size + 1]
        end = min(int(window[0]) + size, int(window[-1]))
        stop = start + max(1, int(window.searchsorted(window.dtype.type(end), "right")) - 1)
        yield start, stop
        start = stop


def segment_sums(values: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The sum of each run of `values`, where runs have these lengths and may be empty."""
    sums = np.zeros(len(lengths), np.int64)
    filled = lengths > 0
    if len(values):
        sums[filled] = np.add.reduceat(values, (lengths.cumsum() - lengths)[filled], dtype=np.int64)
    return sums


def drop_unknown(chunk: Chunk) -> Chunk:
    """The chunk without its tokens of id -1."""
    known = chunk.tokens >= 0
    if known.all():
        return chunk
    return Chunk(chunk.tokens[known], segment_sums(known, chunk.lengths))


def renumber(chunks: Iterable[Chunk], new_ids: np.ndarray) -> Iterator[Chunk]:
    """Give each word its new id; words whose new id is -1 go."""
    for tokens, lengths in chunks:
        yield drop_unknown(Chunk(new_ids.take(tokens), lengths))


def add_counts(totals: np.ndarray, tokens: np.ndarray) -> None:
    """Add each token to its word's total, in parts, so that Ctrl-C is prompt."""
    for start in range(0, len(tokens), CHUNK_TOKENS):
        _core.count_words(tokens[start : start + CHUNK_TOKENS], totals)


def check_word_totals(totals: np.ndarray, vocabulary: Sequence[str]) -> None:
    """Refuse a word too frequent for the sampler's 32-bit counts."""
    if len(totals) and totals.max() > LIMIT:
        word = int(totals.argmax())
        raise ValueError(
            f"the word {vocabulary[word]!r} occurs {int(totals[word]):,} times; "
            f"the limit for one word is {LIMIT:,}"
        )


def check_lengths(lengths: np.ndarray, first_document: int = 0) -> None:
    """Refuse a document too long for the sampler's 32-bit counts."""
    if len(lengths) and lengths.max() > LIMIT:
        row = int(lengths.argmax())
        raise ValueError(
            f"document {first_document + row} has {int(lengths[row]):,} tokens; "
            f"the limit for one document is {LIMIT:,}"
        )


def check_offsets(offsets: np.ndarray, n_tokens: int) -> None:
    """Refuse offsets that do not cut `n_tokens` tokens into documents."""
    if len(offsets) == 0 or offsets[0] != 0 or offsets[-1] != n_tokens:
        raise ValueError(f"offsets must run from 0 to the number of tokens, {n_tokens:,}")
    for start in range(0, len(offsets) - 1, CHUNK_TOKENS):
        part = offsets[start : start + CHUNK_TOKENS + 1]
        if (part[1:] < part[:-1]).any():
            raise ValueError("offsets must never decrease")
        if n_tokens > LIMIT:
            check_lengths(np.diff(part), start)


def frozen(values: Any, dtype: type, name: str) -> np.ndarray:
    """A read-only, contiguous view, copied only if the type or the layout is another."""
    values = np.asarray(values)
    if values.ndim != 1 or (values.size and values.dtype.kind not in "iu"):
        raise TypeError(f"{name} must be a one-dimensional array of integers")
    result: np.ndarray = np.ascontiguousarray(values, dtype).view()
    if result.dtype != values.dtype and (result != values).any():
        raise ValueError(f"{name} must fit in {np.dtype(dtype)}")
    result.flags.writeable = False
    return result
