"""The methods of `LDA` that describe and judge its topics."""

from __future__ import annotations

from typing import Any

import numpy as np

from brisklda import checks
from brisklda.evaluation import coherence, diagnostics, documents, perplexity, ranking
from brisklda.results import Results


class Judging(Results):
    """None of these changes the model."""

    def top_words(
        self, n: int = 10, by: str = "probability", weight: float | None = None
    ) -> list[list[str]]:
        """The best words of each topic, best first. Ties keep the vocabulary's order.

        Parameters
        ----------
        n : int
        by : "probability", "relevance" or "frex"
            The last two favour words that other topics do not use.
        weight : float from 0 to 1, optional
            For relevance, the weight of probability against lift: 0.6 by default.
            For FREX, the weight of exclusivity against frequency: 0.5 by default.

        Examples
        --------
        >>> from brisklda import LDA
        >>> LDA(1, n_iter=1).fit([["tea", "milk", "milk", "jam"]]).top_words(2)
        [['milk', 'tea']]
        """
        with self.reading() as fitted:
            return ranking.top_words(fitted, n, by, weight)

    def top_documents(self, topic: int, n: int = 10) -> list[int]:
        """The row numbers of the training documents with the most of a topic, best first.

        Ties keep the corpus's order, and empty documents come last.

        Examples
        --------
        >>> from brisklda import LDA
        >>> LDA(1, n_iter=1).fit([[], ["tea"], ["jam"]]).top_documents(0)
        [1, 2, 0]
        """
        with self.reading() as fitted:
            topic = checks.whole_number(topic, "topic", 0, fitted.n_topics - 1)
            return documents.top_document_ids(fitted, n, topic)[0][0].tolist()

    def perplexity(self, data: Any) -> float:
        """Held-out perplexity by document completion. Lower is better.

        Each document is dealt into two random halves, and each half is scored with the topic
        proportions of the other. Words unseen in training are left out.

        Examples
        --------
        >>> from brisklda import LDA
        >>> model = LDA(1, n_iter=1).fit([["heads", "tails"]])
        >>> round(model.perplexity([["heads", "heads", "edge"]]), 6)
        2.0
        """
        with self.reading() as fitted:
            return perplexity.perplexity(fitted, fitted.lexicon.align(data))

    def coherence(
        self, data: Any = None, measure: str = "c_npmi", n: int = 10, *, window: int | None = None
    ) -> np.ndarray:
        """How much each topic's likeliest words occur together, (K,). Higher is better.

        Parameters
        ----------
        data : Corpus, texts, lists of words, or a matrix of counts, optional
            The documents to count in. By default, those of training.
        measure : "c_npmi", "c_uci", "c_v" or "u_mass"
        n : int
            The words of each topic to compare.
        window : int, optional
            Tokens in the sliding window: by default 10, but 110 for c_v and the whole document for
            u_mass. Counts have no word order, so there the document is always the window.

        Examples
        --------
        >>> from brisklda import LDA
        >>> model = LDA(1, n_iter=1).fit([["salt", "pepper"], ["salt", "pepper"], ["jam"]])
        >>> model.coherence(n=2).round(6).tolist()
        [1.0]
        """
        with self.reading() as fitted:
            return coherence.coherence(fitted, data, measure, n, window)

    def diagnostics(self, n: int = 10) -> np.ndarray:
        """A record for each topic, which ``pandas.DataFrame`` turns into a table.

        Returns
        -------
        structured array
            ``topic``; its ``tokens`` and their ``share`` of all; the ``exclusivity`` of its `n`
            likeliest words, up to 1; its ``document_entropy``, which is low if few documents hold
            it, and NaN in a model for inference only; and its ``corpus_distance``, which is low if
            it resembles the whole corpus.

        Examples
        --------
        >>> from brisklda import LDA
        >>> LDA(1, n_iter=1).fit([["tea", "milk"], ["jam"]]).diagnostics()["tokens"].tolist()
        [3]
        """
        with self.reading() as fitted:
            return diagnostics.diagnostics(fitted, n)
