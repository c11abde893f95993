"""Text files, compressed or not."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


def suffix_of(path: Path) -> str:
    """The suffix that tells the format: ``.csv`` for ``Answers.CSV.gz``."""
    name = Path(path.name.lower())
    return Path(name.stem).suffix if name.suffix in _DECOMPRESSORS else name.suffix


@contextmanager
def open_text(path: Path, encoding: str | None, newline: str | None = None) -> Iterator[TextIO]:
    """Open for reading. What goes wrong with the bytes becomes a ValueError that names the file."""
    with _DECOMPRESSORS.get(path.suffix.lower(), open)(path, "rb") as raw:
        try:
            try:
                file = io.TextIOWrapper(raw, encoding or "utf-8-sig", newline=newline)
            except LookupError:
                raise ValueError(f"there is no text encoding {encoding!r}") from None
            yield file
        except UnicodeError as error:
            raise ValueError(f"{path}: {error}; name its encoding") from None
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            if getattr(error, "errno", None):
                raise
            raise ValueError(f"{path} cannot be decompressed: {error}") from None


def read_lines(path: Path, encoding: str | None, newline: str | None = None) -> Iterator[str]:
    """The lines, with their ends, and without the byte order marks of files that were joined."""
    with open_text(path, encoding, newline) as file:
        for number, line in enumerate(file, 1):
            if "\0" in line:
                raise ValueError(
                    f"{path} is not text, or needs its encoding named: line {number:,} has a NUL"
                )
            yield line.removeprefix("\ufeff")


def first_lines(path: Path, encoding: str | None, newline: str | None = None) -> list[str]:
    """Enough lines to tell the format by."""
    lines: list[str] = []
    size = 0
    for line in read_lines(path, encoding, newline):
        lines.append(line)
        size += len(line) + 200
        if size > 1 << 18 and len(lines) > 5:
            break
    return lines
