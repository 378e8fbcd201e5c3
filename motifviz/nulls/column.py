"""One column of random letters, reweighted by ``exp(lam * IC + mu * GC)``.

IC is a sum over letters, so the weight of a column of counts is a product of one factor a letter, and the sum
over all columns (O'Neill & Erill, Eq. 8) is a convolution of those factors, read at N.
"""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, special

from motifviz.core.information import Floats

MAX_SITES = 1_000_000
LN2 = math.log(2)
TIE = 1e-11
"""Totals of IC this close, in bits, are equal but for rounding."""
COARSE_CELLS = 1024
"""Steps from 0 to N in the quick sums that guide solvers, draw curves and give saddlepoint p-values."""

FINE_CELLS = 16_384
"""The same in the sums that link λ to IC, which are exact up to this N and good to about 1e-5 bits a column beyond."""

MAX_CELLS = 2**17
"""The longest convolution, which bounds memory."""

_KEPT_CELLS = FINE_CELLS
_STIRLING = np.array([1, -1 / 12, 1 / 288, 139 / 51840])
_ZETA = np.array([-0.2078862250, -1.4603545088, 2.6123753487, 1.3414872573, 1.1267338673])  # From -1/2 to 7/2.
_ZETA_SLOPE = np.array([-0.3608543396, -3.9226461392, -3.9322397374, -0.3873419503])


class Factors(NamedTuple):
    """Each group's factor by count, ``(groups, cells + 1)``, scaled so that the likely counts sum to about N."""

    weights: Floats
    scores: Floats
    """A column's IC is ``offset`` plus the scores of its letters' counts."""
    offset: float
    log_scale: float
    """Add to the log of the weights' convolution for ln E exp(lam * (IC - offset) + mu * GC)."""


class Cumulants(NamedTuple):
    """The reweighted column: ``log_z`` is ln E exp(lam * (IC - offset) + mu * GC) over random columns."""

    log_z: float
    offset: float
    excess: Floats
    """The mean of IC - offset, and of GC if the column follows it."""
    covariance: Floats

    @property
    def ic(self) -> float:
        """The mean IC in bits."""
        return self.offset + float(self.excess[0])

    @property
    def variance(self) -> float:
        """The variance of IC."""
        return max(float(self.covariance[0, 0]), 0.0)


