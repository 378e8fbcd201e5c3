"""A motif planted in a background, and a pattern counted in the result."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from motifviz.core.background import Background
from motifviz.core.information import Floats
from motifviz.power.automaton import Automaton, Pattern
from motifviz.power.chain import Product
from motifviz.power.hmm import SiteStates, context_tables
from motifviz.power.laws import Laws

AUTO_BUDGET = 300_000_000
EXACT_BUDGET = 10_000_000_000
"""Multiplications that one exact distribution may take: by default, and when it is asked for by name."""

_KEPT_LAWS, _KEPT_CELLS = 100, 5_000_000


@dataclass(frozen=True, eq=False)
class Structure:
    """The chains with and without the motif, for any background of one order."""

    planted: Product
    plain: Product
    contexts: NDArray[np.int64]

    @classmethod
    def of(cls, sites: SiteStates, automaton: Automaton, background: Background) -> "Structure":
        """Build both chains."""
        contexts, absent = context_tables(background)[1], SiteStates.absent(background.alphabet)
        return cls(Product.of(sites, automaton, contexts), Product.of(absent, automaton, contexts), contexts)


@dataclass(frozen=True, eq=False)
class Process:
    """The laws of the count at any density. Recent ones are kept, as they serve every length and level."""

    structure: Structure
    background: Background
    budget: float = AUTO_BUDGET
    _kept: dict[float, Laws] = field(default_factory=dict, repr=False)

    @property
    def automaton(self) -> Automaton:
        """What counts the pattern."""
        return self.structure.planted.automaton

    @property
    def sites(self) -> SiteStates:
        """The hidden states."""
        return self.structure.planted.sites

    @functools.cached_property
    def contexts(self) -> Floats:
        """The background's letter probabilities in each context."""
        return context_tables(self.background)[0]

    @functools.cached_property
    def null(self) -> Laws:
        """The laws with no motif, λ = 1."""
        plain = self.structure.plain
        chain = plain.chain(plain.weights(self.contexts), 0)
        return Laws(chain, self.automaton.width, self.automaton.overlap, self.budget)

    def at(self, density: float) -> Laws:
        """The laws when a site starts at a free position with probability ``density``."""
        if density == 0:
            return self.null
        if (laws := self._kept.pop(density, None)) is None:
            chain = self.structure.planted.chain(self._weights, density)
            laws = Laws(chain, self.automaton.width, self.automaton.overlap, self.budget)
            room = _KEPT_CELLS
            for age, (kept, older) in enumerate(reversed(list(self._kept.items()))):
                if (room := room - older.cells) < 0 or age >= _KEPT_LAWS:
                    self._kept.pop(kept, None)
        self._kept[density] = laws
        return laws

    @functools.cached_property
    def matches_in_site(self) -> float:
        """The mean number of occurrences that lie wholly within one site."""
        planted = self.structure.planted
        chain, total = planted.chain(self._weights, 1), 0.0
        mass = np.zeros_like(chain.start)
        mass[planted.starts[0]] = 1
        for _ in range(self.sites.span):
            mass = chain.step(mass)
            total += mass @ (chain.matched[:, 0] > 0)
            mass[: planted.n_between] = 0
        return float(total)

    def covariance(self, patterns: Sequence[Pattern], density: float) -> Floats:
        """The limit of Cov(N_U(n), N_V(n)) / n for each pair of ``patterns``."""
        automaton = Automaton.of(patterns, overlap=self.automaton.overlap)
        product = Product.of(self.sites, automaton, self.structure.contexts)
        chain = product.chain(product.weights(self.contexts), density)
        return chain.covariance(chain.stationary())

    def estimate_density(self, observed: float, lengths: NDArray[np.int64], copies: NDArray[np.int64]) -> float:
        """The density at which ``copies`` sequences of each of ``lengths`` hold ``observed`` occurrences on average."""
        if not 0 <= observed < math.inf:
            raise ValueError(f"the observed count must be 0 or more, not {observed:g}")
        if not lengths.size or lengths.max() < self.automaton.width:
            raise ValueError(f"no stretch of sequence is as long as the pattern, {self.automaton.width} letters")
        if math.isclose(self.at(1e-3).rate, self.null.rate, rel_tol=1e-12):
            raise ValueError("the motif does not change the pattern's count, so the count says nothing of the density")
        sign = 1 if self.at(1e-3).rate > self.null.rate else -1

        def mean(density: float) -> float:
            return float(self.at(density).moments(lengths)[0] @ copies)

        density = first_density(lambda density: sign * (mean(density) - observed), 1 / float(lengths @ copies))
        if density is None:
            raise ValueError(
                f"no density gives a mean count of {observed:g}: it goes from {mean(0):.4g} without the motif to "
                f"{mean(1):.4g} with nothing else; check the motif, the length and the background"
            )
        return density

    @functools.cached_property
    def _weights(self) -> Floats:
        return self.structure.planted.weights(self.contexts)


def ladder(rung: int) -> float:
    """A density from a fixed ladder of 12 to a decade. Searches and curves share it, and so share their laws."""
    return 10 ** (rung / 12)


def first_density(excess: Callable[[float], float], start: float, most: float = 1) -> float | None:
    """The lowest density up to ``most`` at which ``excess`` reaches 0, bracketed upwards from about ``start``."""
    from scipy.optimize import brentq  # Slow to import, and few commands need it.

    if excess(0) >= 0:
        return 0.0
    # A high density costs most, as the chain forgets slowly, so the steps shorten there.
    rungs = [*range(12 * math.floor(math.log10(start)), -36, 6), *range(-36, 1, 2)]
    low = 0.0
    for high in [density for density in map(ladder, rungs) if density < most] + [most]:
        if excess(high) >= 0:
            return float(brentq(excess, low, high, xtol=1e-300, rtol=1e-6))  # pyright: ignore[reportArgumentType]
        low = high
    return None
