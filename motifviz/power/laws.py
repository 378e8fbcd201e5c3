"""The distribution of a pattern's count: exact, compound Poisson and normal."""

import functools
import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from motifviz.core.information import Floats
from motifviz.power.chain import Chain
from motifviz.power.inversion import invert
from motifviz.power.recursion import Recursion, recurse, run_probabilities

_PANJER_MEAN = 500
_erfc = np.vectorize(math.erfc, otypes=[np.float64])


class Law(Protocol):
    """The total count N in ``copies`` independent sequences of ``lengths`` letters. Arguments broadcast."""

    def survival(self, lengths: ArrayLike, copies: ArrayLike, counts: ArrayLike) -> Floats:
        """P(N >= count); linear between whole counts for a discrete law."""
        ...

    def inverse(self, lengths: ArrayLike, copies: ArrayLike, level: float) -> Floats:
        """The fractional count at which :meth:`survival` is ``level``."""
        ...

    def probabilities(self, length: int, copies: int, edges: Floats) -> Floats:
        """P(edges[i] <= N < edges[i + 1]), for whole ``edges``."""
        ...


@dataclass(frozen=True, eq=False)
class ExactLaw:
    """The law that a :class:`~motifviz.power.recursion.Recursion` describes."""

    tails: Floats
    flows: Floats

    def survival(self, lengths: ArrayLike, copies: ArrayLike, counts: ArrayLike) -> Floats:
        return self._invert(lengths, copies, counts, poisson=False, solve=False)

    def inverse(self, lengths: ArrayLike, copies: ArrayLike, level: float) -> Floats:
        return self._invert(lengths, copies, level, poisson=False, solve=True)

    def probabilities(self, length: int, copies: int, edges: Floats) -> Floats:
        return np.maximum(-np.diff(self.survival(length, copies, edges)), 0)

    def moments(self, lengths: ArrayLike) -> tuple[Floats, Floats]:
        """The mean and variance in one sequence."""
        rows = np.minimum(lengths, len(self.tails) - 1).astype(np.int64)
        extra, odd = np.asarray(lengths) - rows, 2 * np.arange(self.tails.shape[1]) + 1
        early, (rate, growth) = self.tails.sum(1)[rows], self.rates()
        return early + extra * rate, np.maximum((self.tails @ odd)[rows] - early**2 + extra * growth, 0)

    def rates(self) -> tuple[float, float]:
        """What each letter past the table adds to the mean and to the variance."""
        flow = self.flows[-1]
        rate = float(flow.sum())
        return rate, float(flow @ np.arange(1, 2 * flow.size, 2) - rate * (2 * self.tails[-1].sum() + rate))

    def _invert(
        self, lengths: ArrayLike, copies: ArrayLike, values: ArrayLike, *, poisson: bool, solve: bool
    ) -> Floats:
        points = np.empty((3, np.broadcast(lengths, copies, values).size))
        points[0], points[1], points[2] = lengths, copies, values
        results = invert(self.tails, self.flows, poisson, points[0], points[1], points[2], solve)
        if math.isnan(results.sum()):
            raise ValueError("the count's distribution is too spread out to invert; use method='normal'")
        return results


@dataclass(frozen=True, eq=False)
class PoissonLaw:
    """A Poisson number of clumps of overlapping occurrences (Propositions 2.6 and 2.7)."""

    runs: Floats
    """P(C_j) for j = 1, 2, ..."""
    width: int

    @property
    def clump_rates(self) -> Floats:
        """For j = 1, 2, ...: the probability that a clump of exactly j occurrences starts at a position."""
        return np.maximum(np.diff(np.append(self.runs, [0, 0]), 2), 0)

    def survival(self, lengths: ArrayLike, copies: ArrayLike, counts: ArrayLike) -> Floats:
        return self._table._invert(self._windows(lengths), copies, counts, poisson=True, solve=False)

    def inverse(self, lengths: ArrayLike, copies: ArrayLike, level: float) -> Floats:
        return self._table._invert(self._windows(lengths), copies, level, poisson=True, solve=True)

    def probabilities(self, length: int, copies: int, edges: Floats) -> Floats:
        clumps = self.clump_rates * self._windows(length) * copies
        if max(clumps.sum(), edges[-1]) > _PANJER_MEAN:  # Further on, the recursion is slow and then underflows.
            return np.maximum(-np.diff(self.survival(length, copies, edges)), 0)
        below = np.append(0, panjer(clumps, int(edges[-1])).cumsum())
        return np.diff(below[edges.astype(np.int64)])

    @functools.cached_property
    def _table(self) -> ExactLaw:
        larger = (self.runs - np.append(self.runs[1:], 0))[None]
        return ExactLaw(np.zeros_like(larger), larger)

    def _windows(self, lengths: ArrayLike) -> Floats:
        return np.maximum(np.subtract(lengths, self.width - 1.0), 0)


