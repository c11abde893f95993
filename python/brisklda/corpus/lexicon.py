"""What a model remembers of its corpus, and new documents in those terms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from brisklda.corpus.build import skip_sentences, tokenised, word_list_stream
from brisklda.corpus.corpus import Corpus
from brisklda.corpus.encode import checked_texts, encode_word_lists, into_chunks
from brisklda.corpus.filters import automatic_min_df
from brisklda.corpus.inputs import classify
from brisklda.corpus.matrix import matrix_stream
from brisklda.corpus.sequences import Numbered
from brisklda.corpus.spool import Spool
from brisklda.corpus.stream import Chunk, Stream, drop_unknown
from brisklda.text import Span, Tokenizer
from brisklda.text.tokenizer import Encode


class Lexicon:
    """A vocabulary, and the tokeniser that made it.

    Examples
    --------
    >>> lexicon = Lexicon.of(Corpus.from_texts(["green tea", "black tea"]))
    >>> corpus = lexicon.align(["The tea was green and cold."])
    >>> corpus.words(0), corpus.n_unknown
    (['tea', 'green'], 1)
    """

    def __init__(
        self, vocabulary: Sequence[str], named: bool = True, tokenizer: Tokenizer | None = None
    ) -> None:
        self.vocabulary = vocabulary
        self.named = named
        self.tokenizer = tokenizer

    @classmethod
    def of(cls, corpus: Corpus) -> Lexicon:
        """The lexicon of a corpus."""
        return cls(corpus.vocabulary, corpus.named, corpus.tokenizer)

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __reduce__(self) -> tuple[Any, ...]:
        return Lexicon, (self.vocabulary, self.named, self.tokenizer)

    @cached_property
    def index(self) -> dict[str, int]:
        """Each word's id."""
        return {word: i for i, word in enumerate(self.vocabulary)}

    def spans(self, text: str) -> list[Span]:
        """``(start, end, word)`` for each token that `align` keeps of a text, in order."""
        return [span for span in self._text_tokenizer().spans(text) if span[2] in self.index]

    def align(self, data: Any) -> Corpus:
        """The documents in this vocabulary. Unknown words are skipped, and no row is."""
        if isinstance(data, Corpus):
            return self._adopt(data)
        kind, documents = classify(data)
        if kind == "counts":
            return self._adopt(Corpus.from_stream(matrix_stream(documents), data))
        if kind == "texts":
            stream = self.text_stream(documents)
        else:
            index = self.index if self.named else {}
            stream = self.stream(into_chunks(encode_word_lists(documents, index, self._checked)))
        return Corpus.from_stream(stream, data)

    def extend(self, data: Any) -> tuple[Lexicon, Corpus]:
        """A lexicon with the new words after the old ones, and the documents in its terms.

        New words of raw texts must pass the automatic ``min_df`` for this many documents.
        """
        corpus = data if isinstance(data, Corpus) else self._on_its_own(data)
        vocabulary = self.vocabulary
        if self.named and corpus.named:
            used = np.flatnonzero(corpus.word_counts()).tolist()
            new = [w for w in map(corpus.vocabulary.__getitem__, used) if w not in self.index]
            vocabulary = [*vocabulary, *new] if new else vocabulary
        elif not self.named and not corpus.named and len(corpus.vocabulary) > len(self):
            vocabulary = Numbered(len(corpus.vocabulary))
        same = vocabulary is self.vocabulary
        lexicon = self if same else Lexicon(vocabulary, self.named, self.tokenizer)
        return lexicon, lexicon.align(corpus)

    def text_stream(self, texts: Iterable[Any], spool: Spool | None = None) -> Stream:
        """Raw texts in this vocabulary."""
        return self.stream(into_chunks(self._encode(checked_texts(texts))), spool)

    def stream(self, chunks: Iterable[Chunk], spool: Spool | None = None) -> Stream:
        """Chunks in this vocabulary, with their tokens of id -1 counted and dropped."""
        store = spool or Spool()
        numbers: list[tuple[int, int]] = []
        kept = (Chunk(store.take(a), store.take(b)) for a, b in numbers)
        stream = Stream(kept, 0, 0, self.vocabulary, tokenizer=self.tokenizer, named=self.named)
        for chunk in chunks:
            tokens, lengths = drop_unknown(chunk)
            numbers.append((store.put(tokens), store.put(lengths)))
            stream.n_documents += len(lengths)
            stream.n_tokens += len(tokens)
            stream.n_unknown += len(chunk.tokens) - len(tokens)
        return stream

    def adopt_stream(self, other: Stream, spool: Spool | None = None) -> Stream:
        """A stream of another vocabulary in this one."""
        if self._same_ids(other.vocabulary, other.named):
            other.vocabulary, other.named = self.vocabulary, self.named
            stream = other
        else:
            stream = self.stream(self._translate(other), spool)
            stream.ordered, stream.notes = other.ordered, other.notes
            stream.n_unknown += other.n_unknown
        stream.tokenizer = self.tokenizer
        return stream

    def _adopt(self, corpus: Corpus) -> Corpus:
        corpus.verify()
        if corpus.vocabulary is self.vocabulary:
            return corpus
        if self._same_ids(corpus.vocabulary, corpus.named):
            return corpus.replace(
                vocabulary=self.vocabulary, named=self.named, tokenizer=self.tokenizer
            )
        return corpus.replace(**self.adopt_stream(corpus.stream()).collect())

    def _same_ids(self, vocabulary: Sequence[str], named: bool) -> bool:
        """Whether ids carry over as they are. Words without names can only match by position."""
        if self.named and named:
            return len(vocabulary) == len(self) and list(vocabulary) == list(self.vocabulary)
        if len(vocabulary) != len(self):
            raise ValueError(
                f"the data has {len(vocabulary):,} columns, but the model has {len(self):,} words; "
                "without a vocabulary on both sides, the columns must be those of training"
            )
        return True

    def _translate(self, other: Stream) -> Iterator[Chunk]:
        words = other.vocabulary
        new_ids = np.fromiter((self.index.get(word, -1) for word in words), np.int32, len(words))
        return (Chunk(new_ids.take(tokens), lengths) for tokens, lengths in other.chunks)

    def _on_its_own(self, data: Any) -> Corpus:
        """The documents with a vocabulary of their own, which keeps every word known here."""
        kind, documents = classify(data)
        if kind == "counts":
            return Corpus.from_stream(matrix_stream(documents), data)
        if kind == "words":
            self._require_names()
            return Corpus.from_stream(word_list_stream(documents, self._refine), data)
        tokenizer = self._text_tokenizer()
        first = tokenised(documents, tokenizer)
        n_tokens = int(first.counts.sum())
        skip_sentences(first, tokenizer)
        passes = (first.counts > 0) & (first.documents >= automatic_min_df(first.n_filled))
        stream = first.stream([i for w, i in first.index.items() if passes[i] or w in self.index])
        stream.n_unknown = n_tokens - stream.n_tokens
        return Corpus.from_stream(stream, data)

    @cached_property
    def _encode(self) -> Encode:
        tokenizer, find = self._text_tokenizer(), self.index.get
        return tokenizer.encoder(lambda word: find(word, -1))

    def _refine(self, words: Iterable[str]) -> Iterable[str]:
        """Lists of words stand for a custom tokeniser's output, so its later steps apply."""
        return self.tokenizer.refine(words) if self.tokenizer and self.tokenizer.custom else words

    def _checked(self, words: Iterable[str]) -> Iterable[str]:
        words = list(words)
        "".join(words)  # The quickest check that all are strings.
        if words:
            self._require_names()
        return self._refine(words)

    def _require_names(self) -> None:
        if not self.named:
            raise ValueError(
                "the model was trained on counts without a vocabulary, so it knows no words; pass "
                f"a matrix of {len(self):,} columns, or train on Corpus.from_matrix(X, vocabulary)"
            )

    def _text_tokenizer(self) -> Tokenizer:
        self._require_names()
        if self.tokenizer is None:
            raise ValueError(
                "the model was trained on words or counts, so it does not know how to split raw "
                "texts; pass a list of words for each document, or Corpus.from_texts(texts, "
                "min_df=1, max_df=1.0) if the built-in tokeniser gives the same words"
            )
        return self.tokenizer
