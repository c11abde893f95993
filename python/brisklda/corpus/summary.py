"""What was read and what was filtered, for people to read."""

from __future__ import annotations

from dataclasses import dataclass


def plural(count: int, noun: str) -> str:
    """A count with its noun: ``1 word``, ``2,000 words``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@dataclass(frozen=True)
class Summary:
    """The size of a corpus, and one line in `notes` for each step that made it."""

    n_documents: int
    n_empty: int
    n_tokens: int
    n_words: int
    n_unknown: int
    notes: tuple[str, ...]

    def __str__(self) -> str:
        lines = list(self.notes)
        if self.n_unknown:
            lines.append(f"Skipped {plural(self.n_unknown, 'token')} that the model does not know.")
        empty = f" ({self.n_empty:,} empty)" if self.n_empty else ""
        lines.append(
            f"{plural(self.n_documents, 'document')}{empty}, {plural(self.n_tokens, 'token')}, "
            f"{plural(self.n_words, 'distinct word')}."
        )
        return "\n".join(lines)
