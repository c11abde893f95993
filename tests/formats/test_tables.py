"""CSV and workbooks, as people save them."""

import bz2
import csv
import datetime
import gzip
import io
import lzma

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brisklda import Corpus

TEXTS = [
    "The café was closed, so we left early",
    "Delivery took three weeks; far too slow",
    '"Wonderful service" she said, and smiled',
    "",
    "Prices keep rising\nbut quality doesn’t",
    "Naïve staff, crème brûlée excellent",
]
HEADER = ["id", "region", "year", "answer"]
ROWS = [[f"00{d}", ["North", "South"][d % 2], str(2020 + d), t] for d, t in enumerate(TEXTS)]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


CLEAN = as_csv([HEADER, *ROWS])


@pytest.fixture
def read(tmp_path):
    def write_and_read(contents, name="answers.csv", **options):
        path = tmp_path / name
        if name.endswith(".xlsx"):
            book = openpyxl.Workbook()
            book.remove(book.active)
            for title, rows in (
                contents if isinstance(contents, dict) else {"A": contents}
            ).items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            book.save(path)
        else:
            path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return Corpus.read(path, **options)

    return write_and_read


def texts_of(corpus):
    return corpus.texts(range(len(corpus)))


def assert_clean(corpus):
    assert texts_of(corpus) == TEXTS
    assert corpus.ids == [row[0] for row in ROWS]
    columns = {name.lower(): values for name, values in corpus.metadata.items()}
    assert columns == {"region": [row[1] for row in ROWS], "year": [row[2] for row in ROWS]}
    assert corpus.words(0) == ["café", "closed", "left", "early"]


LAYOUTS = {
    "clean": [HEADER, *ROWS],
    "title": [["Customer survey, spring wave"], [], HEADER, *ROWS],
    "export details": [["Exported", "2024-01-01"], ["Source", "web"], HEADER, *ROWS],
    "group names": [["Who", "", "When", ""], HEADER, *ROWS],
    "blank rows": [[], HEADER, [], *ROWS[:2], ["", " ", "", ""], *ROWS[2:], [], []],
    "letter case": [[f"{name.upper()} " for name in HEADER], *ROWS],
    "columns reversed": [row[::-1] for row in [HEADER, *ROWS]],
    "empty columns around": [["", *row, ""] for row in [HEADER, *ROWS]],
    "short row": [HEADER, *(row if row[3] else row[:3] for row in ROWS)],
    "units and totals": [HEADER, ["", "", "(AD)", ""], *ROWS, ["Total", "", "12135", ""]],
    "header repeated": [HEADER, *ROWS[:3], HEADER, *ROWS[3:]],
}


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_and_separator_reads_as_the_clean_file(read, layout, separator):
    assert_clean(read(as_csv(LAYOUTS[layout], delimiter=separator)))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_of_a_sheet_reads_as_the_clean_file(read, layout):
    assert_clean(read(LAYOUTS[layout], "answers.xlsx"))


