"""Documents as word ids, and the ways to get there."""

from brisklda.corpus.corpus import Corpus
from brisklda.corpus.inputs import as_corpus
from brisklda.corpus.lexicon import Lexicon
from brisklda.corpus.preparing import prepare
from brisklda.corpus.summary import Summary

__all__ = ["Corpus", "Lexicon", "Summary", "as_corpus", "prepare"]
