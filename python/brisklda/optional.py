"""Importing dependencies that a plain install leaves out."""

from __future__ import annotations

import importlib
from types import ModuleType


def need(module: str, extra: str) -> ModuleType:
    """Import `module`, or raise an ImportError that names the extra which brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        package = module.partition(".")[0]
        if (error.name or "").partition(".")[0] != package:
            raise
        advice = f'run pip install ".[{extra}]" in your checkout of brisklda'
        if extra in ("gensim", "pyldavis"):
            advice += ", under Python 3.13 (gensim 4.4 installs on no later one)"
        raise ImportError(f"this needs {package}: {advice}", name=package) from None
