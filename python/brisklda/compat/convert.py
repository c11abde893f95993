"""Handing a model to pyLDAvis and to gensim."""

from __future__ import annotations

from typing import Any

import numpy as np

from brisklda.model import LDA
from brisklda.optional import need

__all__ = ["to_gensim", "to_pyldavis"]


def to_pyldavis(model: LDA, data: Any = None, **options: Any) -> Any:
    """pyLDAvis's prepared data, with the model's own order and numbers of topics.

    Parameters
    ----------
    model : LDA
    data : optional
        The documents by which to size the topics. By default, those of training.
    **options
        For ``pyLDAvis.prepare``.

    Examples
    --------
    >>> model = LDA(3, random_state=0).fit([["tea", "milk"], ["oak", "elm"], ["red", "blue"]])
    >>> to_pyldavis(model, n_jobs=1).topic_order
    [0, 1, 2]
    """
    pyldavis = need("pyLDAvis", "pyldavis")
    corpus = model.corpus_ if data is None else model.align(data).nonempty()
    if len(model.alpha_) < 2:
        raise ValueError("pyLDAvis maps the distances between topics, so it needs two or more")
    # pyLDAvis's own map comes out as complex numbers under NumPy 2.6, and it cannot write those.
    settings = {
        "sort_topics": False,
        "start_index": 0,
        "mds": lambda topics: pyldavis.js_PCoA(topics).real,
    }
    return pyldavis.prepare(
        model.topic_word_,
        model.doc_topic_ if data is None else model.transform(corpus),
        np.diff(corpus.offsets),
        list(model.vocabulary_),
        corpus.word_counts(),
        **settings | options,
    )


def to_gensim(model: LDA, **options: Any) -> Any:
    """A real ``gensim.models.LdaModel`` with the same topics and priors.

    Its ``id2word`` is a Dictionary with the model's word ids. `options` go to its constructor.

    Examples
    --------
    >>> theirs = to_gensim(LDA(1, n_iter=1).fit([["tea", "milk", "milk"]]))
    >>> theirs.print_topic(0, topn=1), theirs.id2word.doc2bow(["milk"])
    ('0.666*"milk"', [(1, 1)])
    """
    gensim = need("gensim", "gensim")
    with model.reading() as fitted:
        corpus = fitted.source.corpus
        settings = {
            "num_topics": fitted.n_topics,
            "id2word": None if "id2word" in options else _dictionary(gensim, model),
            "alpha": fitted.priors.alpha.copy(),
            "eta": np.array(fitted.eta_by_word),
            "random_state": fitted.recipe.seed % 2**32,
            # In float32, gensim's exp(digamma(x)) is 0 for a prior under 0.01, and topics are lost.
            "dtype": np.float64,
        }
        theirs = gensim.models.LdaModel(**settings | options)
        theirs.state.sstats[:] = fitted.topic_word_counts
        theirs.state.numdocs = theirs.num_updates = 0 if corpus is None else len(corpus)
    theirs.sync_state()
    return theirs


def _dictionary(gensim: Any, model: LDA) -> Any:
    dictionary = gensim.corpora.Dictionary()
    with model.reading() as fitted:
        dictionary.token2id = dict(fitted.lexicon.index)
        if (corpus := fitted.source.corpus) is not None:
            counts = corpus.to_matrix()
            dictionary.cfs = dict(enumerate(corpus.word_counts().tolist()))
            dictionary.dfs = dict(enumerate(counts.getnnz(axis=0).tolist()))
            dictionary.num_docs, dictionary.num_pos = len(corpus), corpus.n_tokens
            dictionary.num_nnz = counts.nnz
    return dictionary
