"""A stand-in for scikit-learn's LatentDirichletAllocation."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from scipy import sparse

from brisklda import checks
from brisklda.compat import driving, weights
from brisklda.corpus import Corpus
from brisklda.evaluation.perplexity import completion
from brisklda.model import LDA
from brisklda.optional import need

need("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin  # noqa: E402
from sklearn.utils import check_random_state  # noqa: E402
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data  # noqa: E402

__all__ = ["LatentDirichletAllocation"]

BOUND_TOKENS = 50_000  # in evenly spaced training documents, on which perplexity is followed


class LatentDirichletAllocation(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """scikit-learn's estimator, fitted by collapsed Gibbs sampling.

    Parameters
    ----------
    n_components : int
    doc_topic_prior, topic_word_prior : float, optional
        alpha and eta, which never move. By default, ``1 / n_components``.
    max_iter : int
        A fit makes ``100 + 10 * max_iter`` sweeps.
    evaluate_every, perp_tol : int, float
        If `evaluate_every` is positive, perplexity is checked after that many iterations, and the
        fit stops once it has changed by less than `perp_tol`.
    n_jobs : int, optional
        The most threads to use; by default, all. The result does not depend on it.
    verbose : int
        Print a line for each iteration.
    random_state : int or RandomState, optional
    learning_method, learning_decay, learning_offset, batch_size, total_samples, mean_change_tol, \
