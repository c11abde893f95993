"""From a matrix of counts to tokens, and back."""

from __future__ import annotations

import copy
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from brisklda import _core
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
from brisklda.resources import require_memory

# Cells handled at once: few enough that every temporary array stays in the cache.
_BLOCK_CELLS = 1 << 15


class Cells(NamedTuple):
    """Rows of a sparse matrix, laid out as in CSR, in any order within a row."""

    indptr: np.ndarray
    words: np.ndarray
    counts: np.ndarray
    first_row: int = 0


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
    blocks: Iterable[Cells]
    if is_sparse(X):
        cells, width = _sparse_cells(X)
        blocks = [cells]
    else:
        blocks = _DenseBlocks(X)
        width = blocks.X.shape[1]
    if width > LIMIT:
        raise ValueError(f"the matrix has {width:,} columns; the limit is {LIMIT:,}")
    words = Numbered(width) if vocabulary is None else checked_vocabulary(vocabulary)
    if len(words) != width:
        raise ValueError(
            f"the matrix has {width:,} columns, but the vocabulary has {len(words):,} words"
        )
    n_documents = n_tokens = 0
    for cells in blocks:
        n_tokens += check_counts(cells.counts, partial(_cell_name, cells))
        n_documents += len(cells.indptr) - 1
        if len(cells.words) and not 0 <= cells.words.min() <= cells.words.max() < width:
            raise ValueError(
                f"the sparse matrix is damaged: it has indices outside its {width} columns"
            )
    if n_tokens > LIMIT:
        _check_totals(blocks, words)
    chunks = chain.from_iterable(map(expand, blocks))
    return Stream(chunks, n_documents, n_tokens, words, ordered=False, named=vocabulary is not None)


def _cell_name(cells: Cells, i: int) -> str:
    return f"X[{cells.first_row + cells.indptr.searchsorted(i, 'right') - 1}, {cells.words[i]}]"


def _check_totals(blocks: Iterable[Cells], words: Sequence[str]) -> None:
    require_memory(8 * len(words), f"counting {len(words):,} words")
    totals = np.zeros(len(words), np.int64)
    for cells in blocks:
        check_lengths(segment_sums(cells.counts, np.diff(cells.indptr)), cells.first_row)
        np.add.at(totals, cells.words, cells.counts.astype(np.int64))
    check_word_totals(totals, words)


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
    _check_type(counts)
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
        ends = np.zeros(len(counts) + 1, np.intp)
        counts.cumsum(out=ends[1:])
        offsets = ends[indptr]
        check_lengths(offsets[1:] - offsets[:-1], cells.first_row + start)
        for first, last in document_ranges(offsets):
            part = slice(indptr[first], indptr[last])
            lengths = offsets[first + 1 : last + 1] - offsets[first:last]
            require_memory(4 * int(lengths[0]), f"a document of {int(lengths[0]):,} tokens")
            tokens = _core.repeat_words(words[part], counts[part], offsets[last] - offsets[first])
            yield Chunk(_sorted_within(tokens, lengths) if falls[part].any() else tokens, lengths)


def _sorted_within(tokens: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Sort every document at once, by lifting each one's ids above those of the one before."""
    if len(lengths) == 1 or not len(tokens):
        tokens.sort()
        return tokens
    span = int(tokens.max()) + 1
    narrow = span * len(lengths) < 2**31  # 32-bit keys sort twice as fast.
    floors = (span * np.arange(len(lengths), dtype=np.int32 if narrow else np.int64)).repeat(
        lengths
    )
    keys = floors + tokens
    keys.sort()
    keys -= floors
    return keys.astype(np.int32, copy=False)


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


class _DenseBlocks:
    """The cells of a dense matrix that are not 0, a few rows at a time, as often as asked for."""

    def __init__(self, X: Any) -> None:
        try:
            X = np.asarray(X)
            self.X: np.ndarray = X.astype(np.float64) if X.dtype == object else X
        except (TypeError, ValueError):
            raise ValueError(
                "a matrix of counts must have only numbers, in rows of one length"
            ) from None
        _check_shape(X.shape)
        _check_type(self.X)

    def __iter__(self) -> Iterator[Cells]:
        width = max(1, self.X.shape[1])
        step = max(1, 4 * _BLOCK_CELLS // width)
        for start in range(0, len(self.X), step):
            block = self.X[start : start + step]
            values = block.ravel()
            places = np.flatnonzero(values != 0)
            indptr = places.searchsorted(width * np.arange(len(block) + 1))
            yield Cells(indptr, places % width, values[places], start)


def _check_type(counts: np.ndarray) -> None:
    if counts.dtype.kind not in "biuf":
        raise TypeError(f"counts must be real numbers, not {counts.dtype}")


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
        order = X.row.argsort(kind="stable") if (X.row[1:] < X.row[:-1]).any() else slice(None)
        require_memory(16 * X.shape[0], f"a corpus of {X.shape[0]:,} documents")
        starts = X.row[order].searchsorted(np.arange(X.shape[0], dtype=X.row.dtype))
        indptr = np.r_[starts, len(X.row)]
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
