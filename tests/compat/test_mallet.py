import gzip
import os
import random
import shutil
import subprocess
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import brisklda
from brisklda import LDA, Corpus
from brisklda.compat import mallet

MALLET = shutil.which(os.environ.get("MALLET", "mallet"))
needs_mallet = pytest.mark.skipif(not MALLET, reason="put mallet on PATH, or its path in $MALLET")

IMPORT = (
    r"import-file --input texts --output corpus --keep-sequence --token-regex \S+ "
    r"--line-regex ^([^\t]*)\t([^\t]*)\t(.*)$"
)
TRAIN = (
    "train-topics --input corpus --num-topics 4 --random-seed 1 --output-state state.gz "
    "--output-doc-topics doc-topics.txt --output-topic-keys topic-keys.txt "
    "--topic-word-weights-file topic-word-weights.txt"
)
STATE = """\
#doc source pos typeindex type topic
#alpha : 0.5 0.25 2.0
#beta : 0.01
0 NA 0 0 cat 1
0 NA 1 1 café 0
0 NA 2 0 cat 1
2 NA 0 2 null 2
2 NA 1 1 café 0
"""
AWKWARD = ["new york", "new_york", "new␣york", "a\tb", "a\nb", "a\u2028b", "", "␛0020", "\ud800"]
AWKWARD += ["葱", "हिन्दी", "café", "cafe\u0301", "null", "nan", "#alpha", "=1+1", '"a', "1 2 3"]


def documents():
    rng = np.random.default_rng(0)
    words = np.array([f"w{i}" for i in range(40)] + ["葱", "café"])
    return [rng.choice(words, n).tolist() for n in [12, 0, *rng.integers(1, 40, 40)]]


def table(path):
    return [line.split("\t") for line in Path(path).read_text("utf-8").splitlines()]


def read(tmp_path, content, **options):
    (tmp_path / "state").write_bytes(content.encode() if isinstance(content, str) else content)
    return mallet.read_state(tmp_path / "state", **options)


def train_in_mallet(folder, options):
    """Real MALLET's four files for `documents`."""
    text = "".join(f"{d}\tx\t{' '.join(words)}\n" for d, words in enumerate(documents()))
    (folder / "texts").write_text(text, "utf-8")
    path = f"{Path(MALLET).parent}{os.pathsep}{os.environ['PATH']}"  # conda's Java is beside it
    environment = os.environ | {"PATH": path, "_JAVA_OPTIONS": "-Dfile.encoding=UTF-8"}
    for command in IMPORT, f"{TRAIN} {options}":
        done = subprocess.run(
            [MALLET, *command.split()], cwd=folder, env=environment, capture_output=True
        )
        assert done.returncode == 0, done.stderr


def assert_same_files(ours, theirs):
    lines = [gzip.decompress((f / "state.gz").read_bytes()).splitlines() for f in (ours, theirs)]
    assert lines[0][0] == lines[1][0] and lines[0][3:] == lines[1][3:]
    for name in "doc-topics.txt", "topic-word-weights.txt":
        a, b = (sorted(table(folder / name)) for folder in (ours, theirs))
        assert [row[:2] for row in a] == [row[:2] for row in b]
        if name == "doc-topics.txt":  # MALLET pads shorter documents with tokens of topic 0
            long = [str(d) for d, words in enumerate(documents()) if len(words) > 1]
            a, b = ([row for row in rows if row[0] in long] for rows in (a, b))
        np.testing.assert_allclose(*(np.array(t)[:, 2:].astype(float) for t in (a, b)), rtol=1e-12)
    weight = {(k, word): float(w) for k, word, w in table(theirs / "topic-word-weights.txt")}
    for a, b in zip(*(table(f / "topic-keys.txt") for f in (ours, theirs)), strict=True):
        assert a[0] == b[0] and float(a[1]) == pytest.approx(float(b[1]), abs=1e-5)
        # Ties may fall either way.
        assert [weight[a[0], w] for w in a[2].split()] == [weight[b[0], w] for w in b[2].split()]


