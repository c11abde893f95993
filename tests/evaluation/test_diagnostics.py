import numpy as np
import pytest
from scipy.stats import entropy

import brisklda
from planted import random_model


@pytest.mark.parametrize("n_topics", [1, 6, 500])
def test_each_figure_follows_its_formula(n_topics):
    model = random_model(n_topics)
    table, counts, phi = model.diagnostics(5), model.topic_word_counts_, model.topic_word_
    used = counts.any(axis=1)
    top = np.argsort(-phi, axis=1, kind="stable")[:, :5]
    expected = {
        "topic": np.arange(n_topics),
        "tokens": counts.sum(axis=1),
        "share": counts.sum(axis=1) / counts.sum(),
        "exclusivity": np.take_along_axis(phi / phi.sum(axis=0), top, 1).mean(axis=1),
        "document_entropy": np.zeros(n_topics),
        "corpus_distance": np.zeros(n_topics),
    }
    expected["document_entropy"][used] = entropy(model.doc_topic_counts_[:, used])
    expected["corpus_distance"][used] = entropy(counts[used].T, counts.sum(axis=0)[:, None])
    assert table.dtype.names == tuple(expected)
    for name, values in expected.items():
        np.testing.assert_allclose(table[name], values, atol=1e-12, err_msg=name)


def test_a_model_for_inference_only_lacks_just_what_needs_its_documents(tmp_path):
    model = random_model()
    model.save(tmp_path / "model", inference_only=True)
    small = brisklda.load(tmp_path / "model")
    assert np.isnan(small.diagnostics()["document_entropy"]).all()
    assert (small.diagnostics()["exclusivity"] == model.diagnostics()["exclusivity"]).all()
    assert small.perplexity(model.corpus_) == pytest.approx(model.perplexity(model.corpus_))
    assert (small.coherence(model.corpus_) == model.coherence()).all()
    for call in small.coherence, lambda: small.top_documents(0):
        with pytest.raises(ValueError, match="inference only"):
            call()
