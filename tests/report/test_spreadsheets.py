import csv
import io

import numpy as np
import pytest

from brisklda import Corpus
from brisklda.report import spreadsheets


def parse(parts):
    return list(csv.reader(io.StringIO(b"".join(parts).decode(), newline="")))


def test_shares_are_written_as_printf_would_across_chunks():
    theta = np.random.default_rng(0).dirichlet(np.full(7, 0.1), 500)
    theta[:2] = np.eye(7)[3], [0.9999996, 4e-7, 0, 0, 0, 0, 0]
    corpus = Corpus.from_tokens([["tea"] * (d % 3) for d in range(500)])
    header, *rows = parse(spreadsheets.doc_topics(corpus, np.split(theta, [1, 200]), 7, {}))
    assert header == ["id", "n_tokens", "main_topic", *(f"topic_{k}" for k in range(7))]
    assert rows == [
        [str(d), str(d % 3), str(row.argmax()) if d % 3 else "", *(f"{x:.6f}" for x in row)]
        for d, row in enumerate(theta)
    ]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(1)", " =A1", "\t1", "\r1", "-1+1"])
def test_a_formula_stays_text_as_id_column_name_and_value(text):
    corpus = Corpus.from_tokens([["tea"]], ids=[text])
    header, row = parse(spreadsheets.doc_topics(corpus, [np.ones((1, 1))], 1, {text: [text]}))
    assert header[1] == row[0] == row[1] == f"'{text}"
    assert parse(spreadsheets.table([{"words": text}], "words"))[1] == [f"'{text}"]


def test_other_text_comes_back_unchanged():
    texts = ["葱", "हिन्दी", "café", "cafe\u0301", "null", "nan", 'a "b", c', "x\ny", "-5", "a=b"]
    rows = parse(spreadsheets.table([{"text": text} for text in texts], "text"))
    assert rows[1:] == [[text] for text in texts]
