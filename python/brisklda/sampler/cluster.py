"""The processes that share one chain: this one alone, or the ranks of an MPI communicator."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")
Changes = tuple[np.ndarray, np.ndarray, np.ndarray]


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

    def agree(self, value: T) -> T:
        """The first process's value."""
        return value

    @contextmanager
    def together(self) -> Iterator[None]:
        """Work in which an error on one process must not leave the others waiting."""
        yield


class MpiCluster(Cluster):
    """The ranks of an mpi4py communicator."""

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

    def agree(self, value: T) -> T:
        return self.comm.bcast(value)

    @contextmanager
    def together(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            if self.size == 1:
                raise
            message = "".join(traceback.format_exception_only(error)).strip()
            print(f"brisklda: rank {self.number}: {message}", file=sys.stderr, flush=True)
            self.comm.Abort(1)
            raise


def cluster_of(comm: Any) -> Cluster:
    """The cluster for a communicator, or for None."""
    if comm is None:
        return Cluster()
    if not hasattr(comm, "Allgatherv"):
        raise TypeError(f"comm must be an mpi4py communicator, not {comm!r:.60}")
    return MpiCluster(comm)
