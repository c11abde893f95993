"""An adapter's attributes as JSON inside the native model file, so that loading runs no code."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from gensim.corpora import Dictionary, HashDictionary
from gensim.utils import FakeDict

from brisklda.fitted import Fitted
from brisklda.model import LDA
from brisklda.storage import container, model_file
from brisklda.storage.container import Path

_OBJECTS = {kind.__name__: kind for kind in (Dictionary, HashDictionary, FakeDict)}
_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set)}


def write(path: Path, model: LDA, kind: str, attributes: dict[str, Any]) -> None:
    """Save the model, with an adapter's class name and attributes."""
    packed = {}
    for name, value in attributes.items():
        try:
            packed[name] = _pack(value)
        except TypeError as error:
            raise TypeError(f"cannot save {name}: {error}; pass ignore=[{name!r}]") from None
    settings = {name: getattr(model, name) for name in model_file.SETTINGS}
    with model.reading() as fitted:
        adapter = {"kind": kind, "attributes": packed}
        container.write(
            path, model_file.to_arrays(fitted.snapshot(), settings=settings, gensim=adapter)
        )


def read(path: Path) -> tuple[LDA, str, dict[str, Any]]:
    """What `write` was given."""
    with open(path, "rb") as file:
        start = file.read(9)
    if start[:1] == b"\x80" and start[8:] != b"{":
        raise ValueError(f"{path} is a pickle; if gensim saved it, only gensim can load it")
    arrays = container.read(path)
    with model_file.checking(path):
        snapshot, about = model_file.from_arrays(arrays)
    if "gensim" not in about:
        raise ValueError(f"{path} holds a native model; open it with brisklda.load")
    with model_file.checking(path):
        settings = {name: about["settings"][name] for name in model_file.SETTINGS}
        packed = dict(about["gensim"]["attributes"])
        attributes = {name: _unpack(value) for name, value in packed.items()}
        kind = str(about["gensim"]["kind"])
    model = LDA(**settings, random_state=snapshot.recipe.seed, progress=False)
    model._fitted = Fitted.of(snapshot)
    return model, kind, attributes


def _pack(value: Any) -> Any:
    """JSON's own scalars stay as they are, and all else is a list that starts with its kind."""
    kind = type(value).__name__
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, (np.ndarray, np.generic)) and value.dtype.kind in "biuf":
        return ["array", value.dtype.name, value.tolist()]
    if isinstance(value, (np.dtype, type)) and np.dtype(value).kind == "f":
        return ["dtype", np.dtype(value).name]
    if isinstance(value, np.random.RandomState):
        return ["RandomState", _pack(value.get_state())]
    if type(value) is _COLLECTIONS.get(kind):
        return [kind, _each(_pack, value)]
    if type(value) is _OBJECTS.get(kind):
        state = dict(vars(value))
        if "myhash" in state and state["myhash"] is HashDictionary().myhash:
            del state["myhash"]
        return [kind, _pack(state)]
    if isinstance(value, dict):
        return ["dict", _each(_pack, value), _each(_pack, value.values())]
    raise TypeError(f"a model file holds plain data, and not a {kind}")


def _unpack(value: Any) -> Any:
    match value:
        case ["array", dtype, items] if np.dtype(dtype).kind in "biuf":
            return np.array(items, dtype)[()]
        case ["dtype", name]:
            return np.dtype(name).type
        case ["RandomState", state]:
            generator = np.random.RandomState()
            generator.set_state(_checked_state(_unpack(state)))
            return generator
        case ["dict", keys, items]:
            return dict(zip(_each(_unpack, keys), _each(_unpack, items), strict=True))
        case [kind, items] if kind in _COLLECTIONS:
            return _COLLECTIONS[kind](_each(_unpack, items))
        case [kind, state] if kind in _OBJECTS:
            result = FakeDict(0) if kind == "FakeDict" else _OBJECTS[kind]()
            vars(result).update(_unpack(state))
            return result
        case list() | dict():
            raise ValueError("an attribute of an unknown kind")
    return value


def _each(convert: Callable[[Any], Any], items: Collection[Any]) -> list[Any]:
    """A dictionary's words and counts, which need no converting, are most of the attributes."""
    return list(items if set(map(type, items)) <= {str, int, float} else map(convert, items))


def _checked_state(state: tuple[Any, ...]) -> Any:
    """NumPy trusts the position that it is given, and would read outside its key."""
    _, key, position, _, _ = state
    if len(key) != 624 or not 0 <= position <= 624:
        raise ValueError("the random state")
    return state
