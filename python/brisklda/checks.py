"""Checking arguments where they enter."""

from __future__ import annotations

from typing import Any

import numpy as np

from brisklda import _core


def whole_number(value: Any, name: str, low: int, high: int = 2**31 - 1) -> int:
    """`value` as an int from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, (int, np.integer)):
        raise TypeError(f"{name} must be a whole number, not {value!r:.60}")
    if not low <= value <= high:
        raise ValueError(f"{name} must be from {low:,} to {high:,}, not {value:,}")
    return int(value)


def prior(value: Any, name: str, size: int, each: str) -> np.ndarray | None:
    """A copy with one value or `size` of them, or None for ``"auto"``."""
    if isinstance(value, str) and value == "auto":
        return None
    try:
        values = np.array(None if isinstance(value, (str, bool)) else value)
    except ValueError:
        values = np.array(None)
    if values.dtype.kind not in "iuf":
        raise ValueError(f"{name} must be 'auto', a number or a vector, not {value!r:.60}")
    if values.ndim and values.shape != (size,):
        raise ValueError(
            f"{name} must be one number or have one for each of the {size:,} {each}, "
            f"but its shape is {values.shape}"
        )
    flat = values.astype(np.float64).ravel()
    if (bad := np.flatnonzero(~((flat >= _core.MIN_PRIOR) & (flat <= _core.MAX_PRIOR)))).size:
        where = f"{name}[{bad[0]}]" if values.ndim else "it"
        raise ValueError(
            f"{name} must be positive, from {_core.MIN_PRIOR:g} to {_core.MAX_PRIOR:g}, "
            f"but {where} is {flat[bad[0]]:g}"
        )
    return flat


def seed_from(random_state: Any) -> int:
    """A 64-bit seed. A generator is advanced; NumPy's global state is never used."""
    if isinstance(random_state, (np.random.Generator, np.random.RandomState)):
        return int.from_bytes(random_state.bytes(8), "little")
    if random_state is None:
        return seed_from(np.random.default_rng())
    return whole_number(random_state, "random_state", 0, 2**64 - 1)
