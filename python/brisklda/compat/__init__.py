"""Stand-ins for lda, scikit-learn and gensim, and exchange with MALLET, pyLDAvis and gensim."""

from brisklda.compat.convert import to_gensim, to_pyldavis

__all__ = ["to_gensim", "to_pyldavis"]
