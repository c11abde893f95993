"""One corpus in every form that a door takes, each made when it is first needed."""

from __future__ import annotations

import csv
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import brisklda
from bench.contenders import brisklda_model, tomotopy_model
from bench.corpora import Dataset
from bench.runs import Settings
from bench.transform import sklearn_twin
from brisklda import Corpus
from brisklda.compat import to_gensim
from brisklda.compat.lda.utils import dtm2ldac
from brisklda.resources import available_cores

LETTERS = str.maketrans("0123456789", "bcdfghjklm")

Prepare = Callable[["Inputs"], Callable[[], object]]


class Door(NamedTuple):
    """A way into brisklda and its peer's equivalent, as functions that give the call to time."""

    name: str
    ours: Prepare
    peer: str = ""  # the package's name, and after a space anything that describes the call
    theirs: Prepare | None = None

    @property
    def needs(self) -> str:
        return self.peer.partition(" ")[0]


class Inputs:
    """The documents, and models of them. `new` picks the eighth that inference is timed on."""

    def __init__(self, data: Dataset, n_topics: int, sweeps: int, folder: Path) -> None:
        self.data, self.counts, self.n_topics, self.sweeps = data, data.counts, n_topics, sweeps
        self.settings = Settings(n_topics, sweeps, available_cores())
        self.new = slice(0, max(1, data.counts.shape[0] // 8))
        self.folder = folder
        folder.mkdir()

    def path(self, name: str) -> str:
        return str(self.folder / name)

    @cached_property
    def vocabulary(self) -> list[str]:
        """Column numbers spelled in letters, which every tokeniser keeps."""
        return [f"qu{str(word).translate(LETTERS)}" for word in range(self.counts.shape[1])]

    @cached_property
    def words(self) -> list[list[str]]:
        rng, spellings = np.random.default_rng(0), np.array(self.vocabulary, object)
        return [spellings[rng.permutation(ids)].tolist() for ids in self.data.documents()]

    @cached_property
    def texts(self) -> list[str]:
        return [" ".join(words) for words in self.words]

    @cached_property
    def corpus(self) -> Corpus:
        """With word order, a tokeniser, and the matrix's word ids."""
        named = Corpus.from_matrix(self.counts, self.vocabulary)
        ordered = brisklda.LDA(1, 0).fit(named).align(self.words)
        return ordered.replace(tokenizer=Corpus.from_texts(self.texts[:1]).tokenizer)

    @cached_property
    def bags(self) -> list[list[tuple[int, int]]]:
        return [self.dictionary.doc2bow(words) for words in self.words]

    @cached_property
    def dictionary(self) -> Any:
        return self.gensim.id2word

    @cached_property
    def csv_file(self) -> str:
        with open(self.path("texts.csv"), "w", newline="") as file:
            csv.writer(file).writerows([("id", "text"), *enumerate(self.texts)])
        return file.name

    @cached_property
    def ldac_file(self) -> str:
        Path(self.path("counts.ldac")).write_text("\n".join(dtm2ldac(self.counts)) + "\n")
        Path(self.path("counts.ldac.vocab")).write_text("\n".join(self.vocabulary) + "\n")
        return self.path("counts.ldac")

    @cached_property
    def uci_file(self) -> str:
        cells = self.counts.tocoo()
        header = "\n".join(map(str, [*cells.shape, cells.nnz]))
        lines = np.column_stack([cells.row + 1, cells.col + 1, cells.data])
        np.savetxt(self.path("docword.txt"), lines, "%d", header=header, comments="")
        Path(self.path("docword.txt.vocab")).write_text("\n".join(self.vocabulary) + "\n")
        return self.path("docword.txt")

    def unfitted(self, **options: Any) -> brisklda.LDA:
        return brisklda_model(self.settings, **options)

    @cached_property
    def _model(self) -> brisklda.LDA:
        return self.unfitted().fit(self.corpus)

    @property
    def model(self) -> brisklda.LDA:
        """As `fit` leaves it: a sweep makes it forget the results that it had worked out."""
        return self._model.train(1)

    @property
    def used_model(self) -> brisklda.LDA:
        """As a program that serves single documents has it."""
        self._model.transform(self.texts[:1])
        return self._model

    @cached_property
    def model_file(self) -> str:
        self.model.save(self.path("model.blda"))
        return self.path("model.blda")

    # The peers' models. All but tomotopy's have brisklda's topics, so that none needs training.

    @cached_property
    def gensim(self) -> Any:
        return to_gensim(self.model, dtype=np.float32, eval_every=None)

    @cached_property
    def sklearn(self) -> Any:
        twin = sklearn_twin(self.model, self.counts, self.settings)
        return twin.set_params(n_jobs=None)

    @cached_property
    def lda(self) -> Any:
        import lda

        twin = lda.LDA(self.n_topics)
        twin.components_ = self.model.topic_word_
        return twin

    @cached_property
    def tomotopy(self) -> Any:
        model = tomotopy_model(self.data, self.settings)
        model.train(self.sweeps, workers=self.settings.threads)
        return model

    @cached_property
    def tomotopy_file(self) -> str:
        self.tomotopy.save(self.path("model.tomotopy"))
        return self.path("model.tomotopy")

    @cached_property
    def numerals(self) -> list[list[str]]:
        """The documents in the spelling of tomotopy's model."""
        return list(self.data.texts())

    # The adapters' models

    @cached_property
    def as_gensim(self) -> Any:
        from brisklda.compat.gensim import LdaModel

        return LdaModel(self.bags, self.n_topics, self.dictionary, random_state=1)

    @cached_property
    def as_sklearn(self) -> Any:
        from brisklda.compat.sklearn import LatentDirichletAllocation

        return LatentDirichletAllocation(self.n_topics, random_state=1).fit(self.counts)

    @cached_property
    def as_lda(self) -> Any:
        from brisklda.compat.lda import LDA

        return LDA(self.n_topics, self.sweeps, random_state=1).fit(self.counts)
