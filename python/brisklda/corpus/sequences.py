"""Sequences whose items are made only when asked for."""

from __future__ import annotations

import operator
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

Rows = range | np.ndarray


class LazySequence(Sequence[Any]):
    """Reads, compares and prints as a list does."""

    @abstractmethod
    def item(self, position: int) -> Any:
        """The item at a position that is known to be in range."""

    def __getitem__(self, key: Any) -> Any:
        positions = range(len(self))[key]
        if isinstance(positions, range):
            return [self.item(position) for position in positions]
        return self.item(positions)

    def __iter__(self) -> Iterator[Any]:
        return map(self.item, range(len(self)))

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


def select(values: Sequence[Any], rows: Rows) -> Sequence[Any]:
    """The values at these rows, without loading any that are not loaded yet."""
    if isinstance(values, range) and isinstance(rows, range) and rows.step == 1:
        return values[rows.start : rows.stop]
    selection = _Selection(values, rows)
    return list(selection) if isinstance(values, list) else selection