@needs_mallet
def test_mallets_state_gives_a_model_with_mallets_results(tmp_path):
    train_in_mallet(tmp_path, "--num-iterations 250 --optimize-interval 10")
    model = mallet.read_state(tmp_path / "state.gz")
    assert [model.corpus_.words(d) for d in range(len(model.corpus_))] == documents()
    assert len(set(model.alpha_)) == 4
    mallet.export(model, tmp_path / "ours")
    assert_same_files(tmp_path / "ours", tmp_path)


@needs_mallet
def test_mallet_takes_our_state_and_gives_our_results(tmp_path):
    bare = Corpus.from_tokens(documents())
    backwards = Corpus(len(bare.vocabulary) - 1 - bare.tokens, bare.offsets, bare.vocabulary[::-1])
    mallet.export(LDA(4, 30, 0.3, 0.02, 0).fit(backwards), tmp_path / "ours")
    options = "--input-state ours/state.gz --num-iterations 0 --alpha 1.2 --beta 0.02"
    train_in_mallet(tmp_path, options)
    assert_same_files(tmp_path / "ours", tmp_path)


def test_a_state_is_read_as_written_and_can_train_on(tmp_path):
    model = read(tmp_path, STATE)
    assert model.vocabulary_ == ["cat", "café", "null"]
    assert model.doc_topic_counts_.tolist() == [[1, 2, 0], [0, 0, 0], [1, 0, 1]]
    assert model.train(60).alpha_.tolist() == [0.5, 0.25, 2.0] and model.eta_ == 0.01


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(STATE.encode(), mtime=0),
        "\ufeff" + STATE.replace("\n", "\r\n"),
        STATE.replace("\n", " \n\n"),
        STATE.replace(" ", "\t"),
        STATE.replace(" ", "  "),
        STATE.replace("NA", "/my texts/part 1.txt"),
        STATE.replace(" 2 null", " 2000000000 null"),
        STATE.strip(),
    ],
    ids=range(8),
)
def test_other_spellings_of_a_state_give_the_same_model(tmp_path, content):
    model = read(tmp_path, content)
    assert model.vocabulary_ == ["cat", "café", "null"]
    assert model.topic_word_counts_.tolist() == [[0, 2, 0], [2, 0, 0], [0, 0, 1]]


def test_mallets_unquoted_spaces_stay_in_the_word(tmp_path):
    assert read(tmp_path, STATE.replace("null", "route 66 1")).vocabulary_[2] == "route 66 1"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no tokens"),
        (STATE.replace("null 2", "null 3"), "line 7: topic 3"),
        (STATE.replace("null 2", "null -1"), "line 7: .* from 0"),
        (STATE.replace("0 NA 1 1 café 0\n", ""), "position 1 of document 0"),
        (STATE + "1 NA 0 0 cat 0\n", "document 1 comes after"),
        (STATE.replace("2 0 cat", "2 0 dog"), "both 'cat' and 'dog'"),
        (STATE.replace("2 null", "2 cat"), "'cat' 2 times"),
        (STATE.replace("#alpha", "#"), "#alpha"),
        (STATE.replace("#beta", "#"), "#beta"),
        (STATE.replace("0.25", "NaN"), "finite"),
        (STATE.replace("0.25", "1 " * 70_000), "70,002 values"),
        (STATE + STATE, "one #alpha line"),
        (STATE.replace("\n2 NA", "\n2000000000 NA"), "n_documents"),
        (STATE.encode("cp1252"), "encoding"),
        (gzip.compress(STATE.encode())[:-9], "truncated"),
        (gzip.compress(b"1" * 5_000_000), "longer than"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_bad_state_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, content)


def mutated(content, rng):
    content = bytearray(content)
    pieces = [b"", b" ", b"\n", b"-", b"#", b"\0", b"\xff", b"1e999", b"99999", b"9" * 9, b"9" * 30]
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(content))
        piece = rng.choice([*pieces, rng.randbytes(1), content[rng.randrange(len(content)) :][:20]])
        content[at : at + rng.randint(0, 3)] = piece
    return bytes(content)


