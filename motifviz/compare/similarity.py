"""How alike two motifs look, and groups of near-identical ones.

Similarity is the correlation of two frequency matrices, each taken as uniform beyond its ends. It is 1 for
identical motifs, and an informative position that the other motif lacks lowers it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from motifviz.compare.alignment import spaced
from motifviz.core.information import Floats, frequencies
from motifviz.core.record import MotifRecord

NEAR_IDENTICAL = 0.75
"""The similarity from which two motifs are counted as versions of one."""


def similarity(query: Floats, target: Floats, offset: int) -> float:
    """Of two count matrices, with position ``offset`` of ``target`` under the first of ``query``."""
    left, right = _unit(query)[max(0, -offset) :], _unit(target)[max(0, offset) :]
    overlap = min(len(left), len(right))
    return float((left[:overlap] * right[:overlap]).sum())


def group_motifs(motifs: Sequence[MotifRecord], *, both_strands: bool) -> NDArray[np.int64]:
    """For each motif, the index of its group's leader: the first leader in the list that it is near-identical to.

    Members resemble their leader, so a chain of resemblances cannot join unlike motifs.
    """
    leaders = np.arange(len(motifs))
    if not motifs:
        return leaders
    matrices = [_unit(spaced(motif)).astype(np.float32) for motif in motifs]
    widths, columns, waiting = np.array([len(matrix) for matrix in matrices]), np.concatenate(matrices), leaders.copy()
    while waiting.size:
        leader = matrices[waiting[0]]
        turns = (leader, leader[::-1, ::-1]) if both_strands else (leader,)
        alike = np.max([_best_similarities(turn, columns, widths) for turn in turns], axis=0) >= NEAR_IDENTICAL
        alike[0] = True
        leaders[waiting[alike]] = waiting[0]
        columns, widths, waiting = columns[np.repeat(~alike, widths)], widths[~alike], waiting[~alike]
    return leaders


def _best_similarities(query: NDArray, columns: NDArray, widths: NDArray[np.int64]) -> NDArray:
    """The most that any offset gives, for each of the motifs whose ``columns`` are joined."""
    margin = len(query) - 1
    padded = np.zeros((columns.shape[1], len(columns) + margin * (widths.size + 1)), np.float32)
    padded[:, np.arange(len(columns)) + margin * np.repeat(np.arange(1, widths.size + 1), widths)] = columns.T
    size = padded.shape[1] - margin
    totals = np.sum([column @ padded[:, i : i + size] for i, column in enumerate(query)], axis=0)
    return np.maximum.reduceat(totals, np.cumsum(widths + margin) - widths - margin)


def _unit(counts: Floats) -> Floats:
    centred = frequencies(counts) - 1 / counts.shape[1]
    return centred / max(float(np.linalg.norm(centred)), 1e-9)
