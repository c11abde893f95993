"""Writing a model as MALLET's files, and reading MALLET's state file into a model."""

from __future__ import annotations

import gzip
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from brisklda import _core, checks
from brisklda.corpus import Corpus
from brisklda.corpus.matrix import checked_vocabulary
from brisklda.corpus.stream import CHUNK_TOKENS
from brisklda.fitted import Fitted
from brisklda.formats import mallet
from brisklda.formats.atomic import atomic_write
from brisklda.model import LDA
from brisklda.storage.container import Path as PathLike

__all__ = [
    "export",
    "read_state",
    "write_doc_topics",
    "write_state",
    "write_topic_keys",
    "write_topic_word_weights",
]

TOP_WORDS = 20
SPARE_DOCUMENTS = 1_000_000  # empty ones that a file may imply, beyond one for each token


def export(model: LDA, folder: PathLike) -> list[Path]:
    """Write MALLET's four files into a folder, and return their paths.

    They are ``state.gz``, ``doc-topics.txt``, ``topic-keys.txt`` and ``topic-word-weights.txt``.
    None replaces an earlier file until all are written. A file that cannot describe this model,
    such as the state of one saved for inference only, is left out with a warning.

    Examples
    --------
    >>> import tempfile
    >>> model = LDA(2, random_state=0).fit([["tea", "milk"], ["oak", "elm"]])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     state, *tables = export(model, folder)
    ...     read_state(state).token_topics(1) == model.token_topics(1)
    True
    """
    makers: dict[str, Callable[[], Iterable[str]]] = {
        "state.gz": lambda: _state(fitted),
        "doc-topics.txt": lambda: _doc_topics(fitted, fitted.corpus),
        "topic-keys.txt": lambda: _topic_keys(model, TOP_WORDS),
        "topic-word-weights.txt": lambda: _topic_word_weights(fitted),
    }
    with model.reading() as fitted, ExitStack() as stack:
        files = {}
        for name, make in makers.items():
            path = Path(folder, name)
            try:
                files[path] = make()
            except ValueError as error:
                if path.exists():
                    raise FileExistsError(
                        f"{path} would stay and not match the other files, as {error}"
                    ) from None
                warnings.warn(f"{name} is left out: {error}", stacklevel=2)
        Path(folder).mkdir(parents=True, exist_ok=True)
        for path, parts in files.items():
            _write(stack.enter_context(atomic_write(path)), parts, path.suffix == ".gz")
    return list(files)


def write_state(model: LDA, path: PathLike) -> None:
    """Write each token's topic, as ``--output-state`` does: gzipped, whatever the name.

    Types are numbered by first appearance, so ``--input-state`` accepts the file beside an import
    of the same words.
    """
    with model.reading() as fitted, atomic_write(path) as temporary:
        _write(temporary, _state(fitted), compress=True)


def write_doc_topics(model: LDA, path: PathLike) -> None:
    """Write each training document's number, id and proportions, as ``--output-doc-topics``."""
    with model.reading() as fitted, atomic_write(path) as temporary:
        _write(temporary, _doc_topics(fitted, fitted.corpus))


def write_topic_keys(model: LDA, path: PathLike, n_words: int = TOP_WORDS) -> None:
    """Write each topic's number, alpha and top words, as ``--output-topic-keys`` does."""
    with model.reading(), atomic_write(path) as temporary:
        _write(temporary, _topic_keys(model, n_words))


def write_topic_word_weights(model: LDA, path: PathLike) -> None:
    """Write count plus eta for every topic and word, as ``--topic-word-weights-file`` does."""
    with model.reading() as fitted, atomic_write(path) as temporary:
        _write(temporary, _topic_word_weights(fitted))


def read_state(
    path: PathLike,
    *,
    vocabulary: Any = None,
    n_documents: int | None = None,
    encoding: str = "utf-8-sig",
    **settings: Any,
) -> LDA:
    """A model with the documents, assignments and priors of a state file. It can train on.

    Parameters
    ----------
    path : path
        A file from ``--output-state``, gzipped or not.
    vocabulary : sequence of str, optional
        The model's columns. By default, the file's words in the order of their type indices, or
        in numerical order if all are numbers, as those of a bare matrix are.
    n_documents : int, optional
        Needed only to keep empty documents at the end, which leave no trace in the file.
    encoding : str
    **settings
        Arguments of `LDA`. The priors are the file's, and fixed, unless given here.
    """
    state = mallet.read(path, encoding)
    words, tokens = _in_vocabulary(state, vocabulary)
    needed = int(state.documents[-1]) + 1
    if n_documents is None and needed > len(tokens) + SPARE_DOCUMENTS:
        raise ValueError(
            f"{path} has {len(tokens):,} tokens but numbers a document {needed - 1:,}; "
            "if that is right, pass n_documents"
        )
    size = (
        needed if n_documents is None else checks.whole_number(n_documents, "n_documents", needed)
    )
    offsets = np.append(state.starts, np.int64(len(tokens)))[
        state.documents.searchsorted(np.arange(size + 1))
    ]
    # MALLET's optimiser can take the alpha of an unused topic down to 0.
    priors = {"alpha": np.maximum(state.alpha, _core.MIN_PRIOR), "eta": state.beta}
    return LDA.from_assignments(
        Corpus(tokens, offsets, words), state.topics, n_topics=len(state.alpha), **priors | settings
    )


