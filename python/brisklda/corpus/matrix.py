"""From a matrix of counts to tokens, and back."""

from __future__ import annotations

import copy
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from brisklda.corpus.sequences import Numbered
from brisklda.corpus.stream import (
    LIMIT,
    Chunk,
    Stream,
    check_lengths,
    check_word_totals,
    document_ranges,
    segment_sums,
)

# Cells handled at once: few enough that every temporary array stays in the cache.
_BLOCK_CELLS = 1 << 15


class Cells(NamedTuple):
    """Rows of a sparse matrix, laid out as in CSR, in any order within a row."""

    indptr: np.ndarray
    words: np.ndarray
    counts: np.ndarray


def is_sparse(data: object) -> bool:
    """Whether this is a SciPy sparse matrix, without importing SciPy to find out."""
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and sparse.issparse(data)


def is_frame(data: object) -> bool:
    """Whether this is a pandas or polars DataFrame."""
    return hasattr(data, "columns") and hasattr(data, "to_numpy")


def matrix_stream(X: Any, vocabulary: Any = None) -> Stream:
    """Check a matrix and its vocabulary, and stream its tokens, each row's sorted by word."""
    if is_frame(X):
        columns = list(X.columns)
        if vocabulary is None and columns != list(range(len(columns))):
            vocabulary = [str(column) for column in columns]
        X = _frame_values(X)
    cells, width = _sparse_cells(X) if is_sparse(X) else _dense_cells(X)
    if width > LIMIT:
        raise ValueError(f"the matrix has {width:,} columns; the limit is {LIMIT:,}")
    words = Numbered(width) if vocabulary is None else checked_vocabulary(vocabulary)
    if len(words) != width:
        raise ValueError(
            f"the matrix has {width:,} columns, but the vocabulary has {len(words):,} words"
        )

    def name_cell(i: int) -> str:
        return f"X[{cells.indptr.searchsorted(i, 'right') - 1}, {cells.words[i]}]"

    n_tokens = check_counts(cells.counts, name_cell)
    if len(cells.words) and not 0 <= cells.words.min() <= cells.words.max() < width:
        raise ValueError(
            f"the sparse matrix is damaged: it has indices outside its {width} columns"
        )
    if n_tokens > LIMIT:
        check_lengths(segment_sums(cells.counts, np.diff(cells.indptr)))
        check_word_totals(np.bincount(cells.words, cells.counts.astype(float)), words)
    n_documents, named = len(cells.indptr) - 1, vocabulary is not None
    return Stream(expand(cells), n_documents, n_tokens, words, ordered=False, named=named)


def checked_vocabulary(vocabulary: Any) -> list[str]:
    """Distinct words as a list, from a sequence or from a mapping between words and columns."""
    if isinstance(vocabulary, (str, bytes, set, frozenset)) or not isinstance(vocabulary, Iterable):
        raise TypeError(
            f"vocabulary must list one word for each column, not be a {type(vocabulary).__name__}"
        )
    if isinstance(vocabulary, Mapping):
        by_column = dict(vocabulary)
        if all(isinstance(key, str) for key in by_column):
            by_column = {column: word for word, column in by_column.items()}
        if by_column.keys() != set(range(len(vocabulary))):
            raise ValueError(f"vocabulary must number its words from 0 to {len(vocabulary) - 1}")
        vocabulary = [by_column[column] for column in range(len(by_column))]
    words = list(map(str, vocabulary))
    if len(set(words)) < len(words):
        word, times = Counter(words).most_common(1)[0]
        raise ValueError(f"the vocabulary has {word!r} {times} times; each word must be distinct")
    return words


def check_counts(counts: np.ndarray, name_cell: Callable[[int], str]) -> int:
    """Refuse anything but whole numbers from 0 to the limit, and return their total."""
    if counts.dtype.kind not in "biuf":
        raise TypeError(f"counts must be real numbers, not {counts.dtype}")
    total = 0
    for start in range(0, len(counts), _BLOCK_CELLS):
        part = counts[start : start + _BLOCK_CELLS]
        in_range = float(part.min()) >= 0 and float(part.max()) <= LIMIT  # False for NaN.
        if not in_range or (part.dtype.kind == "f" and (part != np.rint(part)).any()):
            values = part.astype(np.float64)
            i = int(np.argmin((values >= 0) & (values <= LIMIT) & (values == np.rint(values))))
            raise ValueError(_bad_count(name_cell(start + i), part[i]))
        total += int(part.sum(dtype=np.float64 if part.dtype.kind == "f" else np.int64))
    return total


def _bad_count(cell: str, value: Any) -> str:
    if not np.isfinite(value):
        return f"counts must be finite, but {cell} is {value}"
    if value < 0:
        return f"counts cannot be negative, but {cell} is {value}"
    if value != np.rint(value):
        return f"counts must be whole numbers, but {cell} is {value!s}; pass raw counts, not tf-idf"
    return f"{cell} is {value}, but a document can have at most {LIMIT:,} tokens"


