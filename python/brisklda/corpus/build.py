"""Building a corpus in two passes: number and count every word, then keep the chosen ones."""

from __future__ import annotations

import marshal
import os
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched, filterfalse
from typing import Any

import numpy as np

from brisklda.corpus.encode import (
    GrowingIndex,
    check_collection,
    checked_texts,
    encode_word_lists,
    into_chunks,
)
from brisklda.corpus.filters import Filters
from brisklda.corpus.spool import Spool
from brisklda.corpus.stream import (
    Chunk,
    Stream,
    add_counts,
    check_word_totals,
    renumber,
    segment_sums,
)
from brisklda.corpus.summary import plural
from brisklda.formats.word_lists import read_phrases, read_stop_words
from brisklda.text import Tokenizer
from brisklda.text.stop_words import LANGUAGES, built_in_stop_words, language_code
from brisklda.text.tokenizer import Split
from brisklda.text.words import is_sentence

Words = str | os.PathLike[str] | Iterable[str] | None


class FirstPass:
    """Sets chunks aside while counting each word's tokens and documents."""

    def __init__(self, spool: Spool | None, count_documents: bool = True) -> None:
        self._count_documents = count_documents
        self.index = GrowingIndex()
        self.n_documents = self.n_filled = 0
        self._spool = spool or Spool()
        self._numbers: list[tuple[int, int]] = []
        self._tallies = np.zeros((2, 0), np.int64)

    @property
    def counts(self) -> np.ndarray:
        """Each word's number of tokens."""
        return self._tallies[0, : len(self.index)]

    @property
    def documents(self) -> np.ndarray:
        """Each word's number of documents."""
        return self._tallies[1, : len(self.index)]

    def add(self, chunk: Chunk) -> None:
        """Count a chunk whose ids came from `index`."""
        tokens, lengths = chunk
        if len(self.index) > self._tallies.shape[1]:
            self._tallies = np.pad(self._tallies, ((0, 0), (0, len(self.index))))
        if self._count_documents:
            self._tally(tokens, lengths)
        else:
            add_counts(self.counts, tokens)
        self._numbers.append((self._spool.put(tokens), self._spool.put(lengths)))
        self.n_documents += len(lengths)
        self.n_filled += int(np.count_nonzero(lengths))

    def _tally(self, tokens: np.ndarray, lengths: np.ndarray) -> None:
        # Sorted (word, document) pairs: the work follows the chunk, not the vocabulary.
        pairs = tokens.astype(np.int64)
        pairs <<= 32
        pairs |= np.arange(len(lengths), dtype=np.int32).repeat(lengths)
        pairs.sort()
        new_pair = _starts_run(pairs)
        pairs >>= 32
        starts = np.flatnonzero(_starts_run(pairs))
        words, counts = pairs[starts], np.diff(starts, append=len(pairs))
        self._tallies[0, words] += counts
        self._tallies[1, words] += segment_sums(new_pair, counts)

    def stream(self, kept: Sequence[int]) -> Stream:
        """The second pass, with the `kept` words as the vocabulary, in that order."""
        words, ids = list(self.index), np.asarray(kept, np.intp)
        vocabulary = [words[i] for i in kept]
        check_word_totals(self.counts[ids], vocabulary)
        new_ids = np.full(len(words), -1, np.int32)
        new_ids[ids] = np.arange(len(ids))
        spool = self._spool
        chunks = (Chunk(spool.take(a), spool.take(b)) for a, b in self._numbers)
        n_tokens = int(self.counts[ids].sum())
        return Stream(renumber(chunks, new_ids), self.n_documents, n_tokens, vocabulary)


def _starts_run(values: np.ndarray) -> np.ndarray:
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def word_list_stream(
    documents: Iterable[Any], refine: Callable[[Iterable[str]], Iterable[str]] = tuple
) -> Stream:
    """Lists of words as they are, numbered in order of first appearance."""
    check_collection(documents)
    first = FirstPass(None, count_documents=False)
    for chunk in into_chunks(encode_word_lists(documents, first.index, refine)):
        first.add(chunk)
    return first.stream(range(len(first.index)))


def make_tokenizer(
    language: str | None = "en",
    stop_words: Words = "auto",
    extra_stop_words: Words = None,
    phrases: bool | Words = False,
    tokenizer: Split | None = None,
) -> Tokenizer:
    """The tokeniser for the options of `Corpus.from_texts`, before phrases are learned."""
    if isinstance(tokenizer, Tokenizer):
        return tokenizer
    code = language_code(language)
    dropped = _stop_list(stop_words, code) + _stop_list(extra_stop_words, code)
    if isinstance(phrases, (str, os.PathLike)):
        phrases = read_phrases(phrases)
    given = () if phrases is None or isinstance(phrases, bool) else phrases
    return Tokenizer(code, dropped, given, tokenizer)


