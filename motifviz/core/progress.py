"""Progress and cancelling of long work."""

import threading
from collections.abc import Callable
from typing import Any


class Cancelled(Exception):
    """The work was stopped on request."""


class Progress:
    """How far some work has come, shared between the threads that do it and those that watch it.

    Parameters
    ----------
    listener
        Called with this object after each change, on a working thread.
    """

    def __init__(self, listener: "Callable[[Progress], None] | None" = None) -> None:
        self.stage = ""
        self.done = 0.0
        self.total = 0.0
        self.preview: Any = None
        """The best result so far, where the work has one to show."""
        self.cancelled = False
        self._listener = listener or (lambda progress: None)
        self._lock = threading.Lock()

    @property
    def fraction(self) -> float:
        """The finished share of the current stage, from 0 to 1."""
        return min(self.done / self.total, 1.0) if self.total else 0.0

    def start(self, stage: str, total: float) -> None:
        """Begin a stage of ``total`` units of work."""
        with self._lock:
            self.stage, self.done, self.total = stage, 0.0, total
            self._listener(self)

    def advance(self, amount: float = 1, *, preview: Any = None) -> None:
        """Count finished work, and offer a ``preview`` of the result."""
        with self._lock:
            self.done += amount
            if preview is not None:
                self.preview = preview
            self._listener(self)

    def cancel(self) -> None:
        """Ask the work to stop. Kernels return to Python between chunks to notice."""
        self.cancelled = True

    def check(self) -> None:
        """Raise :class:`Cancelled` if :meth:`cancel` was called."""
        if self.cancelled:
            raise Cancelled
