"""The methods of `LDA` that show it: the report, plots and the notebook view."""

from __future__ import annotations

from brisklda.results import Results


class Presenting(Results):
    pass
