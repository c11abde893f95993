"""MALLET's state file as plain arrays, and words in a form that its files can hold.

#doc source pos typeindex type topic
#alpha : 0.1 0.1
#beta : 0.01
0 NA 0 0 cat 1
"""

from __future__ import annotations

import gzip
import io
import os
import re
import zlib
from array import array
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from brisklda._core import MAX_TOPICS
from brisklda.resources import require_memory

HEADER = "#doc source pos typeindex type topic"
MAX_LINE = 1 << 22  # characters: room for the alphas of 65,000 topics

_UNSAFE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff␣␛]")
_ESCAPED = re.compile("␣|␛([0-9a-f]{4})?")
_PRIOR = re.compile(r"#\s*(alpha|beta)\s*:(.*)", re.IGNORECASE)
# For a source or a word with spaces, which MALLET writes as they are.
_AFTER_SOURCE = re.compile(r"[ \t](\d{1,10})[ \t]+(\d{1,10})[ \t]")


class State(NamedTuple):
    """A chain. Words are numbered in the order of their type indices, without gaps."""

    alpha: np.ndarray
    beta: float
    words: list[str]
    tokens: np.ndarray
    topics: np.ndarray
    documents: np.ndarray  # the numbers of those that have tokens
    starts: np.ndarray  # the first token of each of them


def escape(text: str) -> str:
    """One field, whatever the text. MALLET has no quoting, so separators get visible stand-ins.

    Examples
    --------
    >>> escape("new york"), unescape(escape("a\\tb"))
    ('new␣york', 'a\\tb')
    """
    return _UNSAFE.sub(lambda m: "␣" if m[0] == " " else f"␛{ord(m[0]):04x}", text) or "␛"


def unescape(field: str) -> str:
    """The text that `escape` was given."""
    return _ESCAPED.sub(lambda m: " " if m[0] == "␣" else chr(int(m[1], 16)) if m[1] else "", field)


def read(path: str | os.PathLike[str], encoding: str) -> State:
    """Read a state file, gzipped or not."""
    with open(path, "rb") as file:
        content = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
        try:
            with io.TextIOWrapper(content, encoding) as text:
                return _parse(iter(partial(text.readline, MAX_LINE), ""))
        except UnicodeError:
            raise ValueError(
                f"{path} is not {encoding.removesuffix('-sig')} text; if it is a MALLET state "
                "file, pass its encoding"
            ) from None
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"{path} is truncated or damaged: {error}") from None
        except ValueError as error:
            raise ValueError(f"cannot read {path} as a MALLET state file: {error}") from None


def _parse(lines: Iterator[str]) -> State:
    priors: dict[str, np.ndarray] = {}
    words: dict[int, str] = {}
    types, topics, documents, starts = array("i"), array("H"), array("i"), array("q")
    document, position, n_topics = -1, 0, 0
    for number, line in enumerate(lines, 1):
        try:
            fields = line.split(" ")
            if len(fields) != 6 or not fields[0].isdecimal() or len(line) == MAX_LINE:
                fields = _unusual_line(line, priors, bool(types))
                n_topics = len(priors.get("alpha", ()))
                if not fields:
                    continue
            d, place, index, topic = _numbers(fields)
            if d != document:
                if d < document:
                    raise ValueError(f"document {d} comes after document {document}")
                document, position = d, 0
                documents.append(d)
                starts.append(len(types))
            if place != position:
                raise ValueError(f"position {position} of document {d} is due, not {place}")
            if topic >= n_topics:
                raise ValueError(
                    f"topic {topic} is beyond the {n_topics} of the #alpha line"
                    if n_topics
                    else "the #alpha line must come before the tokens"
                )
            if words.setdefault(index, fields[4]) != fields[4]:
                raise ValueError(f"type {index} is both {words[index]!r:.40} and {fields[4]!r:.40}")
            position += 1
            types.append(index)
            topics.append(topic)
        except (ValueError, OverflowError) as error:
            raise ValueError(f"line {number:,}: {error}") from None
        if not number % (1 << 22):
            require_memory(16 * len(types), f"a state of over {len(types):,} tokens")
    if not types:
        raise ValueError("it has no tokens")
    if len(priors.get("beta", ())) != 1:
        raise ValueError("it needs a #beta line with one number")
    indices = np.array(sorted(words), np.int32)
    tokens = np.frombuffer(types, np.int32)
    return State(
        priors["alpha"],
        float(priors["beta"][0]),
        [unescape(words[index]) for index in indices.tolist()],
        tokens if indices[-1] == len(indices) - 1 else indices.searchsorted(tokens),
        *map(np.asarray, (topics, documents, starts)),
    )


def _numbers(fields: list[str]) -> tuple[int, int, int, int]:
    try:
        d, place, index, topic = int(fields[0]), int(fields[2]), int(fields[3]), int(fields[5])
        if 0 <= d | place | index | topic < 2**31:
            return d, place, index, topic
    except ValueError:
        pass
    found = " ".join(fields).strip()
    raise ValueError(f"doc, pos, typeindex and topic must be from 0 to 2^31 - 1 in {found!r:.80}")


def _unusual_line(line: str, priors: dict[str, np.ndarray], begun: bool) -> list[str]:
    """The fields of a token that is spaced in another way, or none for any other line."""
    if len(line) == MAX_LINE:
        raise ValueError(f"it is longer than {MAX_LINE:,} characters")
    line = line.strip()
    if prior := _PRIOR.match(line):
        name = prior[1].lower()
        if begun or name in priors:
            raise ValueError(f"there must be one #{name} line, before the tokens")
        if len(values := prior[2].split()) > MAX_TOPICS:
            raise ValueError(
                f"{name} has {len(values):,} values; the limit is {MAX_TOPICS:,} topics"
            )
        priors[name] = np.array([float(value) for value in values])
        if not (np.isfinite(priors[name]) & (priors[name] >= 0)).all():
            raise ValueError(f"{name} must be finite and not negative")
    if not line or line[0] == "#":
        return []
    middle = _AFTER_SOURCE.search(line)
    if middle and len(last := line[middle.end() :].rsplit(None, 1)) == 2:
        return [line.split(None, 1)[0], "", middle[1], middle[2], last[0].strip(" \t"), last[1]]
    raise ValueError(f"expected '{HEADER[1:]}', separated by spaces, but found {line!r:.80}")
