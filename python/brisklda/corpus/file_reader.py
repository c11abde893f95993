"""Mapping a ``.bldc`` file. Each part is checked before its first use, and not sooner."""

from __future__ import annotations

import json
import mmap
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from brisklda.corpus.columns import BLOCK_VALUES, StoredColumn
from brisklda.corpus.file_writer import ALIGNMENT, BLOCK_TOKENS, HEADER, MAGIC, VERSION
from brisklda.corpus.origin import Origin
from brisklda.corpus.sequences import Numbered, Rows
from brisklda.corpus.stream import add_counts, check_offsets, check_word_totals
from brisklda.text import Tokenizer

# A file of up to this many bytes is checked whole as it is opened.
_CHECKED_AT_ONCE = 1 << 26


def is_corpus_file(path: str | os.PathLike[str]) -> bool:
    """Whether the name or the first bytes are those of a corpus file."""
    if not Path(path).is_file():
        return False
    with open(path, "rb") as file:
        return Path(path).suffix.lower() == ".bldc" or file.read(len(MAGIC)) == MAGIC


class MappedFile:
    """`arguments` are those of `Corpus`, and `counts` has each word's number of tokens."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = path
        self._sound = False
        self._column_indexes: list[np.ndarray] = []
        with open(path, "rb") as file:
            place = self._description_place(file.read(ALIGNMENT), os.fstat(file.fileno()).st_size)
            self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        with self._reporting():
            self._describe(json.loads(self._part(place, "u1", "description").tobytes()))
        if len(self._map) <= _CHECKED_AT_ONCE:
            self.check_share(0, 1)

    def check_documents(self, rows: Rows) -> None:
        """Check the blocks of tokens that these documents lie in."""
        if self._sound:
            return
        if isinstance(rows, range):
            starts, ends = self._offsets[[rows.start]], self._offsets[[rows.start + len(rows)]]
        else:
            starts, ends = self._offsets[rows], self._offsets[rows + 1]
        spans = np.unique([starts // BLOCK_TOKENS, -(-ends // BLOCK_TOKENS)], axis=1)
        with self._reporting():
            for block in sorted({block for span in spans.T.tolist() for block in range(*span)}):
                if not self._checked[block]:
                    self._checked_block(block)
                    self._release()

    def check_share(self, share: int, n_shares: int) -> None:
        """Check one of `n_shares` equal parts of the file; the whole is also counted again."""
        if self._sound:
            return
        n_blocks, counts = len(self._checked), np.zeros_like(self.counts)
        with self._reporting():
            for block in range(n_blocks * share // n_shares, n_blocks * (share + 1) // n_shares):
                tokens = self._checked_block(block)
                if n_shares == 1:
                    add_counts(counts, tokens)
                self._release()
            for index in self._column_indexes:
                for place in index[share::n_shares].tolist():
                    self._part(place, "u1", "columns")
                    self._release()
            if n_shares == 1:
                _require((counts == self.counts).all(), "its word counts do not match its tokens")
                self._sound = True

    def _checked_block(self, block: int) -> np.ndarray:
        tokens = self._tokens[block * BLOCK_TOKENS : (block + 1) * BLOCK_TOKENS]
        if not self._checked[block]:
            intact = zlib.crc32(tokens.data) == self._checksums[block]
            _require(intact, "its tokens fail their checksum")
            _require(tokens.view("<u4").max() < len(self.counts), "it has a word id out of range")
            self._checked[block] = True
        return tokens

    def _release(self) -> None:
        """Give up the pages that have been touched. They come back from the file when needed."""
        if hasattr(mmap, "MADV_DONTNEED"):
            self._map.madvise(mmap.MADV_DONTNEED)

    def _description_place(self, start: bytes, size: int) -> Sequence[int]:
        if not MAGIC.startswith(start[: len(MAGIC)]):
            raise ValueError(f"{self._path} is not a brisklda corpus file, or its start is damaged")
        if size < ALIGNMENT:
            raise ValueError(f"{self._path} is truncated: it has only {size} bytes")
        _, version, checksum, begin, length = HEADER.unpack_from(start)
        with self._reporting():
            stated = int.from_bytes(start[HEADER.size :], "little")
            _require(zlib.crc32(start[: HEADER.size]) == stated, "its header fails its checksum")
            _require(version > VERSION or size <= begin + length, "it has bytes after its end")
        if version > VERSION:
            raise ValueError(
                f"{self._path} is from a newer release of brisklda (format {version}; this one "
                f"reads up to {VERSION}); upgrade brisklda to open it"
            )
        if size < begin + length:
            raise ValueError(
                f"{self._path} is truncated: it has {size:,} of its {begin + length:,} bytes"
            )
        return begin, length, checksum

    def _describe(self, about: dict[str, Any]) -> None:
        sizes = [about[name] for name in ("n_documents", "n_tokens", "n_words", "n_unknown")]
        _require(all(type(size) is int and size >= 0 for size in sizes), "its sizes are not counts")
        n_documents, n_tokens, n_words, n_unknown = sizes
        self._tokens = np.frombuffer(self._map, "<i4", n_tokens, ALIGNMENT)
        self._offsets = self._part(about["offsets"], "<i8", "offsets", n_documents + 1)
        self.counts = self._part(about["word_counts"], "<i8", "word counts", n_words)
        n_blocks = -(-n_tokens // BLOCK_TOKENS)
        self._checksums = self._part(about["checksums"], "<u4", "checksums", n_blocks)
        self._checked = np.zeros(n_blocks, bool)
        words = about["vocabulary"]
        if words is not None:
            listed = type(words) is list and set(map(type, words)) <= {str}
            _require(listed and len(set(words)) == len(words) == n_words, "its words do not fit")
        vocabulary = Numbered(n_words) if words is None else words
        check_offsets(self._offsets, n_tokens)
        check_word_totals(self.counts, vocabulary)
        total = self.counts.sum() if self.counts.min(initial=0) == 0 else -1
        _require(total == n_tokens, "its word counts do not match its tokens")
        tokenizer, ids, origin = about["tokenizer"], about["ids"], about["origin"]
        folder = Path(self._path).resolve().parent
        self.origin = None if origin is None else Origin.from_settings(origin, folder, n_documents)
        self.arguments: dict[str, Any] = {
            "tokens": self._tokens,
            "offsets": self._offsets,
            "vocabulary": vocabulary,
            "ordered": bool(about["ordered"]),
            "tokenizer": None if tokenizer is None else Tokenizer.from_settings(tokenizer),
            "ids": None if ids is None else self._column(ids, n_documents, as_ids=True),
            "metadata": {k: self._column(v, n_documents) for k, v in about["metadata"].items()},
            "n_unknown": n_unknown,
            "notes": list(map(str, about["notes"])),
        }

    def _part(self, place: Sequence[int], dtype: str, name: str, count: int = -1) -> np.ndarray:
        start, size, checksum = place
        inside = (
            start >= ALIGNMENT and start % ALIGNMENT == 0 and 0 <= size <= len(self._map) - start
        )
        _require(inside, f"the place of its {name} is wrong")
        values = np.frombuffer(self._map, "u1", size, start).view(dtype)
        _require(count in (-1, len(values)), f"the size of its {name} is wrong")
        _require(zlib.crc32(values.data) == checksum, f"the checksum of its {name} does not match")
        return values

    def _column(self, place: Sequence[int], size: int, as_ids: bool = False) -> StoredColumn:
        index = self._part(place, "<i8", "columns", 3 * -(-size // BLOCK_VALUES)).reshape(-1, 3)

        def load(block: int) -> list[Any]:
            with self._reporting():
                values = json.loads(self._part(index[block].tolist(), "u1", "columns").tobytes())
                due = min(BLOCK_VALUES, size - block * BLOCK_VALUES)
                _require(type(values) is list and len(values) == due, "a column has another length")
            return [tuple(v) if type(v) is list else v for v in values] if as_ids else values

        self._column_indexes.append(index)
        return StoredColumn(size, load)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Report contents that make no sense as damage to the file."""
        try:
            yield
        except (
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            OverflowError,
            RecursionError,
        ) as e:
            raise ValueError(f"{self._path} is damaged: {e}") from None


def _require(holds: Any, fault: str) -> None:
    if not holds:
        raise ValueError(fault)
