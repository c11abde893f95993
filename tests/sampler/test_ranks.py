"""Real MPI ranks give the model that one process gives."""

import subprocess
import sys

import numpy as np
import pytest

from brisklda import LDA, Corpus, load
from chains import took_the_fast_path, zipf_corpus
from launchers import MPIEXEC, needs_mpi

pytestmark = needs_mpi

SETTINGS = {
    "lanes": {"n_topics": 12},
    "rows": {"n_topics": 150},
    "dense and sparse": {"n_topics": 600},
    "seeded": {"n_topics": 12, "seed_words": {"first": ["w3", "w10"]}},
}
PROGRAM = f"""
import sys
from mpi4py.MPI import COMM_WORLD
from brisklda import LDA, Corpus

for name, settings in {SETTINGS}.items():
    model = LDA(n_iter=55, random_state=3, **settings)
    model.fit(Corpus.read(sys.argv[1]), comm=COMM_WORLD).train(5)
    if COMM_WORLD.rank == 0:
        model.save(name)
"""


@pytest.mark.parametrize("n_ranks", [1, 2, 3])
def test_ranks_change_no_bit(n_ranks, tmp_path):
    numbered, path = zipf_corpus(700), tmp_path / "corpus.bldc"
    Corpus(numbered.tokens, numbered.offsets, [f"w{i}" for i in range(2000)]).save(path)
    command = [MPIEXEC, "-n", str(n_ranks), sys.executable, "-c", PROGRAM, path]
    subprocess.run(command, check=True, timeout=300, cwd=tmp_path)
    for name, settings in SETTINGS.items():
        alone = LDA(n_iter=60, random_state=3, **settings).fit(Corpus.read(path))
        together = load(tmp_path / name)
        assert took_the_fast_path(alone)
        for result in "assignments_", "topic_word_counts_", "alpha_", "eta_", "trace_":
            np.testing.assert_array_equal(getattr(together, result), getattr(alone, result))
