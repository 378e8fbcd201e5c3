"""Parallel work through any :class:`concurrent.futures.Executor`."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

T = TypeVar("T")
R = TypeVar("R")


def available_threads() -> int:
    """The processors that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def generator(seed: int, *piece: int) -> np.random.Generator:
    """The generator of one piece of work, named by integers, so that no result depends on the workers."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=piece))


@dataclass(frozen=True)
class Workers:
    """Where work runs: on ``executor`` if there is one, or else on ``threads`` threads (0 for all)."""

    threads: int = 0
    executor: Executor | None = None

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Results in the order of ``items``, which are drawn only a few ahead, so they may be large.

        Leaving the loop drops the work not yet started. For an executor in other processes, ``function``
        and the items must pickle, so report progress where the results are consumed.
        """
        threads = self.threads or available_threads()
        if self.executor is not None:
            yield from _map_ahead(self.executor, function, items, 4 * threads)
        elif threads == 1:
            yield from map(function, items)
        else:
            with ThreadPoolExecutor(threads) as pool:
                yield from _map_ahead(pool, function, items, 2 * threads)


def _map_ahead(executor: Executor, function: Callable[[T], R], items: Iterable[T], ahead: int) -> Iterator[R]:
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
