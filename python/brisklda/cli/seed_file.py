"""The file of seed words: a line for each topic, as ``name: word, word, two words``."""

from __future__ import annotations

import json
import re
from pathlib import Path


def read_seed_words(path: Path) -> dict[str, list[str]]:
    """Each topic's words, in the file's order. A JSON object of lists is read too."""
    try:
        text = path.read_text("utf-8-sig")
        topics = json.loads(text) if text.lstrip().startswith("{") else _lines(text)
        if not topics:
            raise ValueError("it names no topic")
    except UnicodeError:
        raise ValueError(f"{path} is not in UTF-8; save it again in that encoding") from None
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
        entries = re.split("[,;\t，；、]", rest[0].strip())
        words = (word.strip(' "') for word in (entries if entries[1:] else rest[0].split()))
        topics.setdefault(name.strip(' "'), []).extend(filter(None, words))
    return topics