def _in_vocabulary(state: mallet.State, vocabulary: Any) -> tuple[list[str], np.ndarray]:
    words = checked_vocabulary(state.words)
    if vocabulary is None:
        if not all(word.isdecimal() for word in words):
            return words, state.tokens
        vocabulary = sorted(words, key=lambda word: (len(word), word))
    index = {word: i for i, word in enumerate(checked_vocabulary(vocabulary))}
    if missing := [word for word in words if word not in index]:
        raise ValueError(
            f"the vocabulary lacks {len(missing):,} of the file's words: {missing[:5]}"
        )
    return list(index), np.array([index[word] for word in words], np.int32)[state.tokens]


def _write(path: Path, parts: Iterable[str], compress: bool = False) -> None:
    # With no name and no time in it, one model always gives the same bytes.
    with open(path, "wb") as file, gzip.GzipFile("", "wb", 1, file, 0) if compress else file as out:
        out.writelines(part.encode() for part in parts)


def _state(fitted: Fitted) -> Iterator[str]:
    """Refuses at once, rather than when the first line is due."""
    corpus, eta = fitted.corpus, fitted.priors.eta
    if fitted.recipe.batch:
        raise ValueError("a state file needs every token, and an updated model has its last batch")
    if (eta != eta[0]).any():
        raise ValueError("a state file has one beta, and this model's eta differs by word")
    alpha = "".join(f"{value} " for value in fitted.priors.alpha.tolist())
    return _state_lines(f"{mallet.HEADER}\n#alpha : {alpha}\n#beta : {eta[0]}\n", corpus, fitted)


def _state_lines(header: str, corpus: Corpus, fitted: Fitted) -> Iterator[str]:
    yield header
    types = np.empty(fitted.n_words, object)
    seen, n_types = np.zeros(fitted.n_words, bool), 0
    for start in range(0, corpus.n_tokens, CHUNK_TOKENS):
        tokens = corpus.tokens[start : start + CHUNK_TOKENS]
        for word in dict.fromkeys(tokens[~seen[tokens]].tolist()):
            types[word] = f"{n_types} {mallet.escape(corpus.vocabulary[word])} "
            n_types += 1
        seen[tokens] = True
        places = np.arange(start, start + len(tokens))
        documents = corpus.offsets.searchsorted(places, "right") - 1
        columns = (
            _spelled(documents, "{} NA "),
            _spelled(places - corpus.offsets[documents], "{} "),
            types[tokens],
            _spelled(fitted.assignments[start : start + CHUNK_TOKENS], "{}\n"),
        )
        yield "".join(np.column_stack(columns).ravel().tolist())


def _doc_topics(fitted: Fitted, corpus: Corpus) -> Iterator[str]:
    names = enumerate(corpus.ids)
    for theta in fitted.doc_topic_chunks():
        rows = zip(_spelled(theta, "\t{}").tolist(), names, strict=False)
        yield "".join(f"{d}\t{_cell(str(name))}{''.join(row)}\n" for row, (d, name) in rows)


def _topic_keys(model: LDA, n_words: int) -> Iterator[str]:
    with model.reading() as fitted:
        used = np.diff(fitted.counts_by_topic.indptr).tolist()
    topics = zip(model.alpha_.tolist(), model.top_words(n_words), used, strict=True)
    for k, (alpha, words, n_used) in enumerate(topics):
        yield f"{k}\t{alpha}\t{''.join(f'{_cell(word)} ' for word in words[:n_used])}\n"


def _topic_word_weights(fitted: Fitted) -> Iterator[str]:
    words = np.array([f"{_cell(word)}\t" for word in fitted.lexicon.vocabulary], object)
    eta, counts = fitted.eta_by_word, fitted.counts_by_topic
    unused = words + _spelled(eta, "{}\n")
    for k in range(fitted.n_topics):
        part = slice(counts.indptr[k], counts.indptr[k + 1])
        used, lines = counts.indices[part], unused.copy()
        lines[used] = words[used] + _spelled(counts.data[part] + eta[used], "{}\n")
        yield f"{k}\t".join(["", *lines.tolist()])


def _spelled(numbers: np.ndarray, pattern: str) -> np.ndarray:
    """Each number as text. Few are distinct, and formatting is the slow step."""
    distinct, inverse = np.unique(numbers, return_inverse=True)
    texts = [pattern.format(number) for number in distinct.tolist()]
    return np.array(texts, object)[inverse].reshape(numbers.shape)


def _cell(text: str) -> str:
    """A field of a table that people open in spreadsheets, where it must not be a formula."""
    field = mallet.escape(text)
    return f"'{field}" if field[0] in '=+-@"' and not field.removeprefix("-").isdecimal() else field
