"""UCI, LDA-C, Matrix Market and .npz, against the programs that write them."""

import gzip
import tracemalloc

import numpy as np
import pytest
from scipy import io, sparse

import brisklda
from brisklda import Corpus
from brisklda.corpus import triples
from brisklda.formats import counts, npz

X = np.array([[0, 0, 0, 0], [2, 0, 1, 0], [0, 0, 0, 0], [0, 1, 0, 5], [0, 0, 0, 0]])
WORDS = ["葱", "null", "nan", "café"]
UCI = "5\n4\n4\n2 1 2\n2 3 1\n4 2 1\n4 4 5\n"
LDAC = "0\n2 0:2 2:1\n0\n2 3:5 1:1\n0\n"
MTX = "%%MatrixMarket matrix coordinate integer general\n% note\n5 4 4\n" + UCI[6:]


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, text, **options):
        (tmp_path / name).write_bytes(text.encode())
        return Corpus.read(tmp_path / name, **options)

    return write_and_read


def dense(corpus):
    return corpus.to_matrix().toarray().tolist()


@pytest.mark.parametrize("writer", ["UciCorpus", "BleiCorpus", "MmCorpus"])
def test_gensims_files_are_told_by_their_contents(tmp_path, writer):
    serialize = getattr(pytest.importorskip("gensim.corpora"), writer).serialize
    bags = [[(w, n) for w, n in enumerate(row) if n] for row in X.tolist()]
    serialize(str(tmp_path / "corpus"), bags, dict(enumerate(WORDS)))
    corpus = Corpus.read(tmp_path / "corpus")
    assert dense(corpus) == X.tolist() and not corpus.ordered
    assert corpus.vocabulary == (list("0123") if writer == "MmCorpus" else WORDS)


@pytest.mark.parametrize("matrix", [X, X.T @ X, X.astype(float)], ids=["int", "symmetric", "real"])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_scipys_files(tmp_path, matrix, layout):
    sparse.save_npz(tmp_path / "x.npz", sparse.csr_array(matrix).asformat(layout))
    io.mmwrite(tmp_path / "x.mtx", sparse.csr_array(matrix).asformat(layout))
    io.mmwrite(tmp_path / "dense.mtx", matrix, symmetry="general")
    for name in "x.npz", "x.mtx", "dense.mtx":
        assert dense(Corpus.read(tmp_path / name)) == matrix.tolist()


@pytest.mark.parametrize("text", [UCI, LDAC, MTX], ids=["uci", "ldac", "mtx"])
def test_spacing_and_line_ends_change_nothing(read, text):
    typed = "\ufeff\n" + text.replace(" ", " \t").replace("\n", " \r\n\r\n").rstrip()
    assert dense(read("x.txt", typed)) == X.tolist()


def test_the_vocabulary_beside_a_uci_file_is_found(tmp_path):
    (tmp_path / "docword.x.txt.gz").write_bytes(gzip.compress(UCI.encode()))
    (tmp_path / "vocab.x.txt").write_bytes("\r\n\r\n".join(WORDS).encode("utf-8-sig"))
    assert Corpus.read(tmp_path / "docword.x.txt.gz").words(1) == ["葱", "葱", "nan"]


def test_a_matrix_with_a_row_for_each_word_is_turned(tmp_path):
    io.mmwrite(tmp_path / "x.mtx", sparse.coo_array(X.T))
    assert dense(Corpus.read(tmp_path / "x.mtx", vocabulary=WORDS)) == X.tolist()


def test_a_blank_line_that_could_shift_the_words_is_refused(tmp_path, read):
    (tmp_path / "vocab.txt").write_text("a\n\nb\nc\nd\n")
    with pytest.raises(ValueError, match="line 2 of .*vocab.txt is blank"):
        read("x.dat", LDAC)


