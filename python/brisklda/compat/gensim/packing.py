"""Python values as JSON and arrays, and back, without running any code that a file names."""

from __future__ import annotations

from array import array
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from gensim.corpora import Dictionary, HashDictionary
from gensim.utils import FakeDict

_OBJECTS = {kind.__name__: kind for kind in (Dictionary, HashDictionary, FakeDict)}
_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set)}
_NUMBERS, _WORDS = "gensim.numbers", "gensim.words"
_MANY = 100  # items of a dictionary, from which they go into the arrays


class Packing:
    """JSON's own scalars stay as they are, and all else is a list that starts with its kind.

    Most of a model's attributes are its dictionary's words and counts, which JSON is slow for.
    They go into two arrays, and the list holds their place there. A dictionary has the model's
    `vocabulary` twice over, and gets those same strings back.
    """

    def __init__(self, arrays: dict[str, np.ndarray], vocabulary: Sequence[str] = ()) -> None:
        self._vocabulary, self._joined = vocabulary, "\0".join(vocabulary)
        self._numbers = array("q", bytes(arrays.get(_NUMBERS, np.zeros(0)).data))
        self._words = bytearray(arrays.get(_WORDS, np.zeros(0)).data)
        self._unread = len(self._numbers) + len(self._words)

    def arrays(self) -> dict[str, np.ndarray]:
        """What the packed values refer to."""
        numbers = np.frombuffer(self._numbers, np.int64)
        return {_NUMBERS: numbers, _WORDS: np.frombuffer(self._words, np.uint8)}

    def pack(self, value: Any) -> Any:
        """Raises TypeError for anything but plain data."""
        kind = type(value).__name__
        if value is None or isinstance(value, (str, int, float)):
            return value
        if isinstance(value, (np.ndarray, np.generic)) and value.dtype.kind in "biuf":
            return ["array", value.dtype.name, value.tolist()]
        if isinstance(value, (np.dtype, type)) and np.dtype(value).kind == "f":
            return ["dtype", np.dtype(value).name]
        if isinstance(value, np.random.RandomState):
            return ["RandomState", self.pack(value.get_state())]
        if type(value) is _COLLECTIONS.get(kind):
            return [kind, list(map(self.pack, value))]
        if type(value) is _OBJECTS.get(kind):
            state = dict(vars(value))
            if "myhash" in state and state["myhash"] is HashDictionary().myhash:
                del state["myhash"]
            return [kind, self.pack(state)]
        if isinstance(value, dict):
            return ["dict", self._pack_items(list(value)), self._pack_items(list(value.values()))]
        raise TypeError(f"a model file holds plain data, and not a {kind}")

    def _pack_items(self, items: list[Any]) -> Any:
        kinds = set(map(type, items)) if len(items) >= _MANY else set()
        with suppress(OverflowError, UnicodeError):
            if kinds == {int}:
                self._numbers.fromlist(items)
                return ["numbers", len(self._numbers) - len(items), len(self._numbers)]
            if kinds == {str} and (text := "\0".join(items).encode()).count(0) < len(items):
                self._words += text
                return ["words", len(self._words) - len(text), len(self._words)]
        return self.pack(items)

    def unpack(self, value: Any) -> Any:
        """Raises ValueError or TypeError for what `pack` cannot have made."""
        match value:
            case ["array", dtype, items] if np.dtype(dtype).kind in "biuf":
                return np.array(items, dtype)[()]
            case ["dtype", name]:
                return np.dtype(name).type
            case ["RandomState", state]:
                generator = np.random.RandomState()
                generator.set_state(_checked_state(self.unpack(state)))
                return generator
            case ["numbers", start, stop]:
                return self._once(self._numbers[start:stop]).tolist()
            case ["words", start, stop]:
                text = self._once(self._words[start:stop]).decode()
                known = text == self._joined and text.count("\0") == len(self._vocabulary) - 1
                return list(self._vocabulary) if known else text.split("\0")
            case ["dict", keys, items]:
                return dict(zip(self.unpack(keys), self.unpack(items), strict=True))
            case [kind, items] if kind in _COLLECTIONS:
                return _COLLECTIONS[kind](map(self.unpack, items))
            case [kind, state] if kind in _OBJECTS:
                result = FakeDict(0) if kind == "FakeDict" else _OBJECTS[kind]()
                vars(result).update(self.unpack(state))
                return result
            case list() | dict():
                raise ValueError("an attribute of an unknown kind")
        return value

    def _once(self, part: Collection[int]) -> Any:
        """A small file could otherwise name one long stretch many times."""
        self._unread -= len(part)
        if self._unread < 0:
            raise ValueError("the dictionary's arrays")
        return part


def _checked_state(state: tuple[Any, ...]) -> Any:
    """NumPy trusts the position that it is given, and would read outside its key."""
    _, key, position, _, _ = state
    if len(key) != 624 or not 0 <= position <= 624:
        raise ValueError("the random state")
    return state
