"""The corpus on disk: `Corpus.save`, `prepare` and the mapped reader."""

import datetime
import json
import mmap
import os
import pickle
import re
import struct
import tracemalloc
import zlib
from pathlib import Path

import numpy as np
import pytest

import brisklda
from brisklda import LDA, Corpus
from brisklda.corpus import file_reader, file_writer
from brisklda.corpus.file_writer import BLOCK_TOKENS, write_corpus
from brisklda.corpus.sequences import Numbered
from brisklda.corpus.stream import Chunk, Stream

VERSION_1 = Path(__file__).with_name("version-1.bldc")


def small():
    """The corpus that version-1.bldc was saved from."""
    texts = ["New York café, cafe\u0301", None, "葱 हिन्दी null nan"]
    columns = {"year": [2020, None, 2.5], "note": ["=1+1", "</script>", "\ud800"]}
    return Corpus.from_texts(
        texts, stop_words=["the"], phrases=["new york"], ids=["a", 7, ("b", 1)], metadata=columns
    )


def assert_same(ours, theirs):
    np.testing.assert_array_equal(ours.tokens, theirs.tokens)
    np.testing.assert_array_equal(ours.offsets, theirs.offsets)
    np.testing.assert_array_equal(ours.word_counts(), theirs.word_counts())
    for name in ["vocabulary", "named", "ordered", "tokenizer", "ids", "metadata", "n_unknown"]:
        assert getattr(ours, name) == getattr(theirs, name), name


@pytest.fixture
def path(tmp_path):
    return tmp_path / "corpus.bldc"


@pytest.fixture
def large(path, monkeypatch):
    """Eight blocks of tokens in documents of 1,000, in a file that is checked only on use."""
    monkeypatch.setattr(file_reader, "_CHECKED_AT_ONCE", 0)
    tokens = np.random.default_rng(0).integers(500, size=2_000_000, dtype=np.int32)
    corpus = Corpus(tokens, np.arange(0, len(tokens) + 1, 1000), 500)
    corpus.save(path)
    return corpus


@pytest.mark.parametrize("corpus", [small(), small()[[2, 0]], small()[:0], Corpus([1], [0, 1], 3)])
def test_a_saved_corpus_comes_back_mapped_and_can_be_copied(path, corpus):
    corpus.save(path)
    mapped = Corpus.read(path)
    assert_same(mapped, corpus)
    assert_same(pickle.loads(pickle.dumps(mapped)), corpus)
    base = mapped.tokens
    while isinstance(base, np.ndarray):
        base = base.base
    assert isinstance(base.obj, mmap.mmap) and mapped.summary == corpus.summary


def test_a_file_of_version_1_still_reads():
    corpus = Corpus.read(VERSION_1)
    assert_same(corpus, small())
    assert corpus.words(0) == ["new_york", "café", "café"]
    assert corpus.words(2) == ["葱", "हिन्दी", "null", "nan"]


def test_values_that_json_lacks_become_numbers_or_text(path):
    values = [np.int8(3), datetime.date(2024, 3, 1)]
    Corpus.from_tokens([["a"], ["b"]], metadata={"x": values}).save(path)
    assert Corpus.read(path).metadata["x"] == [3, "2024-03-01"]


def test_a_corpus_may_be_saved_over_the_file_that_it_maps(path):
    small().save(path)
    mapped = Corpus.read(path)
    mapped[1:].save(path)
    assert_same(mapped, small())
    assert_same(Corpus.read(path), small()[1:])


