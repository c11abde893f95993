"""New documents in a model's terms."""

import numpy as np
import pytest

import brisklda
from brisklda import LDA, Corpus
from brisklda.corpus import Lexicon

LEXICON = Lexicon.of(Corpus.from_texts(["green tea", "black tea"]))
TEXTS = ["zebra", "Tea, hot and GREEN", "", "black", "okapi"]
WORDS = [["zebra"], ["tea", "hot", "green"], [], ["black"], ["okapi"]]


def assert_aligned(corpus):
    assert corpus.vocabulary == LEXICON.vocabulary and corpus.n_unknown == 3
    assert corpus.tokens.tolist() == [2, 1, 0] and corpus.offsets.tolist() == [0, 0, 2, 2, 3, 3]
    assert "Skipped 3 tokens" in str(corpus.summary)


@pytest.mark.parametrize("data", [TEXTS, WORDS, Corpus.from_tokens(WORDS)])
def test_unknown_words_are_counted_and_every_row_stays(data):
    assert_aligned(LEXICON.align(data))


@pytest.mark.parametrize("name", ["new.txt", "new.ldac", "new.bldc"])
def test_any_file_is_read_in_a_models_terms(tmp_path, name):
    (tmp_path / "new.txt").write_text("\n".join(TEXTS))
    (tmp_path / "new.ldac").write_text("1 0:1\n3 1:1 2:1 3:1\n0\n1 4:1\n1 5:1\n")
    (tmp_path / "vocab.txt").write_text("zebra\ntea\nhot\ngreen\nblack\nokapi\n")
    Corpus.from_tokens(WORDS).save(tmp_path / "new.bldc")
    model = LDA(2, 1).fit(["green tea", "black tea"])
    assert_aligned(Corpus.read(tmp_path / name, model=model))
    assert_aligned(brisklda.prepare(tmp_path / name, tmp_path / "out.bldc", model=LEXICON))
    with pytest.raises(ValueError, match="language does not apply"):
        Corpus.read(tmp_path / name, model=model, language="de")


@pytest.mark.parametrize("width", [2, 4])
def test_a_matrix_of_another_width_names_both(width):
    with pytest.raises(ValueError, match=f"{width} columns, but the model has 3 words"):
        LEXICON.align(np.ones((1, width)))


def test_named_columns_match_by_name():
    corpus = LEXICON.align(Corpus.from_matrix([[1, 2, 3]], ["tea", "green", "black"]))
    assert corpus.to_matrix().toarray().tolist() == [[3, 2, 1]]


def test_a_model_that_never_saw_texts_does_not_guess_how_to_split_them():
    with pytest.raises(ValueError, match="how to split"):
        Lexicon.of(Corpus.from_tokens(WORDS)).align(TEXTS)
    with pytest.raises(ValueError, match="knows no words"):
        Lexicon.of(Corpus.from_matrix([[1]])).align(WORDS)


@pytest.mark.parametrize("data", [TEXTS, WORDS])
def test_extending_puts_new_words_after_the_old(data):
    lexicon, corpus = LEXICON.extend(data)
    assert lexicon.vocabulary == ["black", "green", "tea", "zebra", "hot", "okapi"]
    assert [corpus.words(d) for d in range(5)] == WORDS and len(LEXICON) == 3


def test_a_word_that_was_too_common_stays_out_and_is_not_unknown():
    lexicon = Lexicon.of(Corpus.from_texts(["green tea", "black tea"], max_df=1))
    assert lexicon.align(["green tea"]).n_unknown == 0
    assert lexicon.extend(["white tea"])[0].vocabulary == ["black", "green", "white"]
