"""Keeping a model from being read in one thread while another changes it."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Guard:
    """Many readers or one writer. A clash raises, rather than waits."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._readers: set[object] = set()
        self._writer: tuple[int] | None = None  # its thread, in a tuple that marks the one call

    @contextmanager
    def reading(self) -> Iterator[None]:
        """The writer's own thread may read: that is a callback, and the sampler is at rest."""
        ticket = object()
        try:
            with self._lock:
                if self._writer not in (None, (threading.get_ident(),)):
                    raise RuntimeError("the model is being trained in another thread")
                self._readers.add(ticket)
            yield
        finally:
            self._readers.discard(ticket)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Sole use of the model."""
        ticket = (threading.get_ident(),)
        try:
            with self._lock:
                if self._readers or self._writer:
                    raise RuntimeError("the model cannot be changed while it is in use")
                self._writer = ticket
            yield
        finally:
            if self._writer is ticket:
                self._writer = None
