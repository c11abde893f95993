"""From any readable file to a stream of documents with their columns."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from brisklda.corpus.build import make_tokenizer, text_stream
from brisklda.corpus.columns import ColumnGatherer
from brisklda.corpus.filters import Filters
from brisklda.corpus.matrix import checked_vocabulary
from brisklda.corpus.origin import Origin, stamp_of
from brisklda.corpus.spool import Spool
from brisklda.corpus.stream import Stream
from brisklda.corpus.triples import count_stream
from brisklda.formats.counts import CountFile, open_counts
from brisklda.formats.documents import Documents, is_table
from brisklda.formats.npz import open_npz
from brisklda.formats.word_lists import find_vocabulary, read_vocabulary

if TYPE_CHECKING:
    from brisklda.corpus.lexicon import Lexicon

_TABLE = "text_column", "id_column", "sheet", "encoding"
_TOKENIZER = "language", "stop_words", "extra_stop_words", "phrases", "tokenizer"
_FILTERS = "min_df", "max_df", "max_words"
_OPTIONS = *_TABLE, "vocabulary", *_TOKENIZER, *_FILTERS


class Contents(NamedTuple):
    """All that a file gives a corpus."""

    stream: Stream
    ids: Sequence[Any] | None
    metadata: dict[str, Sequence[Any]]
    origin: Origin | None


def read_contents(
    path: Path, lexicon: Lexicon | None, options: Mapping[str, Any], spool: Spool | None = None
) -> Contents:
    """Read a file once through. With a spool on disk, memory holds little but the words."""
    if unknown := [name for name in options if name not in _OPTIONS]:
        raise TypeError(f"there is no option {unknown[0]!r}; choose from {', '.join(_OPTIONS)}")
    stamp = stamp_of(path)
    if not (path.is_file() or path.is_dir()):
        raise ValueError(f"{path} is not a regular file; save its contents to one first")
    try:
        if (counts := _open_counts(path, options.get("encoding"))) is not None:
            stream = _read_counts(path, counts, dict(options), spool)
            return Contents(
                lexicon.adopt_stream(stream, spool) if lexicon is not None else stream,
                None,
                {},
                None,
            )
        return _read_texts(path, stamp, lexicon, options, spool)
    except ValueError as error:
        if str(error).startswith(f"{path} "):
            raise
        raise ValueError(f"{path}: {error}") from error.__cause__


def lexicon_of(model: Any) -> Lexicon | None:
    """The lexicon of a fitted model; a lexicon, or None, is returned as it is."""
    lexicon = model.lexicon_ if hasattr(model, "fit") else model
    if lexicon is not None and not hasattr(lexicon, "align"):
        raise TypeError(f"model must be a fitted LDA, not {model!r:.60}")
    return lexicon


def refuse_options(options: Mapping[str, Any], reason: str) -> None:
    """An option that would do nothing is an error, lest the user trust it."""
    for name, value in options.items():
        if value is not None:
            raise ValueError(f"{name} does not apply, because {reason}")


def _only(options: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: options[name] for name in names if name in options}


def _open_counts(path: Path, encoding: str | None) -> CountFile | None:
    if path.is_dir() or is_table(path):
        return None
    return open_npz(path) if path.suffix.lower() == ".npz" else open_counts(path, encoding)


def _read_counts(
    path: Path, file: CountFile, options: dict[str, Any], spool: Spool | None
) -> Stream:
    encoding, words = options.pop("encoding", None), options.pop("vocabulary", None)
    refuse_options(options, "counts are taken as given")
    words = find_vocabulary(path) if words is None else words
    notes = ["Found no vocabulary, so the words are numbers."] if words is None else []
    if isinstance(words, (str, os.PathLike)):
        notes.append(f"Took the words from {words}.")
        words = read_vocabulary(Path(words), encoding, file.n_columns)
    stream = count_stream(
        file, None if words is None else checked_vocabulary(words), spool or Spool()
    )
    if not stream.n_documents:
        raise ValueError("there are no documents")
    stream.notes += notes
    return stream


def _read_texts(
    path: Path, stamp: int, lexicon: Lexicon | None, options: Mapping[str, Any], spool: Spool | None
) -> Contents:
    refuse_options(_only(options, "vocabulary"), "it holds texts, not counts")
    documents = Documents(path, **_only(options, *_TABLE))
    gatherer = ColumnGatherer(spool)

    def texts() -> Iterator[str]:
        for text, cells in documents:
            gatherer.add(cells)
            yield text

    if lexicon is None:
        tokenizer = make_tokenizer(**_only(options, *_TOKENIZER))
        filters, learn = Filters(**_only(options, *_FILTERS)), options.get("phrases") is True
        stream = text_stream(texts(), tokenizer, filters, learn_phrases=learn, spool=spool)
    else:
        refuse_options(_only(options, *_TOKENIZER, *_FILTERS), "the model decides the words")
        stream = lexicon.text_stream(texts(), spool)
    stream.notes[:0] = documents.notes
    metadata = gatherer.columns()
    ids = metadata.pop(documents.id_column) if documents.id_column else None
    again = {name: options.get(name) for name in ("text_column", "sheet", "encoding")}
    again["text_column"] = again["text_column"] or documents.text_column
    origin = Origin(path.resolve(), again, stamp, range(stream.n_documents))
    return Contents(stream, ids, metadata, origin)
