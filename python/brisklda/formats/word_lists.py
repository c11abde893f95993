"""Files that list words: stop words, phrases and vocabularies."""

from __future__ import annotations

import os
import re
from pathlib import Path

from brisklda.formats.text_files import read_lines


def read_phrases(path: str | os.PathLike[str]) -> list[str]:
    """The entries of a list, between line breaks, commas, semicolons or tabs."""
    lines = read_lines(Path(path), None)
    entries = [entry for line in lines for entry in re.split("[,;\t]", line.partition("#")[0])]
    return [entry for entry in (entry.strip().strip('"') for entry in entries) if entry]


def read_stop_words(path: str | os.PathLike[str]) -> list[str]:
    """The words of a list, which spaces separate too."""
    return [word for entry in read_phrases(path) for word in entry.split()]


def find_vocabulary(counts: Path) -> Path | None:
    """The vocabulary that lies beside a file of counts, under one of the usual names."""
    parts = counts.name.split(".")
    stem = ".".join(parts[:-2] if parts[-1] == "gz" else parts[:-1]) or counts.name
    uci = counts.name.replace("docword", "vocab")
    names = uci, uci.removesuffix(".gz"), f"{counts.name}.vocab", f"{stem}.vocab", f"{stem}.tokens"
    paths = (counts.with_name(name) for name in (*names, "vocab.txt", "vocabulary.txt"))
    return next((path for path in paths if path != counts and path.is_file()), None)


def read_vocabulary(path: Path, encoding: str | None, size: int | None) -> list[str]:
    """A word on each line. Blank lines among them can go only if the rest are `size` words."""
    lines = list(map(str.strip, read_lines(path, encoding)))
    words = list(filter(None, lines))
    if not words:
        raise ValueError(f"{path} lists no words")
    if len(words) != size and not all(lines[: len(words)]):
        raise ValueError(
            f"line {lines.index('') + 1:,} of {path} is blank, but each line must name one word"
        )
    return words