def expand(cells: Cells) -> Iterator[Chunk]:
    """Repeat each word by its count. The counts must have passed `check_counts`."""
    for start, stop in document_ranges(cells.indptr, _BLOCK_CELLS):
        indptr = cells.indptr[start : stop + 1].astype(np.intp)
        words = cells.words[indptr[0] : indptr[-1]].astype(np.int32, copy=False)
        counts = cells.counts[indptr[0] : indptr[-1]].astype(np.intp, copy=False)
        indptr -= indptr[0]
        falls = np.zeros(len(words) + 1, bool)
        np.less(words[1:], words[:-1], out=falls[1:-1])
        falls[indptr] = False
        if falls.any():
            rows = np.arange(stop - start, dtype=np.int64).repeat(np.diff(indptr))
            order = (rows << 32 | words).argsort()
            words, counts = words[order], counts[order]
        ends = np.zeros(len(counts) + 1, np.intp)
        counts.cumsum(out=ends[1:])
        offsets = ends[indptr]
        check_lengths(offsets[1:] - offsets[:-1], start)
        for first, last in document_ranges(offsets):
            part = slice(indptr[first], indptr[last])
            lengths = offsets[first + 1 : last + 1] - offsets[first:last]
            yield Chunk(words[part].repeat(counts[part]), lengths)


def counted(chunks: Iterable[Chunk], width: int) -> Any:
    """The way back: a CSR matrix with a row for each document."""
    from scipy import sparse

    blocks = [sparse.csr_matrix((0, width), dtype=np.int32)]
    for tokens, lengths in chunks:
        cells = (np.ones(len(tokens), np.int32), tokens.copy(), np.r_[0, lengths.cumsum()])
        block = sparse.csr_matrix(cells, shape=(len(lengths), width))
        block.check_format(full_check=True)
        block.sum_duplicates()
        blocks.append(block.copy())  # The copy lets go of the room that duplicates took.
    return sparse.vstack(blocks, format="csr")


def _frame_values(frame: Any) -> Any:
    if hasattr(frame, "sparse") and all(dtype.fill_value == 0 for dtype in frame.dtypes):
        return frame.sparse.to_coo()
    values = frame.to_numpy()
    if values.dtype.kind in "biuf":
        return values
    for name, column in zip(frame.columns, values.T, strict=True):
        if column.dtype.kind != "O" or any(isinstance(value, str) for value in column):
            raise TypeError(
                f"a DataFrame must hold counts, but its column {name!r} does not; "
                f"for a column of texts, pass that column alone: frame[{name!r}]"
            )
    return frame.to_numpy(dtype=float, na_value=np.nan)


def _dense_cells(X: Any) -> tuple[Cells, int]:
    try:
        X = np.asarray(X)
        if X.dtype == object:
            X = X.astype(np.float64)
    except (TypeError, ValueError):
        raise ValueError(
            "a matrix of counts must have only numbers, in rows of one length"
        ) from None
    _check_shape(X.shape)
    rows, words = X.nonzero()
    return Cells(rows.searchsorted(np.arange(len(X) + 1)), words, X[rows, words]), X.shape[1]


def _check_shape(shape: Sequence[int]) -> None:
    if len(shape) != 2:
        raise ValueError(
            f"counts must have a row for each document and a column for each word, but their "
            f"shape is {tuple(shape)}; for one document, use X.reshape(1, -1)"
        )


def _sparse_cells(X: Any) -> tuple[Cells, int]:
    if X.ndim == 1 and X.format != "csr":
        X = X.reshape(1, -1)
    if X.ndim > 2:
        _check_shape(X.shape)
    if X.format == "coo":
        # SciPy's own conversion would add duplicates in the input's type, which can overflow.
        if X.nnz and not 0 <= X.row.min() <= X.row.max() < X.shape[0]:
            raise ValueError("the sparse matrix is damaged: it has indices outside its rows")
        order = X.row.argsort(kind="stable")
        indptr = X.row[order].searchsorted(np.arange(X.shape[0] + 1))
        return Cells(indptr, X.col[order], X.data[order]), X.shape[1]
    if X.format in ("csc", "bsr"):
        X = copy.copy(X)  # The check may replace attributes; converting trusts the indices.
        X.check_format(full_check=True)
    if X.format != "csr":
        X = X.tocsr()
    indptr, end = X.indptr, int(X.indptr[-1])
    if indptr[0] != 0 or end > min(len(X.indices), len(X.data)) or (indptr[1:] < indptr[:-1]).any():
        raise ValueError("the sparse matrix is damaged: its indptr does not fit its data")
    return Cells(indptr, X.indices[:end], X.data[:end]), X.shape[-1]
