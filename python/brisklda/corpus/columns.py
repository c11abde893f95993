"""Ids and metadata: gathered from a file's rows, and kept on disk as blocks of JSON."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from brisklda.corpus.encode import is_missing
from brisklda.corpus.sequences import LazySequence
from brisklda.corpus.spool import Spool
from brisklda.formats.columns import Record

BLOCK_VALUES = 1024
MAX_COLUMNS = 16_384


def encode_block(values: Sequence[Any]) -> bytes:
    """A JSON list. What JSON has no type for, such as a date, becomes text."""
    return json.dumps(list(values), default=_plain, separators=(",", ":")).encode()


def _plain(value: Any) -> Any:
    if isinstance(value, (np.number, np.bool_, np.ndarray)):
        return value.tolist()
    return None if is_missing(value) else str(value)


class StoredColumn(LazySequence):
    """Values that are loaded a block at a time."""

    def __init__(self, size: int, load: Callable[[int], list[Any]]) -> None:
        self._size, self._load = size, load
        self._latest: tuple[int, list[Any]] = -1, []

    def __len__(self) -> int:
        return self._size

    def item(self, position: int) -> Any:
        block, place = divmod(position, BLOCK_VALUES)
        latest = self._latest  # Read once, since another thread may replace it.
        if latest[0] != block:
            latest = self._latest = block, self._load(block)
        return latest[1][place]

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(map(self._load, range(-(-self._size // BLOCK_VALUES))))

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


class ColumnGatherer:
    """Turns records into columns: lists, or blocks in `spool`. A missing cell is None."""

    def __init__(self, spool: Spool | None) -> None:
        self._spool = spool
        self._batch: list[Record] = []
        self._size = 0
        self._blocks: dict[str, dict[int, Any]] = {}

    def add(self, record: Record) -> None:
        """Take the next document's cells."""
        self._batch.append(record)
        if len(self._batch) == BLOCK_VALUES:
            self._flush()

    def columns(self) -> dict[str, Sequence[Any]]:
        """The columns, once every record is in."""
        self._flush()
        stored = {name: self._column(blocks) for name, blocks in self._blocks.items()}
        return {name: values if self._spool else list(values) for name, values in stored.items()}

    def _flush(self) -> None:
        for name in dict.fromkeys(chain.from_iterable(self._batch)):
            block: Any = [record.get(name) for record in self._batch]
            if self._spool:
                block = self._spool.put(np.frombuffer(encode_block(block), np.uint8))
            self._blocks.setdefault(name, {})[self._size // BLOCK_VALUES] = block
            if len(self._blocks) > MAX_COLUMNS:
                raise ValueError(f"it has more than {MAX_COLUMNS:,} columns, which is the limit")
        self._size += len(self._batch)
        self._batch = []

    def _column(self, blocks: dict[int, Any]) -> StoredColumn:
        def load(number: int) -> list[Any]:
            if number not in blocks:
                return [None] * min(BLOCK_VALUES, self._size - number * BLOCK_VALUES)
            block = blocks[number]
            return json.loads(self._spool.get(block).tobytes()) if self._spool else block

        return StoredColumn(self._size, load)
