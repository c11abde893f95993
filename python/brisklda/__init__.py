"""Fast, repeatable LDA topic modelling by collapsed Gibbs sampling."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from brisklda.corpus import Corpus, prepare
    from brisklda.model import LDA, load
    from brisklda.results import NotFittedError
    from brisklda.selection import select_topics, stability

__all__ = ["LDA", "Corpus", "NotFittedError", "load", "prepare", "select_topics", "stability"]

# Names are imported on first use, so that the command line answers --help at once.
_HOMES = {
    "Corpus": "corpus",
    "LDA": "model",
    "NotFittedError": "results",
    "load": "model",
    "prepare": "corpus",
    "select_topics": "selection",
    "stability": "selection",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
