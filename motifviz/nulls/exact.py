"""P(IC >= I) with bounds that hold: by listing the totals, or else by Fourier inversion.

Reweighted by ``exp(lam * IC)``, the p-value is a known factor times E f(IC - I), where f(x) = exp(-lam x) from 0
up. Vaaler (1985, Theorem 19) gives two trigonometric polynomials that enclose a periodic f, and their means need
only the column's characteristic function. No IC is rounded, so any alphabet and background will do.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import fft, special

from motifviz.nulls.classes import class_table, count_classes, totals_above
from motifviz.nulls.column import MAX_CELLS, TIE, Column, reader
from motifviz.nulls.solve import solve_lam

TOLERANCE = 0.01 * math.log(10)
"""The width that the bounds aim for: 0.01 in log10 p."""

MAX_WORK = 500_000_000
"""Steps of some 20 ns. Short of what the tolerance needs, the bounds widen; far short, there is no answer."""

_MAX_CLASSES = 1_500_000
_MAX_WAVES = 1_000_000
_WRAPPED = 1e-4
_TAYLOR_TERMS = 15


class Bracket(NamedTuple):
    """ln p, between bounds that hold."""

    estimate: float
    lower: float
    upper: float


def log_of_most(column: Column, width: int) -> float:
    """ln P(the greatest IC): each column is one of the rarest letters throughout."""
    rarest = min(column.background)
    return width * (math.log(column.background.count(rarest)) + column.n_sites * math.log(rarest))


def exact_log_pvalue(column: Column, width: int, ic: float, work: float = MAX_WORK) -> Bracket | None:
    """Bound ln P(IC >= ``ic``), or return None if that takes far more than ``work``."""
    least, most = (width * end for end in column.ic_range)
    if ic <= least + TIE or ic >= most - TIE:
        return Bracket(*[0.0 if ic <= least + TIE else log_of_most(column, width)] * 3)
    if listed := _by_listing(column, width, ic, min(work, 30_000)):
        return listed
    found = _by_fourier(column, width, ic, work, fineness=100)
    if found is None or found.upper - found.lower > TOLERANCE:  # Perhaps many motifs tie at or near `ic`.
        if listed := _by_listing(column, width, ic, work / 100):
            return listed
        if found and count_classes(column) <= _MAX_CLASSES:
            return _by_fourier(column, width, ic, work, fineness=1500) or found
    return found


def _by_listing(column: Column, width: int, ic: float, work: float) -> Bracket | None:
    shortfall = width * column.ic_range[1] - ic
    if (halves := totals_above(column, (width // 2, width - width // 2), shortfall, work)) is None:
        return None
    first, second = halves
    within = np.append(-np.inf, np.logaddexp.accumulate(second.log_probability))
    reach = np.searchsorted(second.shortfall, shortfall + TIE - first.shortfall, "right")
    log_p = min(float(special.logsumexp(first.log_probability + within[reach])), 0.0)  # pyright: ignore[reportArgumentType]
    slack = 1e-12 + 1e-14 * column.n_sites * width
    return Bracket(log_p, log_p - slack, min(log_p + slack, 0.0))


def _by_fourier(column: Column, width: int, ic: float, work: float, fineness: float) -> Bracket | None:
    n_classes = count_classes(column)
    tabled = n_classes <= min(_MAX_CLASSES, work / 40)
    wave_work = 30 if tabled else 3 * column.n_sites * len(column.groups)
    if wave_work * column.n_sites > work or column.n_sites > MAX_CELLS:
        return None
    lam = max(solve_lam(column, ic / width), 0.0)
    centre = column.cumulants(lam, cells=column.n_sites)
    log_factor = width * centre.log_z - lam * (ic - width * centre.offset)
    spread = math.sqrt(width * centre.variance)
    wrapped = _WRAPPED / (1 + 2.5 * lam * spread)

    def reach(sign: int) -> float:
        """How far the reweighted IC can lie from ``ic`` on one side, but for a chance of ``wrapped`` (Chernoff)."""
        distances = [1.01 * abs(width * column.ic_range[sign > 0] - ic) + 0.01 * spread]
        for step in math.sqrt(-2 * math.log(wrapped)) / spread * np.array([0.1, 0.4, 1.0, 2.0]):
            moved = column.cumulants(lam + sign * step, cells=column.n_sites)
            log_moved = width * moved.log_z - (lam + sign * step) * (ic - width * moved.offset)
            distances.append((log_moved - log_factor - math.log(wrapped)) / step)
        return max(min(distances), 0.01 * spread)

    below, above = reach(-1), reach(1)
    end = min(above, -math.log(wrapped) / lam) if lam else above
    period = max(above, below + end)
    scale = period * (lam + 0.5 / spread)
    n_waves = int(min(fineness * scale, _MAX_WAVES, work / wave_work))
    if n_waves < (4 if work >= MAX_WORK else 90) * scale:
        return None

    waves = np.arange(n_waves + 1)
    step = 2 * math.pi / period
    single = (_from_classes if tabled else _from_convolution)(column, lam, step, n_waves)
    kept = waves[np.abs(single) > 1e-14 ** (1 / width)]
    total = single[kept] ** width * np.exp(-1j * step * ic * kept)
    total[1:] *= 2
    rates, places = lam + 1j * step * kept[1:], kept[1:] / (n_waves + 1)
    ends = np.append(math.exp(-lam * end), np.exp(-rates * end))
    series = np.append(end * special.exprel(-lam * end), (1 - ends[1:]) / rates) / period
    vaaler = np.append(1.0, np.pi * places * (1 - places) / np.tan(np.pi * places) + places)
    mean = float((series * vaaler * total).real.sum())
    variation = (1 + lam * period * series + ends) * np.append(1.0, 1 - places)
    error = float((variation * total).real.sum()) / (2 * n_waves + 2) + 2 * wrapped + 1e-9 * width
    floor = log_of_most(column, width)
    logs = (log_factor + math.log(value) if value > 0 else floor for value in (mean, mean - error, mean + error))
    return Bracket(*(min(max(value, floor), log_factor, 0.0) for value in logs))


def _from_classes(column: Column, lam: float, step: float, n_waves: int) -> np.ndarray:
    """E exp(i k step IC) for k up to ``n_waves``: a Taylor series in each class's distance from a grid."""
    ic, logs, _ = class_table(column)
    moment = special.softmax(logs + lam * ic)
    length = int(fft.next_fast_len(2 * n_waves + 2, real=True) or 0)
    places = ic * (step * length / (2 * math.pi))
    nearest = np.rint(places)
    cells, distance = nearest.astype(np.int64) % length, places - nearest
    turns = -2j * math.pi / length * np.arange(n_waves + 1)
    total, factor = np.zeros(n_waves + 1, complex), np.ones(n_waves + 1, complex)
    for order in range(_TAYLOR_TERMS):  # The terms left out are below (pi / 2) ** 15 / 15! = 7e-10.
        total += factor * np.fft.rfft(np.bincount(cells, moment, length))[: n_waves + 1]
        factor *= turns
        moment *= distance / (order + 1)
    return total.conj()


def _from_convolution(column: Column, lam: float, step: float, n_waves: int) -> np.ndarray:
    """The same, with one convolution of the letters' factors for each k."""
    weights, scores, offset, _ = column.factors(lam)
    length, damping, reading = reader(column.n_sites, column.n_letters, real=False)
    chunk = max(2**14 // length, 1)
    turned = (weights * damping)[:, None] * np.exp(1j * step * np.arange(chunk)[:, None] * scores[:, None])
    total = np.empty(n_waves + chunk, complex)
    for start in range(0, n_waves + 1, chunk):
        spectra = np.fft.fft(turned * np.exp(1j * step * start * scores[:, None]), length)
        product = reading
        for spectrum, group in zip(spectra, column.groups, strict=True):
            for digit in f"{len(group):b}"[::-1]:  # Repeated squaring is several times as fast as `**`.
                product, spectrum = product * spectrum if digit == "1" else product, spectrum * spectrum
        total[start : start + chunk] = product.sum(-1)
    return total[: n_waves + 1] / total[0] * np.exp(1j * step * offset * np.arange(n_waves + 1))
