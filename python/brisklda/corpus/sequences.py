"""Sequences whose items are made only when asked for."""

from __future__ import annotations

import operator
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

Rows = range | np.ndarray

_BATCH = 1 << 16


class LazySequence(Sequence[Any]):
    """Reads, compares and prints as a list does."""

    @abstractmethod
    def item(self, position: int) -> Any:
        """The item at a position that is known to be in range."""

    def items(self, positions: range) -> list[Any]:
        """The items at positions that are known to be in range."""
        return list(map(self.item, positions))

    def __getitem__(self, key: Any) -> Any:
        positions = range(len(self))[key]
        if isinstance(positions, range):
            return self.items(positions)
        return self.item(positions)

    def __iter__(self) -> Iterator[Any]:
        for start in range(0, len(self), _BATCH):
            yield from self[start : start + _BATCH]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __repr__(self) -> str:
        return repr(self[:]) if len(self) <= 6 else f"{repr(self[:6])[:-1]}, ...]"


class Numbered(LazySequence):
    """The vocabulary of a bare matrix: "0", "1", and so on."""

    def __init__(self, size: int) -> None:
        self._size = size

    def __len__(self) -> int:
        return self._size

    def item(self, position: int) -> str:
        return str(position)


class _Selection(LazySequence):
    def __init__(self, values: Sequence[Any], rows: Rows) -> None:
        self._values, self._rows = values, rows

    def __len__(self) -> int:
        return len(self._rows)

    def item(self, position: int) -> Any:
        return self._values[int(self._rows[position])]

    def items(self, positions: range) -> list[Any]:
        rows = [int(self._rows[position]) for position in positions]
        found = {row: self._values[row] for row in sorted(rows)}  # On disk, order saves loads.
        return [found[row] for row in rows]


def select(values: Sequence[Any], rows: Rows) -> Sequence[Any]:
    """The values at these rows, without loading any that are not loaded yet."""
    if isinstance(values, range) and isinstance(rows, range) and rows.step == 1:
        return values[rows.start : rows.stop]
    if isinstance(values, list):
        return [values[row] for row in (rows if isinstance(rows, range) else rows.tolist())]
    return _Selection(values, rows)


def checked_column(values: Any, name: str, size: int) -> Sequence[Any]:
    """A value for each of `size` documents, as a list unless they are lazy."""
    if isinstance(values, (str, bytes)) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must have a value for each document, not be {values!r:.60}")
    if not isinstance(values, (range, LazySequence)):
        values = values.tolist() if hasattr(values, "tolist") else list(values)
    if len(values) != size:
        raise ValueError(f"{name} has {len(values):,} values for {size:,} documents")
    return values
