"""The product of the hidden states, the background's contexts and a pattern's automaton: one Markov chain."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from motifviz.core.information import Floats
from motifviz.power.automaton import Automaton
from motifviz.power.hmm import SiteStates

MAX_CHAIN_MOVES = 3_000_000
_MAX_ROUNDS = 5_000

Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Chain:
    """A sparse Markov chain that takes one step a letter. Its edges are in order of target."""

    source: NDArray[np.uint32]
    target: NDArray[np.uint32]
    weight: Floats
    start: Floats
    """The distribution before the first letter."""
    matched: Integers
    """States x patterns: the length of the word that has just ended, or 0."""
    memory: int
    """The length of the longest site or word."""

    def step(self, mass: Floats) -> Floats:
        """``mass`` one letter later."""
        return _add_up(self.target, mass[self.source] * self.weight, mass.size)

    def stationary(self) -> Floats:
        """The long-run distribution."""
        return self._settle(self.start)[0]

    def covariance(self, stationary: Floats) -> Floats:
        """The limit of Cov(N_U(n), N_V(n)) / n for each pair of patterns (Proposition 2.3)."""
        centred = (self.matched > 0) - stationary @ (self.matched > 0)
        weighted = centred.T * stationary
        # With L = (I + P) / 2, the fundamental matrix, the sum of P^k - Π, is half the sum of L^k - Π.
        ahead = np.array([self._settle(row)[1] for row in weighted]) @ centred / 2
        return ahead + ahead.T - weighted @ centred

    def _settle(self, mass: Floats) -> tuple[Floats, Floats]:
        """The limit of ``mass``, and its sum over time, under the chain that rests half the time.

        Resting removes periodicity. Unlike a linear solve, iteration keeps the digits of a rate of 1e-30.
        """
        total, marks = np.zeros_like(mass), np.column_stack([self.matched > 0, np.ones(mass.size)])
        for _ in range(_MAX_ROUNDS):
            before = mass
            for _ in range(2 * self.memory + 8):
                total += mass
                mass = (mass + self.step(mass)) / 2
            if (np.abs(mass - before) @ marks <= 1e-14 * (np.abs(total) @ marks)).all():
                return mass, total
        raise ValueError("the sequence model never forgets its start; use a lower density")


@dataclass(frozen=True, eq=False)
class Product:
    """The states and moves of the chain, which hold for any density and any background of one order."""

    sites: SiteStates
    automaton: Automaton
    source: NDArray[np.uint32]
    target: NDArray[np.uint32]
    matched: Integers
    starts: Integers
    """For each hidden state, the chain's state with nothing read yet."""
    n_between: int
    """The states below this number are those between sites."""
    edge: Integers
    """For each move on one letter: the (source, target) pair that it adds to."""
    chances: Floats
    """2 x moves: the probability at density 0 and at density 1, without the background's factor."""
    cell: Integers
    """For each move: the background's factor, as an index into the flat table of contexts; -1 for none."""

    @classmethod
    def of(cls, sites: SiteStates, automaton: Automaton, contexts: Integers) -> "Product":
        """Walk every state that can be reached. ``contexts`` holds the context after each context and letter."""
        extremes = np.stack([sites.transitions(0), sites.transitions(1)])
        before, after, letter = np.nonzero((extremes.sum(0)[:, :, None] > 0) & (sites.emissions > 0))
        first = np.searchsorted(before, np.arange(sites.entry.size + 1))
        # The end of a site has the same future as a letter of background, so they are one state.
        merged = np.where(sites.last, 0, np.arange(sites.entry.size))
        shape = (merged.size, len(contexts), len(automaton.successors))
        starts = merged * shape[1] * shape[2]

        seen = frontier = np.unique(starts)
        found, total = [], 0
        while frontier.size:
            hidden = frontier // (shape[1] * shape[2])
            degree = first[hidden + 1] - first[hidden]
            if (total := total + degree.sum()) > MAX_CHAIN_MOVES:
                raise ValueError(
                    f"the motif, pattern and background need more than {MAX_CHAIN_MOVES:,} transitions together, the "
                    "limit; use a simpler pattern, one strand or a background of lower order"
                )
            source = np.repeat(frontier, degree)
            move = np.repeat(first[hidden] - degree.cumsum() + degree, degree) + np.arange(source.size)
            _, context, state = np.unravel_index(source, shape)
            read = letter[move]
            parts = merged[after[move]], contexts[context, read], automaton.successors[state, read]
            target = np.ravel_multi_index(parts, shape)
            found.append((source, target, move, context * contexts.shape[1] + read))
            frontier = np.setdiff1d(target, seen)
            seen = np.sort(np.concatenate([seen, frontier]))

        source, target, move, cell = map(np.concatenate, zip(*found, strict=True))
        pairs, edge = np.unique(seen.searchsorted(target) * seen.size + seen.searchsorted(source), return_inverse=True)
        chances = (extremes[:, before, after] * sites.emissions[after, letter])[:, move]
        return cls(
            sites, automaton, (pairs % seen.size).astype(np.uint32), (pairs // seen.size).astype(np.uint32),
            automaton.matched[seen % shape[2]], seen.searchsorted(starts), int(seen.searchsorted(shape[1] * shape[2])),
            edge, chances, np.where(sites.free[after[move]], cell, -1),
        )  # fmt: skip

    def weights(self, contexts: Floats) -> Floats:
        """2 x edges: transition probabilities at density 0 and 1, given each context's letter probabilities."""
        factor = np.append(contexts, 1)[self.cell]
        return np.stack([_add_up(self.edge, chances * factor, self.source.size) for chances in self.chances])

    def chain(self, weights: Floats, density: float) -> Chain:
        """The chain at ``density``, with the hidden states stationary from the start."""
        start = _add_up(self.starts, self.sites.stationary(density), len(self.matched))
        weight = (1 - density) * weights[0] + density * weights[1]
        return Chain(self.source, self.target, weight, start, self.matched, max(self.sites.span, self.automaton.width))


def _add_up(bins: NDArray[np.integer], values: Floats, size: int) -> Floats:
    return np.asarray(np.bincount(bins, values, size), np.float64)
