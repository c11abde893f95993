"""The file of seed words: a line for each topic, as ``name: word, word, two words``."""

from __future__ import annotations

import json
import re
from pathlib import Path

from brisklda.formats.text_files import read_lines


def read_seed_words(path: Path) -> dict[str, list[str]]:
    """Each topic's words, in the file's order. A JSON object of lists is read too."""
    text = "".join(read_lines(path, None))
    try:
        topics = json.loads(text) if text.lstrip().startswith("{") else _lines(text)
        if not topics:
            raise ValueError("it names no topic")
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return topics


def _lines(text: str) -> dict[str, list[str]]:
    topics: dict[str, list[str]] = {}
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip(" \t,;") or line.lstrip().startswith("#"):
            continue
        name, *rest = re.split("[:：]", line, maxsplit=1)
        if not rest:
            raise ValueError(f"line {number} must look like 'name: word, word', not {line!r:.60}")
        entries = re.split("[,;\t，；、]", rest[0])
        words = [word for word in (entry.strip(' "') for entry in entries) if word]
        topics.setdefault(name.strip(' "'), []).extend(
            words if words[1:] else "".join(words).split()
        )
    return topics
