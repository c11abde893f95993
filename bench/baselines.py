"""What the fast path is held against: slow samplers for time, `exact=True` for likelihood."""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from statistics import mean

from bench.contenders import CONTENDERS, fit_lda
from bench.corpora import Dataset
from bench.records import Row
from bench.runs import Settings, ns_per_token, seconds_of


def pure_python_ns(data: Dataset, settings: Settings) -> float:
    from brisklda.reference import collapsed

    sample = data.sample(20_000)
    documents = [words.tolist() for words in sample.documents()]
    n_words = sample.counts.shape[1]
    chain = collapsed(documents, settings.n_topics, n_words, settings.alpha, settings.eta, 1)
    next(chain)  # the first sweep pays for the set-up
    return ns_per_token(seconds_of(lambda: next(chain)), sample, 1)


def lda_ns(data: Dataset, settings: Settings) -> float:
    sample, sweeps = data.sample(200_000), 5
    return ns_per_token(fit_lda(sample, replace(settings, sweeps=sweeps)).seconds, sample, sweeps)


def likelihoods(data: Dataset, settings: Settings, n_seeds: int) -> Row:
    """Mean log likelihood per token over seeds. Nothing is timed, so the runs share the cores."""

    def score(name: str, seed: int) -> float:
        fit = CONTENDERS[name](data, replace(settings, seed=seed, threads=1))
        assert fit.loglikelihood
        return fit.loglikelihood()

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        runs = [
            [pool.submit(score, name, seed + 1) for seed in range(n_seeds)]
            for name in ("brisklda, exact", "brisklda", "brisklda, no warm-up")
        ]
    exact, default, plain = ([run.result() for run in seeds] for seeds in runs)
    return {
        "exact": mean(exact),
        "range of its seeds": max(exact) - min(exact),
        "default minus exact": mean(default) - mean(exact),
        "no warm-up minus exact": mean(plain) - mean(exact),
    }
