"""The fast path: each distinct piece of text between spaces is tokenised only once."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import numpy as np

Lookup = Callable[[bytes], bytes]  # from a piece to its ids, as packed 32-bit integers

_BATCH_BYTES = 1 << 16
_LEAST_BYTES = 1 << 12  # Below this, NumPy's fixed costs outweigh its speed.
_PASSAGE = re.compile(rb".{1,%d}\S*" % _BATCH_BYTES, re.DOTALL)

_SLOT_BITS = 18
_KEY_BYTES = 16
# For each length, the bits that a piece fills of the two 64-bit halves of its key.
_MASKS = np.array(
    [[256 ** min(max(n - before, 0), 8) - 1 for n in range(_KEY_BYTES + 1)] for before in (0, 8)],
    np.uint64,
)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def encode_pieces(texts: Iterable[bytes], lookup: Lookup) -> Iterator[bytes]:
    """The packed ids of each text, in which spaces are the only separators and there is no NUL."""
    table = None
    for batch, size in _batches(texts):
        if size < _LEAST_BYTES:
            yield from (b"".join(map(lookup, text.split())) for text in batch)
            continue
        table = table or _PieceTable(lookup)
        if len(batch[0]) > _BATCH_BYTES:  # A book goes in passages, which bounds the work space.
            yield b"".join(table.encode([part[0]])[0] for part in _PASSAGE.finditer(batch[0]))
        else:
            yield from table.encode(batch)


def _batches(texts: Iterable[bytes]) -> Iterator[tuple[list[bytes], int]]:
    """Lists of texts that fit a batch, or of one that does not, with their sizes."""
    batch: list[bytes] = []
    size = 0
    for text in texts:
        if batch and size + len(text) > _BATCH_BYTES:
            yield batch, size
            batch, size = [], 0
        batch.append(text)
        size += len(text) + 1
    yield batch, size


class _PieceTable:
    """A cache in front of `lookup`, searched for a whole batch at once.

    A slot holds the very bytes of one short piece, its number of words, 0 or 1, and its id.
    """

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._heads, self._tails = np.zeros((2, 1 << _SLOT_BITS), np.uint64)
        self._ids = np.zeros(1 << _SLOT_BITS, np.int32)
        self._counts = np.zeros(1 << _SLOT_BITS, np.uint8)

    def encode(self, texts: list[bytes]) -> list[bytes]:
        data = b" ".join([b"", *texts, b" " * _KEY_BYTES])
        filled = np.frombuffer(data, np.uint8) != ord(" ")
        edges = np.flatnonzero(filled[1:] != filled[:-1]) + 1
        starts, sizes = edges[::2].copy(), edges[1::2] - edges[::2]
        eights = np.ndarray(len(data) - 8, "<u8", data, strides=1)  # at every byte
        heads = eights[starts] & _MASKS[0].take(sizes, mode="clip")
        tails = eights[starts + 8] & _MASKS[1].take(sizes, mode="clip")
        slots = ((heads + tails * _MIXER) * _MIXER >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
        others = (self._heads.take(slots) != heads) | (self._tails.take(slots) != tails)
        missed = np.flatnonzero(others | (sizes > _KEY_BYTES))

        bounds = zip(starts[missed].tolist(), (starts + sizes)[missed].tolist(), strict=True)
        found = [self._lookup(data[start:end]) for start, end in bounds]
        n_found = np.fromiter(map(len, found), np.intp, len(found)) // 4
        counts = self._counts.take(slots).astype(np.intp)
        counts[missed] = n_found
        tokens, offsets = self._ids.take(slots).repeat(counts), np.r_[0, counts.cumsum()]
        shifts = (offsets[missed + 1] - n_found.cumsum()).repeat(n_found)
        tokens[shifts + np.arange(len(shifts))] = np.frombuffer(b"".join(found), np.int32)

        new = missed[(n_found < 2) & (sizes[missed] <= _KEY_BYTES)]
        free, first = np.unique(slots[new], return_index=True)
        new = new[first]
        self._heads[free], self._tails[free], self._counts[free] = (
            heads[new],
            tails[new],
            counts[new],
        )
        self._ids[free] = np.append(tokens, np.int32(0))[offsets[new]]

        ends = np.cumsum([0, *(len(text) + 1 for text in texts)])
        packed = tokens.tobytes()
        return [packed[a:b] for a, b in pairwise((4 * offsets[starts.searchsorted(ends)]).tolist())]
