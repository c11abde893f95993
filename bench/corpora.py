"""Corpora to measure on, read from a folder or generated, and their one fixed split."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import sparse

MAX_HELD_OUT = 2000


@dataclass(frozen=True, eq=False)
class Dataset:
    """A matrix of counts, documents by words, with a label for each row where known."""

    name: str
    counts: sparse.csr_matrix
    labels: np.ndarray | None = None

    @cached_property
    def n_tokens(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def digest(self) -> str:
        """Names the content, so that nothing cached outlives a change of the data."""
        content = hashlib.sha256()
        for array in self.counts.indptr, self.counts.indices, self.counts.data:
            content.update(array.astype(np.int64))
        return content.hexdigest()[:16]

    def documents(self) -> Iterator[np.ndarray]:
        """Each row as an array of word ids."""
        X = self.counts
        for start, stop in zip(X.indptr[:-1], X.indptr[1:], strict=True):
            yield np.repeat(X.indices[start:stop], X.data[start:stop])

    def texts(self) -> Iterator[list[str]]:
        """Each row that has words, spelled as their column numbers."""
        spellings = np.arange(self.counts.shape[1]).astype(str).astype(object)
        return (spellings[words].tolist() for words in self.documents() if len(words))

    def sample(self, n_tokens: int) -> Dataset:
        """Random documents that together just reach `n_tokens`."""
        order = shuffled_rows(self.counts)
        totals = np.cumsum(row_lengths(self.counts)[order])
        rows = order[: np.searchsorted(totals, n_tokens) + 1]
        return Dataset(self.name, without_unused_words(self.counts[rows]))


@dataclass(frozen=True, eq=False)
class Split:
    """Training and held-out documents, over the words that occur in training."""

    whole: Dataset  # in shuffled order, the held-out rows first
    train: Dataset
    held_out: sparse.csr_matrix


def row_lengths(counts: sparse.csr_matrix) -> np.ndarray:
    return np.asarray(counts.sum(axis=1)).ravel()


def shuffled_rows(counts: sparse.csr_matrix) -> np.ndarray:
    # RandomState, unlike Generator, gives the same stream in every NumPy release.
    return np.random.RandomState(0).permutation(counts.shape[0])


def without_unused_words(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    """Peers that read tokens never see an empty column, so no contender is given one."""
    return counts[:, counts.getnnz(axis=0) > 0].sorted_indices()


def split(data: Dataset) -> Split:
    """Hold out an eighth of the documents, at most `MAX_HELD_OUT`."""
    order = shuffled_rows(data.counts)
    n_held_out = min(len(order) // 8, MAX_HELD_OUT)
    train_rows = np.sort(order[n_held_out:])
    counts = data.counts[:, data.counts[train_rows].getnnz(axis=0) > 0].sorted_indices()
    labels = None if data.labels is None else data.labels[order]
    whole = Dataset(data.name, counts[order], labels)
    return Split(whole, Dataset(data.name, counts[train_rows]), whole.counts[:n_held_out])


def generate(name: str, lengths: Sequence[int] | np.ndarray, n_words: int) -> Dataset:
    """Draw documents from LDA with 20 topics over Zipfian words; the label is the top topic."""
    n_topics = 20
    rng = np.random.RandomState(0)
    zipf = 1 / np.arange(10, n_words + 10)
    phi = rng.gamma(0.1, size=(n_topics, n_words)) * zipf
    theta = rng.dirichlet(np.full(n_topics, 0.1), size=len(lengths))
    doc_topic_counts = np.random.default_rng(0).multinomial(lengths, theta)
    rows, words = [], []
    for weights, in_document in zip(phi, doc_topic_counts.T, strict=True):
        rows.append(np.repeat(np.arange(len(lengths)), in_document))
        words.append(rng.choice(n_words, size=len(rows[-1]), p=weights / weights.sum()))
    cells = np.concatenate(rows), np.concatenate(words)
    counts = sparse.csr_matrix(
        (np.ones(len(cells[0]), np.int32), cells), shape=(len(lengths), n_words)
    )
    return Dataset(name, without_unused_words(counts), theta.argmax(axis=1))


def load(folder: Path | None, name: str) -> Dataset:
    """Read `folder/name/bow.npz` and any `labels.txt`; with no folder, generate a corpus."""
    if folder is None:
        return generate(name, np.random.RandomState(0).poisson(100, size=4000), 8000)
    counts = sparse.csr_matrix(sparse.load_npz(folder / name / "bow.npz"))
    labels_file = folder / name / "labels.txt"
    labels = None
    if labels_file.exists():
        labels = np.array(labels_file.read_text(encoding="utf-8").splitlines())
    return Dataset(name, without_unused_words(counts), labels)
