"""The parameter-free mode: the widths of the blocks and the range of the gap, read from the data.

The paper reads them once, from an alignment of the widest width. A gap that varies smears one block in that
alignment, so here two short blocks with an open gap are tried as well, and each proposal is read again.
"""

import math
from collections.abc import Iterator

import numpy as np

from motifviz.core.information import Floats, column_ic, count_sites
from motifviz.discovery.bml.problem import Shape
from motifviz.discovery.bml.solve import Solution, Solver
from motifviz.discovery.stranded import N
from motifviz.discovery.task import MAX_GAP, Ints, Settings

CUTOFF = 0.5
"""Bits above which a column belongs to a block."""
MIN_BLOCK = 3
OPEN_GAP = (1, 25)
"""The gaps that are tried when none are given."""
REACH = 5
"""How far beyond its blocks an alignment is read."""
MAX_SHAPES = 12
_PROBE = 6
"""The width of a block that has not been read yet."""
_SLACK = 3
"""Gaps tried on either side of those seen."""
_RARE = 0.02
"""The share of sites at either end of the gaps that does not count as seen."""


def given_shape(settings: Settings) -> Shape | None:
    """The shape, if the settings leave no choice."""
    if settings.blocks and settings.gap:
        return Shape(*settings.blocks, *settings.gap)
    narrowest, widest = settings.width_range
    return Shape(widest) if narrowest == widest and not settings.two_blocks else None


def choose_shape(solver: Solver, restarts: int) -> tuple[Solution | None, dict[int, float]]:
    """The best of the shapes that the settings allow, and the best merit of each width that was tried."""
    settings = solver.task.settings
    tried: dict[Shape, Solution | None] = {}
    waiting, proposed = list(_first_shapes(solver)), set()
    while waiting and len(tried) < MAX_SHAPES and not (solver.progress.cancelled and any(tried.values())):
        if (shape := waiting.pop(0)) not in tried:
            solution = tried[shape] = solver.solve(shape, restarts)
            if solution:
                read = _read_two if shape.right else _read_one
                proposals = [proposal for proposal in read(solver, solution) if _allowed(settings, proposal)]
                waiting += proposals
                proposed.update(proposals)
    solutions = [solution for solution in tried.values() if solution and _allowed(settings, solution.shape)]
    solutions = sorted([s for s in solutions if s.shape in proposed] or solutions, key=merit)
    return solutions[-1] if solutions else None, {s.shape.width: merit(s) for s in solutions}


def merit(solution: Solution) -> float:
    """The log likelihood ratio, less the Bayesian information criterion's charge for the parameters."""
    shape = solution.shape
    parameters = (N - 1) * shape.width + np.unique(solution.gaps).size - 1
    return solution.fit.log_ratio - parameters / 2 * math.log(solution.starts.size + 1)


def unsplit(solution: Solution, settings: Settings) -> Shape:
    """The solution's shape; but two blocks that were not asked for become one if their gap hardly varies."""
    shape, (low, high) = solution.shape, _seen(solution.gaps, 0.1)
    whole = Shape(shape.width + low)
    return whole if shape.right and low == high and _allowed(settings, whole) else shape


def _allowed(settings: Settings, shape: Shape) -> bool:
    if settings.n_blocks == 1 if shape.right else settings.two_blocks:
        return False
    if settings.blocks:
        return shape.blocks == settings.blocks
    return settings.width_range[0] <= shape.width <= settings.width_range[1]


def _first_shapes(solver: Solver) -> Iterator[Shape]:
    settings = solver.task.settings
    narrowest, widest = settings.width_range
    if not settings.blocks:
        lengths = solver.text.lengths
        typical = int(np.quantile(lengths[lengths >= narrowest], 0.1, method="lower"))
        yield Shape(max(min(widest, typical, int(solver.text.room.max())), narrowest))
    width = min(max(2 * _PROBE, narrowest), widest)
    probe = Shape(*(settings.blocks or (width // 2, width - width // 2)), *(settings.gap or OPEN_GAP))
    if _allowed(settings, probe) and (settings.two_blocks or width >= 2 * MIN_BLOCK):
        yield probe
    if not settings.two_blocks:
        yield Shape(min(max(_PROBE + 2, narrowest), widest))


def _read_one(solver: Solver, solution: Solution) -> Iterator[Shape]:
    """The best stretch of columns as one block, and the best two stretches as two."""
    settings = solver.task.settings
    excess = _excess(solver, solution.starts - REACH, solution.shape.width + 2 * REACH)
    yield Shape(len(_stretch(excess, *settings.width_range)))
    splits = [(_stretch(excess[:at]), _stretch(excess[at:]), at) for at in range(MIN_BLOCK, excess.size - MIN_BLOCK)]
    first, second, at = max(splits, key=lambda s: excess[s[0]].sum() + excess[s[2] :][s[1]].sum())
    gap = at + second.start - first.stop
    if gap >= MIN_BLOCK and min(excess[first].sum(), excess[at:][second].sum()) > 0:
        yield Shape(len(first), len(second), *(settings.gap or (max(gap - _SLACK, 0), gap + _SLACK)))


def _read_two(solver: Solver, solution: Solution) -> Iterator[Shape]:
    """Each block's best stretch of columns, with the gaps that were seen."""
    settings, shape = solver.task.settings, solution.shape
    low, high = _seen(solution.gaps, _RARE)
    if settings.blocks:
        yield Shape(*settings.blocks, max(low - 1, 0), min(high + 1, MAX_GAP))
        return
    inward = 0 if settings.gap else min(REACH, low // 2)
    seconds = solution.starts + shape.left + solution.gaps
    first = _stretch(_excess(solver, solution.starts - REACH, REACH + shape.left + inward))
    second = _stretch(_excess(solver, seconds - inward, inward + shape.right + REACH))
    wider = REACH + shape.left - first.stop + second.start - inward
    gap = settings.gap or (max(low + wider - 1, 0), min(high + wider + 1, MAX_GAP))
    yield Shape(len(first), len(second), *gap)


def _seen(gaps: Ints, rare: float) -> tuple[int, int]:
    low, high = np.quantile(gaps, [rare, 1 - rare], method="nearest")
    return int(low), int(high)


def _excess(solver: Solver, starts: Ints, width: int) -> Floats:
    """Each column's bits above the cutoff, once the bias of a small sample is taken off. N dilutes a column."""
    counts = count_sites(solver.text.codes[starts[:, None] + np.arange(width)], N)
    bits = column_ic(counts, solver.task.background.frequencies) * counts.sum(1) / starts.size
    return bits - (N - 1) / (2 * math.log(2) * starts.size) - CUTOFF


def _stretch(excess: Floats, shortest: int = MIN_BLOCK, longest: int | None = None) -> range:
    """The run of columns with the greatest sum."""
    sums = np.concatenate([[0], excess.cumsum()])
    widths = np.arange(sums.size) - np.arange(sums.size)[:, None]
    allowed = (widths >= min(shortest, excess.size)) & (widths <= (longest or excess.size))
    return range(*map(int, divmod(np.where(allowed, sums - sums[:, None], -np.inf).argmax(), sums.size)))
