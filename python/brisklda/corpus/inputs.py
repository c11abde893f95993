"""Telling texts, lists of words and counts apart."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sized
from itertools import chain
from numbers import Number
from typing import Any, Literal

import numpy as np

from brisklda.corpus.corpus import Corpus
from brisklda.corpus.encode import check_collection, is_missing
from brisklda.corpus.matrix import is_frame, is_sparse

Kind = Literal["texts", "words", "counts"]


def as_corpus(data: Any) -> Corpus:
    """A corpus to train on, from a Corpus, texts, lists of words, or a matrix of counts.

    Examples
    --------
    >>> as_corpus(["green tea", "black tea"])
    <Corpus: 2 documents, 4 tokens, 3 words>
    """
    if isinstance(data, Corpus):
        return data.nonempty()
    kind, data = classify(data)
    if kind == "counts":
        return Corpus.from_matrix(data)
    return Corpus.from_texts(data) if kind == "texts" else Corpus.from_tokens(data)


def classify(data: Any) -> tuple[Kind, Any]:
    """What the first document that tells is, and the data, whole even if it was an iterator."""
    if type(data) is not list:
        if is_sparse(data) or is_frame(data):
            return "counts", data
        if hasattr(data, "__array__") and not isinstance(data, Iterable):
            data = np.asarray(data)
        if isinstance(data, np.ndarray) and data.dtype.kind not in "OUST":
            return "counts", data
        check_collection(data)
    documents, seen = iter(data), []
    kind: Kind = "words"
    replay = not isinstance(data, Sized) or documents is data
    for document in documents:
        if isinstance(document, Iterator):
            document, replay = list(document), True
        seen.append(document)
        if told := _kind_of(document):
            kind = told
            break
    if replay:
        data = chain(seen, documents)
    return kind, list(data) if kind == "counts" and replay else data


def _kind_of(document: Any) -> Kind | None:
    if isinstance(document, (str, bytes)):
        return "texts"
    if is_missing(document):
        return None
    if not isinstance(document, Iterable):
        raise TypeError(
            "each document must be a text, a list of words or a row of counts, "
            f"not {document!r:.60}"
        )
    for first in document:
        return "counts" if isinstance(first, (Number, np.bool_)) else "words"
    return None
