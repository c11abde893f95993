"""A column's values as people type them: text, dates or numbers."""

from __future__ import annotations

import math
import re
import warnings
from typing import Any

import numpy as np

_TIME = r"(?:,?[ T]\d\d?:.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})(?:-(\d\d)|[-/.](\d\d?)[-/.](\d\d?){_TIME})")
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}){_TIME}")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAMED = re.compile(
    rf"(?:(\d\d?)[ -])?({'|'.join(_MONTHS)})[a-z]*\.?[ -](?:(\d\d?),? )?(\d{{4}}){_TIME}",
    re.I | re.A,
)
_MISSING = re.compile(r"n/?a|nan|nat|null|[-–.?]|#n/a|#[a-z]+(/0)?[!?]", re.I)
_DECIMAL_COMMA = re.compile(r"-?\d+(,(\d\d?|\d{4,}))?")  # 1,234 could be a thousand.


def cell_text(value: Any) -> str:
    """A value as people would write it; a missing one is blank."""
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None or type(value).__name__ in ("NAType", "NaTType") else str(value)


def means_missing(text: str) -> bool:
    """Whether, among numbers or dates, it stands for no value: R's NA, or Excel's #DIV/0!."""
    return bool(_MISSING.fullmatch(text))


def looks_like_date(text: str) -> bool:
    """Whether `as_dates` might read it."""
    return any(form.fullmatch(text) for form in (_YEAR_FIRST, _YEAR_LAST, _NAMED))


def as_dates(name: str, texts: list[str]) -> list[str] | None:
    """The texts as ``2024-03-17`` or ``2024-03``, if all are dates and can be read only one way."""
    if not (texts and all(map(looks_like_date, texts))):
        return None
    # Dates with full stops have the day first wherever they are used.
    orders = [True] if all("." in text[:3] for text in texts) else [True, False]
    readings = {tuple(_date(text, day_first) for text in texts) for day_first in orders}
    valid = [list(dates) for dates in readings if all(dates)]
    if len(valid) > 1:
        example = next(text for text, a, b in zip(texts, *valid, strict=True) if a != b)
        warnings.warn(
            f"the column {name!r} is grouped as text, because in {example!r} the day or the month "
            "could come first; write its dates like 2024-03-17",
            stacklevel=2,
        )
    return valid[0] if len(valid) == 1 else None


def _date(text: str, day_first: bool) -> str:
    """Blank if the month or the day is out of range."""
    if match := _YEAR_LAST.fullmatch(text):
        day, month, year = match.groups() if day_first else match.group(2, 1, 3)
    elif match := _YEAR_FIRST.fullmatch(text):
        year, month, day = match[1], match[2] or match[3], match[4]
    elif match := _NAMED.fullmatch(text):
        year, month, day = match[4], str(1 + _MONTHS.index(match[2].lower())), match[1] or match[3]
    if not (1 <= int(month) <= 12 and 1 <= int(day or 1) <= 31):
        return ""
    return f"{year}-{int(month):02}" + (f"-{int(day):02}" if day else "")


def as_numbers(texts: list[str]) -> np.ndarray | None:
    """Codes such as "007" or "1.10" are names: as numbers they could merge with others."""
    if all(map(_DECIMAL_COMMA.fullmatch, texts)):
        texts = [text.replace(",", ".") for text in texts]
    try:
        numbers = np.array(texts, float)
    except ValueError:
        return None
    coded = any(re.match(r"0\d|\+|-?\d{16}|.*_", text) for text in texts)
    apart = len(set(numbers)) == len(set(texts))
    return numbers if texts and apart and not coded and np.isfinite(numbers).all() else None