@pytest.mark.parametrize("order", ["rows", "columns", "random"])
def test_cells_in_any_order_merge_across_blocks(tmp_path, monkeypatch, order):
    for module, name, size in [
        (counts, "BLOCK_CELLS", 70),
        (npz, "BLOCK_CELLS", 70),
        (triples, "_STRIDE", 4),
        (triples, "_MERGED_CELLS", 32),
    ]:
        monkeypatch.setattr(module, name, size)
    rng = np.random.default_rng(0)
    matrix = rng.poisson(rng.choice([0, 0.2, 3], (200, 1)), (200, 30))
    cells = sparse.coo_array(matrix)
    keys = {"rows": cells.row, "columns": cells.col, "random": rng.random(cells.nnz)}
    i = keys[order].argsort(kind="stable")
    cells = sparse.coo_array((cells.data[i], (cells.row[i], cells.col[i])), matrix.shape)
    io.mmwrite(tmp_path / "x.mtx", cells)
    layout = {"rows": "csr", "columns": "csc", "random": "coo"}[order]
    sparse.save_npz(tmp_path / "x.npz", cells.asformat(layout))
    expected = Corpus.from_matrix(matrix)
    for path in tmp_path / "x.mtx", tmp_path / "x.npz":
        for corpus in Corpus.read(path), brisklda.prepare(path, tmp_path / "x.bldc"):
            np.testing.assert_array_equal(corpus.tokens, expected.tokens)
            np.testing.assert_array_equal(corpus.offsets, expected.offsets)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (UCI[:-6], {}, "promises 4 cells, but it has 3"),
        (UCI + "1 1 1\n", {}, "promises 4 cells, but it has 5"),
        (UCI.replace("4 2 1", "4 2"), {}, "line 6 must be 3 numbers"),
        (UCI.replace("4 2 1", "4 2.5 1"), {}, "line 6 must be 3 numbers"),
        (UCI.replace("4 2 1", "4 0 1"), {}, "word 0, but words are numbered from 1 to 4"),
        (UCI.replace("4 2 1", "6 2 1"), {}, "document 6, but documents are numbered from 1 to 5"),
        (UCI.replace("4 2 1", "4 2 0.37"), {}, "whole numbers, but word 2 of document 4 is 0.37"),
        (UCI.replace("4 2 1", "4 2 -1"), {}, "cannot be negative"),
        (UCI.replace("4 2 1", "4 2 nan"), {}, "must be finite"),
        (UCI.replace("4 2 1", "4 2 3e9"), {}, "at most 2,147,483,647 tokens"),
        ("2000000000" + UCI[1:], {}, "claims 2,000,000,000 documents"),
        (UCI, {"vocabulary": ["a", "b"]}, "it has 4 words, but its vocabulary has 2"),
        (UCI, {"min_df": 2}, "min_df does not apply"),
        (LDAC.replace("2 3:5", "3 3:5"), {}, "line 4 promises 3 words, but has 2"),
        (LDAC.replace("3:5", "3;5"), {}, "line 4 must look like"),
        (LDAC.replace("3:5", "2000000000:5"), {}, "claims 2,000,000,001 words"),
        (LDAC, {"vocabulary": ["a", "b"]}, "word 3, but words are numbered from 0 to 1"),
        (MTX.replace("integer", "complex"), {}, "not read as counts"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_faulty_file_names_the_fault(read, text, options, message):
    with pytest.raises(ValueError, match=f"x.txt: .*{message}"):
        read("x.txt", text, **options)


def test_an_npz_of_other_arrays_is_refused_and_nothing_is_unpickled(tmp_path):
    np.savez(tmp_path / "x.npz", X=X)
    with pytest.raises(ValueError, match="not from scipy.sparse.save_npz"):
        Corpus.read(tmp_path / "x.npz")
    np.savez(tmp_path / "x.npz", format="csr", shape=[1, 1], data=np.array([{}]))
    with pytest.raises(ValueError, match="cannot be of type object"):
        Corpus.read(tmp_path / "x.npz")


PIECES = [*b"0 1 9 - . : e % nan 1e999 99999999999999999999 \xff \0".split(), b" ", b"\n", b""]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["docword.txt", "x.ldac", "x.mtx", "x.npz"])
def test_a_mutated_file_is_read_or_refused_in_little_memory(tmp_path, name):
    path = tmp_path / name
    sparse.save_npz(tmp_path / "x.npz", sparse.csr_array(X), compressed=False)
    texts = {"docword.txt": UCI, "x.ldac": LDAC, "x.mtx": MTX}
    whole = texts[name].encode() if name in texts else path.read_bytes()
    rng, refused = np.random.default_rng(0), 0
    tracemalloc.start()
    for _ in range(300):
        data = bytearray(whole)
        for place in rng.integers(len(whole), size=rng.integers(1, 3)):
            data[place : place + rng.integers(3)] = PIECES[rng.integers(len(PIECES))]
        path.write_bytes(data)
        try:
            corpus = Corpus.read(path, encoding="utf-8")
        except ValueError as error:
            assert name in str(error)
            refused += 1
        else:
            assert corpus.word_counts().sum() == corpus.n_tokens == corpus.offsets[-1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 100 < refused < 300 and peak < 50e6
