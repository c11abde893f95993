"""A cache whose hits run no Python code."""

from __future__ import annotations

from collections.abc import Callable

_LONGEST_KEY = 32


class Memo[Key: (str, bytes), Value](dict[Key, Value]):
    """A function's results for short strings. When it is full it starts again."""

    __slots__ = "_compute", "_size"

    def __init__(self, compute: Callable[[Key], Value], size: int = 1 << 15) -> None:
        self._compute: Callable[[Key], Value] = compute
        self._size = size

    def __missing__(self, key: Key) -> Value:
        result = self._compute(key)
        if len(key) <= _LONGEST_KEY:
            if len(self) >= self._size:
                self.clear()
            self[key] = result
        return result
