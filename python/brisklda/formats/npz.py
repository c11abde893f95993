"""The files of ``scipy.sparse.save_npz``, a block at a time, where SciPy would load them whole."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy

from brisklda.formats.counts import BLOCK_CELLS, CountFile, Triples

_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, SyntaxError, TokenError


def open_npz(path: Path) -> CountFile:
    """The matrix in a file of the CSR, CSC or COO layout."""
    with _opened(path) as archive:
        layout = _Array(archive, "format", "SU").take(1).astype(str)
        shape = _Array(archive, "shape", "iu").take(3).tolist()
    if len(shape) != 2 or min(shape) < 0 or layout.tolist() not in (["csr"], ["csc"], ["coo"]):
        raise ValueError("it must hold a matrix of two dimensions, saved from X.tocsr()")
    return CountFile(_blocks(path, layout[0]), shape[0], shape[1])


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                yield archive
        except (*_DAMAGE, OSError) as error:
            raise ValueError(f"it is damaged, or not from scipy.sparse.save_npz: {error}") from None


class _Array:
    """An array of the archive, read from its start to its end."""

    def __init__(self, archive: zipfile.ZipFile, name: str, kinds: str) -> None:
        self._file = archive.open(f"{name}.npy")
        old = npy.read_magic(self._file) == (1, 0)
        read_header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
        shape, _, self._dtype = read_header(self._file)
        if self._dtype.kind not in kinds or not 0 < self._dtype.itemsize <= 16 or len(shape) > 1:
            raise ValueError(f"its {name} cannot be of type {self._dtype} and shape {shape}")
        self.left = shape[0] if shape else 1

    def take(self, most: int) -> np.ndarray:
        count = max(0, min(most, self.left))
        self.left -= count
        return np.frombuffer(self._file.read(count * self._dtype.itemsize), self._dtype, count)


def _blocks(path: Path, layout: str) -> Iterator[Triples]:
    with _opened(path) as archive:
        counts = _Array(archive, "data", "biuf")
        inner = _Array(archive, "col" if layout == "coo" else "indices", "iu")
        if layout == "coo":
            rows = _Array(archive, "row", "iu")
            outer: Iterator[np.ndarray] = (
                rows.take(BLOCK_CELLS) for _ in range(0, rows.left, BLOCK_CELLS)
            )
        else:
            outer = _expanded(_Array(archive, "indptr", "iu"))
        for major in outer:
            minor, values = inner.take(len(major)).astype(np.int64), counts.take(len(major))
            if not len(major) == len(minor) == len(values):
                raise ValueError("it is damaged: its arrays differ in length")
            cells = Triples(major.astype(np.int64), minor, values)
            yield Triples(minor, major, values) if layout == "csc" else cells


def _expanded(indptr: _Array) -> Iterator[np.ndarray]:
    """The row of each cell."""
    row, ends = 0, indptr.take(1).astype(np.int64)
    while indptr.left > 0:
        ends = np.r_[ends[-1], indptr.take(BLOCK_CELLS).astype(np.int64)]
        if (ends[1:] < ends[:-1]).any() or (row == 0 and ends[0] != 0):
            raise ValueError("it is damaged: its indptr must rise from 0")
        rows = np.arange(row, row + len(ends) - 1)
        for start in range(ends[0], ends[-1], BLOCK_CELLS):
            yield rows.repeat(np.diff(ends.clip(start, start + BLOCK_CELLS)))
        row += len(rows)
