"""BML's expectation-maximisation, and the sites that its result calls."""

import math
from dataclasses import dataclass

import numpy as np

from motifviz.core.information import Floats
from motifviz.core.jit import kernel
from motifviz.core.progress import Progress
from motifviz.discovery.bml.matrix import Matrix, empty_matrix, empty_scratch, estimate, site_at, tally, weigh
from motifviz.discovery.bml.problem import Problem
from motifviz.discovery.task import Ints

TOLERANCE = 1e-8
"""EM stops once the frequencies move by less than this Euclidean distance."""
ROUGH = 1e-3
"""The same while shapes are only being compared."""
MAX_ITERATIONS = 300
_NEGLIGIBLE = 1e-5
"""A site of lower posterior probability is not counted."""


@dataclass(frozen=True, eq=False)
class Fit:
    """Where EM came to rest."""

    matrix: Matrix
    log_ratio: float
    """ln of the likelihood of the sequences with the motif over that without."""
    starts: Ints
    """Each start in a unit. The next three give its likeliest gap, that site's odds taken alone, and its unit."""
    gaps: Ints
    odds: Floats
    unit: Ints
    presence: Floats
    """The probability that each unit has a site."""


def fit(problem: Problem, sites: Ints, progress: Progress, tolerance: float = TOLERANCE) -> Fit:
    """Run EM from an alignment."""
    matrix, scratch = empty_matrix(problem), empty_scratch(problem)
    for start, gap in sites.tolist():
        tally(problem, matrix, start, gap, 1.0)
    log_ratio = 0.0
    for _ in range(MAX_ITERATIONS):
        before, matrix = matrix, empty_matrix(problem)
        log_ratio = expect(problem, before, scratch, matrix)
        old, new = (m.counts / (m.counts[0].sum() + 1) for m in (before, matrix))
        if progress.cancelled or np.linalg.norm(new - old) < tolerance:
            break
    gaps, unit = np.zeros((2, problem.codes.size), np.int64)
    odds = np.zeros(problem.codes.size)
    presence = _likeliest(problem, matrix, scratch, gaps, odds, unit)
    starts = np.flatnonzero(odds)
    return Fit(matrix, log_ratio, starts, gaps[starts], odds[starts], unit[starts], presence)


@kernel
def expect(problem: Problem, matrix: Matrix, scratch: Floats, expected: Matrix) -> float:
    """The E step: add every site to ``expected`` by its posterior under ``matrix``. Return the log ratio."""
    n_units = len(problem.units)
    n = estimate(problem, matrix, np.bool_(True))
    share = (n + 1) / (n_units + 2) if problem.optional else 1.0
    log_ratio = 0.0
    for unit in range(n_units):
        prior = share / problem.places[unit]
        count, total = weigh(problem, matrix, scratch, unit)
        ratio = max(1 - share + prior * total, 1e-300)
        log_ratio += math.log(ratio)
        for index in range(count):
            if scratch[index] * prior > _NEGLIGIBLE * ratio:
                start, gap = site_at(problem.units, problem.n_gaps, unit, index)
                tally(problem, expected, start, gap, scratch[index] * prior / ratio)
    return log_ratio


@kernel
def _likeliest(problem: Problem, matrix: Matrix, scratch: Floats, gaps: Ints, odds: Floats, units: Ints) -> Floats:
    n, n_units = estimate(problem, matrix, np.bool_(True)), len(problem.units)
    presence = np.empty(n_units)
    for unit in range(n_units):
        prior = (n + 1) / (n_units + 2) / problem.places[unit]
        count, total = weigh(problem, matrix, scratch, unit)
        presence[unit] = prior * total / (prior * total + (n_units - n + 1) / (n_units + 2))
        for index in range(count):
            start, gap = site_at(problem.units, problem.n_gaps, unit, index)
            if scratch[index] * prior > odds[start]:
                gaps[start], odds[start], units[start] = gap, scratch[index] * prior, unit
    return presence
