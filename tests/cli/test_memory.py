import tracemalloc

import numpy as np
import pytest

from brisklda import Corpus
from brisklda.corpus.stream import CHUNK_TOKENS

pytestmark = pytest.mark.memory

LINES = [
    "fit corpus.bldc --topics {topics} --iterations 0",
    "infer results other.bldc --iterations 1 --out new.csv",
    "report results corpus.bldc",
    "export results",
]


@pytest.fixture
def peaks(run, tmp_path, monkeypatch):
    """The most that Python and NumPy hold during each of `LINES`. Mapped files do not count."""
    monkeypatch.chdir(tmp_path)

    def measure(n_documents, length, topics):
        tokens = np.random.default_rng(0).integers(50, size=n_documents * length, dtype=np.int32)
        offsets, words = length * np.arange(n_documents + 1), [f"w{w}" for w in range(50)]
        halves = {"half": np.arange(n_documents) % 2}
        Corpus(tokens, offsets, words, metadata=halves).save("corpus.bldc")
        Corpus(tokens, offsets, words[::-1]).save("other.bldc")
        found = []
        for line in LINES:
            tracemalloc.start()
            try:
                run(f"{line.format(topics=topics)} --scratch . --force")
                found.append(tracemalloc.get_traced_memory()[1])
            finally:
                tracemalloc.stop()
        return np.array(found)

    return measure


def test_with_scratch_no_command_needs_memory_for_each_token(peaks):
    few, many = peaks(256, CHUNK_TOKENS // 128, 2), peaks(1024, CHUNK_TOKENS // 128, 2)
    assert (many - few < 6 * CHUNK_TOKENS).all()  # a byte for each further token


def test_no_command_needs_an_array_of_documents_by_topics(peaks, monkeypatch):
    monkeypatch.setattr("brisklda.fitted.CHUNK_CELLS", 10_000)
    few, many = peaks(5000, 1, 200), peaks(10_000, 1, 200)  # enough to fill the report's excerpts
    assert (many - few < 2 * 5000 * 200).all()  # two bytes for each further cell
