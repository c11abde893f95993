import numpy as np
import pytest


@pytest.fixture(scope="session")
def counts():
    """200 documents from 4 topics; topic k has the words from 15k to 15k + 14 to itself."""
    rng = np.random.default_rng(0)
    phi = np.kron(np.eye(4), rng.dirichlet(np.full(15, 5.0)))
    X = rng.multinomial(50, rng.dirichlet(np.full(4, 0.2), 200) @ phi)
    X.flags.writeable = False
    return X


@pytest.fixture(scope="session")
def purity():
    """Over the planted topics of `counts`, the least share that one has of its best topic."""

    def measure(weights):
        blocks = (weights / weights.sum(axis=1, keepdims=True)).reshape(len(weights), 4, 15)
        return blocks.sum(axis=2).max(axis=0).min()

    return measure


@pytest.fixture(scope="session")
def assert_shown():
    """Checks that pyLDAvis's data gives each topic, in order, these weights for its words."""

    def check(data, weights, vocabulary, first=1):
        for k, row in enumerate(weights, first):
            shown = data.topic_info[data.topic_info.Category == f"Topic{k}"]
            columns = [list(vocabulary).index(word) for word in shown.Term]
            assert row.argmax() in columns
            np.testing.assert_allclose(shown.logprob, np.log(row[columns] / row.sum()), atol=1e-4)

    return check
