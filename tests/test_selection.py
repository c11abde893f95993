from itertools import permutations

import numpy as np
import pytest

import planted
from brisklda import LDA, Corpus, NotFittedError, select_topics, selection, stability


@pytest.fixture(scope="module")
def ten():
    counts, _ = planted.draw(np.full(10, 0.15))
    return select_topics(counts, [40, 2, 5, 8, 10, 15, 10], random_state=0)


def test_the_planted_number_is_recommended(ten):
    assert ten.best == 10
    assert ten.table["n_topics"].tolist() == [2, 5, 8, 10, 15, 40]
    assert (ten.n_training, ten.n_held_out) == (640, 160)
    [marked] = [line for line in str(ten).splitlines() if "recommended" in line]
    assert marked.split()[0] == "10" and "largest" not in str(ten)


@pytest.mark.parametrize("n_topics", [2, 3, 7, 12])
def test_the_search_finds_a_planted_number_between_its_steps(n_topics):
    counts, _ = planted.draw(np.full(n_topics, 0.1), n_documents=600)
    assert abs(select_topics(counts, random_state=0).best - n_topics) <= n_topics // 10


@pytest.mark.parametrize("seed", range(4))
def test_noise_gets_the_fewest_topics(seed):
    counts = np.random.default_rng(seed).poisson(0.5, (400, 100))
    assert select_topics(counts, [2, 5, 10], random_state=seed).best == 2


def test_a_recommendation_at_the_edge_says_so():
    counts, _ = planted.draw(np.full(10, 0.15), n_documents=200)
    assert "largest candidate" in str(select_topics(counts, [2, 4], random_state=0))


def test_a_seed_repeats_the_table_and_only_the_search_takes_a_sample(monkeypatch):
    monkeypatch.setattr(selection, "SEARCH_TOKENS", 250 * 80)
    counts, _ = planted.draw(np.full(3, 0.15), n_documents=500)
    first, second = (select_topics(counts, n_iter=10, random_state=1) for _ in range(2))
    assert first.table.tolist() == second.table.tolist() and first.n_training == 250
    assert select_topics(counts, [3], n_iter=1).n_training == 400


def test_the_search_leaves_room_for_seeded_topics():
    documents = [[f"a{i}", f"b{i}"] * 10 for i in range(7)] * 20
    seeds = {str(i): [f"a{i}"] for i in range(7)}
    found = select_topics(documents, seed_words=seeds, random_state=0)
    assert found.best == found.table["n_topics"].min() == 7


def test_the_plot_shows_the_table(ten):
    ax = pytest.importorskip("matplotlib.figure").Figure().subplots()
    assert ten.plot(ax) is ax
    curve, mark = ax.lines
    assert curve.get_xydata().tolist() == [list(row[:2]) for row in ten.table.tolist()]
    assert list(mark.get_xdata()) == [10, 10]
    assert list(ax.figure.axes[1].lines[0].get_ydata()) == ten.table["coherence"].tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"candidates": []}, "empty"),
        ({"candidates": 10}, "list of numbers"),
        ({"candidates": [5, 0]}, "each candidate"),
        ({"held_out": 20}, "between 0 and 1"),
        ({"n_starts": 0}, "n_starts"),
        ({"n_topics": 3}, "as candidates"),
        ({"data": [["tea"], []]}, "at least 2 documents"),
        ({"data": [["tea"], ["oak"]]}, "share too few words"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        select_topics(**{"data": [["tea", "milk"]] * 5} | arguments)


def test_stability_finds_renumbered_topics_in_a_reordered_vocabulary():
    model, order = planted.random_model(), np.array([3, 0, 5, 1, 2, 4])
    corpus = Corpus.from_tokens(planted.word_lists(model.corpus_))
    other = LDA.from_assignments(corpus, order[model.assignments_], n_topics=6)
    found = stability([model, other])
    assert found.matches.tolist() == [list(range(6)), order.tolist()]
    np.testing.assert_allclose(found.scores, 1)


def test_stability_is_the_best_pairing_by_cosine():
    models = [planted.random_model(k, n_documents=12, seed=k) for k in (4, 5, 3)]
    unit = [(c := m.topic_word_counts_) / np.linalg.norm(c, axis=1, keepdims=True) for m in models]
    found = stability(models)
    for i in 1, 2:
        cosines = np.pad(unit[0] @ unit[i].T, [(0, 0), (0, 1)])  # Column -1 is no partner.
        pairings = permutations(range(cosines.shape[1]), 4)
        best = max(cosines[range(4), pairing].sum() for pairing in pairings)
        assert found.similarities[i].sum() == pytest.approx(best)
        np.testing.assert_allclose(found.similarities[i], cosines[range(4), found.matches[i]])
    assert found.matches[2].tolist().count(-1) == 1
    np.testing.assert_allclose(found.scores, found.similarities[1:].mean(axis=0))


def test_planted_topics_are_stable_and_some_topics_in_noise_are_not():
    def scores(counts):
        settings = {"n_iter": 150, "alpha": 0.5, "eta": 0.05}
        return stability(LDA(3, random_state=s, **settings).fit(counts) for s in range(3)).scores

    assert scores(planted.draw(np.full(3, 0.1), n_documents=200)[0]).min() > 0.98
    assert scores(np.random.default_rng(0).poisson(0.2, (200, 400))).min() < 0.7


def test_stability_refuses_what_it_cannot_compare():
    model = planted.random_model()
    with pytest.raises(ValueError, match="at least 2"):
        stability([model])
    with pytest.raises(TypeError, match="list of fitted"):
        stability(model)
    with pytest.raises(TypeError, match="LDA models"):
        stability([model, "model.bin"])
    with pytest.raises(NotFittedError):
        stability([model, LDA()])
    with pytest.raises(ValueError, match="40 words and another 3"):
        stability([model, LDA(2, n_iter=1).fit(np.ones((2, 3)))])
