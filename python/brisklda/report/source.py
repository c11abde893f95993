"""The training documents as their owner knows them: with ids, columns and raw texts."""

from __future__ import annotations

import os
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from brisklda.corpus import Corpus
from brisklda.corpus.inputs import classify
from brisklda.corpus.stream import document_ranges
from brisklda.fitted import Fitted
from brisklda.report.cells import cell_text
from brisklda.report.excerpts import SEARCHED, joined
from brisklda.text import Span, Tokenizer

Passage = tuple[str, list[Span]]


@dataclass(frozen=True)
class Source:
    """`corpus` lines up with the model's rows. `texts` is None when only words are known."""

    corpus: Corpus
    texts: Callable[[list[int]], Sequence[Any]] | None = None
    tokenizer: Tokenizer | None = None

    def read(self, rows: list[int]) -> tuple[dict[int, Passage], bool]:
        """The start of each document with its words' places, and whether these are raw texts."""
        if self.texts is not None:
            spans = (self.tokenizer or Tokenizer(None, ())).spans
            try:
                texts = [cell_text(text)[: SEARCHED + 100] for text in self.texts(rows)]
            except (OSError, ValueError) as error:
                warnings.warn(f"the report shows words in place of texts: {error}", stacklevel=2)
            else:
                return {r: (t, spans(t[:SEARCHED])) for r, t in zip(rows, texts, strict=True)}, True
        return {row: self._words(row) for row in rows}, False

    def _words(self, row: int) -> Passage:
        corpus = self.corpus
        tokens = corpus.tokens[corpus.offsets[row] : corpus.offsets[row + 1]]
        if corpus.ordered:
            return joined([corpus.vocabulary[word] for word in tokens[:400].tolist()])
        commonest = Counter(tokens.tolist()).most_common(40)
        counts = [f" ×{n}" if n > 1 else "" for _, n in commonest]
        return joined([corpus.vocabulary[word] for word, _ in commonest], counts)


def source_of(fitted: Fitted, data: Any) -> Source | None:
    """The documents to show, checked to be those of training; None if the model keeps none."""
    if data is None and fitted.source.corpus is None:
        return None
    own, lexicon = fitted.corpus, fitted.lexicon
    if isinstance(data, (str, os.PathLike)):
        data = Corpus.read(data, model=lexicon)
    if data is None or isinstance(data, Corpus):
        given = own if data is None else _matching(own, lexicon.align(data))
        return Source(given, given.texts if given.has_texts else None, lexicon.tokenizer)
    kind, documents = classify(data)
    if kind != "texts":
        _matching(own, lexicon.align(documents))
        return Source(own)
    texts = list(documents)
    # Texts that the user split or counted elsewhere can be checked only by their number.
    tokenizer = None if lexicon.tokenizer is None or lexicon.tokenizer.custom else lexicon.tokenizer
    if tokenizer is None:
        _same_length(own, len(texts))
    else:
        _matching(own, lexicon.align(texts))
    return Source(own, lambda rows: [texts[row] for row in rows], tokenizer)


def _same_length(own: Corpus, n_documents: int) -> None:
    if n_documents != len(own):
        raise _other_documents(f"it has {n_documents:,} documents, and the model {len(own):,}")


def _matching(own: Corpus, given: Corpus) -> Corpus:
    _same_length(own, len(given))
    for start, stop in () if given.tokens is own.tokens else document_ranges(own.offsets):
        span = slice(own.offsets[start], own.offsets[stop])
        same_ends = np.array_equal(own.offsets[start : stop + 1], given.offsets[start : stop + 1])
        if not (same_ends and np.array_equal(own.tokens[span], given.tokens[span])):
            row = next(d for d in range(start, stop) if own.words(d) != given.words(d))
            raise _other_documents(f"its document {given.ids[row]!r:.60} has other words")
    return given


def _other_documents(reason: str) -> ValueError:
    return ValueError(
        f"a report needs the data that the model was trained on, in the same order, but {reason}"
    )
