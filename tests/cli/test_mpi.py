import os
import subprocess
import sys
from pathlib import Path

import pytest

from launchers import MPIEXEC, needs_mpi

pytestmark = needs_mpi

FIT = "fit answers.csv --topics 3 --iterations 120"

# The command, after a fault has been planted.
FAULTY = """
import os, sys
from mpi4py import MPI
from brisklda import LDA, Corpus, cli
from brisklda.storage.checkpoint import Checkpoint

rank = MPI.COMM_WORLD.rank

def fail(*args, **options):
    raise OSError("the disk is gone")

class SlowToAbort(MPI.Intracomm):
    def Abort(self, status):
        pass  # MPICH's may return before the launcher has killed anyone

def save_and_die(self, fitted):
    if fitted.source.position[0] == 10:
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
    done = mpiexec(3, f"{FIT} --scratch .")
    assert done.returncode == 0, done.stderr
    assert " 10/120" in done.stderr and " 0/120" not in done.stderr
    assert done.stdout == alone.out and done.stderr.count("1,200 documents") == 1
    assert files_in("results") == files_in("alone")


def test_ranks_choose_k_and_fit_a_corpus_too_small_to_share_as_one_process_does(answers, run):
    Path("few.txt").write_text("".join(f"{row[2]}\n" for row in answers[5:35]), "utf-8")
    line = "fit few.txt --topics auto --iterations 10"
    run(f"{line} --out alone")
    assert mpiexec(2, line).returncode == 0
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


def test_another_runs_checkpoint_is_refused_once_and_the_results_stay(answers, run):
    run(FIT)
    earlier = files_in("results")
    done = mpiexec(2, f"{FIT} --topics 4 --resume")
    assert done.returncode != 0 and done.stderr.count("differs in: --topics") == 1
    assert files_in("results") == earlier


@pytest.mark.parametrize("fault", [None, "MPI.COMM_WORLD = SlowToAbort(MPI.COMM_WORLD)"])
def test_an_error_that_every_rank_would_meet_is_told_once(answers, fault):
    done = mpiexec(2, f"{FIT} --by age", fault)
    assert done.returncode != 0 and done.stderr.count("no column 'age'") == 1
