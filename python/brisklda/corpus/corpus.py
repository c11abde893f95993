"""The Corpus class."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from brisklda.corpus.build import Words, make_tokenizer, text_stream, word_list_stream
from brisklda.corpus.file_reader import MappedFile, is_corpus_file
from brisklda.corpus.file_writer import write_corpus
from brisklda.corpus.filters import Filters
from brisklda.corpus.matrix import counted, is_frame, matrix_stream
from brisklda.corpus.origin import Origin
from brisklda.corpus.reading import Contents, lexicon_of, read_contents, refuse_options
from brisklda.corpus.rows import chosen_row, chosen_rows, gather
from brisklda.corpus.sequences import Numbered, checked_column, select
from brisklda.corpus.stream import (
    CHUNK_TOKENS,
    LIMIT,
    Chunk,
    Stream,
    add_counts,
    check_offsets,
    check_word_totals,
    document_ranges,
    frozen,
)
from brisklda.corpus.summary import Summary, plural
from brisklda.resources import require_memory
from brisklda.text import Tokenizer
from brisklda.text.tokenizer import Split

Metadata = Mapping[str, Iterable[Any]]


class Corpus:
    """Documents as word ids, with their ids and metadata.

    Make one with `from_texts`, `from_tokens`, `from_matrix` or `read`. ``corpus[rows]`` selects
    documents by a slice, indices or a mask, and keeps the vocabulary.

    Attributes
    ----------
    tokens : ndarray of int32
        The word ids of all documents, end to end, in reading order. Read-only.
    offsets : ndarray of int64
        Document ``d`` is ``tokens[offsets[d]:offsets[d + 1]]``. Read-only.
    vocabulary : sequence of str
        The word of each id. The constructor also takes a size, for words without names.
    named : bool
        False if the words are only column numbers.
    ordered : bool
        False if made from counts, which have no word order.
    tokenizer : Tokenizer or None
        What split the texts.
    ids : sequence
        Each document's id; by default its row number, from 0.
    metadata : dict of str to sequence
        Further columns, with a value for each document.
    n_unknown : int
        Tokens that were skipped because a model does not know their words.

    Examples
    --------
    >>> corpus = Corpus([0, 1, 1], [0, 2, 3], ["tea", "milk"])
    >>> corpus
    <Corpus: 2 documents, 3 tokens, 2 words>
    >>> corpus[1:].words(0)
    ['milk']
    """

    def __init__(
        self,
        tokens: Any,
        offsets: Any,
        vocabulary: Sequence[str] | int,
        *,
        ordered: bool = True,
        named: bool | None = None,
        tokenizer: Tokenizer | None = None,
        ids: Iterable[Any] | None = None,
        metadata: Metadata | None = None,
        n_unknown: int = 0,
        notes: Iterable[str] = (),
    ) -> None:
        self.tokens = frozen(tokens, np.int32, "tokens")
        self.offsets = frozen(offsets, np.int64, "offsets")
        check_offsets(self.offsets, len(self.tokens))
        if isinstance(vocabulary, (int, np.integer)):
            vocabulary = Numbered(int(vocabulary))
        self.vocabulary: Sequence[str] = vocabulary
        if len(vocabulary) > LIMIT:
            raise ValueError(
                f"the vocabulary has {len(vocabulary):,} words; the limit is {LIMIT:,}"
            )
        self.named = not isinstance(vocabulary, Numbered) if named is None else named
        self.ordered = ordered
        self.tokenizer = tokenizer
        self.ids = range(len(self)) if ids is None else checked_column(ids, "ids", len(self))
        self.metadata = {
            str(name): checked_column(values, f"metadata[{name!r}]", len(self))
            for name, values in (() if metadata is None else metadata.items())
        }
        self.n_unknown = n_unknown
        self.notes = list(notes)
        self._word_counts: np.ndarray | None = None
        self._origin: Origin | None = None
        self._mapped: MappedFile | None = None

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str | None],
        language: str | None = "en",
        stop_words: Words = "auto",
        min_df: int | float | str = "auto",
        max_df: int | float | str = "auto",
        *,
        max_words: int | None = None,
        extra_stop_words: Words = None,
        phrases: bool | Words = False,
        tokenizer: Split | None = None,
        ids: Iterable[Any] | None = None,
        metadata: Metadata | None = None,
    ) -> Corpus:
        """Tokenise texts, and drop stop words and words that are too rare or too common.

        Parameters
        ----------
        texts : iterable of str
            Read once. None or NaN is an empty document.
        language : str or None
            A code such as ``"de"``. It chooses the stop words; ``"zh"`` also segments Chinese.
        stop_words : "auto", None, list of str or path
            The language's own, none, or these instead.
        min_df, max_df : "auto", int or float
            Keep words that are in at least and at most so many documents: an int counts
            documents, and a float is a share of them.
        max_words : int, optional
            Keep only so many of the most frequent words.
        extra_stop_words : list of str or path, optional
            Stop words to drop as well.
        phrases : bool, list of str or path
            True learns pairs such as ``new_york`` from the texts; a list names the phrases.
        tokenizer : callable, optional
            Your own function from a text to its words, or another corpus's `tokenizer`.
        ids, metadata : optional
            An id for each document, and a mapping from column names to values.

        Examples
        --------
        >>> Corpus.from_texts(["The cat sat.", None, "A CAT and 2 dogs!"]).vocabulary
        ['cat', 'dogs', 'sat']
        """
        stream = text_stream(
            texts,
            make_tokenizer(language, stop_words, extra_stop_words, phrases, tokenizer),
            Filters(min_df, max_df, max_words),
            learn_phrases=phrases is True,
        )
        return cls.from_stream(stream, texts, ids, metadata)

    @classmethod
    def from_tokens(
        cls,
        documents: Iterable[Iterable[str] | None],
        *,
        ids: Iterable[Any] | None = None,
        metadata: Metadata | None = None,
    ) -> Corpus:
        """Take lists of words exactly as given, from any iterable, which is read once.

        Examples
        --------
        >>> Corpus.from_tokens([["to", "be"], [], ["be"]]).tokens.tolist()
        [0, 1, 1]
        """
        return cls.from_stream(word_list_stream(documents), documents, ids, metadata).nonempty()

    @classmethod
    def from_matrix(
        cls,
        X: Any,
        vocabulary: Any = None,
        *,
        ids: Iterable[Any] | None = None,
        metadata: Metadata | None = None,
    ) -> Corpus:
        """Take counts exactly as given, with a row for each document and a column for each word.

        Parameters
        ----------
        X : array, SciPy sparse matrix or DataFrame
            Whole numbers from 0. A DataFrame's columns name the words, and its index the ids.
        vocabulary : sequence of str, or mapping between words and columns, optional
        ids, metadata : optional
            As in `from_texts`.

        Examples
        --------
        >>> Corpus.from_matrix([[2, 0], [1, 1]], ["tea", "milk"]).words(0)
        ['tea', 'tea']
        """
        return cls.from_stream(matrix_stream(X, vocabulary), X, ids, metadata).nonempty()

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        text_column: str | None = None,
        *,
        model: Any = None,
        **options: Any,
    ) -> Corpus:
        """Read a table, a folder, lines of text or a file of counts, or map a ``.bldc`` file.

        Parameters
        ----------
        path : str or path
            CSV, TSV, Excel, JSON Lines, Parquet, one text per line, a folder of text files, UCI
            docword, LDA-C, Matrix Market, ``.npz`` or ``.bldc``. Text may be compressed.
        text_column, id_column : str, optional
            Needed where they are not obvious. The other columns become `metadata`.
        sheet, encoding : str, optional
            Of a workbook, and of a text file.
        vocabulary : path or sequence of str, optional
            The words of a file of counts; by default, the file of them that lies beside it.
        model : LDA or Lexicon, optional
            Split texts as this model's were split, and give the words its ids.
        **options
            For texts, those of `from_texts`, such as `language`.
        """
        lexicon = lexicon_of(model)
        options["text_column"] = text_column
        if is_corpus_file(path):
            refuse_options(options, f"{path} is a prepared corpus")
            file = MappedFile(path)
            corpus = cls(**file.arguments)
            corpus._mapped, corpus._origin, corpus._word_counts = file, file.origin, file.counts
            return corpus if lexicon is None else lexicon.align(corpus)
        stream, ids, metadata, origin = read_contents(Path(path), lexicon, options)
        return cls.from_stream(stream, None, ids, metadata).replace(_origin=origin)

    @classmethod
    def from_stream(
        cls,
        stream: Stream,
        data: Any = None,
        ids: Iterable[Any] | None = None,
        metadata: Metadata | None = None,
    ) -> Corpus:
        """Gather a stream in memory. If `data` is a pandas object, its index gives the ids."""
        if ids is None and (is_frame(data) or hasattr(data, "iloc")):
            ids = getattr(data, "index", None)
        return cls(**stream.collect(), ids=ids, metadata=metadata)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def n_tokens(self) -> int:
        """The number of tokens in all documents."""
        return len(self.tokens)

    @property
    def summary(self) -> Summary:
        """What was read and filtered; print it."""
        starts, ends = self.offsets[:-1], self.offsets[1:]
        blocks = (slice(i, i + CHUNK_TOKENS) for i in range(0, len(self), CHUNK_TOKENS))
        n_empty = sum(int(np.count_nonzero(starts[block] == ends[block])) for block in blocks)
        n_words = len(self.vocabulary)
        return Summary(len(self), n_empty, self.n_tokens, n_words, self.n_unknown, (*self.notes,))

    def nonempty(self) -> Corpus:
        """This corpus, or a ValueError if there is nothing in it to train on."""
        if not len(self):
            raise ValueError("there are no documents")
        if not self.n_tokens:
            cause = "every document is empty" if self.ordered else "every count is 0"
            raise ValueError(f"there are no tokens: {cause}")
        return self

    def words(self, document: int) -> list[str]:
        """The words of one document."""
        row = chosen_row(document, len(self))
        if self._mapped:
            self._mapped.check_documents(range(row, row + 1))
        tokens = self.tokens[self.offsets[row] : self.offsets[row + 1]]
        return list(map(self.vocabulary.__getitem__, tokens.tolist()))

    def chunks(self) -> Iterator[Chunk]:
        """The documents as ``(tokens, lengths)``, a bounded number of tokens at a time."""
        self.verify()
        for start, stop in document_ranges(self.offsets):
            offsets = self.offsets[start : stop + 1]
            yield Chunk(self.tokens[offsets[0] : offsets[-1]], np.diff(offsets))

    def stream(self) -> Stream:
        """The corpus as a stream of chunks."""
        return Stream(
            self.chunks(),
            len(self),
            self.n_tokens,
            self.vocabulary,
            self.ordered,
            self.named,
            self.tokenizer,
            self.n_unknown,
            list(self.notes),
        )

    def contents(self) -> Contents:
        """The stream with the columns: all that a file holds."""
        return Contents(self.stream(), self.ids, self.metadata, self._origin)

    def replace(self, **changes: Any) -> Corpus:
        """The same documents with other attributes, which are not checked."""
        other = object.__new__(type(self))
        vars(other).update(vars(self) | changes)
        if "tokens" in changes:
            other.tokens.flags.writeable = other.offsets.flags.writeable = False
            other._word_counts = other._mapped = None
        return other

    def word_counts(self) -> np.ndarray:
        """How often each word occurs, as a read-only array of int64."""
        if self._word_counts is None:
            require_memory(16 * len(self.vocabulary), f"counting {len(self.vocabulary):,} words")
            counts = np.zeros(len(self.vocabulary), np.int64)
            add_counts(counts, self.tokens)
            check_word_totals(counts, self.vocabulary)
            self._word_counts = counts
        return frozen(self._word_counts, np.int64, "counts")

    def to_matrix(self) -> Any:
        """The counts as a SciPy CSR matrix, with a row for each document.

        Examples
        --------
        >>> Corpus.from_tokens([["to", "be", "to"]]).to_matrix().toarray().tolist()
        [[2, 1]]
        """
        return counted(self.chunks(), len(self.vocabulary))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the corpus, with its ids and metadata, as a ``.bldc`` file that `read` maps."""
        write_corpus(path, *self.contents())

    def verify(self, share: int = 0, n_shares: int = 1) -> None:
        """Raise ValueError if a mapped file is damaged. Processes may each check a share of it."""
        if self._mapped:
            self._mapped.check_share(share, n_shares)

    @property
    def has_texts(self) -> bool:
        """Whether the corpus was read from a file of texts, which `texts` can read again."""
        return self._origin is not None and self._origin.path.exists()

    def texts(self, rows: Iterable[int]) -> list[str]:
        """The raw texts of a few documents, read again from their file, which must be unchanged."""
        if self._origin is None:
            raise ValueError("this corpus was not read from a file of texts, so it has only words")
        return self._origin.of_rows(chosen_rows(list(rows), len(self))).texts()

    def __getstate__(self) -> dict[str, Any]:
        self.verify()  # A copy holds the tokens, and no longer the checksums.
        return vars(self) | {"_mapped": None}

    def __getitem__(self, rows: Any) -> Corpus:
        chosen = chosen_rows(rows, len(self))
        if self._mapped:
            self._mapped.check_documents(chosen)
        return Corpus(
            *gather(self.tokens, self.offsets, chosen),
            self.vocabulary,
            ordered=self.ordered,
            named=self.named,
            tokenizer=self.tokenizer,
            ids=select(self.ids, chosen),
            metadata={name: select(values, chosen) for name, values in self.metadata.items()},
        ).replace(_origin=self._origin and self._origin.of_rows(chosen))

    def __repr__(self) -> str:
        sizes = (len(self), "document"), (self.n_tokens, "token"), (len(self.vocabulary), "word")
        return f"<Corpus: {', '.join(plural(*size) for size in sizes)}>"
