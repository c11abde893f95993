"""Raw results as lines of JSON, written as they come, and Markdown tables made from them."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from bench.corpora import Dataset
from bench.runs import Settings

Row = dict[str, Any]


class Records:
    """A file of results, each under a key. The last result for a key is the one that counts."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        self.path = path

    def _latest(self) -> dict[str, Row]:
        entries = map(json.loads, self.path.read_text().splitlines())
        return {json.dumps(entry["key"], sort_keys=True): entry["result"] for entry in entries}

    def results(self) -> list[Row]:
        return list(self._latest().values())

    def add(self, key: Row, result: Row) -> Row:
        with open(self.path, "a") as file:
            file.write(json.dumps({"key": key, "result": result}) + "\n")
        return result

    def measure(self, key: Row, work: Callable[[], Row], reuse: bool = False) -> Row:
        """Do `work` and record it, unless `reuse` is set and there is a result for `key`."""
        known = self._latest().get(json.dumps(key, sort_keys=True)) if reuse else None
        return known or self.add(key, work())


def run_key(contender: str, data: Dataset, settings: Settings) -> Row:
    return {"contender": contender, "corpus": data.name, "data": data.digest, **asdict(settings)}


def show(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return str(value).replace("|", r"\|")


def markdown(rows: Sequence[Row]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [columns, ["---"] * len(columns)]
    lines += [[show(row.get(column)) for column in columns] for row in rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def ratios(rows: Sequence[Row]) -> str:
    """The geometric mean and the least of each column of speed-ups, named "x something"."""
    lines = []
    for column in dict.fromkeys(name for row in rows for name in row if name.startswith("x ")):
        if values := [row[column] for row in rows if row.get(column)]:
            lines.append(
                f"- {column}: geometric mean {geometric_mean(values):,.2f},"
                f" least {min(values):,.2f}, in {len(values)} of {len(rows)} cells\n"
            )
    return "".join(lines)


def thread_scaling(rows: Sequence[Row], time: str, cell: Sequence[str]) -> str:
    """A table of the speed-up over one thread, between rows that agree on the `cell` columns."""
    gains = [
        {name: row[name] for name in (*cell, "threads")} | {"x one thread": one[time] / row[time]}
        for one in rows
        if one.get("threads") == 1 and time in one
        for row in rows
        if row["threads"] > 1 and all(row[name] == one[name] for name in cell)
    ]
    return f"\n{markdown(gains)}\n{ratios(gains)}" if gains else ""


class Table:
    """`NAME.jsonl` and `NAME.md`, both up to date after each row.

    Rows from earlier commands stay until they are measured again, so a table can be made in parts.
    """

    def __init__(
        self, folder: Path, name: str, summary: Callable[[list[Row]], str] = lambda rows: ""
    ) -> None:
        self.records = Records(folder / f"{name}.jsonl")
        self.path = folder / f"{name}.md"
        self.summary = summary

    def add(self, cell: Row, figures: Row) -> None:
        row = self.records.add(cell, cell | figures)
        print(", ".join(f"{column}: {show(value)}" for column, value in row.items()), flush=True)
        rows = self.records.results()
        self.path.write_text(f"{markdown(rows)}\n{self.summary(rows)}".rstrip() + "\n")
