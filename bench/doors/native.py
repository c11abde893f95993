"""The doors of `Corpus` and `LDA`, and the package's functions."""

from __future__ import annotations

import copy
import pickle
from functools import partial
from importlib import import_module
from typing import Any

import brisklda
from bench.coherence import gensim_coherence
from bench.contenders import fit_tomotopy
from bench.doors.inputs import Door, Inputs
from brisklda import LDA, Corpus
from brisklda.compat import to_pyldavis
from brisklda.fitted import INFERENCE_SWEEPS


def vectorise(texts: Any) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(stop_words="english").fit_transform(texts)


def read_and_vectorise(path: str) -> Any:
    return vectorise(import_module("pandas").read_csv(path)["text"].fillna(""))


def gensim_bags(words: list[list[str]]) -> list[Any]:
    dictionary = import_module("gensim.corpora").Dictionary()
    return [dictionary.doc2bow(one, allow_update=True) for one in words]


def gensim_phrases(texts: list[str]) -> list[Any]:
    words = list(map(import_module("gensim.utils").simple_preprocess, texts))
    return gensim_bags(list(import_module("gensim.models").Phrases(words).freeze()[words]))


def gensim_read(reader: str, path: str) -> list[Any]:
    return list(getattr(import_module("gensim.corpora"), reader)(path))


def read_counts(path: str) -> Corpus:
    return Corpus.read(path, vocabulary=f"{path}.vocab")


def saved_corpus(x: Inputs) -> str:
    x.corpus.save(x.path("corpus.bldc"))
    return x.path("corpus.bldc")


def tomotopy_infer(model: Any, documents: list[list[str]]) -> Any:
    """As many sweeps as `transform` makes."""
    return model.infer([model.make_doc(words) for words in documents], INFERENCE_SWEEPS)


def for_each(function: Any, items: Any) -> Any:
    return lambda: [function(item) for item in items]


def drawn(plot: Any) -> None:
    figure = plot()
    figure.canvas.draw()
    import_module("matplotlib.pyplot").close(figure)


def coherence_door(measure: str) -> Door:
    return Door(
        f"LDA.coherence, {measure}",
        lambda x: partial(x.model.coherence, x.words, measure),
        "gensim CoherenceModel",
        lambda x: partial(gensim_coherence, x.model.top_words(), x.words, x.dictionary, measure),
    )


CORPUS = [
    Door(
        "Corpus.from_texts",
        lambda x: partial(Corpus.from_texts, x.texts),
        "scikit-learn CountVectorizer",
        lambda x: partial(vectorise, x.texts),
    ),
    Door(
        "Corpus.from_texts, phrases",
        lambda x: partial(Corpus.from_texts, x.texts, phrases=True),
        "gensim simple_preprocess, Phrases and Dictionary",
        lambda x: partial(gensim_phrases, x.texts),
    ),
    Door(
        "Corpus.from_tokens",
        lambda x: partial(Corpus.from_tokens, x.words),
        "gensim Dictionary",
        lambda x: partial(gensim_bags, x.words),
    ),
    Door(
        "Corpus.from_matrix",
        lambda x: partial(Corpus.from_matrix, x.counts),
        "gensim Sparse2Corpus",
        lambda x: partial(list, import_module("gensim.matutils").Sparse2Corpus(x.counts, False)),
    ),
    Door(
        "Corpus.to_matrix",
        lambda x: x.corpus.to_matrix,
        "gensim corpus2csc",
        lambda x: partial(import_module("gensim.matutils").corpus2csc, x.bags),
    ),
    Door(
        "Corpus.read, CSV",
        lambda x: partial(Corpus.read, x.csv_file),
        "scikit-learn CountVectorizer, after pandas",
        lambda x: partial(read_and_vectorise, x.csv_file),
    ),
    Door(
        "Corpus.read, UCI",
        lambda x: partial(read_counts, x.uci_file),
        "gensim UciCorpus",
        lambda x: partial(gensim_read, "UciCorpus", x.uci_file),
    ),
    Door(
        "Corpus.read, LDA-C",
        lambda x: partial(read_counts, x.ldac_file),
        "gensim BleiCorpus",
        lambda x: partial(gensim_read, "BleiCorpus", x.ldac_file),
    ),
    Door(
        "Corpus.save",
        lambda x: partial(x.corpus.save, x.path("corpus.bldc")),
        "gensim MmCorpus",
        lambda x: partial(import_module("gensim.corpora").MmCorpus.serialize, x.path("mm"), x.bags),
    ),
    Door("Corpus.read, saved corpus", lambda x: partial(Corpus.read, saved_corpus(x))),
    Door("Corpus.verify", lambda x: Corpus.read(saved_corpus(x)).verify),
    Door("prepare", lambda x: partial(brisklda.prepare, x.csv_file, x.path("prepared.bldc"))),
    Door("Corpus.texts", lambda x: partial(Corpus.read(x.csv_file).texts, range(x.new.stop))),
    Door("Corpus[rows]", lambda x: partial(x.corpus.__getitem__, slice(None, None, 2))),
    Door("Corpus.words, of each", lambda x: for_each(x.corpus.words, range(len(x.corpus)))),
    Door("Corpus.word_counts", lambda x: x.corpus[:].word_counts),
]