def _stop_list(words: Words, code: str | None) -> list[str]:
    if isinstance(words, str):
        name = words.lower()
        if name == "auto":
            return built_in_stop_words(code)
        if name == "none" or name in LANGUAGES or name in LANGUAGES.values():
            return built_in_stop_words(language_code(name))
    if isinstance(words, (str, os.PathLike)):
        return read_stop_words(words)
    return [] if words is None else list(words)


def text_stream(
    texts: Iterable[Any],
    tokenizer: Tokenizer,
    filters: Filters,
    *,
    learn_phrases: bool = False,
    spool: Spool | None = None,
) -> Stream:
    """Tokenise and filter texts, which are read once. The vocabulary is alphabetical."""
    check_collection(texts)
    if not learn_phrases:
        return _filtered(tokenised(texts, tokenizer, spool), tokenizer, filters)
    with tempfile.TemporaryFile(dir=spool.folder if spool else None) as file:
        replay = _record(checked_texts(texts), Spool(file))
        tokenizer = tokenizer.with_phrases_of(replay())
        return _filtered(tokenised(replay(), tokenizer, spool), tokenizer, filters)


def _record(texts: Iterator[str], spool: Spool) -> Callable[[], Iterator[str]]:
    """Set texts aside, and return a function that reads them again."""
    batches = batched(map(str, texts), 100, strict=False)
    numbers = [spool.put(np.frombuffer(marshal.dumps(batch), np.uint8)) for batch in batches]
    return lambda: (text for n in numbers for text in marshal.loads(spool.get(n).tobytes()))


def tokenised(texts: Iterable[Any], tokenizer: Tokenizer, spool: Spool | None = None) -> FirstPass:
    """The first pass over texts."""
    first = FirstPass(spool)
    encode = tokenizer.encoder(first.index.__getitem__)
    for number, chunk in enumerate(into_chunks(encode(checked_texts(texts)))):
        first.add(chunk)
        if number == 1:  # A long input in the wrong language fails now, not at its end.
            _find_sentences(first, tokenizer)
    return first


def _find_sentences(first: FirstPass, tokenizer: Tokenizer) -> tuple[list[int], str]:
    """The ids of "words" that are unsegmented text, and advice; an error if there are many."""
    if tokenizer.custom:
        return [], ""
    foreign = filterfalse(str.isascii, first.index)
    found = {w: first.index[w] for w in foreign if is_sentence(w, tokenizer.language)}
    ids = list(found.values())
    advice = (
        f"text without spaces between its words, such as {next(iter(found), '')[:20]!r}: "
        'for Chinese, choose the language "zh"; for other languages, pass a tokenizer'
    )
    if 10 * first.counts[ids].sum() > first.counts.sum():
        raise ValueError(f"the documents hold {advice}")
    return ids, advice


def skip_sentences(first: FirstPass, tokenizer: Tokenizer) -> list[str]:
    """Take unsegmented text out of the counts, with a warning, and return a note of it."""
    ids, advice = _find_sentences(first, tokenizer)
    if not ids:
        return []
    note = f"Skipped {plural(int(first.counts[ids].sum()), 'run')} of {advice}."
    warnings.warn(note, stacklevel=5)
    first.counts[ids] = 0
    return [note]


def _filtered(first: FirstPass, tokenizer: Tokenizer, filters: Filters) -> Stream:
    if not first.n_documents:
        raise ValueError("there are no documents")
    if not first.index:
        raise ValueError(
            f"tokenising left no words in {plural(first.n_documents, 'document')}: the texts are "
            "empty, or hold only stop words, numbers and single letters"
        )
    how = f"by {tokenizer.custom}" if tokenizer.custom else f"as language {tokenizer.language}"
    phrases = f" and {plural(len(tokenizer.phrases), 'phrase')}" if tokenizer.phrases else ""
    notes = [f"Tokenised {how}, with {plural(len(tokenizer.stop_words), 'stop word')}{phrases}."]
    notes += skip_sentences(first, tokenizer)
    words = list(first.index)
    keep, common, steps = filters.apply(words, first.counts, first.documents, first.n_filled)
    stream = first.stream(sorted(np.flatnonzero(keep).tolist(), key=words.__getitem__))
    stream.tokenizer, stream.notes = tokenizer.without(common), notes + steps
    return stream
