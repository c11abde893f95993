"""The tokeniser that a corpus and its model share."""

from __future__ import annotations

import copy
import struct
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import compress, pairwise, repeat
from operator import and_
from typing import Any

from brisklda.text.memo import Memo
from brisklda.text.phrases import JOINER, PhraseJoiner, adjacent, find_phrases
from brisklda.text.pieces import encode_pieces
from brisklda.text.stop_words import built_in_stop_words, language_code
from brisklda.text.words import Span, ascii_table, find_words, fold, is_noise, words_and_gaps

Split = Callable[[str], Iterable[str]]
Encode = Callable[[Iterable[str]], Iterator[bytes]]

_pack = struct.Struct("i").pack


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
        return self._kept(*self._words_and_gaps(text))

    def spans(self, text: str) -> list[Span]:
        """The same words as ``(start, end, word)``, with ``text[start:end]`` their raw form.

        A word that a custom tokeniser changed beyond recognition gets an empty span.
        """
        spans = list(self._words(text))
        if self.phrases:
            words = [span[2] for span in spans]
            gaps = ["" if self.custom else text[a[1] : b[0]] for a, b in pairwise(spans)]
            spans = self._joiner.join(
                spans, words, gaps, lambda parts, word: (parts[0][0], parts[-1][1], word)
            )
        return [span for span in spans if self._keeps(span[2])]

    def refine(self, words: Iterable[str]) -> list[str]:
        """Join phrases and drop stop words in the output of the custom tokeniser."""
        words = list(words)
        return self._kept(words, [""] * (len(words) - 1))

    def encoder(self, word_id: Callable[[str], int]) -> Encode:
        """A fast function from texts to the ids of each one's words, as packed 32-bit integers."""

        def encode(text: str) -> bytes:
            return array("i", map(word_id, self(text))).tobytes()

        if self.custom or self.phrases:
            return partial(map, encode)

        dropped = self.stop_words | self.too_common

        def encode_piece(piece: bytes) -> bytes:
            if len(piece) > 1 and piece.isalnum() and piece.islower():  # Folded ASCII, as most are.
                word = piece.decode()
                return b"" if word in dropped else _pack(word_id(word))
            return b"" if piece.isdigit() else encode(piece.decode(errors="replace"))

        table, lookup = ascii_table(self.language), Memo(encode_piece).__getitem__
        return lambda texts: encode_pieces(
            (text.encode(errors="replace").translate(table) for text in texts), lookup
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

    def __getstate__(self) -> dict[str, Any]:
        """A copy may get other stop words, so it does not inherit the remembered answers."""
        return {name: value for name, value in vars(self).items() if name != "_keeps"}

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
        self._joiner = PhraseJoiner(self.phrases)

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

    @cached_property
    def _keeps(self) -> Callable[[str], bool]:
        return Memo(self._stays).__getitem__

    def _stays(self, word: str) -> bool:
        if word in self.too_common:
            return False
        if self.custom:
            return bool(word.strip()) and fold(word, self.language) not in self.stop_words
        return word not in self.stop_words and not is_noise(word)

    def _kept(self, words: list[str], gaps: list[str]) -> list[str]:
        if self.phrases:
            words = self._joiner.join(words, words, gaps, lambda _, word: word)
        return list(filter(self._keeps, words))

    def _words_and_pairs(self, text: str) -> tuple[list[str], list[tuple[str, str]]]:
        """The kept words of a text, and the pairs of them that nothing separates."""
        words, gaps = self._words_and_gaps(text)
        kept = list(map(self._keeps, words))
        close = map(and_, map(and_, kept, kept[1:]), map(adjacent, gaps))
        return list(compress(words, kept)), list(compress(pairwise(words), close))

    def _words_and_gaps(self, text: str) -> tuple[list[str], list[str]]:
        if not self.custom:
            return words_and_gaps(text, self.language)
        words = self._custom(text)
        return words, [""] * (len(words) - 1)  # What separates them is the tokeniser's own affair.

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
            if all(map(isinstance, result, repeat(str))):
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
