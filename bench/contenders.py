"""Every contender behind one call: a corpus and settings in, a timed fit out.

brisklda is timed as its whole `fit` on a CSR matrix. A peer is timed from loaded documents to the
last sweep, with its progress reports off.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib.util import find_spec
from multiprocessing import get_context
from threading import Barrier
from typing import Any

import numpy as np

from bench import mallet
from bench.corpora import Dataset, generate
from bench.isolate import fresh_processes
from bench.runs import Fit, Settings, seconds_of


def brisklda_model(settings: Settings, **options: Any) -> Any:
    import brisklda

    if not settings.learn_priors:
        options |= {"alpha": settings.alpha, "eta": settings.eta}
    return brisklda.LDA(
        n_topics=settings.n_topics,
        n_iter=settings.sweeps,
        random_state=settings.seed,
        n_threads=settings.threads,
        progress=False,
        **options,
    )


def brisklda_topics(model: Any) -> tuple[np.ndarray, np.ndarray]:
    topic_word = model.topic_word_
    return topic_word, np.broadcast_to(model.alpha_, len(topic_word))


def fit_brisklda(data: Dataset, settings: Settings, **options: Any) -> Fit:
    model = brisklda_model(settings, **options)
    seconds = seconds_of(lambda: model.fit(data.counts))
    return Fit(
        seconds, partial(brisklda_topics, model), lambda: model.loglikelihood() / data.n_tokens
    )


def tomotopy_model(data: Dataset, settings: Settings) -> Any:
    """A model with its documents loaded."""
    import tomotopy

    priors = {} if settings.learn_priors else {"alpha": settings.alpha, "eta": settings.eta}
    model = tomotopy.LDAModel(k=settings.n_topics, seed=settings.seed, **priors)
    if not settings.learn_priors:
        model.optim_interval = 0
    for words in data.texts():
        model.add_doc(words)
    return model


def fit_tomotopy(data: Dataset, settings: Settings, scheme: str = "PARTITION") -> Fit:
    import tomotopy

    warnings.filterwarnings("ignore", "The training result may differ")
    model = tomotopy_model(data, settings)
    parallel = tomotopy.ParallelScheme[scheme if settings.threads > 1 else "NONE"]
    train = partial(model.train, workers=settings.threads, parallel=parallel, callback_interval=0)
    start, sweeping = seconds_of(lambda: train(0)), seconds_of(lambda: train(settings.sweeps))

    def topics() -> tuple[np.ndarray, np.ndarray]:
        columns = np.argsort([int(word) for word in model.used_vocabs])
        rows = [model.get_topic_word_dist(k)[columns] for k in range(settings.n_topics)]
        return np.array(rows), np.array(model.alpha)

    return Fit(start + sweeping, topics, lambda: model.ll_per_word, sweeping / settings.sweeps)


def fit_lda(data: Dataset, settings: Settings) -> Fit:
    import lda

    class Sampler(lda.LDA):
        """Leaves out the reading of the matrix, a slow loop in Python, and the likelihoods."""

        seconds = 0.0

        def _sample_topics(self, rands: np.ndarray) -> None:
            self.seconds += seconds_of(partial(super()._sample_topics, rands))

    model = Sampler(
        settings.n_topics,
        settings.sweeps,
        settings.alpha,
        settings.eta,
        random_state=settings.seed,
        refresh=settings.sweeps,
    ).fit(data.counts)
    return Fit(model.seconds, lambda: (model.topic_word_, symmetric_alpha(settings)))


def sklearn_model(settings: Settings) -> Any:
    from sklearn.decomposition import LatentDirichletAllocation

    return LatentDirichletAllocation(
        settings.n_topics,
        doc_topic_prior=settings.alpha,
        topic_word_prior=settings.eta,
        max_iter=settings.sweeps,
        n_jobs=settings.threads,
        random_state=settings.seed,
    )


def fit_sklearn(data: Dataset, settings: Settings, method: str = "batch") -> Fit:
    model = sklearn_model(settings).set_params(learning_method=method)
    seconds = seconds_of(lambda: model.fit(data.counts))
    topic_word = model.components_ / model.components_.sum(axis=1, keepdims=True)
    return Fit(seconds, lambda: (topic_word, symmetric_alpha(settings)))


def fit_gensim(data: Dataset, settings: Settings) -> Fit:
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel, LdaMulticore

    documents = list(Sparse2Corpus(data.counts, documents_columns=False))
    build = LdaModel if settings.threads == 1 else partial(LdaMulticore, workers=settings.threads)
    model = build(
        id2word={word: str(word) for word in range(data.counts.shape[1])},
        num_topics=settings.n_topics,
        passes=settings.sweeps,
        alpha=symmetric_alpha(settings),
        eta=settings.eta,
        eval_every=None,
        random_state=settings.seed,
    )
    seconds = seconds_of(lambda: model.update(documents))
    return Fit(seconds, lambda: (model.get_topics(), model.alpha))


def fit_pymc(data: Dataset, settings: Settings) -> Fit:
    """NUTS over theta and phi, with as many tuning steps as draws. Compiling is not timed."""
    import pymc

    (n_documents, n_words), n_topics = data.counts.shape, settings.n_topics
    cells = data.counts.tocoo()
    with pymc.Model():
        theta = pymc.Dirichlet("theta", np.full((n_documents, n_topics), settings.alpha))
        phi = pymc.Dirichlet("phi", np.full((n_topics, n_words), settings.eta))
        p = (theta @ phi)[cells.row, cells.col]
        pymc.Potential("words", (cells.data * pymc.math.log(p)).sum())
        draws = pymc.sample(
            settings.sweeps,
            tune=settings.sweeps,
            chains=1,
            random_seed=settings.seed,
            progressbar=False,
            compute_convergence_checks=False,
        ).posterior
    topic_word = draws["phi"].values[0].mean(axis=0)
    return Fit(draws.attrs["sampling_time"], lambda: (topic_word, symmetric_alpha(settings)))


def symmetric_alpha(settings: Settings) -> np.ndarray:
    return np.full(settings.n_topics, settings.alpha)


CONTENDERS: dict[str, Callable[[Dataset, Settings], Fit]] = {
    "brisklda": fit_brisklda,
    "brisklda, no warm-up": partial(fit_brisklda, warm_up=False),
    "brisklda, exact": partial(fit_brisklda, exact=True),
    "tomotopy": fit_tomotopy,
    "MALLET": mallet.fit,
    "lda": fit_lda,
    "scikit-learn": fit_sklearn,
    "scikit-learn, online": partial(fit_sklearn, method="online"),
    "gensim": fit_gensim,
    "PyMC": fit_pymc,
}
MODULES = {"scikit-learn": "sklearn", "scikit-learn, online": "sklearn", "PyMC": "pymc"}


@cache
def prime(contender: str) -> None:
    """A tiny fit, so that no measured one pays for imports."""
    CONTENDERS[contender](generate("primer", [10] * 10, 20), Settings(2, 1))


def time_of(contender: str, data: Dataset, settings: Settings) -> float:
    prime(contender)
    return CONTENDERS[contender](data, settings).seconds


def _time_after(start: Barrier, contender: str, data: Dataset, settings: Settings) -> float:
    prime(contender)
    start.wait(timeout=120)
    return time_of(contender, data, settings)


def times_at_once(n: int, contender: str, data: Dataset, settings: Settings) -> list[float]:
    """The times of `n` fits that start together, each in a process of its own."""
    with get_context("spawn").Manager() as manager, fresh_processes(n) as processes:
        work = partial(_time_after, manager.Barrier(n), contender, data)
        return list(processes.map(work, [settings] * n))


def installed(names: Iterable[str]) -> list[str]:
    """Those of the peers that can run here, with a message for each of the others."""
    found = []
    for name in names:
        if mallet.command() if name == "MALLET" else find_spec(MODULES.get(name, name)):
            found.append(name)
        else:
            print(f"{name} was not found, so it is skipped; see bench/README.md")
    return found
