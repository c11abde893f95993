import numpy as np
import pytest

from brisklda.evaluation import documents
from planted import random_model


@pytest.mark.parametrize("chunk", [16, 1 << 18])
@pytest.mark.parametrize("n", [1, 5, 59, 99])
@pytest.mark.parametrize(("n_topics", "longest"), [(1, 5), (6, 30), (6, 3), (200, 30)])
def test_documents_are_a_stable_sort_of_theta_with_empty_ones_last(
    monkeypatch, chunk, n, n_topics, longest
):
    monkeypatch.setattr(documents, "CHUNK_TOKENS", chunk)
    # Sums of these alphas are exact, so equal thetas are equal to the bit.
    model = random_model(n_topics, longest=longest, alpha=np.arange(n_topics) % 5 / 4 + 0.25)
    theta, empty = model.doc_topic_.T, np.diff(model.corpus_.offsets) == 0
    expected = np.argsort(np.where(empty, 1, -theta), axis=1, kind="stable")[:, :n]
    with model.reading() as fitted:
        rows, thetas = documents.top_document_ids(fitted, n)
    np.testing.assert_array_equal(rows, expected)
    np.testing.assert_allclose(thetas, np.take_along_axis(theta, expected, 1))
    for topic in {0, n_topics // 2, n_topics - 1}:
        assert model.top_documents(topic, n) == expected[topic].tolist()


@pytest.mark.parametrize("topic", [-1, 6, None, "sport"])
def test_a_topic_that_does_not_exist_is_refused(topic):
    with pytest.raises((ValueError, TypeError), match="topic must be"):
        random_model().top_documents(topic)