def test_a_failed_save_leaves_the_earlier_file(path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    small().save(path)
    monkeypatch.setattr(file_writer, "_write_part", full_disk)
    with pytest.raises(OSError, match="No space"):
        small()[1:].save(path)
    assert os.listdir(path.parent) == [path.name]
    assert_same(Corpus.read(path), small())


def test_a_mapped_corpus_trains_to_the_same_model(path, large):
    large[:60].save(path)
    models = [LDA(4, 2, random_state=0).fit(data) for data in (large[:60], Corpus.read(path))]
    np.testing.assert_array_equal(*(model.topic_word_counts_ for model in models))


def write_table(path, n_documents):
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{w}" for w in row) for row in rng.integers(300, size=(97, 30))]
    lines = (f"r{d},{d % 7},new york {texts[d % 97]}\n" for d in range(n_documents))
    path.write_text("id,group,text\n" + "".join(lines))
    return path


def write_counts(path, n_documents):
    cells = (f"{d + 1} {w + 1} 3\n" for w in range(10) for d in range(n_documents))
    path.write_text(f"{n_documents}\n10\n{10 * n_documents}\n" + "".join(cells))
    return path


@pytest.mark.parametrize("options", [{}, {"phrases": True, "max_df": 1.0}])
def test_prepare_gives_what_read_gives(tmp_path, path, options):
    table = write_table(tmp_path / "a.csv", 2500)
    mapped, expected = brisklda.prepare(table, path, **options), Corpus.read(table, **options)
    assert_same(mapped, expected)
    rows = np.random.default_rng(0).permutation(2500)
    assert_same(mapped[rows], expected[rows])
    assert mapped.summary == expected.summary and mapped.texts([2400]) == expected.texts([2400])
    assert sorted(os.listdir(tmp_path)) == ["a.csv", path.name]


def test_the_texts_are_found_after_both_files_move_and_no_full_path_is_kept(tmp_path):
    (tmp_path / "old").mkdir()
    brisklda.prepare(write_table(tmp_path / "old/a.csv", 5), tmp_path / "old/a.bldc")
    moved = (tmp_path / "old").rename(tmp_path / "new") / "a.bldc"
    assert Corpus.read(moved).texts([4])[0].startswith("new york w")
    assert tmp_path.name.encode() not in moved.read_bytes()
    Corpus.read(moved)[2:].save(moved)
    assert not Corpus.read(moved).has_texts


def test_prepare_never_replaces_its_input(tmp_path):
    table = write_table(tmp_path / "a.csv", 5)
    with pytest.raises(ValueError, match="is the input"):
        brisklda.prepare(table, table)
    with pytest.raises(TypeError, match="no option 'langauge'"):
        brisklda.prepare(table, tmp_path / "a.bldc", langauge="de")


@pytest.mark.parametrize("write", [write_table, write_counts])
def test_prepare_takes_no_more_memory_for_more_documents(tmp_path, path, write, monkeypatch):
    for name, size in [
        ("corpus.encode.CHUNK_TOKENS", 4096),
        ("corpus.triples._MERGED_CELLS", 4096),
        ("formats.counts.BLOCK_CELLS", 4096),
        ("formats.text_files._DETECTED_BYTES", 4096),
        ("corpus.file_reader._CHECKED_AT_ONCE", 0),
    ]:
        monkeypatch.setattr(f"brisklda.{name}", size)
    peaks = []
    for n_documents in 4000, 4000, 16_000:  # The first run pays for the imports.
        source = write(tmp_path / "a.txt", n_documents)
        tracemalloc.start()
        n_tokens = brisklda.prepare(source, path).n_tokens
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 0.5 * n_tokens  # In memory each would take 4 bytes.


def test_a_stream_of_unknown_length_is_written(path):
    chunks = (Chunk(np.full(6, i, np.int32), np.array([4, 0, 2])) for i in range(3))
    write_corpus(path, Stream(chunks, 0, 0, Numbered(4), named=False))
    corpus = Corpus.read(path)
    assert len(corpus) == 9 and corpus.word_counts().tolist() == [6, 6, 6, 0]


def resident_kb(path):
    maps = Path("/proc/self/smaps").read_text()
    return int(re.search(rf"{re.escape(str(path))}\n.*?Rss: *(\d+)", maps, re.DOTALL)[1])


@pytest.mark.skipif(not os.path.exists("/proc/self/smaps"), reason="needs Linux")
def test_opening_and_checking_leave_the_tokens_on_disk(path, large):
    corpus = Corpus.read(path)
    assert corpus.word_counts().sum() == corpus.summary.n_tokens == 2_000_000
    corpus.verify()
    unused = resident_kb(path)
    corpus.tokens.sum()
    assert unused < 0.4 * resident_kb(path)


def flip(path, place):
    with open(path, "r+b") as file:
        file.seek(place)
        byte = file.read(1)[0]
        file.seek(place)
        file.write(bytes([byte ^ 1]))


def test_damaged_tokens_of_a_large_file_are_caught_by_whatever_uses_them(path, large):
    flip(path, 64 + 4 * (5 * BLOCK_TOKENS + 9))
    row, model = 5 * BLOCK_TOKENS // 1000, LDA(2, 1).fit(large[:5])
    corpus = Corpus.read(path)
    corpus.verify(0, 2)
    assert corpus.words(3) == large.words(3) and corpus[[0, -1]].n_tokens == 2000
    for use in [
        lambda: corpus.verify(1, 2),
        lambda: corpus.words(row),
        lambda: corpus[[0, row]],
        lambda: corpus[row - 1 : row + 1],
        lambda: pickle.dumps(corpus),
        lambda: model.transform(corpus),
        lambda: LDA(2, 1).fit(corpus),
        corpus.to_matrix,
    ]:
        with pytest.raises(ValueError, match="corpus.bldc is damaged: its tokens"):
            use()


def test_any_flipped_bit_is_refused_or_lies_in_padding(path):
    whole, expected = VERSION_1.read_bytes(), small()
    path.write_bytes(whole)
    for place in range(len(whole)):
        flip(path, place)
        try:
            corpus = Corpus.read(path)
        except ValueError as error:
            assert "damaged" in str(error)
        else:
            assert whole[place] == 0
            assert_same(corpus, expected)
        flip(path, place)


def test_damaged_ids_of_a_large_file_are_caught_before_training(path, large):
    small().save(path)
    flip(path, path.read_bytes().index(b'["a",7'))
    corpus = Corpus.read(path)
    with pytest.raises(ValueError, match="damaged: the checksum of its columns"):
        LDA(2, 1).fit(corpus)


def test_a_cut_a_longer_and_a_newer_file_each_say_so(path):
    whole = VERSION_1.read_bytes()
    newer = whole[:8] + struct.pack("<I", 2) + whole[12:32]
    for data, message in [
        *((whole[:size], "truncated") for size in range(0, len(whole), 7)),
        (whole + b"x", "bytes after its end"),
        (newer + struct.pack("<I", zlib.crc32(newer)) + whole[36:], "newer release"),
        (b"id,text\n", "not a brisklda corpus"),
    ]:
        path.write_bytes(data)
        with pytest.raises(ValueError, match=message):
            Corpus.read(path)


def forged(whole, about):
    """The file with another description, under checksums that hold."""
    start, text = struct.unpack_from("<Q", whole, 16)[0], json.dumps(about).encode()
    header = whole[:12] + struct.pack("<IQQ", zlib.crc32(text), start, len(text))
    return header + struct.pack("<I", zlib.crc32(header)) + whole[36:start] + text


def test_a_description_that_lies_is_refused_or_harmless(path):
    whole = VERSION_1.read_bytes()
    about = json.loads(whole[struct.unpack_from("<Q", whole, 16)[0] :])
    strange = [None, -1, 0, 2, 2**40, 2**70, 1.5, "x", [], {}, [[]], {"a": 1}, [64, 2**40, 0]]
    strange += [*about.values(), ["a"] * about["n_words"]]
    lies = [about | {name: value} for name in about for value in strange]
    settings = about["tokenizer"]
    lies += [about | {"tokenizer": settings | {name: v}} for name in settings for v in strange]
    refused = 0
    for lie in [*lies, *strange]:
        path.unlink(missing_ok=True)
        path.write_bytes(forged(whole, lie))
        try:
            corpus = Corpus.read(path)
            columns = [list(values) for values in (corpus.ids, *corpus.metadata.values())]
        except ValueError as error:
            assert "damaged" in str(error)
            refused += 1
        else:
            assert corpus.to_matrix().sum() == 7 and set(map(len, columns)) == {3}
    assert refused > len(lies) / 2


def test_word_counts_that_lie_are_refused(path):
    whole = bytearray(VERSION_1.read_bytes())
    about = json.loads(whole[struct.unpack_from("<Q", whole, 16)[0] :])
    start, size, _ = about["word_counts"]
    whole[start : start + size] = np.roll(small().word_counts(), 1).tobytes()
    about["word_counts"][2] = zlib.crc32(whole[start : start + size])
    path.write_bytes(forged(bytes(whole), about))
    with pytest.raises(ValueError, match="word counts do not match"):
        Corpus.read(path)
