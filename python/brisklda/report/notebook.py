"""The topics as a plain HTML table, for notebooks and for viewers that run no scripts."""

from __future__ import annotations

from html import escape
from typing import Any

from brisklda.fitted import Fitted
from brisklda.report import summary

MAX_ROWS = 30


def view(fitted: Fitted) -> str:
    """The model's sizes and its largest topics."""
    records, order = summary.records(fitted), summary.by_size(fitted)
    more = f"<p>The largest {MAX_ROWS} topics are shown.</p>" if len(order) > MAX_ROWS else ""
    table = topic_table([records[topic] for topic in order[:MAX_ROWS]])
    heading = f"<p><b>LDA</b>: {', '.join(summary.facts(fitted))}</p>"
    # The classes keep Jupyter from reading dollar signs in words as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{heading}{table}{more}</div>'


def topic_table(records: list[dict[str, Any]]) -> str:
    """A row for each of `summary.records`."""
    rows = [
        f"<tr><th>{record['topic']}</th><td>{record['share']:.1%}</td><td style='text-align:left'>"
        + ("" if record["name"] is None else f"<b>{escape(record['name'])}:</b> ")
        + f"{escape(', '.join(record['words']))}</td></tr>"
        for record in records
    ]
    head = "<tr><th>Topic</th><th>Share</th><th style='text-align:left'>Words</th></tr>"
    return f"<table><thead>{head}</thead><tbody>{''.join(rows)}</tbody></table>"
