"""What a command tells its user, on standard error."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass

EXPECTED_ERRORS = ValueError, TypeError, OSError, ImportError, MemoryError

# The library's messages name its arguments. Here the same things are options.
_OPTIONS = {
    "n_topics": "--topics",
    "n_iter": "--iterations",
    "n_threads": "--threads",
    "random_state": "--seed",
    "seed_words": "--seed-words",
    "text_column": "--text-column",
    "id_column": "--id-column",
    "extra_stop_words": "--stop-words",
    "min_df": "--min-df",
    "max_df": "--max-df",
    "max_words": "--max-words",
}
_NAME = re.compile(rf"(?<![\w'\"/.])({'|'.join(_OPTIONS)})(?![\w'\"/]|\.\w)")
# Advice that only Python could follow, and what to do here.
_ADVICE = {
    r"choose the language \"zh\"; .*": "add --language zh; in other languages, put spaces in first",
    r"pass a list of words for each document, .*": "give it a file of counts, or a prepared corpus",
    r"pass a matrix of (\S+) columns, .*": r"give it \1 columns, or fit with --vocabulary",
    r"use Corpus\.from_matrix\(X, vocabulary\)": "add --vocabulary",
    r"use transform or update, or load": "use infer, or name",
    r"set (sheet|encoding|vocabulary) to": r"set --\1 to",
    r"has other words$": "has other words; give the --text-column and --sheet that fit had",
    r"a scratch folder": "--scratch FOLDER",
}


def in_options(message: object) -> str:
    """A message of the library in the words of the command line."""
    text = str(message)
    for advice, here in _ADVICE.items():
        text = re.sub(advice, here, text)
    text = _NAME.sub(lambda match: _OPTIONS[match[1]], text)
    return text.replace("stop_words=None", "--keep-stop-words")


def one_line(error: BaseException) -> str:
    """An error's cause, with no traceback."""
    if isinstance(error, KeyboardInterrupt):
        return f"interrupted{error}"
    if isinstance(error, OSError) and error.filename and error.strerror:
        return printable(f"{error.filename}: {error.strerror}")
    fallback = "out of memory" if isinstance(error, MemoryError) else type(error).__name__
    return printable(" ".join(in_options(error).split()) or fallback)


def printable(text: str) -> str:
    """Control characters in users' text are spelled out, so that no terminal obeys them."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


@dataclass
class Console:
    """`quiet` leaves only warnings; `silent` is for the ranks of a cluster that do not speak."""

    quiet: bool = False
    silent: bool = False

    def say(self, message: object) -> None:
        """Report progress."""
        if not (self.quiet or self.silent):
            print(printable(in_options(message)), file=sys.stderr, flush=True)

    def warn(self, message: object) -> None:
        """Report something that the user should look at."""
        if not self.silent:
            print(f"brisklda: warning: {printable(in_options(message))}", file=sys.stderr)
