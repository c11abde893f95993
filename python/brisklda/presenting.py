"""The methods of `LDA` that show it: the report, plots and the notebook view."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from brisklda.report import notebook, plots
from brisklda.results import Results


class Presenting(Results):
    """Topic numbers are everywhere the model's own."""

    def report(
        self,
        path: str | os.PathLike[str],
        data: Any = None,
        *,
        by: Any = None,
        title: str = "Topics",
    ) -> None:
        """Write one HTML page to explore the topics in, which needs no network.

        The page holds passages of each topic's most typical documents.

        Parameters
        ----------
        path : path
        data : Corpus, texts or path, optional
            The training documents again, for their raw texts and their columns.
        by : column name, list of names, or mapping from names to values, optional
            The columns to show topic shares by. By default, those of the corpus's metadata that
            make a few large groups; ``[]`` for none.
        title : str

        Examples
        --------
        >>> import tempfile
        >>> from brisklda import LDA
        >>> texts = ["cats purr and cats nap", "stocks rise and stocks fall"] * 5
        >>> model = LDA(2, random_state=0).fit(texts)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     model.report(f"{folder}/report.html", texts, by={"year": [2020, 2021] * 5})
        ...     os.listdir(folder)
        ['report.html']
        """
        from brisklda.report import page

        with self.reading() as fitted:
            page.write(fitted, path, data, by, title)

    def plot_top_words(
        self,
        topics: Iterable[int] | int | None = None,
        n: int = 10,
        by: str = "probability",
        weight: float | None = None,
    ) -> Any:
        """A matplotlib figure with the best words of these topics; by default, of the largest 20.

        `n`, `by` and `weight` are those of `top_words`.

        Examples
        --------
        >>> from brisklda import LDA
        >>> LDA(1, n_iter=1).fit([["tea", "jam"]]).plot_top_words().axes[0].get_title("left")
        'Topic 0 (100.0%)'
        """
        with self.reading() as fitted:
            return plots.top_words(fitted, topics, n, by, weight)

    def plot_trace(self, ax: Any = None) -> Any:
        """A matplotlib figure of the log likelihood by sweep, drawn on `ax` if that is given.

        Examples
        --------
        >>> from brisklda import LDA
        >>> LDA(1, n_iter=20).fit([["tea", "jam"]]).plot_trace().axes[0].get_ylabel()
        'log likelihood per token'
        """
        with self.reading() as fitted:
            return plots.trace(fitted, ax)

    def _repr_html_(self) -> str | None:
        if self._fitted is None:
            return None
        with self.reading() as fitted:
            return notebook.view(fitted)
