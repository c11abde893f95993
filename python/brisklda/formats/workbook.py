"""Excel and OpenDocument workbooks."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from brisklda.formats.columns import prose_size
from brisklda.formats.grid import Row

SUFFIXES = ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"
# A sheet is the obvious one if it has this many times the text of any other.
_MARGIN = 3


def rows(path: Path, sheet: str | None, notes: list[str]) -> Iterator[Row]:
    """The rows of the named sheet, or else of the one that has the texts, with cells as text."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with open(path, "rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = book.sheets_metadata
        load: Callable[[str], Any] = partial(book.get_sheet_by_name, load_merged_cells=False)
        if sheet is None:
            names = [one.name for one in sheets if one.visible == SheetVisibleEnum.Visible]
        else:
            names = [one.name for one in sheets if one.name.casefold() == sheet.casefold()]
        if len(names) > 1:
            sizes = [prose_size(_cells(load(name))) for name in names]
            names = [n for n, size in zip(names, sizes, strict=True) if _MARGIN * size > max(sizes)]
        if len(names) != 1:
            fault = f"there is no sheet {sheet!r}" if sheet else "no one sheet holds the texts"
            listed = ", ".join(repr(one.name) for one in sheets)
            raise ValueError(f"{fault}; set sheet to one of {listed}")
        chosen = load(names[0])
    except CalamineError as error:
        raise ValueError(f"it cannot be read as a workbook: {error}") from None
    if len(sheets) > 1:
        notes.append(f"Took the sheet {names[0]!r}.")
    for number, cells in enumerate(_rows(chosen), 1):
        yield number, list(map(_text, cells))


def _rows(sheet: Any) -> Iterator[list[Any]]:
    return sheet.iter_rows() if sheet.height else iter(())


def _cells(sheet: Any) -> Iterator[Any]:
    return (cell for row in _rows(sheet) for cell in row)


def _text(value: Any) -> str:
    """A cell as the sheet would save it in a CSV file."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).upper() if isinstance(value, bool) else str(value)
