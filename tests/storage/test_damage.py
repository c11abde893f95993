"""A bad file gives an error that says what is wrong, and never a crash or a huge allocation."""

import contextlib
import json
import os
import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brisklda
from brisklda import Corpus
from brisklda.storage import container
from contract import quick

TEXTS = ["cats purr in New York", "", "stocks rise and cats nap", "stocks fall"]
CORPUS = Corpus.from_texts(TEXTS, phrases=["new york"], ids=list("abcd"))
NUMBERS = [0, 1, -1, 2, 3, 7, 255, 65_000, 65_535, 2**31 - 1, 2**31, 2**63 - 1, -(2**63), 2**64]
VALUES = st.recursive(
    st.sampled_from([*NUMBERS, None, True, 0.5, 1e308, float("nan"), "", "auto", "zh", "cats"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.just("a"), inner),
    max_leaves=5,
)


def seeded():
    return quick(3, seed_words={"pets": ["cats"]})


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    model = seeded().fit(CORPUS, checkpoint=folder / "checkpoint")
    model.save(folder / "whole")
    model.save(folder / "inference", inference_only=True)
    return folder


@pytest.fixture(scope="module")
def path(originals):
    return originals / "changed"


@pytest.fixture(scope="module")
def small(originals):
    quick(2, 0).fit([["tea", "jam"]]).save(originals / "small")
    return (originals / "small").read_bytes()


@pytest.fixture(scope="module", autouse=True)
def no_waiting_for_the_disk():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: None)
        yield


def replace(path, data):
    path.unlink(missing_ok=True)  # Some file systems flush a file that is overwritten.
    path.write_bytes(data)


def refusal(path, data):
    replace(path, data)
    with pytest.raises(ValueError) as caught:
        brisklda.load(path)
    return str(caught.value).removeprefix(f"{path} ")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        brisklda.load(tmp_path / "absent")


def test_a_file_cut_anywhere_is_called_truncated(path, small):
    for length in range(len(small)):
        assert refusal(path, small[:length]).startswith("is truncated"), length
    assert refusal(path, small + b"\n") == "is damaged: it has 1 bytes too many"


def test_any_flipped_bit_is_called_damage(path, small):
    for bit in range(8 * len(small)):
        data = bytearray(small)
        data[bit // 8] ^= 1 << bit % 8
        assert "is damaged" in refusal(path, data), bit


def test_a_file_from_a_newer_release_says_to_upgrade(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(container, "VERSION", 2)
        container.write(path, {"something new": np.ones((2, 2), np.float16)})
    assert refusal(path, path.read_bytes()).startswith("is from a newer release")


@pytest.mark.parametrize("data", [b"id,text\n" * 99, bytes(999), pickle.dumps(list(range(99)))])
def test_another_kind_of_file_is_called_so(path, data):
    assert refusal(path, data).startswith("is not a brisklda model file")


def change_somewhere(data, value):
    """`value`, parsed from JSON, with one part of it replaced or removed."""
    if not isinstance(value, (dict, list)) or not value or not data.draw(st.integers(0, 5)):
        return data.draw(VALUES)
    key = data.draw(
        st.sampled_from(sorted(value) if isinstance(value, dict) else range(len(value)))
    )
    if data.draw(st.integers(0, 7)):
        value[key] = change_somewhere(data, value[key])
    else:
        del value[key]
    return value


def change_an_array(data, arrays):
    name = data.draw(st.sampled_from(sorted(set(arrays) - {"about"})))
    array = arrays.pop(name)
    how = data.draw(st.sampled_from(["cell", "cell", "cell", "length", "type", "order", "remove"]))
    if how == "cell" and len(array):
        number = np.array(data.draw(st.sampled_from(NUMBERS[:-1]))).astype(array.dtype)
        array[data.draw(st.integers(0, len(array) - 1))] = number
    elif how == "length":
        array = np.resize(array, data.draw(st.integers(0, len(array) + 2)))
    elif how == "type":
        with np.errstate(invalid="ignore"):
            array = array.astype(data.draw(st.sampled_from(["u1", "u2", "i4", "i8", "f8"])))
    if how != "remove":
        arrays[name] = array[::-1] if how == "order" else array


@contextlib.contextmanager
def little_memory():
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def exercise(model):
    """Whatever loads must work, or else raise ValueError."""
    for use in (
        lambda: np.testing.assert_allclose(model.topic_word_.sum(axis=1), 1),
        lambda: np.testing.assert_allclose(model.doc_topic_.sum(axis=1), 1),
        lambda: np.testing.assert_allclose(model.transform(TEXTS).sum(axis=1), 1),
        lambda: (repr(model), model.top_words(), model.trace_, model.topic_names_),
        lambda: model.train(2).loglikelihood(),
        lambda: model.update(TEXTS, 2),
    ):
        with contextlib.suppress(ValueError, ImportError):  # Chinese needs an extra.
            use()


@settings(max_examples=300)
@given(data=st.data())
def test_a_header_of_nonsense_is_refused(path, small, data):
    end = 8 + int.from_bytes(small[:8], "little")
    header = json.dumps(change_somewhere(data, json.loads(small[8:end]))).encode()
    replace(path, len(header).to_bytes(8, "little") + header + small[end:])
    with little_memory():
        try:
            model = brisklda.load(path)
        except ValueError as error:
            assert str(error).startswith(f"{path} is ")
        else:  # The change replaced a value by its equal.
            assert model.topic_word_counts_.sum(axis=0).tolist() == [1, 1]


@pytest.mark.parametrize("form", ["whole", "inference", "checkpoint"])
@settings(max_examples=400)
@given(data=st.data())
def test_nonsense_under_a_valid_checksum_does_no_harm(originals, path, form, data):
    arrays = container.read(originals / form)
    for _ in range(data.draw(st.sampled_from([1, 1, 2]))):
        if data.draw(st.booleans()):
            change_an_array(data, arrays)
        else:
            about = change_somewhere(data, json.loads(arrays["about"].tobytes()))
            arrays["about"] = np.frombuffer(json.dumps(about).encode(), np.uint8)
    path.unlink(missing_ok=True)
    container.write(path, arrays)
    try:
        with little_memory():
            resuming = form == "checkpoint"
            model = seeded().fit(CORPUS, checkpoint=path) if resuming else brisklda.load(path)
    except ValueError as error:
        assert str(error).startswith(f"{path} is ") or "round" in str(error)
    else:
        exercise(model)


@pytest.mark.parametrize(
    ("name", "place", "value"),
    [
        ("tokens", 0, len(CORPUS.vocabulary)),
        ("tokens", 0, -1),
        ("assignments", 0, 3),
        ("offsets", 1, 99),
        ("counts.topics", 0, 3),
        ("counts.values", 0, -1),
        ("counts.values", 0, 99),
        ("counts.starts", 0, 1),
        ("base.starts", -1, 99),
        ("alpha", 1, 0),
        ("eta", 0, np.nan),
    ],
)
def test_every_index_is_checked_on_loading(originals, path, name, place, value):
    arrays = container.read(originals / "whole")
    arrays[name][place] = value
    container.write(path, arrays)
    assert refusal(path, path.read_bytes()).startswith("is damaged: its contents do not agree")
