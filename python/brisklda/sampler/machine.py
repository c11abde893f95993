"""Where a chain runs. Nothing here changes the model that it gives."""

from __future__ import annotations

import os
import tempfile
from dataclasses import dataclass, field

import numpy as np

from brisklda import _core
from brisklda.checks import whole_number
from brisklda.resources import available_cores
from brisklda.sampler.cluster import Cluster


def usable_threads(n_threads: int | None) -> int:
    """The threads asked for, but no more than there are cores to run them."""
    if n_threads is None or n_threads == -1:
        return min(available_cores(), _core.thread_limit())
    return min(available_cores(), whole_number(n_threads, "n_threads", 1))


@dataclass(frozen=True)
class Machine:
    """The threads, the other processes, and the folder for arrays that should stay on disk."""

    n_threads: int | None = None
    scratch: str | os.PathLike[str] | None = None
    cluster: Cluster = field(default_factory=Cluster)

    def array(self, length: int, dtype: type) -> np.ndarray:
        """An array with an entry for each token, in memory or in a file that has no name."""
        if self.scratch is None or not length:
            return np.zeros(length, dtype)
        if not os.path.isdir(self.scratch):
            raise NotADirectoryError(f"scratch must be a folder, and {self.scratch} is not one")
        with tempfile.TemporaryFile(dir=self.scratch) as file:
            # Claiming the space now makes a full disk an error, rather than a crash later.
            if hasattr(os, "posix_fallocate"):
                os.posix_fallocate(file.fileno(), 0, length * np.dtype(dtype).itemsize)
            return np.asarray(np.memmap(file, dtype, "r+", shape=length))
