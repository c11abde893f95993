"""Where a corpus's texts came from, so that a few can be read again."""

from __future__ import annotations

import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from brisklda.corpus.sequences import Rows, select
from brisklda.formats.documents import Documents
from brisklda.formats.records import files_in, is_text_file


@dataclass(frozen=True)
class Origin:
    """Document ``d`` of the corpus is document ``rows[d]`` of the file."""

    path: Path
    options: dict[str, str | None]  # of `Documents`
    stamp: int
    rows: Sequence[int]

    def of_rows(self, rows: Rows) -> Origin:
        """The origin of a selection."""
        return replace(self, rows=select(self.rows, rows))

    def texts(self) -> list[str]:
        """The texts of all its rows, in one pass over the file."""
        if stamp_of(self.path) != self.stamp:
            raise ValueError(f"{self.path} has changed since the corpus was read from it")
        wanted = set(self.rows)
        documents = islice(Documents(self.path, **self.options), max(wanted, default=-1) + 1)
        found = {row: text for row, (text, _) in enumerate(documents) if row in wanted}
        if len(found) < len(wanted):
            raise ValueError(f"{self.path} has fewer documents than the corpus")
        return [found[row] for row in self.rows]

    def settings(self, folder: Path) -> dict[str, Any] | None:
        """Plain values for a file in `folder`, or None if the rows are not the file's own."""
        if self.rows != range(len(self.rows)):
            return None
        try:
            path = Path(os.path.relpath(self.path, folder)).as_posix()
        except ValueError:  # On another drive.
            return None
        return {"path": path, "options": self.options, "stamp": self.stamp}

    @classmethod
    def from_settings(cls, settings: dict[str, Any], folder: Path, n_documents: int) -> Origin:
        """The origin that gave these `settings`."""
        values = {name: settings["options"][name] for name in ("text_column", "sheet", "encoding")}
        options = {name: None if value is None else str(value) for name, value in values.items()}
        return cls(folder / settings["path"], options, settings["stamp"], range(n_documents))


def stamp_of(path: Path) -> int:
    """A checksum of the size and the time of change of a file, or of a folder's texts."""
    stamp = 0
    for file in filter(is_text_file, files_in(path)) if path.is_dir() else [path]:
        status = file.stat()
        stamp = zlib.crc32(f"{status.st_size} {status.st_mtime_ns}\n".encode(), stamp)
    return stamp
