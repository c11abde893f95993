"""From rows of cells, as people lay them out in a CSV file or a sheet, to records."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, zip_longest

from brisklda.formats.columns import Record, names_ids, names_texts, plain_name, prose_size

Row = tuple[int, list[str]]  # its line or row number, and its cells

_MOST_TITLE_ROWS = 30
_SPACING = re.compile(r"\s*(```[a-z]*\s*)?")  # blank, or the fence around a pasted table
_UNIT = re.compile(r"[(\[].{1,20}[)\]]|\D{0,3}")
_TOTAL = re.compile(r"\s*(grand |sub)?totals?:?\s*", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]")


def peek[T](items: Iterable[T], size_of: Callable[[T], int]) -> tuple[list[T], Iterator[T]]:
    """The first thousand items, or fewer if they are large, and all the items again."""
    rest = iter(items)
    sample: list[T] = []
    size = 0
    for item in rest:
        sample.append(item)
        size += size_of(item)
        if len(sample) == 1000 or (size > 1 << 21 and len(sample) > 4):
            break
    return sample, chain(sample, rest)


def records(rows: Iterable[Row], wanted: str | None, notes: list[str]) -> Iterator[Record]:
    """The rows under the header. Blank rows are spacing, unless there is only one column."""
    filled = (row for row in rows if not _SPACING.fullmatch("".join(row[1])))
    sample, rest = peek(filled, lambda row: sum(map(len, row[1])))
    if not sample:
        return
    stripped = [[cell.strip() for cell in row[1]] for row in sample]
    start, headed = _find_header(stripped, wanted)
    previous, header = sample[start]
    units = sample[start + 1][0] if headed and _starts_with_units(stripped[start + 1 :]) else None
    if start:
        notes.append(f"Skipped the title above row {previous:,}.")
    if not headed:
        notes.append("Found no header, so the first row is a document.")
    body = [cells for _, cells in sample[start:]]
    used = [i for i, cells in enumerate(zip_longest(*body, fillvalue="")) if "".join(cells).strip()]
    width = len(header)
    names = _distinct(header if headed else [""] * width)
    unused = [name for i, name in enumerate(names) if i not in used]
    n_skipped = n_blank = 0
    for number, cells in rest:
        if number < sample[start][0] or (headed and cells == header):
            continue
        if len(used) > 1 and (number == units or _is_total(cells)):
            n_skipped += 1
            continue
        if len(cells) > width and "".join(cells[width:]).strip():
            raise ValueError(
                f"line {number:,} has {len(cells)} cells, but the first row has {width}; "
                "put quotes around a text that holds the separator"
            )
        if len(used) == 1:
            yield from ({names[used[0]]: ""} for _ in range(number - previous - 1))
            n_blank += max(0, number - previous - 1)
            previous = number
        record = dict(zip(names, chain(cells, [""] * (width - len(cells))), strict=False))
        for name in unused:
            if not record[name].strip():
                del record[name]
        yield record
    if n_blank:
        notes.append(f"Kept blank rows ({n_blank:,}) as empty documents, so that rows line up.")
    if n_skipped:
        notes.append(f"Skipped rows of units or totals ({n_skipped:,}), which have no text.")


def _starts_with_units(rows: list[list[str]]) -> bool:
    """Whether the first row alone has no label, and has nothing but signs such as "%" or "(kg)"."""
    if len(rows) < 3 or rows[0][0] or not all(row[0] for row in rows[1:]):
        return False
    return all(_UNIT.fullmatch(cell) for cell in rows[0])


def _is_total(cells: list[str]) -> bool:
    return _TOTAL.fullmatch(cells[0]) is not None and not any(map(_WORD.search, cells[1:]))


def _find_header(rows: list[list[str]], wanted: str | None) -> tuple[int, bool]:
    """The table's first row, and whether that row names the columns."""
    columns = list(zip_longest(*rows, fillvalue=""))
    # The lower half is free of titles, which would pass for texts.
    lower = [column[len(rows) // 2 :] for column in columns]
    main = max(range(len(columns)), key=lambda i: (prose_size(lower[i]), len("".join(lower[i]))))
    busy = [i for i, cells in enumerate(lower) if 2 * sum(map(bool, cells)) > len(cells)]
    widths = [sum(map(bool, row)) for row in rows[:_MOST_TITLE_ROWS]]

    def is_known(cell: str) -> bool:
        asked = wanted is not None and plain_name(cell[:1000]) == plain_name(wanted)
        return asked or names_texts(cell)

    def spans_table(row: int) -> bool:
        # An index, in the first column, often has no name.
        needed = {main, *busy} - ({0} if main else set())
        return 4 * sum(not columns[i][row] for i in needed) < len(needed) and (
            widths[row] > 1 or len(busy) < 2 or not columns[0][row]
        )

    for row, width in enumerate(widths):
        widest = width > max(widths[:row], default=0) or (max(widths) == 1 and row < 5)
        if widest and (is_known(columns[main][row]) or any(map(names_ids, rows[row]))):
            return row, True
    start = next(filter(spans_table, range(len(widths))), 0)
    if any(map(is_known, rows[start])) and wanted is not None:
        return start, True
    votes = {_heads(column[start], column[start + 1 :]) for column in columns}
    if votes != {None}:
        return start, True in votes
    cell, *below = columns[main][start:]
    # Beside other names, even a sentence is likely a survey's question, unless it is very long.
    return start, (widths[start] > 1 and len(cell) < 200) or _is_heading(cell, below)


def _heads(cell: str, below: tuple[str, ...]) -> bool | None:
    """Whether a cell stands out from the numbers, dates or labels below it; None if unsure."""
    values = [value for value in below if value]
    if not cell or not values or max(map(len, values)) > 60:
        return None
    shapes = Counter(re.sub(r"\d+", "0", value) for value in values)
    if re.sub(r"\d+", "0", cell) in shapes:
        return False
    return True if 2 * len(shapes) <= len(values) else None


def _is_heading(cell: str, below: list[str]) -> bool:
    """In a lone column: a name over sentences, or a question over answers."""
    asks = [text.endswith(("?", ":", "？")) for text in (cell, *below)]
    if asks[0]:
        return 4 * sum(asks[1:]) <= len(below)
    return len(cell) <= 30 and len(cell.split()) <= 3 and not cell.endswith((".", "!", "。"))


def _distinct(header: list[str]) -> list[str]:
    """A name for each column, with its place where it has none or shares one."""
    names: dict[str, None] = {}
    for place, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {place}"
        while name in names:
            name = f"{name} ({place})"
        names[name] = None
    return list(names)
