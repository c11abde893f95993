"""An adapter's attributes inside the native model file, so that loading runs no code."""

from __future__ import annotations

from typing import Any

from brisklda.compat.gensim.packing import Packing
from brisklda.fitted import Fitted
from brisklda.model import LDA
from brisklda.storage import container, model_file
from brisklda.storage.container import Path


def write(path: Path, model: LDA, kind: str, attributes: dict[str, Any]) -> None:
    """Save the model, with an adapter's class name and attributes."""
    packed, packing = {}, Packing({})
    for name, value in attributes.items():
        try:
            packed[name] = packing.pack(value)
        except TypeError as error:
            raise TypeError(f"cannot save {name}: {error}; pass ignore=[{name!r}]") from None
    settings = {name: getattr(model, name) for name in model_file.SETTINGS}
    with model.reading() as fitted:
        adapter = {"kind": kind, "attributes": packed}
        arrays = model_file.to_arrays(fitted.snapshot(), settings=settings, gensim=adapter)
        container.write(path, arrays | packing.arrays())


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
        packing = Packing(arrays, about["vocabulary"] or ())
        attributes = {name: packing.unpack(value) for name, value in packed.items()}
        kind = str(about["gensim"]["kind"])
    model = LDA(**settings, random_state=snapshot.recipe.seed, progress=False)
    model._fitted = Fitted.of(snapshot)
    return model, kind, attributes
