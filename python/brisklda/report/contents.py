"""Everything that the page shows, as plain values for JSON.

Topics come largest first, each with the model's own ``number``. A word is an index into ``words``.
Every part has a budget, so the page's size does not grow with the corpus.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from brisklda.evaluation.documents import top_document_ids
from brisklda.fitted import Fitted
from brisklda.report import groups, layout, summary, words
from brisklda.report.cells import cell_text
from brisklda.report.excerpts import passage
from brisklda.report.source import Source, source_of

MAX_TOPICS = 1000
DOCUMENTS = 1800  # in all, though each topic has from 3 to 10
_LABEL_LENGTH = 120


def gather(fitted: Fitted, data: Any, by: Any) -> dict[str, Any]:
    """See `LDA.report` for the arguments."""
    source = source_of(fitted, data)
    chosen = _chosen(source, by)
    shown = summary.by_size(fitted)[:MAX_TOPICS]
    vocabulary, lists = words.gather(fitted, shown)
    records, coherences = summary.records(fitted), summary.coherences(fitted)
    topics = [
        {
            "number": number,
            "name": records[number]["name"],
            "share": round(records[number]["share"], 6),
            "coherence": None if np.isnan(coherences[number]) else round(coherences[number], 3),
            "documents": [],
            **own_words,
            **place,
        }
        for number, own_words, place in zip(shown.tolist(), lists, _map(fitted, shown), strict=True)
    ]
    facts = summary.facts(fitted)
    if len(shown) < fitted.n_topics:
        facts[0] = f"The largest {len(shown):,} of {facts[0]}"
    contents = {"facts": facts, "topics": topics, **vocabulary}
    contents |= {"table": [records[number] for number in shown], "notes": _notes(fitted)}
    if source is None:
        return contents | {"columns": [], "trace": []}
    contents["documentsHint"] = _add_documents(fitted, source, chosen or {}, contents)
    contents["columns"] = _columns(fitted, source, chosen, shown)
    n_tokens = fitted.corpus.n_tokens
    trace = fitted.priors.trace
    trace = trace[:-1][:: 1 + len(trace) // 500] + trace[-1:]
    return contents | {"trace": [(entry[0], round(entry[1] / n_tokens, 5)) for entry in trace]}


def _chosen(source: Source | None, by: Any) -> groups.Columns | None:
    """The columns that `by` names or holds."""
    if by is None:
        return None
    if hasattr(by, "to_frame"):
        by = {by.name or "group": by}
    if not hasattr(by, "items"):
        metadata = {} if source is None else source.corpus.metadata
        return groups.chosen_columns(metadata, [by] if isinstance(by, str) else by)
    if source is None:
        raise ValueError("a model saved for inference only has no documents to group")
    own = source.corpus
    return type(own)(own.tokens, own.offsets, own.vocabulary, metadata=by).metadata


def _map(fitted: Fitted, shown: np.ndarray) -> list[dict[str, Any]]:
    distances = layout.hellinger(fitted.counts_by_topic[shown])
    centres, radii = layout.circles(distances, fitted.totals[shown])
    circles = np.c_[centres, radii].round(1).tolist()
    return [
        {"x": x, "y": y, "r": r, "related": shown[near[row[near] < 1]].tolist()}
        for (x, y, r), near, row in zip(circles, layout.nearest(distances), distances, strict=True)
    ]


def _add_documents(
    fitted: Fitted, source: Source, chosen: groups.Columns, contents: Mapping[str, Any]
) -> str:
    """Give each topic its documents, and say what they are."""
    topics, corpus = contents["topics"], source.corpus
    n = min(10, max(3, DOCUMENTS // len(topics)))
    rows, shares = top_document_ids(fitted, 3 * n)
    picks = [_typical(fitted, t["number"], rows[t["number"]].tolist())[:n] for t in topics]
    texts, raw = source.read(sorted({row for pick in picks for row in pick}))
    for topic, pick in zip(topics, picks, strict=True):
        share_of = dict(zip(rows[topic["number"]], shares[topic["number"]].tolist(), strict=True))
        numbers = {contents["words"][word]: word for word in topic["words"]}
        for row in pick:
            name = cell_text(corpus.ids[row])
            cells = [f"Document {name}" if isinstance(corpus.ids, range) else name]
            cells += [cell_text(values[row]) for values in chosen.values()]
            label = " · ".join(filter(None, cells))[:_LABEL_LENGTH]
            parts = passage(*texts[row], numbers)
            topic["documents"].append(
                {"label": label, "share": round(share_of[row], 4), "parts": parts}
            )
    form = "passages of their texts" if raw else "their words as the model counts them"
    return f"The documents with the largest share of this topic: {form}, with its words marked."


def _typical(fitted: Fitted, topic: int, rows: list[int]) -> list[int]:
    """Without the documents that have no token of the topic, and those that repeat another."""
    corpus, firsts = fitted.corpus, dict[bytes, int]()
    for row in rows:
        span = slice(corpus.offsets[row], corpus.offsets[row + 1])
        if (fitted.assignments[span] == topic).any():
            firsts.setdefault(corpus.tokens[span][:400].tobytes(), row)
    return list(firsts.values())


def _columns(
    fitted: Fitted, source: Source, chosen: groups.Columns | None, shown: np.ndarray
) -> list[dict[str, Any]]:
    if chosen is None:
        groupings = groups.suitable_groupings(source.corpus.metadata)
    else:
        groupings = [groups.grouping(name, values) for name, values in chosen.items()]
    offsets = fitted.corpus.offsets
    counted = offsets[1:] > offsets[:-1]
    means = groups.mean_shares(groupings, fitted.doc_topic_chunks(), counted, shown)
    columns = []
    for one, (sizes, shares) in zip(groupings, means, strict=True):
        kept = np.flatnonzero(sizes).tolist()
        columns.append(
            {
                "name": one.name,
                "ordered": one.ordered,
                "groups": [one.labels[group][:_LABEL_LENGTH] for group in kept],
                "places": one.places and [one.places[g] for g in kept if g < len(one.places)],
                "sizes": sizes[kept].tolist(),
                "shares": shares[kept].T.round(4).tolist(),
                "averages": (sizes @ shares / sizes.sum()).round(4).tolist(),
            }
        )
    return columns


def _notes(fitted: Fitted) -> list[str]:
    recipe, priors = fitted.recipe, fitted.priors
    alpha = f"alpha sums to {priors.alpha.sum():.3g}{' (learned)' * recipe.learn_alpha}"
    eta = f"eta is {priors.eta.mean():.3g}{' (learned)' * recipe.learn_eta}"
    notes = [f"Seed {recipe.seed}; {alpha}; {eta}{' on average' * (len(priors.eta) > 1)}."]
    if recipe.missing_seed_words:
        notes.append(f"Seed words not in the vocabulary: {', '.join(recipe.missing_seed_words)}.")
    return notes
