"""The score of a window: log2(P_model / P_background), in bits."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from motifviz.core.background import Background
from motifviz.core.information import Floats
from motifviz.core.site_models import SiteModel, Words, chain_parents, sum_terms

_STEPS = ((4, 1000), (20, 500), (64, 200), (400, 100))
"""Lattice steps in a bit, by the entries of one position's table: the exact method's work is their product."""
_COARSEST = 50
_WIDE = 64
"""Each further such number of positions coarsens the lattice again."""


@dataclass(frozen=True, eq=False)
class Scorer:
    """A site model against a background.

    The background probability of a window is that of the window by itself, whatever precedes it. Where the
    model is a chain, each position's term is rounded to ``1 / steps`` bits, and that defines the score: its
    distribution is then exactly computable. A two-block site scores its joined blocks, each against the
    background by itself, plus log2 P(gap); a window's score is the best over the gaps.
    """

    model: SiteModel
    background: Background

    @property
    def order(self) -> int:
        """How many earlier letters a position's term depends on."""
        return max(self.model.order, self.background.order)

    @functools.cached_property
    def steps(self) -> int:
        """Lattice steps in a bit."""
        entries = self.model.alphabet.size ** (self.order + 1)
        steps = next((steps for limit, steps in _STEPS if entries <= limit), _COARSEST)
        return max(steps // -(-self.model.width // _WIDE), 10)

    @functools.cached_property
    def gaps(self) -> dict[int, float]:
        """Each possible gap and its log2 probability."""
        spacer = self.model.spacer
        if spacer is None:
            return {0: 0.0}
        return {gap: float(np.log2(p)) for gap, p in enumerate(spacer.probabilities, spacer.min_gap) if p > 0}

    @property
    def left_width(self) -> int:
        """Positions before the gap."""
        return self.model.spacer.left_width if self.model.spacer else self.model.width

    @property
    def span(self) -> int:
        """Letters in a window: the longest site."""
        return self.model.width + max(self.gaps)

    def columns(self, gap: int) -> NDArray[np.int64]:
        """Where the model's positions lie in a site with this gap."""
        positions = np.arange(self.model.width)
        return positions + gap * (positions >= self.left_width)

    @functools.cached_property
    def is_chain(self) -> bool:
        """Whether :attr:`terms` gives the whole score."""
        return self.model.spacer is None and self.model.is_chain

    @functools.cached_property
    def terms(self) -> NDArray[np.int32]:
        """A chain's score in lattice steps, ``(width, contexts, letters)``."""
        bits = widen(np.log2(self.model.tables[0]), self.order) - widen(self._background_bits, self.order)
        return np.rint(bits * self.steps).astype(np.int32)

    @property
    def _background_bits(self) -> Floats:
        return _block_bits(self.background, self.left_width, self.model.width - self.left_width)

    def site_scores(self, words: Words) -> Floats:
        """The scores of joined blocks, before the gap's share."""
        width = self.model.width
        if self.is_chain:
            return sum_terms(words, chain_parents(width, self.order), self.terms.astype(np.float64)) / self.steps
        null = sum_terms(words, chain_parents(width, self.background.order), self._background_bits)
        return self.model.log_probabilities(words) / np.log(2) - null

    def gapped_scores(self, windows: Words, gap: int) -> Floats:
        """The scores of the sites with this gap that start the ``windows``."""
        scores = self.site_scores(windows[:, self.columns(gap)])
        # Rounding makes words that tie in exact arithmetic tie here too.
        return scores if self.is_chain else (scores + self.gaps[gap]).round(9)

    def scores(self, windows: Words) -> Floats:
        """The score of each row of :attr:`span` letters."""
        return functools.reduce(np.maximum, (self.gapped_scores(windows, gap) for gap in self.gaps))

    def ceilings(self, gap: int) -> list[NDArray[np.int32]]:
        """Chains over the sites with this gap, in lattice steps, the highest of which is at least the score."""
        if self.is_chain:
            return [self.terms]
        model, chains = self.model, []
        neighbours = (model.parents == chain_parents(model.width, model.order)).all(1)
        if gap:
            neighbours[self.left_width : self.left_width + model.order] = False
        for weight, tables in zip(model.weights, np.log2(model.tables), strict=True):
            tables = np.where(neighbours[:, None, None], tables, tables.max(1, keepdims=True))
            bits = widen(tables, self.order) - widen(self._background_bits, self.order)
            bits[0] += self.gaps[gap] + np.log2(weight * model.weights.size)  # A sum is at most K times its largest.
            chain = np.zeros((model.width + gap, *bits.shape[1:]), np.int32)
            chain[self.columns(gap)] = np.ceil(bits * self.steps)
            chains.append(chain)
        return chains

    @functools.cached_property
    def is_palindrome(self) -> bool:
        """Whether the model is a PWM that reads the same on the other strand."""
        model = self.model
        if not model.alphabet.is_nucleotide or model.order or model.weights.size > 1:
            return False
        if model.spacer and 2 * self.left_width != model.width:
            return False
        return bool(np.abs(model.tables - np.flip(model.tables)).max() < 1e-9)


def widen(tables: NDArray, order: int) -> NDArray:
    """Tables ``(..., contexts, letters)`` for contexts of ``order`` letters, whose older letters do not matter."""
    copies = tables.shape[-1] ** order // tables.shape[-2]
    return tables if copies == 1 else np.concatenate([tables] * copies, axis=-2)


@functools.lru_cache(maxsize=128)
def background_chain(background: Background, width: int) -> Floats:
    """P(letter | earlier letters of the window), ``(width, contexts, letters)``. Callers share the array."""
    order = background.order
    return np.stack([widen(background.conditional(min(position, order)), order) for position in range(width)])


@functools.lru_cache(maxsize=128)
def _block_bits(background: Background, *widths: int) -> Floats:
    return np.log2(np.concatenate([background_chain(background, width) for width in widths if width]))


def background_model(background: Background, width: int) -> SiteModel:
    """The distribution of a background window."""
    parents = chain_parents(width, background.order)
    return SiteModel("markov", background.alphabet, parents, background_chain(background, width)[None], np.ones(1))