def panjer(clumps: Floats, size: int) -> Floats:
    """P(N = 0), ..., P(N = size - 1), when the clumps of j occurrences are Poisson with mean ``clumps[j - 1]``.

    >>> panjer(np.array([1.0]), 3).round(4).tolist()
    [0.3679, 0.3679, 0.1839]
    """
    weights = (clumps * np.arange(1, clumps.size + 1))[::-1]
    padded = np.zeros(weights.size + max(size, 1))
    padded[weights.size] = math.exp(-clumps.sum())
    for k in range(1, size):
        padded[weights.size + k] = weights.dot(padded[k : weights.size + k]) / k
    return padded[weights.size : weights.size + size]


@dataclass(frozen=True)
class NormalLaw:
    """The paper's normal approximation, with no continuity correction (Proposition 2.4)."""

    rate: float
    variance: float
    """Like ``rate``, for one position."""
    width: int

    def positions(self, lengths: ArrayLike, copies: ArrayLike) -> Floats:
        """The paper's n: the sequences joined, less the windows that would span a join."""
        windows = np.subtract(lengths, self.width - 1.0)
        return np.where(windows > 0, windows * np.asarray(copies) + self.width - 1, 0)

    def survival(self, lengths: ArrayLike, copies: ArrayLike, counts: ArrayLike) -> Floats:
        n = np.atleast_1d(self.positions(lengths, copies))
        spread = np.sqrt(np.maximum(2 * n * self.variance, 1e-300))
        return _erfc((np.asarray(counts) - n * self.rate) / spread) / 2

    def inverse(self, lengths: ArrayLike, copies: ArrayLike, level: float) -> Floats:
        n = np.atleast_1d(self.positions(lengths, copies))
        return n * self.rate - NormalDist().inv_cdf(level) * np.sqrt(np.maximum(n * self.variance, 1e-200))

    def probabilities(self, length: int, copies: int, edges: Floats) -> Floats:
        return -np.diff(self.survival(length, copies, edges - 0.5))


@dataclass(frozen=True, eq=False)
class Laws:
    """The three laws of one chain's count, each worked out on first use."""

    chain: Chain
    width: int
    overlap: bool
    budget: float
    """Multiplications that the exact recursion may take."""

    @property
    def cells(self) -> int:
        """About how many numbers this holds at present."""
        return self.chain.weight.size + (2 * self._recursion.tails.size if "_recursion" in vars(self) else 0)

    def is_exact(self, length: float) -> bool:
        """Whether :attr:`exact` holds up to ``length``."""
        return self._recursion.stationary is not None or length < len(self._recursion.tails)

    @functools.cached_property
    def exact(self) -> ExactLaw:
        """The exact law, for the lengths that :meth:`is_exact` allows."""
        return ExactLaw(self._recursion.tails, self._recursion.flows)

    @functools.cached_property
    def poisson(self) -> PoissonLaw:
        """The compound Poisson approximation."""
        return PoissonLaw(run_probabilities(self.chain, self._stationary, overlap=self.overlap), self.width)

    @functools.cached_property
    def normal(self) -> NormalLaw:
        """The normal approximation."""
        settled = self.is_exact(math.inf)
        variance = self.exact.rates()[1] if settled else float(self.chain.covariance(self._stationary)[0, 0])
        return NormalLaw(self.rate, max(variance, 0), self.width)

    @functools.cached_property
    def rate(self) -> float:
        """P(W): the long-run probability that an occurrence ends at a position (Proposition 2.2)."""
        return float(self._stationary @ (self.chain.matched[:, 0] > 0))

    def moments(self, lengths: ArrayLike) -> tuple[Floats, Floats]:
        """The mean and variance of the count in one sequence of each length."""
        if self.is_exact(np.max(lengths)):
            return self.exact.moments(lengths)
        windows = np.maximum(np.subtract(lengths, self.width - 1.0), 0)
        return windows * self.rate, windows * self.normal.variance

    @functools.cached_property
    def _recursion(self) -> Recursion:
        return recurse(self.chain, self.budget)

    @functools.cached_property
    def _stationary(self) -> Floats:
        settled = self._recursion.stationary
        return self.chain.stationary() if settled is None else settled
