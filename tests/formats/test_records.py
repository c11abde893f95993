"""JSON, Parquet, lines and folders."""

import datetime
import gzip
import json
import os
import sys

import pandas as pd
import pytest

from brisklda import Corpus

RECORDS = [
    {"id": 7, "year": 2020, "text": "green tea with 葱"},
    {"id": 8, "year": 2021, "text": None},
    {"id": 9, "year": 2022, "text": "black tea\u2028and milk"},
]
FRAME = pd.DataFrame(RECORDS)
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
WORDS = [["green", "tea", "葱"], [], ["black", "tea", "milk"]]


def words_of(corpus):
    return [corpus.words(d) for d in range(len(corpus))]


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


JSON = {
    "a.jsonl": LINES,
    "spaced.ndjson": "\ufeff\n" + LINES.replace("\n", "\r\n\r\n"),
    "lines.txt": LINES,
    "list.json": json.dumps(RECORDS),
    "indented.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"title": "A survey", "data": RECORDS}),
    "concatenated.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "columns.json": FRAME.to_json(),
    "index.json": FRAME.to_json(orient="index"),
    "lists.json": json.dumps({name: [r[name] for r in RECORDS] for name in RECORDS[0]}),
}


@pytest.mark.parametrize("name", JSON)
def test_json_in_any_shape_gives_the_same_rows(tmp_path, name):
    corpus = Corpus.read(written(tmp_path / name, JSON[name]))
    assert words_of(corpus) == WORDS
    assert (corpus.ids, corpus.metadata) == ([7, 8, 9], {"year": [2020, 2021, 2022]})


def test_a_line_that_is_a_list_is_one_document(tmp_path):
    path = written(tmp_path / "a.jsonl", '["green", "tea"]\n"black tea"\n')
    assert words_of(Corpus.read(path)) == [["green", "tea"], ["black", "tea"]]


def test_nested_and_late_keys_become_columns(tmp_path):
    early = '{"post": {"body": "green tea"}}\n' * 1500
    path = written(tmp_path / "a.jsonl", early + '{"post": {"body": "milk", "by": "Ann"}}')
    assert Corpus.read(path).metadata == {"post.by": [None] * 1500 + ["Ann"]}


@pytest.mark.parametrize("bad", ['{"text": "cut', "[" * 100_000])
def test_broken_json_names_its_line(tmp_path, bad):
    with pytest.raises(ValueError, match="a.jsonl: line 4 is not JSON"):
        Corpus.read(written(tmp_path / "a.jsonl", LINES + bad + "\n" + LINES))


def test_parquet_keeps_numbers_and_gives_dates_as_text(tmp_path):
    FRAME.assign(day=datetime.datetime(2024, 3, 1)).to_parquet(tmp_path / "a.parquet")
    corpus = Corpus.read(tmp_path / "a.parquet")
    assert words_of(corpus) == WORDS and corpus.ids == [7, 8, 9]
    assert corpus.metadata == {"year": [2020, 2021, 2022], "day": ["2024-03-01"] * 3}


def test_parquet_says_what_is_wrong_or_missing(tmp_path, monkeypatch):
    path = written(tmp_path / "a.parquet", LINES)
    with pytest.raises(ValueError, match="cannot be read as Parquet"):
        Corpus.read(path)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[parquet\]"'):
        Corpus.read(path)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_line_n_is_document_n(tmp_path, end):
    lines = ["news, reviews, gossip", "", '"tea,\tmilk', "cold, late", "a\tb\tc\u2028d\x0ce"]
    corpus = Corpus.read(written(tmp_path / "a.txt", end.join(lines) + 3 * end))
    assert corpus.texts(range(len(corpus))) == lines


def test_a_folder_gives_its_texts_in_natural_order(tmp_path):
    for name in "10.txt", "2.TXT", "news/51060", "news/a.md", ".hidden.txt", "paper.pdf":
        written(tmp_path / name, f"green tea\n{name}")
    (tmp_path / "z.txt.gz").write_bytes(gzip.compress("café".encode("utf-16")))
    (tmp_path / "loop").symlink_to(tmp_path)
    corpus = Corpus.read(tmp_path)
    assert corpus.ids == ["2.TXT", "10.txt", "news/51060", "news/a.md", "z.txt.gz"]
    assert corpus.metadata == {"folder": [None, None, "news", "news", None]}
    assert corpus.texts([4, 1]) == ["café", "green tea\n10.txt"]
    assert "1 .pdf" in str(corpus.summary)


def test_what_holds_no_texts_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"\.pdf files cannot be read"):
        Corpus.read(written(tmp_path / "a.pdf", "%PDF-1.4 obj stream"))
    with pytest.raises(ValueError, match="no text files, only 1 .pdf"):
        Corpus.read(tmp_path)
    with pytest.raises(FileNotFoundError, match="nothing.csv"):
        Corpus.read(tmp_path / "nothing.csv")
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ValueError, match="not a regular file"):
        Corpus.read(tmp_path / "pipe")


def test_texts_follow_a_selection_and_refuse_a_changed_file(tmp_path):
    path = written(tmp_path / "a.txt", "apple\npear\nplum\nfig\n")
    corpus = Corpus.read(path)
    assert corpus[1:][[2, 0]].texts([1, 0, -1]) == ["pear", "fig", "pear"]
    written(path, "pear\napple\nplum\n")
    with pytest.raises(ValueError, match="has changed"):
        corpus.texts([0])
    path.unlink()
    assert not corpus.has_texts and not Corpus.from_texts(["tea"]).has_texts
