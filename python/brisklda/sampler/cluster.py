"""The processes that share one chain: this one alone, or the ranks of an MPI communicator."""

from __future__ import annotations

import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

Changes = tuple[np.ndarray, np.ndarray, np.ndarray]
Describe = Callable[[BaseException], str]


def _described(error: BaseException) -> str:
    return "".join(traceback.format_exception_only(error)).strip()


class Cluster:
    """One process. Every process of a larger cluster makes the same calls in the same order."""

    number = 0
    size = 1
    exchange: Callable[[np.ndarray, np.ndarray, np.ndarray], Changes] | None = None

    def join(self, rows: np.ndarray) -> np.ndarray:
        """Every process's rows, end to end."""
        return rows

    def add_up(self, values: np.ndarray) -> np.ndarray:
        """The sum over the processes, on the first one."""
        return values

    def agree[T](self, value: T) -> T:
        """The first process's value."""
        return value

    @contextmanager
    def together(self, describe: Describe = _described) -> Iterator[None]:
        """Work in which an error on one process must not leave the others waiting."""
        yield


class MpiCluster(Cluster):
    """The ranks of an mpi4py communicator."""

    _watched = False  # by an outer `together`, whose callers tidy up and reword an error first

    def __init__(self, comm: Any) -> None:
        self.comm = comm
        self.number, self.size = comm.Get_rank(), comm.Get_size()
        self.exchange = self._exchange

    def _exchange(self, words: np.ndarray, slots: np.ndarray, shift: np.ndarray) -> Changes:
        total = np.empty_like(shift)
        self.comm.Allreduce(shift, total)
        return self.join(words), self.join(slots), total

    def join(self, rows: np.ndarray) -> np.ndarray:
        sizes = np.empty(self.size, np.int64)
        self.comm.Allgather(np.array([rows.size], np.int64), sizes)
        joined = np.empty(sizes.sum(), rows.dtype)
        self.comm.Allgatherv(rows, [joined, sizes.tolist()])
        return joined.reshape(-1, *rows.shape[1:])

    def add_up(self, values: np.ndarray) -> np.ndarray:
        total = np.empty_like(values)
        self.comm.Reduce(values, total)
        return total

    def agree[T](self, value: T) -> T:
        return self.comm.bcast(value)

    @contextmanager
    def together(self, describe: Describe = _described) -> Iterator[None]:
        if self.size == 1 or MpiCluster._watched:
            yield
            return
        MpiCluster._watched = True
        try:
            yield
        except BaseException as error:
            time.sleep(5 if self.number else 0)  # an error that all ranks meet is told once
            message = f"brisklda: error on rank {self.number}: {describe(error)}"
            print(message, file=sys.stderr, flush=True)
            time.sleep(0.5)  # on an abort, mpiexec drops what it has not passed on yet
            self.comm.Abort(1)
            os._exit(1)  # Abort may return before the launcher ends this process
        finally:
            MpiCluster._watched = False


def cluster_of(comm: Any) -> Cluster:
    """The cluster for a communicator, or for None."""
    if comm is None:
        return Cluster()
    if not hasattr(comm, "Allgatherv"):
        raise TypeError(f"comm must be an mpi4py communicator, not {comm!r:.60}")
    return MpiCluster(comm)
