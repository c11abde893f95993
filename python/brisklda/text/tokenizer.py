"""The tokeniser that a corpus and its model share."""

from __future__ import annotations

import copy
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import compress, pairwise
from typing import Any

from brisklda.text.phrases import JOINER, PhraseJoiner, adjacent, find_phrases
from brisklda.text.stop_words import built_in_stop_words, language_code
from brisklda.text.words import Span, ascii_table, find_words, fold, is_noise

Split = Callable[[str], Iterable[str]]

_CACHED_PIECES = 1 << 18
_LONGEST_CACHED_PIECE = 32


class Tokenizer:
    """Turns a text into words: split, fold, join phrases, drop stop words.

    Parameters
    ----------
    language : str or None
        A code such as ``"en"`` or ``"zh"``. Chinese is segmented.
    stop_words : iterable of str, optional
        The words to drop; by default, the language's own.
    phrases : iterable of str
        Phrases to count as one word: ``"new york"`` becomes ``new_york``.
    split : callable, optional
        Takes a text and returns its words, in place of the built-in splitting and folding.

    Examples
    --------
    >>> Tokenizer(phrases=["New York"])("The cafés of New York don't close at 11.")
    ['cafés', 'new_york', 'close']
    """

    def __init__(
        self,
        language: str | None = "en",
        stop_words: Iterable[str] | None = None,
        phrases: Iterable[str] = (),
        split: Split | None = None,
    ) -> None:
        if split is not None and not callable(split):
            raise TypeError(f"tokenizer must be a function from a text to words, not {split!r}")
        self.language = language_code(language)
        self._split = split
        # The name outlives the function, which a saved model cannot hold.
        self.custom = None if split is None else getattr(split, "__name__", type(split).__name__)
        if stop_words is None:
            stop_words = built_in_stop_words(self.language)
        self.stop_words = frozenset(map(self._stop_word, stop_words))
        self.too_common: frozenset[str] = frozenset()
        self._set_phrases(tuple(span[2] for span in self._words(text)) for text in phrases)

    def __call__(self, text: str) -> list[str]:
        """The words of a text, in reading order."""
        return [span[2] for span in self.spans(text)]

    def spans(self, text: str) -> list[Span]:
        """The same words as ``(start, end, word)``, with ``text[start:end]`` their raw form.

        A word that a custom tokeniser changed beyond recognition gets an empty span.
        """
        return self._refine(text, list(self._words(text)))

    def refine(self, words: Iterable[str]) -> list[str]:
        """Join phrases and drop stop words in the output of the custom tokeniser."""
        return [span[2] for span in self._refine("", [(0, 0, word) for word in words])]

    def encoder(self, word_id: Callable[[str], int]) -> Callable[[str], bytes]:
        """A fast function from a text to the ids of its words, as packed 32-bit integers."""

        def encode(text: str) -> bytes:
            return array("i", map(word_id, self(text))).tobytes()

        if self.custom:
            return lambda text: array("i", map(word_id, self.refine(self._custom(text)))).tobytes()
        if self.phrases:
            return encode

        def encode_piece(piece: bytes) -> bytes:
            if piece.isalnum() and b"I" not in piece:  # Plain ASCII, and folded already.
                word = piece.decode()
                return array("i", [word_id(word)]).tobytes() if self._keeps(word) else b""
            return encode(piece.decode(errors="replace"))

        # Each distinct piece between spaces is tokenised once; the rest runs inside C.
        table, lookup = ascii_table(self.language), _PieceCache(encode_piece).__getitem__
        return lambda text: b"".join(
            map(lookup, text.encode(errors="replace").translate(table).split())
        )

    def with_phrases_of(self, texts: Iterable[str]) -> Tokenizer:
        """A copy that also joins the pairs of words that go together in these texts."""
        other = copy.copy(self)
        found = find_phrases(map(self._words_and_pairs, texts))
        other._set_phrases([*self.phrases, *found])
        return other

    def without(self, too_common: Iterable[str]) -> Tokenizer:
        """A copy that also drops exactly these words."""
        other = copy.copy(self)
        other.too_common = self.too_common.union(too_common)
        return other

    def settings(self) -> dict[str, Any]:
        """Everything but a custom function, as plain values for JSON."""
        return {
            "language": self.language,
            "stop_words": sorted(self.stop_words),
            "too_common": sorted(self.too_common),
            "phrases": [list(phrase) for phrase in self.phrases],
            "custom": self.custom,
        }

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Tokenizer:
        """The tokeniser that gave these `settings`."""
        try:
            tokenizer = cls(settings["language"], stop_words=())
            tokenizer.stop_words = frozenset(map(str, settings["stop_words"]))
            tokenizer.too_common = frozenset(map(str, settings["too_common"]))
            tokenizer.custom = settings["custom"]
            tokenizer._set_phrases(tuple(map(str, phrase)) for phrase in settings["phrases"])
        except (KeyError, TypeError) as error:
            raise ValueError(f"the tokeniser's settings are damaged: {error!r}") from None
        return tokenizer

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tokenizer) and self.settings() == other.settings()

    def __repr__(self) -> str:
        custom = f", split by {self.custom}" if self.custom else ""
        return (
            f"<Tokenizer: language {self.language}, {len(self.stop_words)} stop words, "
            f"{len(self.phrases)} phrases{custom}>"
        )

    def _set_phrases(self, phrases: Iterable[tuple[str, ...]]) -> None:
        self.phrases = tuple(sorted({phrase for phrase in phrases if len(phrase) > 1}))
        self._join = PhraseJoiner(self.phrases)

    def _stop_word(self, entry: str) -> str:
        """The word that a stop list's entry stands for: "Inc." is "inc"."""
        if not isinstance(entry, str):
            raise TypeError(f"stop words must be strings, not {entry!r}")
        word = fold(entry.strip(), self.language)
        if word.isalpha() or self.custom or self.language == "zh":
            return word
        parts = [span[2] for span in find_words(word, self.language)]
        if len(parts) == 2 and is_noise(parts[1]):  # "covid-19", "nation's"
            return parts[0]
        return JOINER.join(parts)

    def _keeps(self, word: str) -> bool:
        if word in self.too_common:
            return False
        if self.custom:
            return bool(word.strip()) and fold(word, self.language) not in self.stop_words
        return word not in self.stop_words and not is_noise(word)

    def _refine(self, text: str, spans: list[Span]) -> list[Span]:
        if self.phrases:
            # What separates a custom tokeniser's words is its own affair.
            spans = self._join("" if self.custom else text, spans)
        return [span for span in spans if self._keeps(span[2])]

    def _words_and_pairs(self, text: str) -> tuple[list[str], list[tuple[str, str]]]:
        """The kept words of a text, and the pairs of them that nothing separates."""
        spans = list(self._words(text))
        kept = [self._keeps(span[2]) for span in spans]
        gaps = "" if self.custom else text
        pairs = [
            (a[2], b[2])
            for (a, b), both in zip(pairwise(spans), pairwise(kept), strict=True)
            if all(both) and adjacent(gaps, a, b)
        ]
        return [span[2] for span in compress(spans, kept)], pairs

    def _words(self, text: str) -> Iterator[Span]:
        return _locate(self._custom(text), text) if self.custom else find_words(text, self.language)

    def _custom(self, text: str) -> list[str]:
        if self._split is None:
            raise ValueError(
                f"these texts need the custom tokeniser {self.custom!r}, which a saved file cannot "
                "hold; apply it yourself and pass lists of words: [tokenize(t) for t in texts]"
            )
        result = self._split(text) if text else []
        if isinstance(result, Iterable) and not isinstance(result, str):
            result = list(result)
            if all(isinstance(word, str) for word in result):
                return result
        raise TypeError(f"the tokenizer must return a list of strings, but gave {result!r:.80}")


def _locate(words: list[str], text: str) -> Iterator[Span]:
    """Find a custom tokeniser's words in the text, in order, each close behind the last."""
    lowered = text.replace("İ", "i").lower()
    position = 0
    for word in words:
        start = lowered.find(word.lower(), position, position + len(word) + 200)
        if start < 0:
            yield position, position, word
        else:
            position = start + len(word)
            yield start, position, word


class _PieceCache(dict[bytes, bytes]):
    """Remembers a function's results for short pieces of text, up to a fixed number."""

    def __init__(self, compute: Callable[[bytes], bytes]) -> None:
        self._compute = compute

    def __missing__(self, piece: bytes) -> bytes:
        result = self._compute(piece)
        if len(piece) <= _LONGEST_CACHED_PIECE:
            if len(self) >= _CACHED_PIECES:
                self.clear()
            self[piece] = result
        return result
