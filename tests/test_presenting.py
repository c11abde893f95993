import io
import sys

import numpy as np
import pytest

from brisklda import LDA, Corpus, NotFittedError

pyplot = pytest.importorskip("matplotlib.pyplot")


@pytest.fixture
def model():
    pyplot.switch_backend("agg")
    corpus = Corpus.from_tokens([["<b>", r"$\nosuch$", "<b>"], ["oak", "elm", "oak", "oak"]])
    yield LDA.from_assignments(corpus, [0, 0, 0, 1, 1, 1, 1], n_topics=2, alpha=0.1, eta=0.01)
    pyplot.close("all")


def test_the_notebook_view_lists_topics_by_size_as_text(model):
    view = model._repr_html_()
    assert view.index("<th>1</th><td>57.1%") < view.index("oak, elm") < view.index("<th>0</th>")
    assert "&lt;b&gt;, $" in view


def test_bars_show_phi_under_the_models_own_numbers_and_words_are_not_mathematics(model):
    figure = model.plot_top_words()
    figure.savefig(io.BytesIO())
    assert [axes.get_title("left") for axes in figure.axes] == [
        "Topic 1 (57.1%)",
        "Topic 0 (42.9%)",
    ]
    (axes,) = model.plot_top_words([0]).axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["<b>", r"$\nosuch$"]
    np.testing.assert_allclose(
        [bar.get_width() for bar in axes.patches], [2.01 / 3.04, 1.01 / 3.04]
    )
    with pytest.raises(ValueError, match="topic must be from 0 to 1"):
        model.plot_top_words(2)


def test_the_trace_is_the_log_likelihood_per_token(model):
    axes = pyplot.subplots()[1]
    assert model.train(20).plot_trace(axes) is axes.figure
    assert axes.lines[0].get_xydata()[-1] == pytest.approx([20, model.loglikelihood() / 7])


def test_a_missing_matplotlib_names_the_extra(model, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ImportError, match=r"\[plot\]"):
        patch.setitem(sys.modules, "matplotlib.pyplot", None)
        model.plot_trace()


def test_before_fit_there_is_only_the_plain_repr(tmp_path):
    assert LDA()._repr_html_() is None
    for call in LDA().plot_trace, LDA().plot_top_words, lambda: LDA().report(tmp_path / "r.html"):
        with pytest.raises(NotFittedError, match="call fit first"):
            call()
