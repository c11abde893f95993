import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

MPIEXEC = shutil.which(
    "mpiexec", path=os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
)
pytestmark = pytest.mark.skipif(not (MPIEXEC and find_spec("mpi4py")), reason="there is no MPI")

FIT = "fit answers.csv --topics 3 --iterations 6"

# The command, after a fault has been planted.
FAULTY = """
import os, sys
from mpi4py import MPI
from brisklda import LDA, Corpus, cli
from brisklda.storage.checkpoint import Checkpoint

rank = MPI.COMM_WORLD.rank

def fail(*args, **options):
    raise OSError("the disk is gone")

def save_and_die(self, fitted):
    if fitted.source.position[0] == 4:
        self.save(fitted)
        MPI.COMM_WORLD.barrier()
        if rank == 1:
            os.kill(os.getpid(), 9)

{}
sys.exit(cli.main())
"""


def mpiexec(n_ranks, line=FIT, fault=None):
    program = ["-c", FAULTY.format(fault)] if fault else ["-m", "brisklda"]
    command = [MPIEXEC, "-n", str(n_ranks), sys.executable, *program, *line.split(), "--mpi"]
    return subprocess.run(command, capture_output=True, text=True, timeout=90)


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_after_a_killed_rank_other_ranks_resume_and_write_what_one_process_would(answers, run):
    alone = run(f"{FIT} --out alone")
    assert mpiexec(2, fault="Checkpoint.save_if_due = save_and_die").returncode != 0
    assert os.listdir("results") == ["checkpoint.blda"]
    done = mpiexec(3)
    assert done.returncode == 0, done.stderr
    assert " 4/6" in done.stderr and " 0/6" not in done.stderr
    assert done.stdout == alone.out and done.stderr.count("1,200 documents") == 1
    assert files_in("results") == files_in("alone")


@pytest.mark.parametrize(
    "fault",
    [
        "if rank == 1: Corpus.read = fail",
        "if rank == 1: Checkpoint.save_if_due = fail",
        "if rank == 0: LDA.report = fail",
    ],
)
def test_an_error_on_one_rank_ends_the_job_with_its_message(answers, fault):
    done = mpiexec(2, fault=fault)
    assert done.returncode != 0 and "the disk is gone" in done.stderr
    assert "Traceback" not in done.stderr and not os.path.exists("results/model.blda")


def test_an_error_that_every_rank_would_meet_is_told_once(answers):
    done = mpiexec(2, f"{FIT} --by age")
    assert done.returncode != 0 and done.stderr.count("no column 'age'") == 1
