"""Figures for matplotlib."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from brisklda.checks import whole_number
from brisklda.fitted import Fitted
from brisklda.optional import need
from brisklda.report import summary

DEFAULT_PANELS = 20
MAX_PANELS = 200
_COLUMNS = 5
_BLUE = "#1f63b5"


def top_words(
    fitted: Fitted, topics: Iterable[int] | int | None, n: int, by: str, weight: float | None
) -> Any:
    """A panel of bars for each topic; by default, for the largest."""
    pyplot = need("matplotlib.pyplot", "plot")
    if topics is None:
        topics = summary.by_size(fitted)[:DEFAULT_PANELS]
    given = topics if isinstance(topics, Iterable) else [topics]
    numbers = [whole_number(topic, "topic", 0, fitted.n_topics - 1) for topic in given]
    whole_number(len(numbers), "the number of topics to plot", 1, MAX_PANELS)
    records = summary.records(fitted, n, by, weight)
    columns = min(_COLUMNS, len(numbers))
    rows = -(-len(numbers) // columns)
    figure = pyplot.figure(figsize=(2.7 * columns, (0.8 + 0.2 * n) * rows), layout="constrained")
    for panel, topic in enumerate(numbers, 1):
        name, share, words = (records[topic][key] for key in ("name", "share", "words"))
        title = f"Topic {topic}{f': {name}' if name else ''} ({share:.1%})"
        # Users' words are never read as mathematics or TeX.
        style = {"parse_math": False, "usetex": False, "family": _families(title + "".join(words))}
        ids = np.array([fitted.lexicon.index[word] for word in words], np.intp)
        phi = fitted.phi(topic, ids, fitted.counts[ids, topic].toarray()[:, 0])
        axes = figure.add_subplot(rows, columns, panel)
        axes.barh(range(len(words)), phi, color=_BLUE)
        axes.set_yticks(range(len(words)), words, **style)
        axes.set_title(title, loc="left", fontsize="medium", **style)
        axes.invert_yaxis()
        axes.locator_params(axis="x", nbins=3)
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("probability in the topic", fontsize="medium")
    return _once(pyplot, figure)


def trace(fitted: Fitted, axes: Any) -> Any:
    """The log likelihood by sweep; per token, if the model still has its documents."""
    pyplot, corpus = need("matplotlib.pyplot", "plot"), fitted.source.corpus
    own = axes is None
    if own:
        axes = pyplot.figure(figsize=(6, 3.2), layout="constrained").add_subplot()
    sweeps, values = np.reshape(fitted.priors.trace, (-1, 4)).T[:2]
    axes.plot(sweeps, values / (1 if corpus is None else corpus.n_tokens), marker=".", markersize=3)
    axes.set(xlabel="sweep", ylabel="log likelihood" + " per token" * (corpus is not None))
    axes.grid(alpha=0.3)
    return _once(pyplot, axes.figure) if own else axes.figure


def _once(pyplot: Any, figure: Any) -> Any:
    """A notebook shows a returned figure, and would show it again if pyplot still held it."""
    if "inline" in pyplot.get_backend():
        pyplot.close(figure)
    return figure


def _families(text: str) -> list[str]:
    """The user's fonts, then installed ones for the characters they lack, such as Chinese."""
    from matplotlib import font_manager, rcParams

    families = list(rcParams["font.family"])
    missing = {ord(character) for character in text if character.isprintable()}
    first = font_manager.findfont(font_manager.FontProperties())
    missing -= font_manager.get_font(first).get_charmap().keys()
    fonts = [font for font in font_manager.fontManager.ttflist if font.weight == 400]
    for font in sorted(fonts, key=lambda font: ("Sans" not in font.name, font.name)):
        if missing and not font.name.startswith("Last"):
            has = missing & font_manager.get_font(font.fname).get_charmap().keys()
            families += [font.name] if has else []
            missing -= has
    return families
