"""From any readable file to a corpus on disk."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import Any

from brisklda.corpus.corpus import Corpus
from brisklda.corpus.file_reader import is_corpus_file
from brisklda.corpus.file_writer import write_corpus
from brisklda.corpus.reading import lexicon_of, read_contents
from brisklda.corpus.spool import Spool
from brisklda.formats.atomic import atomic_write


def prepare(
    path: str | os.PathLike[str], out: str | os.PathLike[str], *, model: Any = None, **options: Any
) -> Corpus:
    """Stream a file into a corpus on disk, in memory that the vocabulary bounds, and map it.

    The result is that of ``Corpus.read(path, **options).save(out)``. Temporary files lie beside
    `out`, which is replaced only once the new corpus is whole.

    Parameters
    ----------
    path, model, **options
        As in `Corpus.read`.
    out : str or path
        The ``.bldc`` file to write.
    """
    if os.path.exists(out) and os.path.samefile(path, out):
        raise ValueError(f"{out} is the input; choose another file for the corpus")
    lexicon = lexicon_of(model)
    # Entering first refuses a bad `out` before the long read.
    with atomic_write(out) as temporary, tempfile.TemporaryFile(dir=temporary.parent) as file:
        spool = Spool(file, temporary.parent)
        if is_corpus_file(path):
            contents = Corpus.read(path, **options).contents()
            if lexicon is not None:
                contents = contents._replace(stream=lexicon.adopt_stream(contents.stream, spool))
        else:
            contents = read_contents(Path(path), lexicon, options, spool)
        write_corpus(temporary, *contents)
    return Corpus.read(out)
