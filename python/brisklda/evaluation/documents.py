"""The training documents of each topic, found in one pass without a documents-by-topics array."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from brisklda.checks import whole_number
from brisklda.corpus.stream import CHUNK_TOKENS, document_ranges
from brisklda.fitted import Fitted
from brisklda.resources import require_memory


def doc_topic_cells(
    fitted: Fitted, topic: int | None = None, size: int = CHUNK_TOKENS
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The nonzero n_dk as (documents, topics, counts), for about `size` tokens at a time.

    If `topic` is given there are only its cells, and it is numbered 0.
    """
    for start, stop in document_ranges(fitted.corpus.offsets, size):
        if topic is None:
            counts = fitted.sparse_doc_topic_counts(start, stop).tocsc()
            counts.sum_duplicates()
            cells = sparse.coo_matrix(counts)
            yield cells.row.astype(np.int64) + start, cells.col, cells.data
        else:
            offsets = fitted.corpus.offsets[start : stop + 1]
            places = np.flatnonzero(fitted.assignments[offsets[0] : offsets[-1]] == topic)
            rows = offsets.searchsorted(places + offsets[0], "right") - 1
            rows, counts = np.unique(rows, return_counts=True)
            yield rows + start, np.zeros_like(rows), counts


def top_document_ids(
    fitted: Fitted, n: int = 10, topic: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each topic's rows of largest theta and those thetas, as two (K, min(n, D)) arrays.

    Ties go to the earlier row, and empty documents come last. With `topic`, there is only its row.
    """
    offsets, alpha, alpha_sum = (
        fitted.corpus.offsets,
        fitted.priors.alpha,
        fitted.priors.alpha.sum(),
    )
    n = min(whole_number(n, "n", 1), len(fitted.corpus))
    if topic is not None:
        topic = whole_number(topic, "topic", 0, fitted.n_topics - 1)
        alpha = alpha[topic : topic + 1]
    require_memory(128 * len(alpha) * n, f"the top {n:,} documents of {len(alpha):,} topics")

    def lengths(rows: np.ndarray) -> np.ndarray:
        return offsets[rows + 1] - offsets[rows]

    # Where a topic has no tokens theta falls with length, so the shortest documents open each list.
    rows = np.tile(_shortest(offsets, n), (len(alpha), 1))
    thetas = np.where(lengths(rows) > 0, alpha[:, None] / (lengths(rows) + alpha_sum), 0.0)
    for documents, topics, counts in doc_topic_cells(fitted, topic, max(CHUNK_TOKENS, rows.size)):
        theta = (counts + alpha[topics]) / (lengths(documents) + alpha_sum)
        rises = theta >= thetas[:, -1][topics]
        _merge(rows, thetas, documents[rises], topics[rises], theta[rises])
    return rows, np.where(lengths(rows) > 0, thetas, alpha[:, None] / alpha_sum)


def _shortest(offsets: np.ndarray, n: int) -> np.ndarray:
    """The `n` shortest documents in order, with the empty ones counted as the longest."""
    rows = np.empty(0, np.int64)
    step, longest = max(CHUNK_TOKENS, n), np.iinfo(np.int64).max
    for start in range(0, len(offsets) - 1, step):
        rows = np.concatenate([rows, np.arange(start, min(start + step, len(offsets) - 1))])
        lengths = offsets[rows + 1] - offsets[rows]
        lengths[lengths == 0] = longest
        near = np.flatnonzero(lengths <= np.partition(lengths, n - 1)[n - 1])
        rows = rows[near[lengths[near].argsort(kind="stable")[:n]]]
    return rows


def _merge(
    rows: np.ndarray,
    thetas: np.ndarray,
    documents: np.ndarray,
    topics: np.ndarray,
    theta: np.ndarray,
) -> None:
    """Put new cells into the ordered lists of `rows` and `thetas`, in place."""
    changed, n = np.unique(topics), rows.shape[1]
    documents = np.concatenate([documents, rows[changed].ravel()])
    topics = np.concatenate([topics, changed.repeat(n)])
    theta = np.concatenate([theta, thetas[changed].ravel()])
    # A new cell comes before the same document's opening entry, and so replaces it.
    cells = np.unique(documents * len(rows) + topics, return_index=True)[1]
    cells = cells[np.lexsort((-theta[cells], topics[cells]))]
    best = cells[topics[cells].searchsorted(changed)[:, None] + np.arange(n)]
    rows[changed], thetas[changed] = documents[best], theta[best]