max_doc_update_iter
        Accepted, with no effect: they steer steps that a sampler does not take.

    Attributes
    ----------
    components_ : (K, V) array
        Topic-word counts plus the prior.
    weight_scale_ : float
        Tokens for each unit of weight: 1 unless the first training data was fractional.

    Examples
    --------
    >>> model = LatentDirichletAllocation(2, random_state=0).fit([[30, 0], [0, 20]])
    >>> sorted(model.components_.max(axis=1).tolist())
    [20.5, 30.5]
    """

    _model: LDA

    def __init__(
        self,
        n_components: int = 10,
        *,
        doc_topic_prior: float | None = None,
        topic_word_prior: float | None = None,
        learning_method: str = "batch",
        learning_decay: float = 0.7,
        learning_offset: float = 10.0,
        max_iter: int = 10,
        batch_size: int = 128,
        evaluate_every: int = -1,
        total_samples: float = 1e6,
        perp_tol: float = 0.1,
        mean_change_tol: float = 1e-3,
        max_doc_update_iter: int = 100,
        n_jobs: int | None = None,
        verbose: int = 0,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.learning_method = learning_method
        self.learning_decay = learning_decay
        self.learning_offset = learning_offset
        self.max_iter = max_iter
        self.batch_size = batch_size
        self.evaluate_every = evaluate_every
        self.total_samples = total_samples
        self.perp_tol = perp_tol
        self.mean_change_tol = mean_change_tol
        self.max_doc_update_iter = max_doc_update_iter
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> LatentDirichletAllocation:
        """Train a new model on counts or weights, with a row for each document."""
        self._validate_params()
        matrix, dtype = self._read(X, "fit", reset=True)
        scale = weights.scale_for(matrix)
        corpus = weights.as_tokens(matrix, scale)
        alpha, eta = (
            1 / self.n_components if prior is None else prior
            for prior in (self.doc_topic_prior, self.topic_word_prior)
        )
        self.random_state_ = check_random_state(self.random_state)
        self._model = driving.start(
            corpus,
            n_topics=self.n_components,
            alpha=alpha,
            eta=eta,
            random_state=driving.seed_from(self.random_state_),
            n_threads=self._n_threads(),
        )
        self.doc_topic_prior_, self.topic_word_prior_, self.weight_scale_ = alpha, eta, scale
        self.n_iter_, self.n_batch_iter_ = 0, 1
        used = np.flatnonzero(np.diff(corpus.offsets))
        sample = corpus[used[:: math.ceil(corpus.n_tokens / BOUND_TOKENS)]]
        try:
            self._iterate(sample)
        finally:
            self._keep(dtype)
        self.bound_ = self._model.perplexity(sample)
        return self

    def _iterate(self, sample: Corpus) -> None:
        self._model.train(driving.burn_in(self._model))
        before = math.inf
        while self.n_iter_ < self.max_iter:
            self._model.train(driving.SWEEPS_PER_PASS)
            self.n_iter_ += 1
            self.n_batch_iter_ += 1
            due = self.evaluate_every > 0 and self.n_iter_ % self.evaluate_every == 0
            now = self._model.perplexity(sample) if due else before
            if self.verbose:
                figure = f", perplexity: {now:.4f}" if due else ""
                print(f"iteration: {self.n_iter_} of max_iter: {self.max_iter}{figure}")
            if due and abs(now - before) < self.perp_tol:
                break
            before = now

    def partial_fit(self, X: Any, y: Any = None) -> LatentDirichletAllocation:
        """Learn from one more batch, with the present counts as its prior."""
        if not hasattr(self, "components_"):
            return self.fit(X)
        corpus = self._documents(X, "partial_fit")[0]
        if corpus.n_tokens:
            self._model.update(corpus, 0)
            try:
                self._model.train(driving.burn_in(self._model) + driving.SWEEPS_PER_PASS)
            finally:
                self._keep(self.components_.dtype)
        self.n_batch_iter_ += 1
        return self

    def _keep(self, dtype: np.dtype) -> None:
        driving.forget_documents(self._model)
        self.components_: np.ndarray = driving.pseudo_counts(self._model).astype(dtype, copy=False)

    def transform(self, X: Any, *, normalize: bool = True) -> np.ndarray:
        """Each document's topic proportions, or else its expected counts plus the prior."""
        corpus, dtype = self._documents(X, "transform")
        infer = LDA.transform if normalize else driving.dirichlet_parameters
        return infer(self._model, corpus).astype(dtype, copy=False)

    def fit_transform(self, X: Any, y: Any = None, *, normalize: bool = True) -> np.ndarray:
        """`fit`, then `transform`."""
        return self.fit(X).transform(X, normalize=normalize)

    def score(self, X: Any, y: Any = None) -> float:
        """The log likelihood of all of X, by document completion. Higher is better."""
        matrix = self._read(X, "score")[0]
        with self._model.reading() as fitted:
            total, n_scored = completion(fitted, weights.as_tokens(matrix, self.weight_scale_))
        if matrix.nnz and not n_scored:
            raise ValueError("the documents cannot be scored: they hold no word seen in training")
        return total / max(n_scored, 1) * float(matrix.sum())

    def perplexity(self, X: Any, sub_sampling: bool = False) -> float:
        """``exp(-score(X) / X.sum())``. Lower is better; `sub_sampling` has no effect."""
        corpus = self._documents(X, "perplexity")[0]
        return self._model.perplexity(corpus)

    @property
    def exp_dirichlet_component_(self) -> np.ndarray:
        """exp(E[log phi]) under the Dirichlet posterior, (K, V)."""
        return driving.exp_expected_log(self.components_)

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _validate_params(self) -> None:
        """The priors are checked by the native model."""
        for name, low in ("n_components", 1), ("max_iter", 0), ("evaluate_every", -(2**31)):
            try:
                checks.whole_number(getattr(self, name), name, low)
            except TypeError as error:
                raise ValueError(error) from None
        if self.learning_method not in ("batch", "online"):
            raise ValueError(
                f"learning_method must be 'batch' or 'online', not {self.learning_method!r:.60}"
            )

    def _n_threads(self) -> int | None:
        from joblib import effective_n_jobs

        return None if self.n_jobs in (None, -1) else effective_n_jobs(self.n_jobs)

    def _read(self, X: Any, method: str, reset: bool = False) -> tuple[sparse.csr_matrix, np.dtype]:
        """The weights, and the type that results should have."""
        if not reset:
            check_is_fitted(self, "components_")
            self._model.n_threads = self._n_threads()
        X = validate_data(self, X, reset=reset, accept_sparse=("csr", "csc", "coo"))
        check_non_negative(X, f"{type(self).__name__}.{method}")
        return weights.tidy(X), np.dtype(np.float32 if X.dtype == np.float32 else np.float64)

    def _documents(self, X: Any, method: str) -> tuple[Corpus, np.dtype]:
        matrix, dtype = self._read(X, method)
        return weights.as_tokens(matrix, self.weight_scale_), dtype

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float32", "float64"]
        return tags
