"""Arrays set aside between two passes: all that differs between memory and disk."""

from __future__ import annotations

import os
from pathlib import Path
from typing import IO

import numpy as np


class Spool:
    """Numbered one-dimensional arrays, kept in `file` if there is one and else in memory."""

    def __init__(self, file: IO[bytes] | None = None, folder: Path | None = None) -> None:
        self.folder = folder  # for any further temporary file
        self._file = file
        self._arrays: dict[int, np.ndarray] = {}
        self._places: list[tuple[int, np.dtype, int]] = []

    def put(self, values: np.ndarray) -> int:
        """Set an array aside and return its number."""
        number, position = len(self._places), 0
        if self._file is None:
            self._arrays[number] = values
        else:
            position = self._file.seek(0, os.SEEK_END)
            self._file.write(np.ascontiguousarray(values).data)
        self._places.append((position, values.dtype, len(values)))
        return number

    def get(self, number: int, start: int = 0, stop: int | None = None) -> np.ndarray:
        """An array, or part of it."""
        if self._file is None:
            return self._arrays[number][start:stop]
        position, dtype, size = self._places[number]
        self._file.seek(position + start * dtype.itemsize)
        count = (size if stop is None else min(stop, size)) - start
        return np.frombuffer(self._file.read(count * dtype.itemsize), dtype)

    def take(self, number: int) -> np.ndarray:
        """An array, for the last time."""
        values = self.get(number)
        self.release(number)
        return values

    def release(self, number: int) -> None:
        """Let go of an array that will not be asked for again."""
        self._arrays.pop(number, None)
