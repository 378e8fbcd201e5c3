"""False discovery rates."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from motifviz.core.information import Floats


def qvalues(ascending: Floats, tests: float) -> Floats:
    """Benjamini and Hochberg's q-values for the smallest p-values of ``tests`` tests.

    The p-values that are not listed could only lower these, so they are safe.

    >>> qvalues(np.array([0.001, 0.004, 0.005]), 10).round(4).tolist()
    [0.01, 0.0167, 0.0167]
    """
    return np.minimum(_step_up(ascending, tests, np.multiply), 1.0)


def log10_qvalues(log10_pvalues: ArrayLike) -> Floats:
    """The q-values of all tests, in any order, taken and given as logarithms so that none becomes 0.

    >>> (10 ** log10_qvalues(np.log10([0.01, 0.04, 0.03]))).round(3).tolist()
    [0.03, 0.04, 0.04]
    """
    values = np.asarray(log10_pvalues, np.float64)
    order, adjusted = np.argsort(values), np.empty_like(values)
    adjusted[order] = _step_up(values[order], values.size, lambda logs, factors: logs + np.log10(factors))
    return adjusted


def _step_up(ascending: Floats, tests: float, times: Callable[[Floats, Floats], Floats]) -> Floats:
    """The least of p x tests / rank from each rank on. ``times`` multiplies on the scale of ``ascending``."""
    rates = times(ascending, tests / np.arange(1, ascending.size + 1))
    return np.minimum.accumulate(rates[::-1])[::-1]
