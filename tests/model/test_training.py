import io
import sys

import numpy as np
import pytest

from contract import assert_same, assert_sound, quick


# The cuts fall before, in and after the warm-up, and on both sides of prior learning.
@pytest.mark.parametrize("parts", [(0, 75), (1, 74), (13, 20, 42), (50, 0, 25), (59, 1, 1, 14)])
def test_training_in_parts_equals_training_at_once(make, corpus, parts):
    model = make(n_iter=parts[0]).fit(corpus)
    for n_iter in parts[1:]:
        model.train(n_iter)
    assert_same(model, make(n_iter=75).fit(corpus))


def test_fitting_again_starts_afresh(make, model, corpus):
    assert_same(model.fit(corpus[:50]).fit(corpus), make().fit(corpus))


def test_a_failed_fit_leaves_the_earlier_model(make, model, corpus):
    with pytest.raises(ValueError, match="no tokens"):
        model.fit([[], []])
    assert_same(model, make().fit(corpus))


def test_the_trace_holds_every_tenth_sweep(make, corpus):
    seen = {}

    def note(model):
        seen[model.n_iter_] = model.loglikelihood(), model.alpha_.sum(), model.eta_

    trace = make(n_iter=75).fit(corpus, note).trace_
    assert list(seen) == list(range(1, 76))
    assert trace.dtype.names == ("sweep", "loglikelihood", "alpha_sum", "eta_mean")
    assert trace["sweep"].tolist() == list(range(0, 80, 10))
    np.testing.assert_allclose(trace[1:].tolist(), [(n, *seen[n]) for n in range(10, 80, 10)])
    assert trace["loglikelihood"][-1] > trace["loglikelihood"][0]


@pytest.mark.parametrize("truth", [bool, np.bool_])
def test_a_callback_stops_training_by_returning_true(make, corpus, truth):
    model = make(n_iter=100).fit(corpus, lambda m: truth(m.n_iter_ == 7))
    assert_same(model, make(n_iter=7).fit(corpus))


def test_other_values_from_a_callback_do_not_stop_it(corpus):
    assert quick().fit(corpus, lambda m: m.topic_word_).n_iter_ == 12
    assert quick().fit(corpus, lambda m: io.StringIO().write("a line")).n_iter_ == 12


def test_training_goes_on_after_a_callback_raises(make, model, corpus):
    broken = make()
    with pytest.raises(ZeroDivisionError):
        broken.fit(corpus, lambda m: 1 / (5 - m.n_iter_))
    assert_same(broken.train(7), model)


def test_tol_stops_at_convergence_and_changes_nothing_else(make, corpus):
    model = make(n_iter=5000, tol=0.01).fit(corpus)
    assert 100 <= model.n_iter_ < 1000
    per_token = model.trace_["loglikelihood"] / corpus.n_tokens
    assert per_token[-5:].mean() - per_token[-10:-5].mean() < 0.01
    assert_same(model, make(n_iter=model.n_iter_).fit(corpus))
    stopped = model.n_iter_
    assert model.train(20).n_iter_ == stopped + 20


def test_tol_does_not_stop_a_chain_that_is_still_gaining(corpus):
    # With far too many topics, alpha goes on falling for hundreds of sweeps.
    model = quick(200, 5000, tol=0.01).fit(corpus)
    per_token = model.trace_["loglikelihood"][:-1] / corpus.n_tokens
    assert per_token[-5:].mean() - per_token[-10:-5].mean() >= 0.01


def test_no_sweeps_give_a_usable_model(make, corpus):
    model = make(n_iter=0).fit(corpus)
    assert model.n_iter_ == 0
    assert_sound(model)


def test_the_progress_bar_is_on_stderr_and_changes_nothing(corpus, capsys):
    model = quick(progress=True).fit(corpus)
    out, err = capsys.readouterr()
    assert not out and "12/12" in err
    assert f"{model.trace_['loglikelihood'][-1] / corpus.n_tokens:.3f}" in err
    model.train(3)
    assert "15/15" in capsys.readouterr().err
    assert_same(model, quick(n_iter=15).fit(corpus))


@pytest.mark.parametrize("progress", ["auto", False])
def test_a_log_file_gets_no_progress_bar(corpus, capsys, progress):
    quick(progress=progress).fit(corpus)
    assert capsys.readouterr() == ("", "")


def test_a_program_without_stderr_can_train(corpus, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    assert quick().fit(corpus).n_iter_ == 12
