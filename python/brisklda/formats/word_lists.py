"""Files that list words: stop words and phrases."""

from __future__ import annotations

import os
import re


def read_phrases(path: str | os.PathLike[str]) -> list[str]:
    """The entries of a list, between line breaks, commas, semicolons or tabs."""
    with open(path, encoding="utf-8-sig") as file:
        entries = [entry for line in file for entry in re.split("[,;\t]", line.partition("#")[0])]
    return [entry for entry in (entry.strip().strip('"') for entry in entries) if entry]


def read_stop_words(path: str | os.PathLike[str]) -> list[str]:
    """The words of a list, which spaces separate too."""
    return [word for entry in read_phrases(path) for word in entry.split()]
