"""The doors of `brisklda.compat`. An adapter and its original run the same code."""

from __future__ import annotations

import copy
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from bench.doors.inputs import Door, Inputs
from bench.doors.native import for_each
from brisklda import compat
from brisklda.compat import mallet

PACKAGES = {"lda": "lda", "sklearn": "scikit-learn", "gensim": "gensim"}
MODULES = {"lda": "lda", "sklearn": "sklearn.decomposition", "gensim": "gensim.models"}

Code = Callable[[Any, Inputs], Callable[[], object]]


def on_module(peer: str, name: str, code: Code) -> Door:
    """`code` takes the module that the user imported."""
    return Door(
        f"compat.{peer}: {name}",
        lambda x: code(import_module(f"brisklda.compat.{peer}"), x),
        PACKAGES[peer],
        lambda x: code(import_module(MODULES[peer]), x),
    )


def on_model(peer: str, name: str, code: Code) -> Door:
    """`code` takes a trained model."""
    return Door(
        f"compat.{peer}: {name}",
        lambda x: code(getattr(x, f"as_{peer}"), x),
        PACKAGES[peer],
        lambda x: code(getattr(x, peer), x),
    )


def ldac_lines(x: Inputs) -> list[str]:
    return Path(x.ldac_file).read_text().splitlines()[x.new]


def saved(model: Any, x: Inputs) -> str:
    model.save(x.path("model.gensim"))
    return x.path("model.gensim")


def lda_mallet(x: Inputs) -> Any:
    from brisklda.compat.gensim import LdaMallet

    return LdaMallet(None, x.bags, x.n_topics, id2word=x.dictionary, iterations=x.sweeps)


def tf_idf(x: Inputs) -> Any:
    return (
        import_module("sklearn.feature_extraction.text").TfidfTransformer().fit_transform(x.counts)
    )


def state_file(x: Inputs) -> str:
    mallet.write_state(x.model, x.path("state.gz"))
    return x.path("state.gz")


LDA_ON_MODULE: dict[str, Code] = {
    "fit": lambda m, x: partial(m.LDA(x.n_topics, x.sweeps).fit, x.counts),
    "matrix_to_lists": lambda m, x: partial(m.utils.matrix_to_lists, x.counts[x.new]),
    "lists_to_matrix": lambda m, x: partial(
        m.utils.lists_to_matrix, *m.utils.matrix_to_lists(x.counts[x.new])
    ),
    "dtm2ldac": lambda m, x: partial(list, m.utils.dtm2ldac(x.counts[x.new])),
    "ldac2dtm": lambda m, x: partial(m.utils.ldac2dtm, ldac_lines(x)),
}
LDA_ON_MODEL: dict[str, Code] = {
    "transform": lambda m, x: partial(m.transform, x.counts[x.new]),
    "transform, one at a time": lambda m, x: for_each(m.transform, x.counts[x.new].toarray()),
}
SKLEARN_ON_MODULE: dict[str, Code] = {
    "fit": lambda m, x: partial(m.LatentDirichletAllocation(x.n_topics).fit, x.counts),
    "fit, tf-idf": lambda m, x: partial(m.LatentDirichletAllocation(x.n_topics).fit, tf_idf(x)),
}
SKLEARN_ON_MODEL: dict[str, Code] = {
    "partial_fit": lambda m, x: partial(copy.deepcopy(m).partial_fit, x.counts[x.new]),
    "transform": lambda m, x: partial(m.transform, x.counts[x.new]),
    "transform, one at a time": lambda m, x: for_each(m.transform, list(x.counts[x.new])),
    "score": lambda m, x: partial(m.score, x.counts[x.new]),
    "perplexity": lambda m, x: partial(m.perplexity, x.counts[x.new]),
}
GENSIM_ON_MODULE: dict[str, Code] = {
    "LdaModel": lambda m, x: partial(m.LdaModel, x.bags, x.n_topics, x.dictionary),
    "LdaMulticore": lambda m, x: partial(m.LdaMulticore, x.bags, x.n_topics, x.dictionary),
}
GENSIM_ON_MODEL: dict[str, Code] = {
    "update": lambda m, x: partial(copy.deepcopy(m).update, x.bags[x.new]),
    "model[corpus]": lambda m, x: partial(list, m[x.bags[x.new]]),
    "model[bow], one at a time": lambda m, x: for_each(m.__getitem__, x.bags[x.new]),
    "per_word_topics": lambda m, x: partial(
        list, m.get_document_topics(x.bags[x.new], per_word_topics=True)
    ),
    "inference": lambda m, x: partial(m.inference, x.bags[x.new]),
    "log_perplexity": lambda m, x: partial(m.log_perplexity, x.bags[x.new]),
    "bound": lambda m, x: partial(m.bound, x.bags[x.new]),
    "get_topics": lambda m, x: m.get_topics,
    "show_topics, print_topics": lambda m, x: partial(m.show_topics, -1),
    "show_topic, get_topic_terms": lambda m, x: for_each(m.show_topic, range(x.n_topics)),
    "get_term_topics": lambda m, x: for_each(m.get_term_topics, range(len(x.vocabulary))),
    "top_topics": lambda m, x: partial(m.top_topics, x.bags),
    "diff": lambda m, x: partial(m.diff, m),
    "save": lambda m, x: partial(saved, m, x),
    "load": lambda m, x: partial(type(m).load, saved(m, x)),
}
WRITERS = (
    "write_state",
    "write_doc_topics",
    "write_topic_keys",
    "write_topic_word_weights",
    "export",
)


def writer_door(name: str) -> Door:
    return Door(
        f"compat.mallet: {name}", lambda x: partial(getattr(mallet, name), x.model, x.path(name))
    )


DOORS = [
    *(
        door(peer, name, code)
        for door, peer, codes in [
            (on_module, "lda", LDA_ON_MODULE),
            (on_model, "lda", LDA_ON_MODEL),
            (on_module, "sklearn", SKLEARN_ON_MODULE),
            (on_model, "sklearn", SKLEARN_ON_MODEL),
            (on_module, "gensim", GENSIM_ON_MODULE),
            (on_model, "gensim", GENSIM_ON_MODEL),
        ]
        for name, code in codes.items()
    ),
    Door("compat.gensim: LdaMallet", lambda x: partial(lda_mallet, x)),
    Door("compat.to_gensim", lambda x: partial(compat.to_gensim, x.model)),
    Door("compat.to_pyldavis", lambda x: partial(compat.to_pyldavis, x.model, n_jobs=1)),
    *map(writer_door, WRITERS),
    Door("compat.mallet: read_state", lambda x: partial(mallet.read_state, state_file(x))),
]
