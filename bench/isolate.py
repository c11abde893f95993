"""Work that needs a process of its own."""

from __future__ import annotations

import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context


def _set_environment(variables: dict[str, str]) -> None:
    os.environ.update(variables)


def fresh_processes(n: int = 1, **environment: str) -> ProcessPoolExecutor:
    """New interpreters, which see `environment` before they import brisklda."""
    return ProcessPoolExecutor(n, get_context("spawn"), _set_environment, (environment,))
