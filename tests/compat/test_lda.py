import io
import logging
import pickle
import re
import sys
import unittest
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import SimpleNamespace

import lda as real
import numpy as np
import pytest
from scipy import sparse

import brisklda.compat.lda as lda
from brisklda import LDA, _core

THEIR_TESTS = Path(find_spec("lda").origin).parent / "tests"
LEFT_OUT = {
    "test_datasets": "reads lda's bundled data set",
    "test_lda_random_seed": "reads the private _rands",
}


def run_their_tests(path):
    """The number of tests that ran, in one of lda's own files, with `lda` meaning ours."""
    spec = spec_from_file_location(f"lda_{path.stem}", path)
    spec.loader.exec_module(module := module_from_spec(spec))
    assert getattr(module, "lda", lda) is lda and getattr(module, "utils", lda.utils) is lda.utils
    found = [
        test for case in unittest.defaultTestLoader.loadTestsFromModule(module) for test in case
    ]
    wanted = [test for test in found if test.id().rpartition(".")[2] not in LEFT_OUT]
    log, state = io.StringIO(), np.random.get_state()
    result = unittest.TextTestRunner(log).run(unittest.TestSuite(wanted))
    np.random.set_state(state)
    assert result.wasSuccessful() and not result.skipped, log.getvalue()
    return result.testsRun


def test_ldas_own_tests_pass(monkeypatch):
    # They derive from oslotest's base class, and use nothing of it that unittest's lacks.
    base = SimpleNamespace(BaseTestCase=unittest.TestCase)
    stand_ins = {"oslotest": SimpleNamespace(base=base), "oslotest.base": base}
    for name, module in (stand_ins | {"lda": lda, "lda.utils": lda.utils}).items():
        monkeypatch.setitem(sys.modules, name, module)
    files = sorted(THEIR_TESTS.glob("test_*.py"))
    n_tests = sum(path.read_text("utf-8").count("def test_") for path in files)
    n_run = sum(run_their_tests(path) for path in files if path.stem not in LEFT_OUT)
    assert n_run == n_tests - len(LEFT_OUT) > 20


@pytest.fixture(scope="module")
def model(counts):
    return lda.LDA(7, n_iter=160, random_state=1).fit(counts)


@pytest.mark.parametrize("options", [{}, {"max_iter": 0}, {"max_iter": 3}, {"tol": 0.5}])
def test_transform_is_ldas_given_the_same_topics(model, counts, options):
    twin = real.LDA(7)
    twin.components_ = model.components_
    X = np.vstack([counts[:30], np.eye(1, 60, dtype=int), 40 * counts[:1]])
    np.testing.assert_allclose(model.transform(X, **options), twin.transform(X, **options), 1e-9)


def test_pseudo_counts_read_sparse_rows_and_vector_priors_on_any_threads(counts):
    rng = np.random.default_rng(0)
    native = LDA(301, 5, rng.uniform(0.1, 1, 301), rng.uniform(0.1, 1, 60), 0).fit(counts)
    twin = real.LDA(301)
    twin.alpha, twin.components_ = native.alpha_, native.topic_word_
    with native.reading() as fitted:
        given = (
            fitted.table,
            native.alpha_,
            native.eta_,
            fitted.corpus.tokens,
            fitted.corpus.offsets,
        )
        one, two = (_core.pseudo_counts(*given, 21, 0.0, n_threads) for n_threads in (1, 2))
        np.testing.assert_array_equal(one, two)
        np.testing.assert_allclose(one[:9] / 50, twin.transform(counts[:9]), 1e-9)
        with pytest.raises(ValueError, match="word id 60"):
            _core.pseudo_counts(*given[:3], np.int32([60]), np.int64([0, 1]), 1, 0.0, 1)
        with pytest.raises(ValueError, match="priors"):
            _core.pseudo_counts(given[0], np.ones(2), *given[2:], 1, 0.0, 1)


def test_attributes_dtypes_and_log_lines_are_ldas(counts, caplog):
    X, logs, fitted = np.pad(counts[:20], (0, 1)), [], []
    for module in real, lda:
        caplog.clear()
        with caplog.at_level(logging.INFO, "lda"):
            fitted.append(module.LDA(3, n_iter=25, random_state=0, refresh=7).fit(X))
        logs.append([(*r[:2], re.sub(r"-\d+$", "", r[2])) for r in caplog.record_tuples])
    assert logs[0] == logs[1] and len(logs[0]) == 12
    for name in (name for name in vars(fitted[0]) if name[0] != "_"):
        theirs, ours = (getattr(one, name) for one in fitted)
        assert type(ours) is type(theirs) and np.shape(ours) == np.shape(theirs), name
        if isinstance(theirs, np.ndarray):
            assert ours.dtype == theirs.dtype and ours.flags.writeable, name


def test_the_likelihood_is_the_one_lda_finds_in_our_counts(model, counts):
    twin = real.LDA(7)
    twin.nzw_, twin.ndz_, twin.nz_ = np.asfortranarray(model.nzw_), model.ndz_, model.nz_
    assert model.loglikelihood() == pytest.approx(twin.loglikelihood(), rel=1e-7)
    shorter = lda.LDA(7, n_iter=150, random_state=1, refresh=7).fit(counts)
    assert shorter.loglikelihood() == pytest.approx(model.loglikelihoods_[15], rel=1e-12)


def test_seeds_repeat_and_none_follows_numpys_global_state(counts):
    def fit(seed):
        np.random.seed(5)
        return lda.LDA(4, n_iter=3, random_state=seed).fit_transform(counts)

    for make in (lambda: 3), (lambda: None), (lambda: np.random.RandomState(3)):
        np.testing.assert_array_equal(fit(make()), fit(make()))
    assert (fit(3) != fit(4)).any()


def test_empty_rows_stay_and_a_pickle_works_without_the_documents(model, counts):
    X = sparse.csr_matrix(counts[:3] * [[0], [1], [0]])
    again = pickle.loads(pickle.dumps(model))
    np.testing.assert_allclose(
        again.transform(X), [[1 / 7] * 7, *model.transform(counts[1]), [1 / 7] * 7]
    )
    assert again.loglikelihood() == model.loglikelihood()
    assert "inference only" in repr(again._model)


def test_bad_input_is_refused(model, counts):
    for X, cause in (
        (counts[:, 1:], "59 columns.* 60"),
        (counts / 2, "whole"),
        (-counts, "negative"),
    ):
        with pytest.raises(ValueError, match=cause):
            model.transform(X)
    with pytest.raises(AttributeError, match="call fit"):
        lda.LDA(2).transform(counts)


def test_utils_give_ldas_results(counts):
    for ours, theirs in zip(*(m.utils.matrix_to_lists(counts) for m in (lda, real)), strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)
    lines = list(real.utils.dtm2ldac(counts, 1))
    assert list(lda.utils.dtm2ldac(counts, 1)) == lines
    np.testing.assert_array_equal(*(m.utils.ldac2dtm(lines, 1) for m in (lda, real)), strict=True)
    assert lda.utils.ldac2dtm(["\ufeff1\t1:2\r\n", "\n", "0\n"]).tolist() == [[0, 2], [0, 0]]


@pytest.mark.parametrize("line", ["2 0:1", "1 0", "1 0:-1", "1 0:1.5", "1 0:" + "9" * 30, "x"])
def test_a_bad_ldac_line_is_named(line):
    with pytest.raises(ValueError, match="line 2"):
        lda.utils.ldac2dtm(["1 0:1", line])
