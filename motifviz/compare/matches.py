"""The table of a motif's best matches in a library."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from motifviz.compare.alignment import Library, spaced
from motifviz.compare.similarity import similarity
from motifviz.core.fdr import log10_qvalues
from motifviz.core.information import Floats
from motifviz.core.record import MotifRecord

CONVINCING_QVALUE = 0.05
CONVINCING_SIMILARITY = 0.7
"""A match is convincing if it is unlikely by chance, and also covers most of both motifs' information."""


@dataclass(frozen=True)
class Match:
    """A row of :func:`~motifviz.compare_motifs`, which documents the fields."""

    motif: str
    target: str
    name: str
    family: str
    offset: int
    strand: str
    overlap: int
    gap: int
    similarity: float
    pvalue: float
    evalue: float
    qvalue: float
    convincing: bool


def find_matches(query: MotifRecord, library: Library, *, top: int, max_evalue: float) -> list[Match]:
    """The ``top`` matches of ``query`` (all if 0) with an E-value of at most ``max_evalue``, best first."""
    found = library.align(query)
    evalues, qvalues = found.pvalues * found.pvalues.size, 10 ** log10_qvalues(np.log10(found.pvalues))
    close = np.flatnonzero(evalues <= max_evalue)
    matches = []
    for i in close[np.lexsort((-found.scores[close], found.pvalues[close]))][: top or None].tolist():
        target, offset, gap = library.motifs[i], int(found.offsets[i]), int(found.gaps[i])
        strand = "-" if found.reverse[i] else "+"
        ours, theirs = spaced(query, gap), oriented(target, strand)
        alike = similarity(ours, theirs, offset)
        matches.append(
            Match(
                motif=query.id,
                target=target.id,
                name=target.name,
                family=family_of(target),
                offset=offset,
                strand=strand,
                overlap=min(len(ours), len(theirs) - offset) - max(0, -offset),
                gap=gap,
                similarity=alike,
                pvalue=float(found.pvalues[i]),
                evalue=float(evalues[i]),
                qvalue=float(qvalues[i]),
                convincing=bool(qvalues[i] <= CONVINCING_QVALUE and alike >= CONVINCING_SIMILARITY),
            )
        )
    return matches


def family_of(motif: MotifRecord) -> str:
    """The factor's family, or its wider class where the library gives no family."""
    return motif.metadata.get("family") or motif.metadata.get("class") or ""


def oriented(motif: MotifRecord, strand: str) -> Floats:
    """The counts, with any spacer, as ``strand`` reads them."""
    return spaced(motif)[::-1, ::-1] if strand == "-" else spaced(motif)


def stack_aligned(matrices: Sequence[Floats], starts: Sequence[int]) -> list[Floats]:
    """Count matrices that begin at ``starts``, padded with empty positions to one width."""
    first, end = min(starts), max(start + len(matrix) for matrix, start in zip(matrices, starts, strict=True))
    return [
        np.pad(matrix, ((start - first, end - start - len(matrix)), (0, 0)))
        for matrix, start in zip(matrices, starts, strict=True)
    ]
