import os
import signal

import numpy as np
import pytest

import brisklda
from brisklda import Corpus
from brisklda.storage import checkpoint
from contract import assert_same, quick, run_python, themed_corpus

CORPUS = themed_corpus()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.checkpoint"


def resume(model, path, **options):
    """The sweeps that `fit` makes."""
    sweeps = []
    model.fit(CORPUS, lambda m: sweeps.append(m.n_iter_), path, **options)
    return sweeps


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
@pytest.mark.parametrize("settings", [{}, {"exact": True}, {"seed_words": {"one": ["w1"]}}])
def test_a_run_that_is_killed_twice_ends_with_the_same_bits(path, settings):
    for last in 9, 60:  # in the warm-up, and as the priors are learned
        code = f"""
            import signal
            from brisklda.storage import checkpoint
            checkpoint.MIN_SECONDS = checkpoint.COST_RATIO = 0

            def die(model):
                if model.n_iter_ == {last}:
                    os.kill(os.getpid(), signal.SIGKILL)

            quick(n_iter=75, **{settings}).fit(themed_corpus(), die, {str(path)!r})
        """
        run_python(code, status=-signal.SIGKILL)
        assert brisklda.load(path).n_iter_ == last
    model = quick(n_iter=75, n_threads=1, **settings)
    assert resume(model, path) == list(range(61, 76))
    assert_same(model, quick(n_iter=75, **settings).fit(CORPUS))


def test_ctrl_c_saves_the_checkpoint(path):
    def interrupt(model):
        if model.n_iter_ == 7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        quick().fit(CORPUS, interrupt, path)
    assert resume(quick(), path) == [8, 9, 10, 11, 12]


def test_a_checkpoint_from_the_middle_of_a_sweep_resumes(path):
    model = quick(n_iter=5).fit(CORPUS, checkpoint=path)
    fitted, chain = model._fitted, model._fitted.chain()
    chain._rounds_per_call = 3

    def interrupt(keeper, _):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(checkpoint.Checkpoint, "resume", lambda *_, **__: fitted)
        patch.setattr(checkpoint.Checkpoint, "save_if_due", interrupt)
        quick().fit(CORPUS, checkpoint=path)
    assert brisklda.load(path)._fitted.source.position == (5, 3)
    assert_same(quick().fit(CORPUS, checkpoint=path), quick().fit(CORPUS))


def test_a_finished_run_is_not_repeated_and_can_be_lengthened(path, tmp_path):
    quick().fit(CORPUS, checkpoint=path)
    model = quick()
    assert resume(model, path) == []
    assert_same(model, quick().fit(CORPUS))
    model = quick(n_iter=14)
    assert resume(model, path, scratch=tmp_path) == [13, 14]
    assert_same(model, quick(n_iter=14).fit(CORPUS))


def test_a_run_without_a_seed_resumes_with_the_one_it_drew(path):
    first = quick(random_state=None).fit(CORPUS, checkpoint=path)
    assert_same(quick(n_iter=20, random_state=None).fit(CORPUS, checkpoint=path), first.train(8))


def test_saves_are_spaced_out(path, monkeypatch):
    sweeps, save = [], checkpoint.Checkpoint.save
    monkeypatch.setattr(checkpoint, "MIN_SECONDS", 1e9)
    monkeypatch.setattr(
        checkpoint.Checkpoint,
        "save",
        lambda self, fitted: (sweeps.append(fitted.source.position[0]), save(self, fitted)),
    )
    quick().fit(CORPUS, checkpoint=path)
    assert len(sweeps) == 2 and sweeps[0] < sweeps[1] == 12  # at the first chance, and at the end


def test_a_place_that_cannot_be_written_fails_at_the_start(tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere"):
        quick(n_iter=10**9).fit(CORPUS, checkpoint=tmp_path / "nowhere" / "run")


def assert_refused(model, corpus, path, message):
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        model.fit(corpus, checkpoint=path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "change",
    [
        {"n_topics": 5},
        {"alpha": 0.1},
        {"eta": 0.01},
        {"random_state": 4},
        {"exact": True},
        {"warm_up": False},
        {"seed_words": {"one": ["w1"]}},
    ],
    ids=lambda change: "-".join(change),
)
def test_other_settings_are_refused_by_name(path, change):
    quick().fit(CORPUS, checkpoint=path)
    assert_refused(quick(**change), CORPUS, path, f"another run, which differs in: {[*change][0]}")


def test_other_data_is_refused(path):
    quick().fit(CORPUS, checkpoint=path)
    tokens, offsets, words = CORPUS.tokens, CORPUS.offsets, CORPUS.vocabulary
    for corpus, part in (
        (Corpus(np.r_[tokens[:-1], tokens[-1] ^ 1], offsets, words), "documents"),
        (Corpus(tokens, np.r_[0, 1, offsets[2:]], words), "documents"),
        (Corpus(tokens, offsets, words[::-1]), "vocabulary"),
    ):
        assert_refused(quick(), corpus, path, f"differs in: {part};")


def test_a_longer_run_a_model_and_a_strange_file_are_not_overwritten(path):
    model = quick().fit(CORPUS, checkpoint=path)
    assert_refused(quick(n_iter=11), CORPUS, path, "already past the 11 sweeps")
    path.write_bytes(path.read_bytes()[:-1])
    assert_refused(quick(), CORPUS, path, "truncated")
    model.save(path)
    assert_refused(quick(), CORPUS, path, "a saved model and not a checkpoint")
    path.write_text("my notes\n" * 20)
    assert_refused(quick(), CORPUS, path, "not a brisklda model file")
