"""One seed gives one model, on any threads, instruction set and storage."""

import numpy as np
import pytest

from brisklda import LDA, _core
from brisklda.sampler import chain, machine
from chains import RawChain, chain_of, took_the_fast_path, zipf_corpus

CORPUS = zipf_corpus()
each_kernel = pytest.mark.parametrize("n_topics", [3, 21, 100, 128, 140, 300, 1000, 2000])


def fit(n_topics, corpus=CORPUS, n_iter=60, seed=7, scratch=None, **settings):
    """Long enough to pass the warm-up and to learn the priors."""
    return LDA(n_topics, n_iter, random_state=seed, **settings).fit(corpus, scratch=scratch)


def bits(model):
    arrays = model.assignments_, model.alpha_, np.array(model.eta_), model.transform(CORPUS[:40])
    return [array.tobytes() for array in arrays]


@pytest.fixture
def eight_cores(monkeypatch):
    monkeypatch.setattr(machine, "available_cores", lambda: 8)
    monkeypatch.setattr(chain, "THREAD_TOKENS", 1)


@each_kernel
def test_threads_change_no_bit(n_topics, eight_cores):
    one = fit(n_topics, n_threads=1)
    assert took_the_fast_path(one)
    for n_threads in (2, 3, 8):
        model = fit(n_topics, n_threads=n_threads)
        assert chain_of(model).n_threads == n_threads
        assert bits(model) == bits(one)


@each_kernel
@pytest.mark.parametrize("exact", [False, True])
def test_the_instruction_set_changes_no_bit(n_topics, exact, monkeypatch):
    results = []
    for isa in _core.instruction_sets():
        monkeypatch.setenv("BRISKLDA_ISA", isa)
        model = fit(n_topics, CORPUS[:600], exact=exact)
        assert chain_of(model).core.isa == isa
        assert took_the_fast_path(model) != exact
        results.append(bits(model))
    assert all(result == results[0] for result in results)


def test_heavy_words_are_repeatable_on_every_instruction_set(monkeypatch):
    """So large an eta makes the integer kernel shift every word's counts."""
    expected = fit(200, n_iter=5, eta=300).assignments_
    for isa in _core.instruction_sets():
        monkeypatch.setenv("BRISKLDA_ISA", isa)
        np.testing.assert_array_equal(fit(200, n_iter=5, eta=300).assignments_, expected)


@pytest.mark.parametrize("n_topics", [513, 1000, 1100, 3000])
def test_long_sparse_rows_are_read_alike_on_every_instruction_set(n_topics, monkeypatch):
    """Each word has its own share of the topics, and half the words have none in a wide gap."""
    rng, corpus = np.random.default_rng(0), zipf_corpus(100, 30, 60)
    base = rng.random((60, n_topics)) < rng.random((60, 1))
    base[::2, n_topics // 10 : -n_topics // 10] = False
    results = []
    for isa in _core.instruction_sets():
        monkeypatch.setenv("BRISKLDA_ISA", isa)
        alpha = np.linspace(0.01, 1, n_topics)
        results.append(RawChain(corpus, n_topics, alpha, 0.01, "sparse", base=1 * base).sweep(3))
    assert all(np.array_equal(result, results[0]) for result in results)


@pytest.mark.parametrize("n_topics", [21, 140])
def test_segments_of_long_documents_are_repeatable(n_topics, eight_cores, monkeypatch):
    books = zipf_corpus(17, 9000)
    expected = fit(n_topics, books, 2, n_threads=1).assignments_
    for isa in _core.instruction_sets():
        monkeypatch.setenv("BRISKLDA_ISA", isa)
        np.testing.assert_array_equal(fit(n_topics, books, 2, n_threads=3).assignments_, expected)


def test_an_unknown_instruction_set_is_refused(monkeypatch):
    monkeypatch.setenv("BRISKLDA_ISA", "mmx")
    with pytest.raises(ValueError, match="BRISKLDA_ISA is 'mmx'.*baseline"):
        fit(3)


@pytest.mark.parametrize("n_topics", [21, 140])
def test_assignments_on_disk_change_no_bit(n_topics, tmp_path):
    assert bits(fit(n_topics, scratch=tmp_path)) == bits(fit(n_topics))
    assert not any(tmp_path.iterdir())


def test_another_seed_gives_another_model():
    assert np.mean(fit(20, seed=1).assignments_ == fit(20, seed=2).assignments_) < 0.2


@pytest.mark.parametrize(("n_documents", "mean_length"), [(10, 5000), (300, 20)])
def test_a_corpus_too_small_for_the_rounds_is_sampled_exactly(n_documents, mean_length):
    assert not took_the_fast_path(fit(5, zipf_corpus(n_documents, mean_length), 1))
