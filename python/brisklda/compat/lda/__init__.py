"""A stand-in for lda 3.0: ``import brisklda.compat.lda as lda``."""

from brisklda.compat.lda import utils
from brisklda.compat.lda.model import LDA

__all__ = ["LDA", "utils"]
