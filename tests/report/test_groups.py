import datetime

import numpy as np
import pandas as pd
import pytest

from brisklda.report.groups import MAX_GROUPS, grouping, suitable_groupings


def labels_of(values):
    found = grouping("column", values)
    return [found.labels[code] for code in found.codes]


def test_case_and_spaces_make_no_new_group_and_every_kind_of_missing_is_blank():
    values = ["North", "north ", "North", None, float("nan"), pd.NA, pd.NaT, " ", "nan", "null"]
    assert labels_of(values) == ["North"] * 3 + ["(blank)"] * 5 + ["nan", "null"]


def test_numbers_are_in_numeric_order_and_codes_that_look_like_numbers_stay_apart():
    assert grouping("n", ["10", "9", 2.0, 2, "-1.5"]).labels == ["-1.5", "2", "9", "10"]
    assert labels_of(["1.1", "1.10"]) == ["1.1", "1.10"]
    assert labels_of(["007", "12"]) == ["007", "12"]
    long_codes = ["90071992547409931", "10071992547409931"]
    assert labels_of(long_codes) == long_codes


def test_many_numbers_fall_into_ranges_of_equal_size_that_hold_them():
    values = np.random.default_rng(0).permutation(1000) ** 2
    for value, label in zip(values, labels_of(values.tolist()), strict=True):
        low, high = map(int, label.split(" to "))
        assert low <= value <= high
    assert np.bincount(grouping("n", values.tolist()).codes).tolist() == [100] * 10


@pytest.mark.parametrize(("n_days", "width"), [(30, 10), (700, 7), (9000, 4)])
def test_dates_go_by_the_finest_period_that_makes_few_groups(n_days, width):
    first = datetime.datetime(1999, 12, 20, 8)
    dates = [first + datetime.timedelta(days=i % n_days, minutes=i % 7) for i in range(9000)]
    assert labels_of(dates) == [date.isoformat()[:width] for date in dates]
    assert (np.diff(grouping("date", dates).places) > 0).all()


@pytest.mark.parametrize(
    "form",
    [
        "%d/%m/%Y",
        "%m/%d/%Y %I:%M %p",
        "%d.%m.%Y",
        "%Y/%m/%d",
        "%d-%m-%Y, %H:%M:%S",
        "%d-%b-%Y",
        "%B %d, %Y",
        "%b %Y",
    ],
)
def test_dates_as_spreadsheets_save_them_make_the_same_groups(form):
    dates = [datetime.date(2023, 1, 1) + datetime.timedelta(days=i) for i in range(900)]
    typed = [date.strftime(form).removeprefix("0") for date in dates]
    assert labels_of(typed) == [date.isoformat()[:7] for date in dates]
    assert len(suitable_groupings({"date": typed})) == 1


def test_dates_and_numbers_that_can_be_read_two_ways_stay_text():
    with pytest.warns(UserWarning, match="'01/02/2024' the day or the month"):
        assert labels_of(["01/01/2024", "01/02/2024"]) == ["01/01/2024", "01/02/2024"]
    assert labels_of(["1.2.2024", "1.3.2024"]) == ["2024-02-01", "2024-03-01"]
    assert labels_of(["2019-20", "2011-12"]) == ["2019-20", "2011-12"]
    assert grouping("n", ["10,5", "9", "-1,25"]).labels == ["-1.25", "9", "10.5"]
    assert not grouping("n", ["1,234", "9"]).ordered


def test_na_is_blank_among_numbers_and_dates_and_a_name_among_names():
    assert labels_of(["10", "NA", "９", "9", "#DIV/0!"]) == ["10", "(blank)", "9", "9", "(blank)"]
    assert labels_of(["2024-01", "n/a", "2024-02"]) == ["2024-01", "(blank)", "2024-02"]
    assert labels_of(["EU", "NA"]) == ["EU", "NA"]


def test_unicode_form_makes_no_new_group():
    assert labels_of(["Süd", "Su\u0308d", "Süd", "Ｓüd"]) == ["Süd"] * 4


def test_a_few_dates_are_not_pooled_into_one_period():
    assert len(grouping("date", ["2024-01-05", "2024-02-05", "2024-03-05"]).labels) == 3


def test_rare_names_are_pooled():
    labels = labels_of(["zebra"] * 3 + [f"name{i}" for i in range(300)])
    assert labels[0] == "zebra" and labels[-1] == "(other)" and len(set(labels)) == MAX_GROUPS


def test_only_columns_of_a_few_large_groups_are_picked_unasked():
    metadata = {
        "team": ["red", "blue"] * 20,
        "same": ["x"] * 40,
        "blank": [None] * 40,
        "name": [f"name{i}" for i in range(40)],
        "phone": [5550100 + i for i in range(40)],
        "contact": ["a@example.org", "b@example.org"] + [""] * 38,
        "mostly": ["none"] * 35 + [f"{i}@example.org" for i in range(5)],
    }
    found = suitable_groupings(metadata)
    assert [one.name for one in found] == ["team", "mostly"]
    assert found[1].labels == ["none", "(other)"]
