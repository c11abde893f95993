"""``lda.utils``: counts as token lists and as LDA-C lines."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from brisklda.corpus import Corpus
from brisklda.corpus.matrix import matrix_stream
from brisklda.resources import require_memory

__all__ = ["check_random_state", "dtm2ldac", "ldac2dtm", "lists_to_matrix", "matrix_to_lists"]

logger = logging.getLogger("lda")


def check_random_state(seed: Any) -> np.random.RandomState:
    """A RandomState from a seed or from itself. None gives NumPy's global one."""
    if seed is None:
        return np.random.mtrand._rand
    if isinstance(seed, np.random.RandomState):
        return seed
    if not isinstance(seed, (int, np.integer)):
        raise ValueError(f"random_state must be None, an int or a RandomState, not {seed!r:.60}")
    return np.random.RandomState(seed)


def corpus_of(X: Any) -> Corpus:
    """Documents by lda's rules: a sparse matrix has an integer type, and columns have no names."""
    if not sparse.issparse(X):
        X = np.atleast_2d(X)
    elif X.dtype.kind not in "biu":
        raise ValueError(f"expected sparse matrix with integer values, found {X.dtype} values")
    return Corpus.from_stream(matrix_stream(X))


def warn_of_zeros(corpus: Corpus) -> None:
    """Log lda's warnings about empty documents and unused words."""
    for what, totals in ("row", np.diff(corpus.offsets)), ("column", corpus.word_counts()):
        if not totals.all():
            logger.warning("all zero %s in document-term matrix found", what)


def matrix_to_lists(doc_word: Any) -> tuple[np.ndarray, np.ndarray]:
    """The word and the document of each token.

    Examples
    --------
    >>> [part.tolist() for part in matrix_to_lists(np.array([[2, 0], [0, 1]]))]
    [[0, 0, 1], [0, 0, 1]]
    """
    corpus = corpus_of(doc_word)
    warn_of_zeros(corpus)
    return corpus.tokens.copy(), np.arange(len(corpus), dtype=np.intc).repeat(
        np.diff(corpus.offsets)
    )


def lists_to_matrix(WS: Any, DS: Any) -> np.ndarray:
    """The dense matrix of counts, from the word and the document of each token."""
    return _dense(np.ones(len(WS), np.intc), DS, WS)


def dtm2ldac(dtm: Any, offset: int = 0) -> Iterator[str]:
    """A line of LDA-C for each row, with words numbered from `offset`.

    Examples
    --------
    >>> list(dtm2ldac(np.array([[2, 0, 1]])))
    ['2 0:2 2:1']
    """
    counts = corpus_of(dtm).to_matrix()
    for d in range(counts.shape[0]):
        row = slice(counts.indptr[d], counts.indptr[d + 1])
        cells = zip(counts.indices[row].tolist(), counts.data[row].tolist(), strict=True)
        if not (pairs := [f"{word + offset}:{count}" for word, count in cells]):
            raise ValueError(f"dtm row {d} has all zero entries.")
        yield f"{len(pairs)} {' '.join(pairs)}"


def ldac2dtm(stream: Iterable[str], offset: int = 0) -> np.ndarray:
    """The dense matrix of counts in lines of LDA-C, whose words are numbered from `offset`.

    Examples
    --------
    >>> ldac2dtm(["2 0:2 2:1"]).tolist()
    [[2, 0, 1]]
    """
    documents = []
    for number, line in enumerate(stream, 1):
        if fields := line.lstrip("\ufeff").split():
            try:
                documents.append(_cells(fields, offset))
            except (ValueError, OverflowError) as error:
                raise ValueError(f"line {number:,} is not LDA-C: {error}") from None
    if not any(map(len, documents)):
        raise ValueError("the LDA-C lines hold no words")
    words, counts = np.concatenate(documents).T
    rows = np.arange(len(documents)).repeat(list(map(len, documents)))
    return _dense(counts, rows, words - offset, len(documents))


def _cells(fields: list[str], offset: int) -> np.ndarray:
    pairs = (field.partition(":") for field in fields[1:])
    cells = np.array([(int(word), int(count)) for word, _, count in pairs], np.int64).reshape(-1, 2)
    if len(cells) != int(fields[0]):
        raise ValueError(f"it announces {fields[0]} words and has {len(cells)}")
    if ((cells < (offset, 0)) | (cells >= 2**31)).any():
        raise ValueError(f"words must be from the offset, {offset}, and counts from 0, to 2^31 - 1")
    return cells


def _dense(counts: np.ndarray, rows: Any, words: Any, n_rows: int = 0) -> np.ndarray:
    shape = max(n_rows, int(np.max(rows)) + 1), int(np.max(words)) + 1
    require_memory(4 * shape[0] * shape[1], f"a dense matrix of {shape[0]:,} by {shape[1]:,}")
    return sparse.coo_matrix((counts.astype(np.intc), (rows, words)), shape).toarray()
