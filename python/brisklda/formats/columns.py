"""Which column of a table holds the texts, and which the ids."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

Record = dict[str, Any]

_TEXT_NAME = re.compile(
    r"((full|raw|clean|free|open|review|comment|answer) ?)?texte?s?|bod(y|ies)"
    r"|(content|document|answer|response|comment|review|abstract|description|message|tweet"
    r"|sentence|paragraph|article|post|note|feedback|transcript|verbatim|texto)s?|文本|内容"
)
_ID_NAME = re.compile(r"((doc|document|text|row|record|response|respondent) ?)?(id|uuid)")
# Two words, or a run in a script of East Asia that needs no spaces.
_PROSE = re.compile(r"[^\W\d_]\S{0,40}\s+\S{0,40}[^\W\d_]|[\u0e00-\u0eff\u3040-\u9fff]{4}")
# The column of texts is obvious if it has this many times the text of any other.
_MARGIN = 3


def plain_name(name: str) -> str:
    """A column's name without its style: ``doc id`` for ``DocID`` and ``doc_id``."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", name).casefold().split())


def names_texts(name: str) -> bool:
    """Whether people give this name to a column of texts."""
    return len(name) < 40 and _TEXT_NAME.fullmatch(plain_name(name)) is not None


def names_ids(name: str) -> bool:
    """Whether people give this name to a column of ids."""
    return len(name) < 40 and _ID_NAME.fullmatch(plain_name(name)) is not None


def as_text(value: Any) -> str:
    """A cell as a text; a list, of sentences for instance, is joined."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join(map(as_text, value))
    return "" if value is None or value != value else str(value)


def prose_size(values: Iterable[Any]) -> int:
    """The characters in distinct values of several words, which leaves out codes and labels."""
    texts = {as_text(value) for value in values if isinstance(value, (str, list))}
    return sum(len(text) for text in texts if _PROSE.search(text[:500]))


def find_column(names: Sequence[str], wanted: str) -> str:
    """The column that the user means, in any letter case."""
    matches = [name for name in names if plain_name(name) == plain_name(wanted)]
    if wanted not in names and len(matches) != 1:
        raise ValueError(f"there is no column {wanted!r}; the columns are {_listed(names)}")
    return wanted if wanted in names else matches[0]


def obvious_text_column(names: Sequence[str], sample: list[Record]) -> str:
    """The column of texts, or a ValueError that lists the columns."""
    if len(names) == 1:
        return names[0]
    sizes = {name: prose_size(record.get(name) for record in sample) for name in names}
    most = max(sizes.values(), default=0)
    rivals = [name for name in names if _MARGIN * sizes[name] > most]
    known = [name for name in names if names_texts(name)]
    literal = [name for name in known if plain_name(name) == "text"]
    # Where no column has sentences, the largest may be people's names: only a heading tells.
    cells = [as_text(record.get(name)) for record in sample for name in rivals]
    if any(len(cell) > 30 or len(cell.split(None, 3)) > 3 for cell in cells):
        choices = [literal, [name for name in known if name in rivals], rivals]
    else:
        choices = [literal, known, rivals]
    chosen = next(filter(None, choices), [])
    if len(chosen) != 1:
        raise ValueError(
            f"it is not obvious which column holds the texts; set text_column to one of "
            f"{_listed(names)}"
        )
    return chosen[0]


def obvious_id_column(names: Sequence[str], sample: list[Record]) -> str | None:
    """A column called "id" or the like, or a first one such as "ticket_id" that never repeats."""
    for name in sorted(filter(names_ids, names), key=len):
        return name
    for name in names[:1]:
        values = [as_text(record.get(name)) for record in sample]
        if plain_name(name).endswith(" id") and len(set(values) - {""}) == len(values):
            return name
    return None


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - 100:,} more" if len(names) > 100 else ""
    return ", ".join(repr(name[:80]) for name in names[:100]) + more
