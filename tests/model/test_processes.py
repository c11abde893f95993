import copy
import itertools
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest

from brisklda import LDA, fitted, training
from brisklda.sampler import chain, machine
from contract import assert_same, assert_sound, python_command, quick, run_python

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))]
)
def test_a_copy_goes_its_own_way_to_the_same_model(make, model, corpus, clone):
    other = clone(model)
    assert np.array_equal(other.transform(corpus), model.transform(corpus))
    assert not other.assignments_.flags.writeable
    assert_same(other.train(50), make(n_iter=62).fit(corpus))
    assert_same(model, make().fit(corpus))
    assert_same(clone(make()).fit(corpus), model)


def test_a_callback_can_keep_copies(corpus):
    kept = []
    quick().fit(corpus, lambda m: kept.append(copy.deepcopy(m)))
    assert_same(kept[4], quick(n_iter=5).fit(corpus))


def test_joblib_fits_and_transforms_in_other_processes(corpus):
    with joblib.Parallel(2, max_nbytes=100) as parallel:  # Arrays arrive as read-only maps.
        models = parallel(joblib.delayed(quick(k).fit)(corpus) for k in (3, 4))
        rows, longer = parallel(
            [joblib.delayed(models[1].transform)(corpus), joblib.delayed(models[0].train)(2)]
        )
    assert np.array_equal(rows, quick(4).fit(corpus).transform(corpus))
    assert_same(longer, quick(3, 14).fit(corpus))


@posix
def test_a_forked_child_trains_on_threads_after_its_parent_did():
    run_python("""
        import multiprocessing
        from brisklda.sampler import chain, machine
        chain.THREAD_TOKENS, machine.available_cores = 1, lambda: 2
        parent = quick(n_iter=3, n_threads=2).fit(themed_corpus())
        assert parent._fitted.chain().n_threads == 2

        def in_child():
            assert_same(parent.train(1), quick(n_iter=4, n_threads=2).fit(themed_corpus()))

        for _ in range(3):
            child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
            child.start()
            child.join(60)
            assert child.exitcode == 0
            parent.transform(themed_corpus(), 2)
    """)


def test_more_threads_than_documents_or_cores_give_the_same_bits(corpus, monkeypatch):
    one = quick(n_threads=1).fit(corpus)
    assert_same(quick(n_threads=100_000).fit(corpus), one)
    assert machine.usable_threads(100_000) <= os.cpu_count()
    monkeypatch.setattr(machine, "available_cores", lambda: 8)
    many = quick(n_threads=8).fit(corpus)
    assert np.array_equal(many.transform(corpus[:3]), one.transform(corpus[:3]))


@pytest.mark.parametrize("clone", [lambda m: m, copy.deepcopy], ids=["live", "restored"])
def test_python_threads_read_one_model_at_once(corpus, clone):
    alone, shared = quick().fit(corpus), clone(quick().fit(corpus))
    start = threading.Barrier(4)

    def read(_):
        start.wait()
        return shared.loglikelihood(), shared.transform(corpus), shared.doc_topic_

    with ThreadPoolExecutor(4) as pool:
        for likelihood, rows, theta in pool.map(read, range(8)):
            assert likelihood == alone.loglikelihood() and np.array_equal(theta, alone.doc_topic_)
            assert np.array_equal(rows, alone.transform(corpus))


def test_python_threads_train_separate_models_at_once(corpus):
    with ThreadPoolExecutor(3) as pool:
        for k, model in enumerate(pool.map(lambda k: quick(k).fit(corpus), [2, 3, 4]), 2):
            assert_same(model, quick(k).fit(corpus))


@pytest.mark.parametrize(
    "change", [LDA.fit, LDA.update, lambda model, _: model.train(1)], ids=["fit", "update", "train"]
)
def test_a_model_in_use_cannot_be_changed(corpus, change):
    model = quick().fit(corpus)
    reader = model.transform_chunks(corpus)
    next(reader)
    with pytest.raises(RuntimeError, match="while it is in use"):
        change(model, corpus)
    reader.close()
    with pytest.raises(RuntimeError, match="while it is in use"):
        model.train(5, lambda m: change(m, corpus))
    assert_same(model.train(1), quick(n_iter=14).fit(corpus))


def test_a_model_in_training_cannot_be_read_from_another_thread(corpus):
    errors = []
    with ThreadPoolExecutor(1) as pool:
        quick(n_iter=2).fit(corpus, lambda m: errors.append(pool.submit(m.top_words).exception()))
    assert [str(error) for error in errors] == ["the model is being trained in another thread"] * 2


@posix
@pytest.mark.parametrize("exact", [False, True])
def test_ctrl_c_stops_a_long_fit_and_training_goes_on(exact):
    code = f"""
        import signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        model = quick(n_iter=10**9, exact={exact})

        def announce():
            while model._fitted is None:
                threading.Event().wait(0.01)
            print("training", flush=True)

        threading.Thread(target=announce, daemon=True).start()
        try:
            model.fit(themed_corpus())
        except KeyboardInterrupt:
            assert_sound(model)
            model.train(2)
            assert_same(model, quick(n_iter=model.n_iter_, exact={exact}).fit(themed_corpus()))
            print("same")
    """
    with subprocess.Popen(python_command(code), stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "training\n"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=120)[0] == "same\n"
        finally:
            child.kill()


def interrupt_at(line_number):
    """A trace function that raises at that line of the training loop, counting lines as run."""
    files, lines = {module.__file__ for module in (training, chain, fitted)}, itertools.count()

    def trace(frame, event, _):
        if frame.f_code.co_filename not in files:
            return None
        if event == "line" and next(lines) == line_number:
            raise KeyboardInterrupt
        return trace

    return trace


def test_ctrl_c_between_any_two_lines_leaves_a_chain_that_ends_the_same(corpus, monkeypatch):
    monkeypatch.setattr(chain, "MIN_TOKENS", 0)
    start, unbroken = (quick(n_iter=n).fit(corpus[:40]) for n in (59, 61))
    tracer, stops = sys.gettrace(), set()
    for line_number in itertools.count():
        model = copy.deepcopy(start).train(0)
        live = model._fitted.chain()
        live._rounds_per_call = live.n_rounds // 2  # as on a large corpus
        assert_sound(model)
        sys.settrace(interrupt_at(line_number))
        try:
            model.train(2)
            break
        except KeyboardInterrupt:
            stops.add(live.position)
        finally:
            sys.settrace(tracer)
        assert_sound(model)
        assert_same(copy.deepcopy(model).train(61 - model.n_iter_), unbroken)
        assert_same(model.train(61 - model.n_iter_), unbroken)
    assert len(stops) >= 5 and any(round_in_sweep for _, round_in_sweep in stops)
