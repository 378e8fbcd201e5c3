"""The textbook Gibbs sampler and EM, one pass at a time, for teaching.

Both look for one site of a given width in each sequence, on the forward strand, from the same random start. They
have none of the engines' restarts, shifts or priors, so they get stuck in the ways that those are there to prevent.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from motifviz.core.background import Background
from motifviz.core.information import Floats, count_sites, frequencies
from motifviz.core.parallel import generator
from motifviz.core.sequences import Sequences

MAX_SEQUENCES = 50
MAX_LETTERS = 20_000
"""Every step's probabilities are kept and drawn, so the input must be small."""


@dataclass(frozen=True, eq=False)
class Step:
    """The state of a search after one pass over the sequences."""

    counts: Floats
    """Width x letters: those of the drawn sites for Gibbs sampling, and the expected counts for EM."""
    starts: NDArray[np.int64]
    """Each sequence's site: the one drawn, or for EM the most probable."""
    probabilities: Sequence[Floats]
    """For each sequence, the probability that this pass gave to each start."""
    score: float
    """log2 of how much likelier the sequences are with one site each of this matrix than with none."""


class _Windows:
    """The candidate sites of each sequence."""

    def __init__(self, sequences: Sequences, width: int) -> None:
        self.width, self.n_letters = width, sequences.alphabet.size
        if not 2 <= len(sequences) <= MAX_SEQUENCES or sequences.codes.size > MAX_LETTERS:
            raise ValueError(
                f"sequences must number 2 to {MAX_SEQUENCES}, with at most {MAX_LETTERS:,} letters in all, "
                f"not {sequences!r}; for more, use DiscoveryRun"
            )
        if width > (shortest := sequences.lengths.min()):
            raise ValueError(f"width must be at most the shortest sequence's length, {shortest}, not {width}")
        self.codes = [sliding_window_view(sequences.codes_of(i), width) for i in range(len(sequences))]
        self.usable = [(windows < self.n_letters).all(1) for windows in self.codes]
        for name, usable in zip(sequences.names, self.usable, strict=True):
            if not usable.any():
                raise ValueError(f"sequence {name!r} has no {width} known letters in a row; leave it out")
        self.background = Background.fit(sequences).frequencies

    def odds(self, counts: Floats, index: int) -> Floats:
        """P(window | motif) / P(window | background) in one sequence, with one pseudocount a position."""
        ratios = np.zeros((self.width, self.n_letters + 1))  # The last column is for N.
        ratios[:, :-1] = frequencies(counts + self.background) / self.background
        return ratios[np.arange(self.width), self.codes[index]].prod(1)

    def counts(self, index: int, start: int) -> Floats:
        """The letters of one window, as counts."""
        return count_sites(self.codes[index][start][None], self.n_letters)

    def step(self, counts: Floats, starts: Sequence[int], probabilities: Sequence[Floats]) -> Step:
        score = sum(math.log2(self.odds(counts, i)[usable].mean()) for i, usable in enumerate(self.usable))
        return Step(counts, np.array(starts), tuple(probabilities), score)

    def random_start(self, rng: np.random.Generator) -> Step:
        even = [frequencies(usable) for usable in self.usable]
        starts = [int(rng.choice(p.size, p=p)) for p in even]
        return self.step(np.sum([self.counts(i, start) for i, start in enumerate(starts)], 0), starts, even)


def gibbs_steps(sequences: Sequences, width: int, seed: int = 0) -> Iterator[Step]:
    """A random alignment, then endless passes that each redraw every site given the others (Lawrence et al. 1993)."""
    windows, rng = _Windows(sequences, width), generator(seed)
    step = windows.random_start(rng)
    while True:
        yield step
        counts, starts, probabilities = step.counts, [], []
        for index, old in enumerate(step.starts):
            others = counts - windows.counts(index, old)
            probabilities.append(p := frequencies(windows.odds(others, index)))
            starts.append(int(rng.choice(p.size, p=p)))
            counts = others + windows.counts(index, starts[-1])
        step = windows.step(counts, starts, probabilities)


def em_steps(sequences: Sequences, width: int, seed: int = 0) -> Iterator[Step]:
    """The same random alignment, then endless passes that each count every window by its probability."""
    windows = _Windows(sequences, width)
    step = windows.random_start(generator(seed))
    letters = [codes[..., None] == np.arange(windows.n_letters) for codes in windows.codes]
    while True:
        yield step
        probabilities = [frequencies(windows.odds(step.counts, index)) for index in range(len(sequences))]
        counts = np.sum([np.tensordot(p, held, 1) for p, held in zip(probabilities, letters, strict=True)], 0)
        step = windows.step(counts, [int(p.argmax()) for p in probabilities], probabilities)
