import json
import pickle
import sys
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brisklda import Corpus
from brisklda.corpus import Lexicon
from brisklda.text import Tokenizer, pieces, words
from brisklda.text.stop_words import LANGUAGES, built_in_stop_words

CHINESE = "我们研究了机器学习的方法，并分析了实验结果。"


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "The nation's COMPUTER doesn't run 24 x mp3s", "nation computer run mp3s"),
        ("en", "caf\u00e9 cafe\u0301 ＣＡＦÉ ﬁle", "café café café file"),
        ("en", "葱 हिन्दी null nan", "葱 हिन्दी null nan"),
        ("en", "hy\u00adphen snake_case 😀 don’t tea\u00a0cup\ud800s", "hyphen snake case tea cup"),
        ("German", "Die Straße und der Fluss", "straße fluss"),
        ("fr-CA", "l'érable et la forêt", "érable forêt"),
        ("tr", "IRMAK İzmir", "ırmak izmir"),
        ("uk", "м'яч", "м'яч"),
        (None, "the tea", "the tea"),
        ("zh", "我们研究了机器学习的café方法", "研究 机器 学习 café 方法"),
    ],
)
def test_words_in_each_script(language, text, expected):
    assert Corpus.from_texts([text], language).words(0) == expected.split()


PARTS = [*"aBnNtTI'’ \n-_.1é\u0301\u00ad\u00a0葱İΣ", "the", "new", "York", "don't", "学习"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PARTS), max_size=16).map("".join))
@pytest.mark.parametrize("language", ["en", "tr", "uk", "zh"])
@pytest.mark.parametrize("phrases", [(), ["new york", "a the"]])
def test_the_fast_path_the_plain_one_and_the_spans_agree(language, phrases, text):
    tokenizer = Tokenizer(language, ["the", "don't"], phrases)
    expected = tokenizer(text)
    corpus = Lexicon(sorted({*expected}), tokenizer=tokenizer).align([text, "", text])
    assert corpus.words(0) == corpus.words(2) == expected and not corpus.n_unknown
    spans = tokenizer.spans(text)
    assert [word for _, _, word in spans] == expected
    for start, end, word in spans:
        assert "_" in word or words.fold(text[start:end], language) == word


@pytest.mark.parametrize("slot_bits", [1, 18])
def test_batches_give_the_words_of_the_plain_path_even_when_slots_clash(monkeypatch, slot_bits):
    monkeypatch.setattr(pieces, "_SLOT_BITS", slot_bits)
    rng = np.random.default_rng(0)
    parts = [*PARTS, "\0", "abcdefgh", "abcdefghijklmnop", *" " * 8]
    texts = ["".join(rng.choice(np.array(parts, object), n)) for n in rng.integers(60, size=3000)]
    texts += [" " * 70_000, "the " * 20_000, "x" * 70_000, " ".join(texts)]
    tokenizer = Tokenizer()
    expected = list(map(tokenizer, texts))
    known = {word for document in expected for word in document if "b" not in word}
    corpus = Lexicon(sorted(known), tokenizer=tokenizer).align(texts)
    assert [corpus.words(d) for d in range(len(texts))] == [
        [word for word in document if word in known] for document in expected
    ]
    assert corpus.n_unknown == sum(map(len, expected)) - corpus.n_tokens > 0


@given(st.text("nNtT'a1 _-", max_size=12))
def test_the_pattern_for_ascii_is_the_general_one(text):
    assert list(words.find_words(text, "en")) == list(words.find_words(f"{text} é", "en"))[:-1]


def test_every_language_has_stop_words():
    assert all(built_in_stop_words(code) for code in LANGUAGES.values())


def test_stop_words_replace_or_add_to_the_languages_own(tmp_path):
    path = tmp_path / "stop.txt"
    listed = unicodedata.normalize("NFD", '# ours: milk\r\nCafé, "Inc."\r\n\r\nCOVID-19 jam\r\n')
    path.write_bytes(listed.encode("utf-16"))
    text = ["The café Inc. sells covid milk jam"]
    assert Corpus.from_texts(text, extra_stop_words=path).words(0) == ["sells", "milk"]
    assert Corpus.from_texts(text, stop_words=str(path)).words(0) == ["the", "sells", "milk"]
    assert Corpus.from_texts(text, stop_words=None).n_tokens == 7


@pytest.mark.parametrize("text", [CHINESE, "これは日本語の文章です。", "ภาษาไทยเป็นภาษาที่สวยงาม"])
def test_whole_sentences_are_never_words(text):
    with pytest.raises(ValueError, match='without spaces.*"zh"'):
        Corpus.from_texts([text] * 3)
    with pytest.warns(UserWarning, match="without spaces"):
        assert Corpus.from_texts(["tea " * 100, text]).vocabulary == ["tea"]


def test_chinese_without_its_extra_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "rjieba", None)
    words._segmenter.cache_clear()
    with pytest.raises(ImportError, match=r'pip install "\.\[zh\]"'):
        Corpus.from_texts([CHINESE], "zh")


def test_phrases_join_longest_first_and_never_across_punctuation():
    tokenizer = Tokenizer(phrases=["New York", "new york times", "bank of england"])
    text = "New York Times, new-york. New, York; new\n\nyork: Bank of England new\nyork"
    joined = "new_york_times new_york new york new york bank_of_england new_york"
    assert tokenizer(text) == joined.split()
    assert tokenizer.spans(text)[0] == (0, 14, "new_york_times")


def test_phrases_are_learned_from_pairs_that_go_together():
    texts = [f"w{d % 13} New York w{d % 17} red. wine" for d in range(60)] + ["ding dong " * 20]
    corpus = Corpus.from_texts(iter(texts), phrases=True)
    assert corpus.tokenizer.phrases == (("new", "york"),)
    assert corpus.words(0) == ["w0", "new_york", "w0", "red", "wine"]


def test_a_custom_tokeniser_decides_the_words_but_stop_words_still_go():
    corpus = Corpus.from_texts(["The C++ 42 x", None], tokenizer=str.split)
    assert corpus.words(0) == ["C++", "42", "x"]
    assert corpus.tokenizer.spans("The C++") == [(4, 7, "C++")]
    with pytest.raises(TypeError, match="must return a list of strings"):
        Corpus.from_texts(["tea"], tokenizer=str.lower)
    with pytest.raises(ValueError, match="custom tokeniser 'split'"):
        Tokenizer.from_settings(corpus.tokenizer.settings())("tea")


def test_a_used_tokeniser_survives_json_and_pickle_and_a_copy_changes_alone():
    tokenizer, text = Tokenizer("de", phrases=["new york"]), "Der Tee in New York"
    assert tokenizer(text) == ["tee", "new_york"]
    stricter = tokenizer.without(["tee"])
    saved = json.loads(json.dumps(stricter.settings()))
    for copy in stricter, Tokenizer.from_settings(saved), pickle.loads(pickle.dumps(stricter)):
        assert copy(text) == ["new_york"] and copy == stricter != tokenizer
    assert tokenizer(text) == ["tee", "new_york"]


def test_a_long_text_is_cut_between_its_words():
    counts = Corpus.from_texts(["caféine tea lemons\n" * 30_000]).word_counts()
    assert counts.tolist() == [30_000] * 3
