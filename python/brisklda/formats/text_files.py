"""Text files, compressed or not."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from pathlib import Path
from typing import Any

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_DETECTED_BYTES = 1 << 22
# Below this fall the guesses for damaged UTF-8, which would garble every accent.
_LEAST_CONFIDENCE = 0.03


def suffix_of(path: Path) -> str:
    """The suffix that tells the format: ``.csv`` for ``Answers.CSV.gz``."""
    name = Path(path.name.lower())
    return Path(name.stem).suffix if name.suffix in _DECOMPRESSORS else name.suffix


def encoding_of(path: Path) -> str:
    """The encoding that chardet finds at the start of a file; UTF-8 unless it has evidence."""
    import chardet

    with _opened(path) as file:
        start = file.read(_DETECTED_BYTES)
    web = chardet.EncodingEra.MODERN_WEB
    guess = chardet.detect(start, encoding_era=web, max_bytes=_DETECTED_BYTES, compat_names=False)
    name = guess["encoding"] if guess["confidence"] >= _LEAST_CONFIDENCE else None
    return "utf-8" if name is None or name == "ascii" else name


def read_lines(path: Path, encoding: str | None, newline: str | None = None) -> Iterator[str]:
    """The lines, with their ends, and without the byte order marks of files that were joined."""
    lines = chain.from_iterable(_line_blocks(path, encoding, newline))
    return map(str.removeprefix, lines, repeat("\ufeff"))


def _line_blocks(path: Path, encoding: str | None, newline: str | None) -> Iterator[list[str]]:
    encoding = encoding or encoding_of(path)
    with _opened(path) as raw:
        try:
            with io.TextIOWrapper(raw, encoding, newline=newline) as file:
                while lines := file.readlines(io.DEFAULT_BUFFER_SIZE):
                    yield lines
        except LookupError:
            raise ValueError(f"there is no text encoding {encoding!r}") from None
        except UnicodeError as error:
            place = ""
            if isinstance(error, UnicodeDecodeError):
                place = f" at {error.object[max(0, error.start - 20) : error.end + 10]!r}"
            raise ValueError(
                f"{path} is not {encoding} text{place}; save it as UTF-8, or set encoding to its "
                "own, such as cp1252"
            ) from None


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with _DECOMPRESSORS.get(path.suffix.lower(), open)(path, "rb") as file:
        try:
            yield file
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            if getattr(error, "errno", None):
                raise
            raise ValueError(f"{path} cannot be decompressed: {error}") from None


def first_lines(path: Path, encoding: str | None, newline: str | None = None) -> list[str]:
    """Enough lines to tell the format by."""
    lines: list[str] = []
    size = 0
    for line in read_lines(path, encoding, newline):
        lines.append(line)
        size += len(line) + 200
        if size > 1 << 18 and len(lines) > 5:
            break
    if 100 * "".join(lines).count("\0") > size:
        raise ValueError(f"{path} is not a text file")
    return lines
