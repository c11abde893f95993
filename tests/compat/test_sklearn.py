import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import decomposition
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from brisklda.compat.sklearn import LatentDirichletAllocation


@pytest.fixture(scope="module")
def model(counts):
    return LatentDirichletAllocation(4, random_state=0).fit(counts)


@pytest.fixture(scope="module")
def texts(counts):
    return [" ".join(f"w{word:02} " * n for word, n in enumerate(row)) for row in counts]


@estimator_checks.parametrize_with_checks([LatentDirichletAllocation()])
def test_scikit_learns_checks_pass(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "name",
    [
        "check_dataframe_column_names_consistency",
        "check_get_feature_names_out_error",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
    ],
)
def test_its_checks_of_names_and_output_pass(name):
    getattr(estimator_checks, name)("LatentDirichletAllocation", LatentDirichletAllocation(3))


def test_arguments_defaults_and_attributes_are_scikit_learns(model, counts):
    theirs = decomposition.LatentDirichletAllocation
    assert LatentDirichletAllocation().get_params() == theirs().get_params()
    for name in "__init__", "transform", "fit_transform", "partial_fit", "score", "perplexity":
        a, b = (inspect.signature(getattr(cls, name)) for cls in (theirs, type(model)))
        assert list(a.parameters) == list(b.parameters)
    for name, value in vars(theirs(4).fit(counts[:9])).items():
        if name.endswith("_"):
            assert np.shape(getattr(model, name)) == np.shape(value), name
    assert (model.n_iter_, model.doc_topic_prior_, model.topic_word_prior_) == (10, 0.25, 0.25)


def test_components_are_counts_plus_prior_and_converged(model, counts, purity):
    np.testing.assert_allclose((model.components_ - 0.25).sum(axis=0), counts.sum(axis=0))
    assert purity(model.components_) > 0.97


def test_transform_agrees_with_scikit_learns_given_the_same_topics(model, counts):
    twin = decomposition.LatentDirichletAllocation(4, max_iter=1).fit(counts[:5])
    twin.components_ = model.components_
    twin.exp_dirichlet_component_ = model.exp_dirichlet_component_
    X = np.vstack([counts[:30], 0 * counts[:1]])
    np.testing.assert_allclose(model.transform(X), twin.transform(X), atol=0.02)
    np.testing.assert_allclose(*(m.transform(X, normalize=False) for m in (model, twin)), atol=1)


def test_score_and_perplexity_have_scikit_learns_sign_and_scale(counts):
    one = LatentDirichletAllocation(1).fit(counts)
    phi = (counts.sum(axis=0) + 1) / (counts.sum() + 60)
    assert one.score(counts[:9]) == pytest.approx(counts[:9].sum(axis=0) @ np.log(phi))
    for X in counts, counts / 7:
        fitted = LatentDirichletAllocation(4, random_state=0).fit(X)
        assert fitted.perplexity(X) == pytest.approx(np.exp(-fitted.score(X) / X.sum()))
        assert fitted.bound_ == pytest.approx(fitted.perplexity(X))


def test_tf_idf_gives_the_planted_topics(counts, purity):
    X = TfidfTransformer().fit_transform(counts)
    model = LatentDirichletAllocation(4, random_state=0)
    theta = model.fit_transform(X)
    assert purity(model.components_) > 0.95
    planted = model.components_.reshape(4, 4, 15).sum(axis=2).argmax(axis=1)
    assert (
        planted[theta.argmax(axis=1)] == counts.reshape(-1, 4, 15).sum(2).argmax(1)
    ).mean() > 0.9
    np.testing.assert_array_equal(model.transform(X[7]), theta[7:8])


def test_partial_fit_adds_each_batch(counts, purity):
    model = LatentDirichletAllocation(4, random_state=0)
    for batch in [*np.split(counts, 4), 0 * counts[:2]]:
        model = pickle.loads(pickle.dumps(model.partial_fit(sparse.csr_array(batch))))
    np.testing.assert_allclose((model.components_ - 0.25).sum(axis=0), counts.sum(axis=0))
    assert purity(model.components_) > 0.95 and "inference only" in repr(model._model)


def test_perp_tol_stops_early_and_verbose_says_so(counts, capsys):
    model = LatentDirichletAllocation(4, evaluate_every=2, perp_tol=99, verbose=1).fit(counts)
    assert model.n_iter_ == 4
    assert capsys.readouterr().out.splitlines()[3].startswith("iteration: 4 of max_iter: 10, perp")


def test_a_grid_search_over_a_pipeline_prefers_the_planted_size(texts):
    pipeline = make_pipeline(CountVectorizer(), LatentDirichletAllocation(random_state=0))
    grid = {"latentdirichletallocation__n_components": [2, 4, 30]}
    best = (
        GridSearchCV(pipeline, grid, cv=2, n_jobs=2, error_score="raise").fit(texts).best_estimator_
    )
    frame = best[-1].set_output(transform="pandas").transform(best[0].transform(texts))
    assert isinstance(frame, pd.DataFrame)
    assert list(frame) == [f"latentdirichletallocation{k}" for k in range(4)]


def test_pyldavis_takes_it(model, texts, assert_shown):
    prepare = pytest.importorskip("pyLDAvis.lda_model").prepare
    vectorizer = CountVectorizer()
    data = prepare(model, vectorizer.fit_transform(texts), vectorizer, n_jobs=1, sort_topics=False)
    assert_shown(data, model.components_, vectorizer.get_feature_names_out())


@pytest.mark.parametrize(
    "bad",
    [{"n_components": 0}, {"max_iter": 1.5}, {"learning_method": "x"}, {"doc_topic_prior": -1}],
)
def test_a_failed_fit_leaves_it_unfitted(bad, counts):
    model = LatentDirichletAllocation(**bad)
    with pytest.raises(ValueError):
        model.fit(counts)
    with pytest.raises(NotFittedError):
        model.score(counts)
