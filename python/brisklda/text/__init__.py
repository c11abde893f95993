"""From raw text to words."""

from brisklda.text.tokenizer import Span, Tokenizer

__all__ = ["Span", "Tokenizer"]
