"""A simulated example, for what the bundled real data does not show."""

from dataclasses import replace

import numpy as np

from motifviz.core.alphabet import DNA
from motifviz.core.record import Spacer
from motifviz.core.sequences import Sequences
from motifviz.models.motif import Motif
from motifviz.models.planting import plant_sites


def two_block_promoters() -> Sequences:
    """Forty random sequences of 100 bp, each with a site like a σ70 promoter's: TTGACA, 16 to 19 bp, TATAAT.

    Each letter of a site is the consensus nine times in ten.
    """
    frequencies = np.where(np.eye(4)[DNA.encode("TTGACATATAAT")], 0.9, 0.1 / 3)
    motif = Motif.from_counts(frequencies, spacer=Spacer(6, 16, (0.2, 0.45, 0.25, 0.1)))
    return replace(plant_sites(motif, 40, 100, strands="forward").sequences, source="simulated two-block promoters")
