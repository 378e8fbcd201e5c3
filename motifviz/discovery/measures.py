"""How well predicted sites agree with known ones, by site and by nucleotide."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from motifviz.core.sequences import Sequences

TOLERANCE = 3
"""How far a predicted site may lie from a known one, in letters, as in the GALF-G paper."""


@dataclass(frozen=True)
class Agreement:
    """Counts of sites or of nucleotides. A measure whose denominator is 0 is 0."""

    true_positives: int
    false_positives: int
    false_negatives: int

    @property
    def sensitivity(self) -> float:
        """The share of what is known that was predicted."""
        return self.true_positives / max(self.true_positives + self.false_negatives, 1)

    @property
    def ppv(self) -> float:
        """Positive predictive value: the share of what was predicted that is known."""
        return self.true_positives / max(self.true_positives + self.false_positives, 1)

    @property
    def f(self) -> float:
        """The harmonic mean of sensitivity and PPV."""
        return 2 * self.pc / (1 + self.pc)

    @property
    def pc(self) -> float:
        """Performance coefficient: the intersection over the union."""
        return self.true_positives / max(self.true_positives + self.false_positives + self.false_negatives, 1)


@dataclass(frozen=True)
class Measures:
    """The agreement of two sets of sites."""

    sites: Agreement
    nucleotides: Agreement
    ncc: float
    """The nucleotide-level (Matthews) correlation, from -1 to 1; 0 if either set marks nothing or everything."""

    def to_series(self) -> pd.Series:
        """All measures under the papers' names: ``sSn``, ``sPPV``, ``sF``, ``sPC``, ``nSn`` ... ``nCC``."""
        names = {"Sn": "sensitivity", "PPV": "ppv", "F": "f", "PC": "pc"}
        levels = {"s": self.sites, "n": self.nucleotides}
        values = {key + short: getattr(level, name) for key, level in levels.items() for short, name in names.items()}
        return pd.Series(values | {"nCC": self.ncc})


def measure_sites(
    predicted: pd.DataFrame, known: pd.DataFrame, sequences: Sequences, *, tolerance: int = TOLERANCE
) -> Measures:
    """Compare two tables with the columns ``sequence``, ``start`` and ``end`` (0-based, end-exclusive).

    A predicted site is right if its centre lies within ``tolerance`` letters of a known site's, and each site
    is paired once at most. Strands are ignored. Each block of a two-block site is a row, so spacers are not site.

    Examples
    --------
    >>> sequences = Sequences.from_strings({"a": "ACGT" * 5})
    >>> known = pd.DataFrame({"sequence": ["a"], "start": [4], "end": [12]})
    >>> measures = measure_sites(known.assign(start=6, end=14), known, sequences)
    >>> measures.sites.f, measures.nucleotides.ppv, round(measures.ncc, 3)
    (1.0, 0.75, 0.583)
    """
    if tolerance < 0:
        raise ValueError(f"tolerance must be 0 or more letters, not {tolerance}")
    ours, theirs = _intervals(predicted, sequences, "predicted"), _intervals(known, sequences, "known")
    total = sequences.codes.size
    called, real = _covered(ours, total), _covered(theirs, total)
    n_called, n_real, both = int(called.sum()), int(real.sum()), int((called & real).sum())
    spread = n_called * n_real * (total - n_called) * (total - n_real)
    paired = _count_pairs(ours, theirs, tolerance)
    return Measures(
        sites=Agreement(paired, len(ours) - paired, len(theirs) - paired),
        nucleotides=Agreement(both, n_called - both, n_real - both),
        ncc=(both * total - n_called * n_real) / math.sqrt(spread) if spread else 0.0,
    )


def _intervals(table: pd.DataFrame, sequences: Sequences, label: str) -> NDArray[np.int64]:
    """Rows of sequence index, start and end, the last two counted along all of ``sequences.codes``."""
    if missing := [name for name in ("sequence", "start", "end") if name not in table]:
        raise ValueError(f"the {label} sites need the columns sequence, start and end, but have no {missing[0]!r}")
    names = table["sequence"].astype(str).to_numpy()
    index = pd.Index(sequences.names).get_indexer(names)
    if (index < 0).any():
        raise ValueError(f"the {label} sites name {names[index.argmin()]!r}, which is not among the sequences")
    start, end = (table[name].to_numpy(np.float64) for name in ("start", "end"))
    lengths = sequences.lengths[index]
    if (outside := ~((start >= 0) & (start < end) & (end <= lengths))).any():
        at = outside.argmax()
        raise ValueError(
            f"the {label} site {start[at]:g}-{end[at]:g} is not within the {lengths[at]} letters of {names[at]!r}; "
            "starts count from 0 and ends are exclusive"
        )
    origins = sequences.offsets[index]
    return np.column_stack([index, origins + start, origins + end]).astype(np.int64)


def _covered(intervals: NDArray[np.int64], total: int) -> NDArray[np.bool_]:
    opened, closed = (np.bincount(intervals[:, column], minlength=total + 1) for column in (1, 2))
    return (opened - closed).cumsum() > 0


def _count_pairs(ours: NDArray[np.int64], theirs: NDArray[np.int64], tolerance: int) -> int:
    """The size of the largest matching: on a line, pairing from one end attains it."""
    left, right = (sorted((index, start + end) for index, start, end in rows.tolist()) for rows in (ours, theirs))
    pairs = 0
    while left and right:
        if left[-1][0] == right[-1][0] and abs(left[-1][1] - right[-1][1]) <= 2 * tolerance:
            pairs += 1
            del left[-1], right[-1]
        else:
            max(left, right, key=lambda centres: centres[-1]).pop()
    return pairs
