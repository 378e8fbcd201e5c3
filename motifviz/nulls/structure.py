"""Whether a motif's letters repeat, as the sites of dimers do."""

import numpy as np
from numpy.typing import ArrayLike

from motifviz.core import information
from motifviz.core.information import Floats

STRUCTURES = ("inverted repeat", "direct repeat", "monomer")
MIN_SHARE = 0.65
"""How much of a motif's departure from flat a repeat must explain. About 1 null motif in 20 reaches it."""

_MIN_HALF = 3
_CLEAR = 0.12
"""The squared distance from flat of a position with a clear preference: one base in 55% of sites."""


def structure_of(counts: ArrayLike, *, complementary: bool = True) -> str:
    """``"inverted repeat"``, ``"direct repeat"`` or ``"monomer"``: whichever repeat explains more, if enough.

    A repeat pairs each position of one half-site with one of the other. Its share is twice the sum of their
    frequencies' covariances, over the sum of all positions' variances. Only ``complementary`` letters can be inverted.
    """
    signal = information.frequencies(counts)
    signal = signal - 1 / signal.shape[1]
    total, letters = float((signal**2).sum()), signal.argmax(1)
    width, alike = len(signal), signal @ signal.T
    inverted = direct = 0.0
    if complementary:
        mirrored = signal @ signal[:, ::-1].T
        for ends in range(2 * _MIN_HALF - 1, 2 * (width - _MIN_HALF)):
            left = np.arange(max(ends - width + 1, 0), (ends + 1) // 2)
            inverted = _better(inverted, mirrored[left, ends - left], letters[left])
    for shift in range(_MIN_HALF + 1, width - _MIN_HALF + 1):
        pairs, half = alike.diagonal(shift), min(shift, width - shift)
        start = int(np.convolve(pairs, np.ones(half), "valid").argmax())
        direct = _better(direct, pairs[start : start + half], letters[start : start + half])
    if 2 * max(inverted, direct) <= MIN_SHARE * total:
        return "monomer"
    return "inverted repeat" if inverted >= direct - 1e-12 else "direct repeat"


def _better(best: float, pairs: Floats, letters: np.ndarray) -> float:
    """The sum of ``pairs`` if it beats ``best`` and the half-site is a word: long enough, and no run of one letter."""
    if (score := float(pairs.sum())) <= best:
        return best
    clear = letters[pairs >= _CLEAR]
    return score if len(clear) >= _MIN_HALF and np.ptp(clear) else best
