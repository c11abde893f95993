from brisklda.report.excerpts import PASSAGE_BYTES, passage
from brisklda.text import Tokenizer


def test_the_passage_of_a_long_text_is_where_the_topics_words_are():
    text = "Filler words here. " * 80 + "Green tea, black TEA. " + "More filler. " * 80
    parts = passage(text, Tokenizer().spans(text), {"tea": 0, "green": 1})
    assert [part for part in parts if isinstance(part, tuple)] == [
        ("Green", 1),
        ("tea", 0),
        ("TEA", 0),
    ]
    shown = "".join(part if isinstance(part, str) else part[0] for part in parts)
    assert shown[0] == shown[-1] == "…" and shown[1:-1] in text


def test_text_without_spaces_is_cut_by_its_bytes():
    (part,) = passage("葱" * 5000, [], {})
    assert part == "葱" * (PASSAGE_BYTES // 3) + " …"