TRAINING = [
    Door(
        "LDA.fit, fit_transform",
        lambda x: partial(x.unfitted().fit_transform, x.counts),
        "tomotopy add_doc and train",
        lambda x: partial(fit_tomotopy, x.data, x.settings),
    ),
    Door("LDA.fit, exact", lambda x: partial(x.unfitted(exact=True).fit, x.counts)),
    Door(
        "LDA.fit, seed words",
        lambda x: partial(x.unfitted(seed_words={"a": x.vocabulary[:5]}).fit, x.corpus),
    ),
    Door(
        "LDA.train",
        lambda x: partial(x.model.train, 10),
        "tomotopy",
        lambda x: partial(x.tomotopy.train, 10, x.settings.threads),
    ),
    Door(
        "LDA.update",
        lambda x: partial(copy.copy(x.model).update, x.counts[x.new]),
        "gensim",
        lambda x: partial(copy.deepcopy(x.gensim).update, x.bags[x.new]),
    ),
    Door(
        "LDA.from_assignments",
        lambda x: partial(
            LDA.from_assignments, x.corpus, x.model.assignments_, n_topics=x.n_topics
        ),
    ),
    Door(
        "LDA.transform",
        lambda x: partial(x.model.transform, x.words[x.new]),
        "tomotopy infer",
        lambda x: partial(tomotopy_infer, x.tomotopy, x.numerals[x.new]),
    ),
    Door(
        "LDA.transform, one at a time",
        lambda x: for_each(x.used_model.transform, [[words] for words in x.words[x.new]]),
        "tomotopy infer",
        lambda x: for_each(partial(tomotopy_infer, x.tomotopy), [[w] for w in x.numerals[x.new]]),
    ),
    Door("LDA.transform_chunks, texts", lambda x: partial(list, x.model.transform_chunks(x.texts))),
    Door(
        "LDA.align",
        lambda x: partial(x.model.align, x.words),
        "gensim doc2bow",
        lambda x: for_each(x.dictionary.doc2bow, x.words),
    ),
    Door(
        "LDA.save",
        lambda x: partial(x.model.save, x.path("saved")),
        "tomotopy",
        lambda x: partial(x.tomotopy.save, x.path("saved")),
    ),
    Door(
        "load",
        lambda x: partial(brisklda.load, x.model_file),
        "tomotopy",
        lambda x: partial(type(x.tomotopy).load, x.tomotopy_file),
    ),
    Door(
        "pickle.dumps",
        lambda x: partial(pickle.dumps, x.model),
        "tomotopy saves",
        lambda x: x.tomotopy.saves,
    ),
]

RESULTS = [
    Door(
        "LDA.topic_word_",
        lambda x: partial(getattr, x.model, "topic_word_"),
        "tomotopy get_topic_word_dist",
        lambda x: for_each(x.tomotopy.get_topic_word_dist, range(x.n_topics)),
    ),
    Door(
        "LDA.doc_topic_, doc_topic_chunks",
        lambda x: partial(getattr, x.model, "doc_topic_"),
        "tomotopy get_topic_dist",
        lambda x: for_each(lambda document: document.get_topic_dist(), x.tomotopy.docs),
    ),
    Door(
        "LDA.token_topics, of each",
        lambda x: for_each(x.model.token_topics, range(len(x.corpus))),
        "tomotopy Document",
        lambda x: for_each(lambda one: list(zip(one, one.topics, strict=True)), x.tomotopy.docs),
    ),
    Door(
        "LDA.loglikelihood",
        lambda x: x.model.loglikelihood,
        "tomotopy ll_per_word",
        lambda x: partial(getattr, x.tomotopy, "ll_per_word"),
    ),
    Door(
        "LDA.top_words",
        lambda x: x.model.top_words,
        "tomotopy get_topic_words",
        lambda x: for_each(x.tomotopy.get_topic_words, range(x.n_topics)),
    ),
    Door("LDA.top_words, relevance", lambda x: partial(x.model.top_words, by="relevance")),
    Door("LDA.top_words, FREX", lambda x: partial(x.model.top_words, by="frex")),
    Door(
        "LDA.top_documents, of each", lambda x: for_each(x.model.top_documents, range(x.n_topics))
    ),
    Door(
        "LDA.perplexity",
        lambda x: partial(x.model.perplexity, x.counts[x.new]),
        "scikit-learn",
        lambda x: partial(x.sklearn.perplexity, x.counts[x.new]),
    ),
    *map(coherence_door, ["c_npmi", "c_uci", "c_v", "u_mass"]),
    Door("LDA.diagnostics", lambda x: x.model.diagnostics),
    Door("LDA.sample_posterior", lambda x: partial(x.model.sample_posterior, 5)),
    Door("select_topics", lambda x: partial(brisklda.select_topics, x.corpus, [5, 20], n_starts=1)),
    Door(
        "stability",
        lambda x: partial(brisklda.stability, [x.model, brisklda.load(x.model_file)]),
        "gensim diff",
        lambda x: partial(x.gensim.diff, x.gensim, "hellinger", annotation=False),
    ),
    Door(
        "LDA.report",
        lambda x: partial(x.model.report, x.path("report.html"), x.texts),
        "pyLDAvis prepare",
        lambda x: partial(to_pyldavis, x.model, n_jobs=1),
    ),
    Door("LDA in a notebook", lambda x: x.model._repr_html_),
    Door("LDA.plot_top_words", lambda x: partial(drawn, x.model.plot_top_words)),
    Door("LDA.plot_trace", lambda x: partial(drawn, x.model.plot_trace)),
]

DOORS = [*CORPUS, *TRAINING, *RESULTS]
