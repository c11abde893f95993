"""The report as one HTML file, which loads nothing and runs no script but its own."""

from __future__ import annotations

import base64
import hashlib
import json
import os
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from brisklda.fitted import Fitted
from brisklda.formats.atomic import atomic_write
from brisklda.report.contents import gather
from brisklda.report.notebook import topic_table


def write(fitted: Fitted, path: str | os.PathLike[str], data: Any, by: Any, title: str) -> None:
    """Replace the file at `path` with the report, or else leave it as it was."""
    with atomic_write(path) as temporary:
        temporary.write_bytes(
            _render(**gather(fitted, data, by), title=title).encode(errors="replace")
        )


def _render(title: str, facts: list[str], table: list[dict[str, Any]], **contents: Any) -> str:
    script = _asset("draw.js") + _asset("page.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    data = json.dumps(contents, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return Template(_asset("page.html")).substitute(
        title=escape(title),
        facts=escape(" · ".join(facts)),
        table=topic_table(table),
        style=_asset("page.css"),
        script=script,
        script_hash=f"sha256-{digest}",
        contents=data.replace("<", "\\u003c"),  # With no "<", no text can end the element.
    )


def _asset(name: str) -> str:
    return (files("brisklda.report") / "assets" / name).read_text("utf-8")
