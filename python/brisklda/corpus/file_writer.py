"""Writing a ``.bldc`` file in one pass. docs/corpus-format.md gives the layout."""

from __future__ import annotations

import json
import os
import struct
import tempfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import batched
from typing import IO, Any

import numpy as np

from brisklda.corpus.columns import BLOCK_VALUES, encode_block
from brisklda.corpus.origin import Origin
from brisklda.corpus.stream import Stream, add_counts, check_lengths, check_word_totals
from brisklda.formats.atomic import atomic_write
from brisklda.resources import require_memory

MAGIC, VERSION = b"\x89BLDC\r\n\x1a", 1
# The magic, the version, and the description's checksum, start and size. A checksum follows.
HEADER = struct.Struct("<8sIIQQ")
ALIGNMENT = 64
BLOCK_TOKENS = 1 << 18  # under one checksum

Place = tuple[int, int, int]  # start, size in bytes, checksum


def write_corpus(
    path: str | os.PathLike[str],
    stream: Stream,
    ids: Sequence[Any] | None = None,
    metadata: Mapping[str, Sequence[Any]] | None = None,
    origin: Origin | None = None,
) -> None:
    """Replace the file at `path`, or else leave it as it was. The stream's totals are not used."""
    require_memory(24 * len(stream.vocabulary), f"counting {len(stream.vocabulary):,} words")
    with (
        atomic_write(path) as temporary,
        open(temporary, "wb") as file,
        tempfile.TemporaryFile(dir=temporary.parent) as offsets,
    ):
        file.write(bytes(ALIGNMENT))
        counts, checksums = _write_tokens(file, offsets, stream)
        n_documents = offsets.tell() // 8 - 1
        offsets.seek(0)
        numbered = ids is None or (isinstance(ids, range) and ids == range(n_documents))
        about = {
            "n_documents": n_documents,
            "n_tokens": int(counts.sum()),
            "n_words": len(counts),
            "offsets": _write_part(file, iter(lambda: offsets.read(1 << 20), b"")),
            "word_counts": _write_part(file, [counts.astype("<i8").tobytes()]),
            "checksums": _write_part(file, [np.array(checksums, "<u4").tobytes()]),
            "ids": None if numbered else _write_column(file, ids or ()),
            "metadata": {name: _write_column(file, v) for name, v in (metadata or {}).items()},
            "vocabulary": list(stream.vocabulary) if stream.named else None,
            "ordered": stream.ordered,
            "tokenizer": stream.tokenizer and stream.tokenizer.settings(),
            "n_unknown": stream.n_unknown,
            "notes": stream.notes,
            "origin": origin and origin.settings(temporary.parent),
        }
        start, size, checksum = _write_part(file, [json.dumps(about).encode()])
        header = HEADER.pack(MAGIC, VERSION, checksum, start, size)
        file.seek(0)
        file.write(header + zlib.crc32(header).to_bytes(4, "little"))


def _write_tokens(file: IO[bytes], ends: IO[bytes], stream: Stream) -> tuple[np.ndarray, list[int]]:
    """Tokens go to `file` and offsets to `ends`. Gives the word counts and the checksums."""
    counts = np.zeros(len(stream.vocabulary), np.int64)
    checksums: list[int] = []
    n_tokens = n_documents = 0
    ends.write(bytes(8))
    for tokens, lengths in stream.chunks:
        if lengths.sum() != len(tokens) or lengths.min(initial=0) < 0:
            raise ValueError("a chunk's lengths must add up to its number of tokens")
        check_lengths(lengths, n_documents)
        add_counts(counts, tokens)
        ends.write((n_tokens + lengths.cumsum(dtype=np.int64)).astype("<i8").data)
        n_documents += len(lengths)
        rest = np.ascontiguousarray(tokens, "<i4")
        file.write(rest.data)
        while len(rest):
            filled = n_tokens % BLOCK_TOKENS
            part, rest = rest[: BLOCK_TOKENS - filled], rest[BLOCK_TOKENS - filled :]
            checksums.append(zlib.crc32(part.data, checksums.pop() if filled else 0))
            n_tokens += len(part)
    check_word_totals(counts, stream.vocabulary)
    return counts, checksums


def _write_part(file: IO[bytes], pieces: Iterable[bytes]) -> Place:
    file.write(bytes(-file.tell() % ALIGNMENT))
    start, checksum = file.tell(), 0
    for piece in pieces:
        file.write(piece)
        checksum = zlib.crc32(piece, checksum)
    return start, file.tell() - start, checksum


def _write_column(file: IO[bytes], values: Iterable[Any]) -> Place:
    """Blocks of values, and then the index of their places, whose own place is returned."""
    blocks = map(list, batched(values, BLOCK_VALUES, strict=False))
    places = [_write_part(file, [encode_block(block)]) for block in blocks]
    return _write_part(file, [np.array(places, "<i8").tobytes()])
