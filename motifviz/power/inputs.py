"""What a study assumes where its user is silent: the pattern, and the stretches of sequence."""

import numpy as np
from numpy.typing import NDArray

from motifviz.core.information import column_ic
from motifviz.core.record import MotifRecord
from motifviz.core.sequences import Sequences


def default_pattern(motif: MotifRecord) -> str:
    """The consensus; of a two-block motif, that of the block with more information."""
    blocks = np.split(motif.counts, [motif.spacer.left_width] if motif.spacer else [])
    return motif.alphabet.decode(max(blocks, key=lambda block: column_ic(block).sum()).argmax(1))


def unbroken_lengths(sequences: Sequences) -> NDArray[np.int64]:
    """The lengths of the stretches that hold no N and lie within one sequence."""
    unknown = np.flatnonzero(sequences.codes >= sequences.alphabet.size)
    starts = np.sort(np.concatenate([sequences.offsets[:-1], unknown + 1]))
    lengths = np.sort(np.concatenate([sequences.offsets[1:], unknown])) - starts
    return lengths[lengths > 0]
