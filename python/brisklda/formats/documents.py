"""A file or folder of texts, whatever its format, as one row for each document."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from brisklda.formats import columns, delimited, grid, records, workbook
from brisklda.formats.columns import Record
from brisklda.formats.text_files import encoding_of, first_lines, suffix_of

_NOT_TEXT = ".pdf .doc .docx .odt .rtf .pptx .zip .tar .tgz .7z .npy .pkl .sav .dta .rds .blda"
_TABLES = ".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson"
_PARQUET = ".parquet", ".pq"


def is_table(path: Path) -> bool:
    """Whether the name alone rules out a file of counts."""
    return suffix_of(path) in (*_TABLES, *_PARQUET, *workbook.SUFFIXES, *_NOT_TEXT.split())


class Documents:
    """Iterate once, for each document's text and its other cells."""

    def __init__(
        self,
        path: Path,
        text_column: str | None = None,
        id_column: str | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
    ) -> None:
        self.notes: list[str] = []
        found = _records(path, text_column, sheet, encoding, self.notes)
        sample, self._records = grid.peek(found, lambda record: sum(map(_size, record.values())))
        if not sample:
            raise ValueError("there are no documents")
        names = list({name: None for record in sample for name in record})
        self.id_column = id_column and columns.find_column(names, id_column)
        if text_column is None:
            others = [name for name in names if name != self.id_column]
            self.text_column = columns.obvious_text_column(others, sample)
        else:
            self.text_column = columns.find_column(names, text_column)
        others = [name for name in names if name != self.text_column]
        self.id_column = self.id_column or columns.obvious_id_column(others, sample)
        if names != ["text"] and not path.is_dir():
            ids = f", and ids from {self.id_column!r}" if self.id_column else ""
            self.notes.append(f"Took texts from the column {self.text_column!r}{ids}.")

    def __iter__(self) -> Iterator[tuple[str, Record]]:
        name = self.text_column
        take = dict.get if name == self.id_column else dict.pop
        for record in self._records:
            yield columns.as_text(take(record, name, None)), record


def _size(value: object) -> int:
    return len(value) if isinstance(value, (str, list)) else 0


def _records(
    path: Path, text_column: str | None, sheet: str | None, encoding: str | None, notes: list[str]
) -> Iterator[Record]:
    suffix = suffix_of(path)
    if suffix in workbook.SUFFIXES and not path.is_dir():
        return grid.records(workbook.rows(path, sheet, notes), text_column, notes)
    if sheet is not None:
        raise ValueError("sheet is for workbooks, and this is not one")
    if path.is_dir():
        return records.from_folder(path, encoding, notes)
    if suffix in _NOT_TEXT.split():
        raise ValueError(f"{suffix} files cannot be read; save the texts as .txt, .csv or .xlsx")
    if suffix in _PARQUET:
        return records.from_parquet(path)
    encoding = encoding or encoding_of(path)
    if not encoding.lower().startswith("utf"):
        notes.append(f"Read the file as {encoding}.")
    if suffix not in _TABLES:
        suffix = _told_by_contents(first_lines(path, encoding), text_column)
    if "json" in suffix:
        return records.from_json(path, encoding)
    if suffix == ".txt":
        return records.from_lines(path, encoding)
    return grid.records(delimited.rows(path, encoding), text_column, notes)


def _told_by_contents(lines: list[str], text_column: str | None) -> str:
    """Spreadsheets save tables as .txt too."""
    filled = [line.strip() for line in lines if line.strip()]
    if filled and all(line.startswith('{"') and line.endswith("}") for line in filled[:5]):
        return ".jsonl"
    return (
        ".csv" if text_column not in (None, "text") or delimited.is_surely_table(lines) else ".txt"
    )
