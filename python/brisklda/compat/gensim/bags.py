"""gensim's corpora and dictionaries in the native model's terms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, chain
from typing import Any

import numpy as np
from gensim.interfaces import TransformedCorpus
from scipy import sparse

from brisklda.compat import weights
from brisklda.corpus import Corpus
from brisklda.corpus.stream import CHUNK_TOKENS, LIMIT

Bag = Iterable[tuple[int, float]]

BATCH = 512  # documents held as Python objects at once


def matrix_of(corpus: Iterable[Bag], n_words: int | None) -> sparse.csr_matrix:
    """The weights of a corpus that is read once. Without `n_words`, the highest id sets it."""
    if sparse.issparse(corpus):
        raise TypeError("a corpus is bags of words; wrap a matrix in gensim.matutils.Sparse2Corpus")
    parts, lengths = [np.zeros((0, 2))], [0]
    for batch in batched(corpus, BATCH, strict=False):
        cells, sizes = _pairs_of(batch)
        parts.append(cells)
        lengths += sizes
    ids, values = np.concatenate(parts).T
    indptr, limit = np.cumsum(lengths), n_words or LIMIT
    if (bad := np.flatnonzero(~((ids >= 0) & (ids < limit) & (ids == np.rint(ids))))).size:
        raise IndexError(
            f"document {indptr.searchsorted(bad[0], 'right') - 1} has word id {ids[bad[0]]:.15g}, "
            f"but the model's ids are from 0 to {limit - 1}; use the dictionary of training"
        )
    shape = len(indptr) - 1, n_words or int(ids.max(initial=0)) + 1
    return weights.tidied(sparse.csr_matrix((values.copy(), ids.astype(np.int32), indptr), shape))


def _pairs_of(batch: Sequence[Bag]) -> tuple[np.ndarray, list[int]]:
    """Rows of (id, weight), and how many each document has."""
    try:
        bags = [bag if isinstance(bag, list) else list(bag) for bag in batch]
        pairs = list(chain.from_iterable(bags))
        if pairs and (isinstance(pairs[0], str) or set(map(len, pairs)) != {2}):
            raise ValueError
        cells = np.fromiter(chain.from_iterable(pairs), np.float64, 2 * len(pairs))
    except (TypeError, ValueError):
        raise ValueError(
            "each document must be a list of (word id, count) pairs, as from doc2bow"
        ) from None
    return cells.reshape(-1, 2), list(map(len, bags))


def plain_document(bag: Bag, vocabulary: Sequence[str]) -> Corpus | None:
    """One list of known ids and small whole counts, without the cost of a matrix; else None."""
    if not isinstance(bag, list) or not bag:
        return None
    cells = _pairs_of([bag])[0]
    if not 0 <= cells.min() <= cells.max() < len(vocabulary):
        return None
    whole = cells.astype(np.int32)
    if (whole != cells).any() or whole[:, 1].sum() > CHUNK_TOKENS:
        return None
    tokens = whole[:, 0].repeat(whole[:, 1])
    return Corpus(tokens, np.array([0, len(tokens)]), vocabulary)


def vocabulary_of(id2word: Any, n_words: int) -> list[str] | None:
    """The word of each id, if each has one of its own."""
    if len(id2word) != n_words or type(id2word).__name__ == "FakeDict":
        return None
    words = [id2word[i] for i in range(n_words)]
    return words if set(map(type, words)) == {str} and len(set(words)) == n_words else None


class Inferred(TransformedCorpus):
    """``model[corpus]``: as lazy as gensim's, but it infers many documents in each call."""

    def __init__(self, model: Any, corpus: Iterable[Bag], **options: Any) -> None:
        super().__init__(model, corpus)
        self.options = options

    def __iter__(self) -> Iterator[Any]:
        for batch in batched(self.corpus, BATCH, strict=False):
            yield from self.obj._topics_of(batch, **self.options)

    def __getitem__(self, docno: Any) -> Any:
        if not hasattr(self.corpus, "__getitem__"):
            raise RuntimeError(f"a {type(self.corpus).__name__} cannot be indexed; iterate over it")
        if isinstance(docno, (int, np.integer)):
            return self.obj._topics_of([self.corpus[docno]], **self.options)[0]
        return Inferred(self.obj, self.corpus[docno], **self.options)