def test_mutated_states_are_refused_or_sound_in_little_memory(tmp_path):
    rng, outcomes = random.Random(0), set()
    read(tmp_path, STATE)
    tracemalloc.start()
    try:
        for content in [
            STATE.encode(),
            STATE.encode(),
            gzip.compress(STATE.encode(), mtime=0),
        ] * 150:
            try:
                model = read(tmp_path, mutated(content, rng))
            except ValueError:
                outcomes.add("refused")
            else:
                outcomes.add("read")
                assert model.topic_word_counts_.sum() == model.corpus_.n_tokens
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()
    assert outcomes == {"read", "refused"}


def test_any_word_or_id_keeps_the_files_in_shape(tmp_path):
    corpus = Corpus.from_tokens([AWKWARD, AWKWARD[::-1], []], ids=["a\tb\n", "=cmd()", -3])
    model = LDA(2, 5, random_state=0).fit(corpus)
    state, doc_topics, keys, weights = mallet.export(model, tmp_path / "new" / "folder")
    lines = gzip.decompress(state.read_bytes()).decode().splitlines()
    assert [len(line.split()) for line in lines[3:]] == [6] * corpus.n_tokens
    again = mallet.read_state(state, n_documents=3)
    assert again.vocabulary_ == AWKWARD
    np.testing.assert_array_equal(again.doc_topic_, model.doc_topic_)
    assert [row[1] for row in table(doc_topics)] == ["a␛0009b␛000a", "'=cmd()", "-3"]
    assert [len(row) for row in table(keys)] == [3, 3]
    words = [word for _, word, _ in table(weights)]
    assert len(set(words)) == len(AWKWARD) and not any(word[0] in '="' for word in words)


def test_columns_come_back_in_order_across_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(mallet, "CHUNK_TOKENS", 7)
    X = np.random.default_rng(0).poisson(0.6, (20, 12))
    model = LDA(3, 5, random_state=0).fit(X)
    mallet.write_state(model, tmp_path / "s")
    np.testing.assert_array_equal(mallet.read_state(tmp_path / "s").topic_word_, model.topic_word_)
    wider = mallet.read_state(tmp_path / "s", vocabulary=[*map(str, range(11, -1, -1)), "unused"])
    np.testing.assert_array_equal(wider.topic_word_counts_[:, 11::-1], model.topic_word_counts_)
    with pytest.raises(ValueError, match="lacks 11"):
        mallet.read_state(tmp_path / "s", vocabulary=["0"])


def test_single_writers_give_the_files_of_export(tmp_path):
    model = LDA(3, 5, random_state=0).fit(documents())
    writers = "state", "doc_topics", "topic_keys", "topic_word_weights"
    for name, path in zip(writers, mallet.export(model, tmp_path), strict=True):
        getattr(mallet, f"write_{name}")(model, tmp_path / "one")
        assert (tmp_path / "one").read_bytes() == path.read_bytes()


def test_a_state_that_would_be_another_model_is_not_written(tmp_path):
    model = LDA(2, 5, random_state=0).fit(documents())
    mallet.export(model, tmp_path / "old")
    model.save(tmp_path / "m", inference_only=True)
    with pytest.warns(UserWarning, match="inference only"):
        paths = mallet.export(brisklda.load(tmp_path / "m"), tmp_path / "new")
    assert [path.name for path in paths] == ["topic-keys.txt", "topic-word-weights.txt"]
    with pytest.raises(FileExistsError, match="updated"):
        mallet.export(model.update([["w1"]]), tmp_path / "old")
    with pytest.raises(ValueError, match="one beta"):
        mallet.write_state(LDA(2, 1, eta=[1, 2]).fit([["a", "b"]]), tmp_path / "s")


def test_a_failed_export_leaves_the_earlier_files(tmp_path, monkeypatch):
    paths = mallet.export(LDA(2, 5).fit(documents()), tmp_path)
    before = [path.read_bytes() for path in paths]

    def full_disk(fitted):
        yield "0\t"
        raise OSError("no space")

    monkeypatch.setattr(mallet, "_topic_word_weights", full_disk)
    with pytest.raises(OSError, match="no space"):
        mallet.export(LDA(3, 5).fit(documents()), tmp_path)
    assert [path.read_bytes() for path in paths] == before and len(os.listdir(tmp_path)) == 4