@dataclass(frozen=True)
class Column:
    """``n_sites`` independent letters from ``background``, whose IC is measured against that background.

    With ``by_gc``, the second and third letters are C and G, and ``mu`` reweights their share.
    """

    n_sites: int
    background: tuple[float, ...]
    by_gc: bool = False

    @classmethod
    def of(cls, n_sites: int, n_letters: int, background: ArrayLike | None = None, *, by_gc: bool = False) -> "Column":
        """A column of equally likely letters, unless a ``background`` of frequencies is given."""
        if not 1 <= n_sites <= MAX_SITES or n_sites != int(n_sites):
            raise ValueError(f"n_sites must be a whole number from 1 to {MAX_SITES:,}, not {n_sites:,}")
        shares = np.ones(n_letters) if background is None else np.asarray(background, np.float64)
        return cls(int(n_sites), tuple((shares / shares.sum()).tolist()), by_gc)

    @property
    def n_letters(self) -> int:
        """The size of the alphabet."""
        return len(self.background)

    @property
    def is_even(self) -> bool:
        """Whether all letters are equally likely."""
        return len(set(self.background)) == 1

    @property
    def critical_lam(self) -> float:
        """N ln 2, where the reweighting cancels the rarity of conserved columns. Usual ICs lie near it."""
        return self.n_sites * LN2

    @functools.cached_property
    def groups(self) -> tuple[tuple[int, ...], ...]:
        """The sets of letters that can be exchanged, and so share one factor. With ``by_gc``, CG is the last."""
        if self.by_gc:
            return (0, 3), (1, 2)
        shares = dict.fromkeys(self.background)
        return tuple(tuple(i for i, own in enumerate(self.background) if own == share) for share in shares)

    @functools.cached_property
    def sizes(self) -> Floats:
        """The number of letters in each group."""
        return np.array([len(group) for group in self.groups], np.float64)

    @functools.cached_property
    def shares(self) -> Floats:
        """The frequency of each group's letters, ``(groups, 1)``."""
        return np.array([[self.background[group[0]]] for group in self.groups])

    @functools.cached_property
    def ic_range(self) -> tuple[float, float]:
        """The least and the most bits that the column can hold."""
        expected = self.n_sites * np.array(self.background)
        counts = np.maximum(np.floor(expected) - 1, 0)
        for _ in range(self.n_sites - int(counts.sum())):  # IC is convex, so the cheapest step is always right.
            counts[np.argmin(_deviance(counts + 1, expected) - _deviance(counts, expected))] += 1
        most = -math.log2(min(self.background))
        least = float(_deviance(counts, expected).sum()) / self.critical_lam
        return (most if most - least < 1e-12 else least if least > 1e-20 else 0.0), most

    def coarse_cells(self, lam: float, mu: float = 0.0, least: int = COARSE_CELLS) -> int:
        """A number of steps from 0 to N, ``least`` or more, that resolves the factors."""
        beyond = lam / LN2 - self.n_sites
        need = max(1.0, (max(beyond, 0) + abs(mu)) / 32, math.sqrt(max(-beyond, 0) / min(self.background)) / 256)
        cells = least * 2 ** math.ceil(math.log2(min(need, MAX_SITES)))
        return min(cells, self.n_sites, max(2**15, 2**21 // len(self.groups)))

    def factors(self, lam: float, mu: float = 0.0, cells: int | None = None) -> Factors:
        """The factors at each count, or at ``cells + 1`` evenly spaced counts from 0 to N."""
        cells = cells or self.n_sites
        terms = _kept_terms if cells <= _KEPT_CELLS else _terms
        share, logs, scores, offset, log_scale = terms(self, cells, lam > self.critical_lam)
        logs = logs + (lam * scores if math.isfinite(lam) else np.where(scores == 0, 0.0, -np.inf))
        if mu:
            logs[-1] += mu * share
        weights, log_tilt = _centre(logs, share, self.sizes)
        return Factors(weights, scores, offset, log_scale + log_tilt)

    def cumulants(self, lam: float, mu: float = 0.0, cells: int | None = None) -> Cumulants:
        """The partition function with its first two derivatives, on ``cells`` steps or finely."""
        steps = cells or min(self.n_sites, max(FINE_CELLS, self.coarse_cells(lam, mu, 4 * COARSE_CELLS)))
        weights, scores, offset, log_scale = self.factors(lam, mu, steps)
        places = _occupied(weights, self.sizes) if steps > 2 * COARSE_CELLS else None
        if places is None:
            places = np.arange(steps + 1)[None]
        else:
            weights, scores = (np.take_along_axis(rows, places, 1) for rows in (weights, scores))
        if (last := places.shape[1] - 1) > MAX_CELLS:
            return self.cumulants(lam, mu, MAX_CELLS)
        length, damping, reading = (_kept_reader if last <= _KEPT_CELLS else reader)(last, self.n_letters)
        pairs = [(0, 0), (0, 1), (1, 1)] if self.by_gc else [(0, 0)]
        left, right = np.array(pairs).T
        product = None
        for group, letters in enumerate(self.groups):
            values = [scores[group]] + ([places[-1] * (group / steps)] if self.by_gc else [])
            damped = weights[group] * damping
            rows = [damped, *(damped * value for value in values), *(damped * values[i] * values[j] for i, j in pairs)]
            spectra = np.fft.rfft(rows, length)
            one = spectra[0], spectra[1 : 1 + len(values)], spectra[1 + len(values) :]
            power = _power(one, len(letters), left, right)
            product = power if product is None else _times(product, power, left, right)
        assert product is not None
        total, first, second = (np.einsum("...f,f", part, reading).real for part in product)
        mean = first / total
        covariance = np.empty((len(mean), len(mean)))
        covariance[left, right] = covariance[right, left] = second / total - mean[left] * mean[right]
        return Cumulants(math.log(total) + log_scale, offset, mean, covariance)


def reader(cells: int, n_letters: int, *, real: bool = True) -> tuple[int, Floats, np.ndarray]:
    """An FFT length, a damping of the factors, and what reads their convolution at ``cells`` from its spectrum.

    Up to four letters nothing wraps around onto that place. With more, the damping shrinks what does to 1e-12.
    """
    length = int(fft.next_fast_len(3 * cells + 1, real=True) or 0)
    rate = 0.0 if n_letters <= 4 else 27.6 / length
    waves = np.arange(length // 2 + 1 if real else length)
    reading = np.exp(2j * np.pi / length * (waves * cells % length) + rate * cells) / length
    if real:
        reading[1 : (length + 1) // 2] *= 2
    return length, np.exp(-rate * np.arange(cells + 1)), reading


def _occupied(weights: Floats, sizes: Floats) -> np.ndarray | None:
    """The places worth convolving, by group, if few: a window about the mean, or the two ends without the middle."""
    steps, live = weights.shape[1] - 1, weights > 0
    starts = live.argmax(1)
    if starts.any():
        return starts[:, None] + np.arange(steps - int(sizes @ starts) + 1)
    places = np.flatnonzero(live.any(0))
    reach = int(np.minimum(places, steps - places).max())
    short = (int(sizes.sum()) + 1) * (reach + 1)  # Then just one letter can be at the far end, as before.
    return np.r_[: short - reach, steps - reach : steps + 1][None] if short < steps else None


def _deviance(counts: np.ndarray, expected: np.ndarray) -> Floats:
    return np.asarray(special.xlog1py(counts, counts / expected - 1) - (counts - expected), np.float64)


def _terms(column: Column, cells: int, conserved: bool) -> tuple[Floats, Floats, Floats, float, float]:
    """What the factors are made of. Scores are 0 at the nearer end of IC's range, where precision matters."""
    n_sites, shares = column.n_sites, column.shares
    share = np.arange(cells + 1, dtype=np.float64) / cells
    counts = np.arange(cells + 1, dtype=np.float64) * (n_sites / cells)
    rarest = float(shares.min())
    rate = 1 / (math.e * rarest) * n_sites if conserved else n_sites
    logs = counts * np.log(shares * rate) - special.gammaln(counts + 1)
    log_scale = math.lgamma(n_sites + 1) - n_sites * math.log(rate)
    if conserved:
        scores, offset = special.xlogy(share, share * (rarest / shares)) / LN2, -math.log2(rarest)
    else:
        scores, offset = _deviance(counts, n_sites * shares) / column.critical_lam, 0.0
        if column.is_even and cells == n_sites:
            low = n_sites // column.n_letters
            scores -= scores[0, low] + (scores[0, low + 1] - scores[0, low]) * (counts - low)
            scores[:, low : low + 2], offset = 0.0, column.ic_range[0]
    if cells < n_sites:
        step = n_sites / cells
        logs[:, 1:] += math.log(step)
        logs[:, :3] += np.log(_end_correction(step))
        log_scale -= math.log(step)
    return share, logs, scores, offset, log_scale


def _end_correction(step: float) -> tuple[float, float, float]:
    """Multipliers of the first three points, when each point stands for ``step`` counts.

    Near 0 a factor is w(n) = n^n e^-n / n!, which falls as 1/sqrt(n), times a series in 1, n and n ln n. The
    trapezoid rule's error in each of these follows from Stirling's series and the zeta function (Navot 1961).
    """

    def errors(spacing: float) -> np.ndarray:
        terms = _STIRLING * spacing ** (0.5 - np.arange(4)) / math.sqrt(2 * math.pi)
        logged = math.log(spacing / step) * _ZETA[:4] - _ZETA_SLOPE
        return np.array([terms @ _ZETA[1:], spacing / step * terms @ _ZETA[:4], spacing / step * terms @ logged])

    mass, moment, log_moment = errors(1.0) - errors(step)
    second = log_moment / (2 * LN2)
    first = moment - 2 * second
    at_one, at_two = (step * math.exp(n * math.log(n) - n - math.lgamma(n + 1)) for n in (step, 2 * step))
    return 1 + mass - first - second, 1 + first / at_one, 1 + second / at_two


_kept_terms = functools.lru_cache(16)(_terms)
_kept_reader = functools.lru_cache(16)(reader)


def _centre(logs: Floats, share: Floats, sizes: Floats) -> tuple[Floats, float]:
    """Tilt the factors until independent counts would sum to about N, so that an FFT loses no precision there."""
    tilt, below, above, reach = 0.0, -math.inf, math.inf, 16.0
    for _ in range(200):
        weights = logs + tilt * share
        peaks = weights.max(1, keepdims=True)
        weights -= peaks
        likely = weights > -80
        np.exp(np.maximum(weights, -80, out=weights), out=weights)
        weights *= likely
        totals = weights.sum(1, keepdims=True)
        weights /= totals
        means = np.einsum("gn,n", weights, share)
        variance = max(float(sizes @ (np.einsum("gn,n,n->g", weights, share, share) - means**2)), 1e-300)
        miss = 1 - float(sizes @ means)
        if abs(miss) <= 0.7 * math.sqrt(variance) + 0.05 / len(share):
            return weights, float(sizes @ (peaks + np.log(totals))[:, 0]) - tilt
        below, above = (tilt, above) if miss > 0 else (below, tilt)
        tilt, reach = tilt + max(-reach, min(miss / variance, reach)), 4 * reach
        if not below < tilt < above:
            tilt = (below + above) / 2
    raise FloatingPointError("the letters' weights are beyond floating point")


_Series = tuple[np.ndarray, np.ndarray, np.ndarray]
"""A spectrum, its derivatives, and its second derivatives by the pairs of variables ``left`` and ``right``."""


def _power(series: _Series, exponent: int, left: np.ndarray, right: np.ndarray) -> _Series:
    if exponent == 1:
        return series
    value, first, second = series
    lowest = exponent * value ** (exponent - 2)
    lower = lowest * value
    return (
        lower * value / exponent,
        lower * first,
        lower * second + (exponent - 1) * lowest * first[left] * first[right],
    )


def _times(a: _Series, b: _Series, left: np.ndarray, right: np.ndarray) -> _Series:
    crossed = a[1][left] * b[1][right] + a[1][right] * b[1][left]
    return a[0] * b[0], a[0] * b[1] + a[1] * b[0], a[0] * b[2] + a[2] * b[0] + crossed
