"""Documents grouped by a column, such as a year or a region, and the topics' shares in each."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from brisklda.report.cells import as_dates, as_numbers, cell_text, looks_like_date, means_missing

MAX_GROUPS = 100
MAX_AUTOMATIC_COLUMNS = 8
LEAST_SIZE = 5  # of a group that nobody asked for: of each name, and on average
_RANGES = 10
_LEAST_POINTS = 6  # of a line; fewer are bars

Columns = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Grouping:
    """`codes` has each document's group. `places` puts the first groups along an axis."""

    name: str
    labels: list[str]
    codes: np.ndarray
    ordered: bool
    places: list[float] | None


def chosen_columns(metadata: Columns, names: Iterable[str]) -> Columns:
    """The columns of these names, in any letter case."""
    folded = {name.strip().casefold(): name for name in metadata}
    chosen = {}
    for name in names:
        found = name if name in metadata else folded.get(str(name).strip().casefold())
        if found is None:
            known = ", ".join(map(repr, metadata))
            have = f"the columns are {known}" if known else "the data has no further columns"
            raise ValueError(f"there is no column {name!r} to group by; {have}")
        chosen[found] = metadata[found]
    return chosen


def suitable_groupings(metadata: Columns) -> list[Grouping]:
    """The columns that split the documents into a few large groups: never names or addresses."""
    found = []
    for name, values in metadata.items():
        sample = {cell_text(value).strip() for value in values[:: 1 + len(values) // 1000]} - {""}
        if len(sample) > 500 and not all(looks_like_date(t) or means_missing(t) for t in sample):
            continue
        candidate, n_distinct = _grouping(name, values, LEAST_SIZE)
        filled = np.count_nonzero(candidate.codes != _blank_code(candidate))
        named = [label for label in candidate.labels if label not in (_BLANK, _OTHER)]
        if 1 < n_distinct <= filled / LEAST_SIZE and max(map(len, named), default=101) <= 100:
            found.append(candidate)
        if len(found) == MAX_AUTOMATIC_COLUMNS:
            break
    return found


def grouping(name: str, values: Sequence[Any]) -> Grouping:
    """Dates by period, numbers by value or range, and anything else by its commonest values."""
    return _grouping(name, values, 1)[0]


def mean_shares(
    groupings: list[Grouping], chunks: Iterable[np.ndarray], counted: np.ndarray, topics: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each grouping, its groups' sizes and their mean theta, over the `counted` documents."""
    sums = [np.zeros((len(one.labels), len(topics))) for one in groupings]
    start = 0
    for theta in chunks if groupings else ():
        rows, theta = slice(start, start + len(theta)), theta.take(topics, axis=1)
        for one, total in zip(groupings, sums, strict=True):
            cells = counted[rows].astype(float), one.codes[rows], np.arange(len(theta) + 1)
            total += sparse.csc_matrix(cells, (len(total), len(theta))) @ theta
        start = rows.stop
    sizes = [np.bincount(one.codes[counted], minlength=len(one.labels)) for one in groupings]
    return [(n, total / n.clip(1)[:, None]) for n, total in zip(sizes, sums, strict=True)]


_BLANK, _OTHER = "(blank)", "(other)"


def _blank_code(one: Grouping) -> int:
    return len(one.labels) - 1 if one.labels[-1:] == [_BLANK] else -1


def _grouping(name: str, values: Sequence[Any], least: int) -> tuple[Grouping, int]:
    """Names rarer than `least` are pooled. Also counts the values or periods before that."""
    index = {"": 0}
    texts = (cell_text(value).strip() for value in values)
    codes = np.fromiter((index.setdefault(text, len(index)) for text in texts), np.int32)
    distinct, sizes = list(index), np.bincount(codes, minlength=len(index))
    plain = [unicodedata.normalize("NFKC", text) for text in distinct]
    known = [i for i, text in enumerate(plain) if text and not means_missing(text)]
    filled = [plain[i] for i in known]
    ordered = True
    if dates := as_dates(name, filled):
        labels, groups, places = _by_period(dates, int(sizes[known].sum()))
    elif (numbers := as_numbers(filled)) is not None:
        labels, groups, places = _by_number(numbers, sizes[known])
    else:
        known, ordered = list(range(1, len(distinct))), False
        labels, groups, places = _by_name(distinct[1:], plain[1:], sizes[1:], least)
    n_distinct = len(labels) if dates else len({plain[i].casefold() for i in known})
    group_of = np.full(len(distinct), len(labels), np.int16)
    group_of[known] = groups
    labels += [_BLANK] if sizes[known].sum() < len(codes) else []
    line = places if len(places) >= _LEAST_POINTS else None
    return Grouping(name, labels, group_of[codes], ordered, line), n_distinct


_Groups = tuple[list[str], np.ndarray, list[float]]  # labels, each value's group, places


def _by_period(dates: list[str], n_documents: int) -> _Groups:
    """Days, months or years: the finest of them that leaves the groups few and large."""
    most = min(MAX_GROUPS, max(2, n_documents // LEAST_SIZE))
    for width in (10, 7, 4):
        periods, groups = np.unique([date[:width] for date in dates], return_inverse=True)
        alone = len({period[: width - 3] for period in periods}) == 1  # if they were any coarser
        if (len(periods) <= most or alone) and len(set(map(len, periods))) == 1:
            break
    if len(periods) > MAX_GROUPS:
        return _by_number(periods.astype(float)[groups], np.ones(len(dates), int))
    months = np.array([period[:7] for period in periods], "datetime64[D]").astype(float)
    days = [int(period[8:] or 0) for period in periods]
    return periods.tolist(), groups, (months + days).tolist()


def _by_number(numbers: np.ndarray, sizes: np.ndarray) -> _Groups:
    """Each number, or else ranges with about as many documents in each."""
    values, groups = np.unique(numbers, return_inverse=True)
    if len(values) <= MAX_GROUPS:
        return list(map(cell_text, values.tolist())), groups, values.tolist()
    totals = np.bincount(groups, sizes)
    parts = _RANGES * (totals.cumsum() - totals) // totals.sum()
    _, firsts, ranges = np.unique(parts, return_index=True, return_inverse=True)
    ends = zip(values[firsts].tolist(), values[np.r_[firsts[1:], 0] - 1].tolist(), strict=True)
    return [" to ".join(map(cell_text, sorted({*pair}))) for pair in ends], ranges[groups], []


def _by_name(names: list[str], plain: list[str], sizes: np.ndarray, least: int) -> _Groups:
    """Case and Unicode form make no difference, and the commonest spelling is the label."""
    folded = [name.casefold() for name in plain]
    spelling = {folded[i]: names[i] for i in np.argsort(sizes, kind="stable")}
    totals = dict.fromkeys(folded, 0)
    for key, size in zip(folded, sizes.tolist(), strict=True):
        totals[key] += size
    common = sorted((key for key in totals if totals[key] >= least), key=lambda key: -totals[key])
    pooled = len(totals) > min(len(common), MAX_GROUPS)
    kept = sorted(common[: MAX_GROUPS - pooled])
    group_of = {key: group for group, key in enumerate(kept)}
    groups = np.array([group_of.get(key, len(kept)) for key in folded], int)
    return [spelling[key] for key in kept] + [_OTHER] * pooled, groups, []