SAVED = {
    "windows.csv": as_csv([HEADER, *ROWS], lineterminator="\r\n").encode("cp1252"),
    "mac.csv": as_csv([HEADER, *ROWS], lineterminator="\r", quoting=csv.QUOTE_ALL),
    "marked.CSV": CLEAN.encode("utf-8-sig"),
    "unicode text.txt": as_csv([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "commas.txt": CLEAN,
    "hint.csv": "sep=;\n" + as_csv([HEADER, *ROWS], delimiter=";"),
    "pasted.csv": f"```csv\n{CLEAN}```\n",
    "[1]*.csv.gz": gzip.compress(CLEAN.encode()),
    "a.csv.bz2": bz2.compress(CLEAN.encode()),
    "a.csv.xz": lzma.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("name", SAVED)
def test_any_way_of_saving_reads_as_the_clean_file(read, name):
    assert_clean(read(SAVED[name], name))


@given(st.lists(st.text('ab ,;"\t|\n', max_size=12), max_size=6), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_wrote_comes_back(tmp_path_factory, texts, separator):
    texts = ["green tea", *texts]
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_text(as_csv([("id", "text"), *enumerate(texts)], delimiter=separator), newline="")
    assert [text.strip() for text in texts_of(Corpus.read(path))] == [t.strip() for t in texts]


def test_quotes_in_an_unquoted_tsv_join_no_rows(read):
    texts = ['"Start of a quotation', "plain words", 'a screen of 12"']
    lines = "".join(f"{d}\t{text}\n" for d, text in enumerate(texts))
    assert texts_of(read(f"id\ttext\n{lines}", "a.tsv")) == texts


@pytest.mark.parametrize("header", ["text\n", "Q7\n", "What did you think, overall?\n", ""])
def test_a_lone_column_keeps_its_commas_and_its_unanswered_rows(read, header):
    texts = ["Good value, quick delivery too", "", "news, reviews, gossip", "slow", "cold, late"]
    assert texts_of(read(header + "\n".join(texts) + "\n\n")) == texts


def test_a_table_without_a_header_loses_no_row(read):
    corpus = read(as_csv(ROWS))
    assert texts_of(corpus) == TEXTS and corpus.metadata["column 1"][0] == "000"
    assert texts_of(read(as_csv(ROWS), text_column="column 2"))[0] == "North"
    assert len(read(as_csv([["Ann", "A long letter. " * 20], ["Bob", "A short one."]]))) == 2


def test_a_question_as_the_header_is_no_document(read):
    rows = [["Name", "Please tell us about your stay"], *zip("UVWXYZ", TEXTS, strict=True)]
    assert texts_of(read(as_csv([["Spring survey of our guests"], [], *rows]))) == TEXTS


def test_two_columns_of_texts_are_listed_and_either_can_be_named(read):
    contents = as_csv([["Likes", "Dislikes"], *zip(TEXTS, TEXTS[::-1], strict=True)])
    with pytest.raises(ValueError, match="set text_column to one of 'Likes', 'Dislikes'"):
        read(contents)
    corpus = read(contents, text_column="dislikes")
    assert texts_of(corpus) == TEXTS[::-1] and corpus.metadata == {"Likes": TEXTS}


def test_names_of_people_are_not_taken_for_short_answers(read):
    corpus = read("name,comment\nAnna Berg,good\nCarl Dunn,slow\nEve Fox,\n")
    assert texts_of(corpus) == ["good", "slow", ""]


def test_the_id_column_is_found_or_named(read):
    assert read("TicketID,text\n7,green tea\n9,milk\n").ids == ["7", "9"]
    assert read("user_id,text\n7,green tea\n7,milk\n").ids == range(2)
    corpus = read(CLEAN, id_column="Year")
    assert corpus.ids[0] == "2020" and list(corpus.metadata) == ["id", "region"]


def test_columns_of_one_name_both_stay(read):
    assert read("n,n,text\n1,2,green tea\n").metadata == {"n": ["1"], "n (2)": ["2"]}


def test_a_cell_may_hold_a_book(read):
    assert read("id,text\n1," + "green tea " * 100_000).n_tokens == 200_000


def test_a_named_encoding_is_used(read):
    corpus = read("text\nдоставка\n".encode("koi8-r"), encoding="koi8-r")
    assert corpus.words(0) == ["доставка"] and corpus.texts([0]) == ["доставка"]


@pytest.mark.parametrize(
    ("contents", "options", "message"),
    [
        ("", {}, "no documents"),
        ("id,text\n", {}, "no documents"),
        (CLEAN, {"text_column": "body"}, "no column 'body'; the columns are 'id', 'region'"),
        ("id,text\n1,green tea\n2,good, quick\n3,milk\n", {}, "line 3 has 3 cells"),
        ("id,text\n1,good, quick\n2,cold, late\n3,dear, slow\n", {}, "line 2 has 3 cells"),
        ('id,text\n1,"green tea\n2,black tea\n', {}, "line 2 opens a quote"),
        (CLEAN.encode("cp1252"), {"encoding": "utf-8"}, "is not utf-8 text at .*caf"),
        (b"text\n" + "été déçu\n".encode() * 50 + b"caf\xe9\n", {}, "is not utf-8"),
        (CLEAN, {"encoding": "klingon"}, "no text encoding 'klingon'"),
        (bytes(500), {}, "not a text file"),
        (CLEAN, {"sheet": "A"}, "sheet is for workbooks"),
        (CLEAN, {"vocabulary": ["tea"]}, "vocabulary does not apply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_names_the_file_and_the_cause(read, contents, options, message):
    with pytest.raises(ValueError, match=f"answers.csv.*{message}"):
        read(contents, **options)


def test_a_cut_archive_is_refused(read):
    with pytest.raises(ValueError, match="cannot be decompressed"):
        read(gzip.compress(CLEAN.encode())[:-10], "a.csv.gz")


def test_the_sheet_with_the_texts_is_found_or_must_be_named(read):
    table = [HEADER, *ROWS]
    assert_clean(read({"Notes": [["Made in spring"]], "Empty": [], "Data": table}, "a.xlsx"))
    both = {"2023": table, "2024": [HEADER, *ROWS[1:]]}
    with pytest.raises(ValueError, match="set sheet to one of '2023', '2024'"):
        read(both, "a.xlsx")
    assert read(both, "a.xlsx", sheet="2024").ids[0] == "001"


def test_cells_of_a_sheet_read_as_they_show(read):
    rows = [
        ["id", "day", "score", "text"],
        [7, datetime.datetime(2024, 3, 1), 0.1 + 0.2, "null nan"],
    ]
    corpus = read(rows, "a.xlsx")
    assert (corpus.ids, corpus.metadata) == (["7"], {"day": ["2024-03-01"], "score": ["0.3"]})
    assert corpus.words(0) == ["null", "nan"]


def test_a_file_that_is_no_workbook_is_refused(read):
    with pytest.raises(ValueError, match="a.xls: it cannot be read as a workbook"):
        read(CLEAN, "a.xls")


def test_a_nul_counts_as_a_space(tmp_path):
    rows = "id,text\na\0b,The bread rose in the hot oven\nc,The boat left the harbour\n\0\n"
    (tmp_path / "a.csv").write_text(rows)
    assert list(Corpus.read(tmp_path / "a.csv").ids) == ["a b", "c"]
