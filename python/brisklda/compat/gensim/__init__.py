"""Stand-ins for gensim's LdaModel and LdaMulticore, and for the LdaMallet of gensim 3."""

from brisklda.optional import need

need("gensim", "gensim")

from brisklda.compat.gensim.ldamallet import LdaMallet, malletmodel2ldamodel  # noqa: E402
from brisklda.compat.gensim.ldamodel import LdaModel, LdaMulticore  # noqa: E402

__all__ = ["LdaMallet", "LdaModel", "LdaMulticore", "malletmodel2ldamodel"]
