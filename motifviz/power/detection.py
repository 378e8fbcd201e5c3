"""The one-sided test of a pattern's count: its power, and the length or density that a given power needs."""

import bisect
import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from motifviz.core.information import Floats
from motifviz.power.laws import Law
from motifviz.power.process import Process, first_density

MAX_LETTERS = 10**11
NORMAL_ABOVE = 500
"""The paper's rule: the normal approximation above this mean count, and the compound Poisson otherwise."""

_FINE_TEETH = 1e6


class Unreachable(ValueError):
    """No length or density gives the power that was asked for."""


@dataclass(frozen=True)
class Outcome:
    """What one method says of one design."""

    method: str
    critical_count: int
    size: float
    power: float


@dataclass(frozen=True)
class Test:
    """Rejects "no motif" when the count is at least a critical value or, for ``under``, at most one.

    ``method`` is ``"exact"``, ``"poisson"`` or ``"normal"``; or ``"paper"`` or ``"auto"``, which
    :meth:`resolved` turns into one of those.
    """

    __test__ = False

    process: Process
    alpha: float
    under: bool = False
    method: str = "auto"

    def resolved(self, density: float, length: float, copies: int) -> "Test":
        """This test, with the method that it uses at these settings."""
        method = self.method
        if method in ("auto", "exact"):
            if self.process.null.is_exact(length) and self.process.at(density).is_exact(length):
                return self if method == "exact" else replace(self, method="exact")
            if method == "exact":
                raise ValueError(
                    f"the exact distribution at density {density:g} takes more than {self.process.budget:.0e} steps, "
                    "the limit; use method='auto', a lower density or a simpler pattern"
                )
        if method in ("auto", "paper"):
            method = "normal" if self.process.at(density).rate * length * copies > NORMAL_ABOVE else "poisson"
        return replace(self, method=method)

    def law(self, density: float) -> Law:
        """The count's law under this test's resolved method."""
        return getattr(self.process.at(density), self.method)

    def boundary(self, lengths: ArrayLike, copies: ArrayLike) -> Floats:
        """The test rejects counts from this one up or, for ``under``, those below it."""
        crossing = self._crossing(lengths, copies)
        return crossing if self.method == "normal" else np.floor(crossing) if self.under else np.ceil(crossing)

    def outcome(self, density: float, length: int, copies: int) -> Outcome:
        """The critical count, size and power of one design."""
        test = self.resolved(density, length, copies)
        boundary = test.boundary(length, copies)
        size, power = (float(test.rejection(value, length, copies, boundary)[0]) for value in (0, density))
        return Outcome(test.method, max(math.ceil(boundary[0]) - self.under, -1), size, power)

    def rejection(self, density: float, lengths: ArrayLike, copies: ArrayLike, boundary: ArrayLike) -> Floats:
        """The probability of rejecting: the power, or the size at density 0."""
        above = self.law(density).survival(lengths, copies, boundary)
        return 1 - above if self.under else above

    def against_length(self, density: float, lengths: Floats, copies: int) -> Floats:
        """The power at each length."""
        if self.method in ("auto", "paper") and self.resolved(density, lengths.max(), copies).method != "exact":
            methods = np.array([self.resolved(density, length, copies).method for length in lengths])
            powers = np.empty(lengths.size)
            for method in set(methods):
                own = methods == method
                powers[own] = replace(self, method=str(method)).against_length(density, lengths[own], copies)
            return powers
        test = self.resolved(density, lengths.max(), copies)
        return test.rejection(density, lengths, copies, test.boundary(lengths, copies))

    def against_density(self, length: int, copies: int) -> Callable[[float], float]:
        """The power as a function of density."""
        boundaries: dict[str, Floats] = {}

        def power(density: float) -> float:
            test = self.resolved(density, length, copies)
            if test.method not in boundaries:
                boundaries[test.method] = test.boundary(length, copies)
            return float(test.rejection(density, length, copies, boundaries[test.method])[0])

        return power

    def has_effect(self, density: float) -> bool:
        """Whether the motif moves the mean count towards the side that is tested."""
        null, planted = self.process.null.rate, self.process.at(max(density, 1e-6)).rate
        return (null - planted if self.under else planted - null) > 1e-14 * null

    def required_length(self, goal: float, density: float, copies: int) -> int:
        """The length of each sequence from which the power stays at or above ``goal``."""
        return self._required(goal, density, lambda n: (n, copies), MAX_LETTERS // copies)

    def required_copies(self, goal: float, density: float, length: int) -> int:
        """The number of sequences from which the power stays at or above ``goal``."""
        return self._required(goal, density, lambda n: (length, n), MAX_LETTERS // length)

    def required_density(self, goal: float, length: int, copies: int, most: float = 1) -> float:
        """The lowest density, up to ``most``, at which the power is ``goal``."""
        power = self.against_density(length, copies)
        density = first_density(lambda density: power(density) - goal, 0.1 / (length * copies), most)
        if density is None:
            raise Unreachable(
                f"no density up to {most:g} gives {goal * 100:g}% power at this length; use more sequence"
            )
        return density

    def _crossing(self, lengths: ArrayLike, copies: ArrayLike) -> Floats:
        level = self.alpha * (1 + 1e-9)  # A tail of exactly alpha is rejected, however it was rounded.
        return self.law(0).inverse(lengths, copies, 1 - level if self.under else level)

    def _required(self, goal: float, density: float, shape: Callable[[int], tuple[int, int]], most: int) -> int:
        """The least n, a length or a number of sequences, such that no larger one falls short of ``goal``."""
        test = self.resolved(density, *shape(most))
        if test.method != "exact" and self.method in ("auto", "paper"):
            test = self.resolved(
                density, *shape(min(replace(self, method="normal")._search(goal, density, shape, most), most))
            )
            test = replace(test, method="poisson") if test.method == "exact" else test
        if (needed := test._search(goal, density, shape, most)) > most:
            raise Unreachable(
                f"{goal * 100:g}% power needs more than {MAX_LETTERS:,} letters at this density, past the limit; "
                "raise the density or alpha, or count a pattern that more sites match"
            )
        return needed

    def _search(self, goal: float, density: float, shape: Callable[[int], tuple[int, int]], most: int) -> int:
        def first(holds: Callable[[int], bool]) -> int:
            return bisect.bisect_left(range(most + 1), True, lo=1, key=holds)

        null, planted = self.process.null, self.process.at(density)
        if self.method == "normal":
            spread = -NormalDist().inv_cdf(self.alpha) * math.sqrt(null.normal.variance)
            spread += NormalDist().inv_cdf(goal) * math.sqrt(planted.normal.variance)
            positions = (max(spread, 0) / max(abs(planted.rate - null.rate), 1e-150)) ** 2
            return first(lambda n: bool(null.normal.positions(*shape(n)) > positions))

        def floor_holds(n: int) -> bool:
            """Whether the line through the troughs of the sawtooth, one count beyond the crossing, is high enough."""
            beyond = self._crossing(*shape(n)) + (-1 if self.under else 1)
            return self.rejection(density, *shape(n), beyond)[0] >= goal

        top = first(floor_holds)
        mean = null.rate * math.prod(shape(top))
        if mean > _FINE_TEETH:
            return top
        boundary = functools.cache(lambda n: self.boundary(*shape(n)))

        def last_short(low: int, high: int) -> int:
            """The largest n in a range that falls short, or 0. Counts and boundaries both grow with n."""
            worst, strictest = (high, low) if self.under else (low, high)
            if self.rejection(density, *shape(worst), boundary(strictest))[0] >= goal:
                return 0
            middle = (low + high) // 2
            return low if low == high else last_short(middle + 1, high) or last_short(low, middle)

        three_teeth = 3 * top / max(mean, 1e-100)
        return last_short(1, int(min(top + three_teeth + 1, most))) + 1
