"""Finding mpiexec, which PyPI's mpich puts beside the interpreter."""

import os
import shutil
import sys
from importlib.util import find_spec

import pytest

MPIEXEC = shutil.which(
    "mpiexec", path=os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
)
needs_mpi = pytest.mark.skipif(not (MPIEXEC and find_spec("mpi4py")), reason="there is no MPI")
