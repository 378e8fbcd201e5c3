"""A finished scan: its q-values, and the hits that chance alone would give."""

import functools
import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from motifviz.core.fdr import qvalues
from motifviz.core.information import Floats
from motifviz.scan.sampling import own_strand_share
from motifviz.scan.scanner import Found, Scanner

MOST_CORRECTED = 10
"""With more motifs than this, the hits expected by chance count an interval that passes on both strands twice."""
_LENGTH_CLASSES = 64


@dataclass(frozen=True, eq=False)
class ScanResult:
    """The hits down to ``scanner.pvalue``, and how they were chosen."""

    scanner: Scanner
    found: Found
    best: bool
    merged: bool
    """Whether both strands were scanned and an interval is reported once."""
    pooled: bool
    """Whether the q-values treat all motifs as one family of tests."""

    @functools.cached_property
    def ranking(self) -> NDArray[np.int64]:
        """The hits of all motifs from the smallest p-value up."""
        return np.argsort(self.found.pvalues, kind="stable")

    @functools.cached_property
    def qvalues(self) -> Floats:
        """The false discovery rate at each hit, over every window tested."""
        found = self.found
        values = np.empty(len(found.hits))
        if self.pooled:
            values[self.ranking] = qvalues(found.pvalues[self.ranking], found.tests.sum())
            return values
        for tests, (first, last) in zip(found.tests, itertools.pairwise(found.bounds), strict=True):
            values[first:last] = qvalues(found.pvalues[first:last], tests)
        return values

    @functools.cached_property
    def errors(self) -> Floats | None:
        """The standard error of each hit's p-value; None if all are exact."""
        tails, found = self.scanner.tails, self.found
        if all(tail.errors is None for tail in tails):
            return None
        scores = np.split(found.hits.score, found.bounds[1:-1])
        return np.concatenate([tail.error(own) for tail, own in zip(tails, scores, strict=True)])

    def settles(self, qvalue: float) -> bool:
        """Whether the weakest hits are so plainly chance that a deeper scan would add none at this q-value."""
        counts, tests = np.diff(self.found.bounds), self.found.tests
        if self.pooled:
            counts, tests = counts.sum(), tests.sum()
        depth = self.scanner.pvalue
        return depth >= qvalue or bool(np.all(depth * tests >= 2 * qvalue * counts))

    def expected(self, thresholds: Floats) -> Floats:
        """The hits that background sequences of these lengths would give, ``(motifs, thresholds)``.

        ``thresholds`` are p-values: one row for all motifs, or a row for each.
        """
        scanner, rows = self.scanner, []
        each = np.broadcast_to(thresholds, (len(scanner.tails), thresholds.shape[-1]))
        for i, (scorer, tail, own) in enumerate(zip(scanner.scorers, scanner.tails, each, strict=True)):
            tests = self.found.tests[i]
            scores, chances = tail.reached(own)
            twins = self.merged and len(scorer.gaps) == 1 and not scorer.is_palindrome
            if twins and len(scanner.scorers) <= MOST_CORRECTED:
                chances = chances * own_strand_share(scorer, scanner.shifts[i])(scores)
            if self.best:
                lengths, copies = self._length_classes
                windows = (lengths - scorer.span + 1).clip(0)
                rates = np.outer(chances, windows * tests / max(windows @ copies, 1))
                rows.append(-np.expm1(-rates) @ copies)
            else:
                rows.append(chances * tests)
        return np.array(rows)

    @functools.cached_property
    def _length_classes(self) -> tuple[Floats, NDArray[np.int64]]:
        lengths = np.sort(self.found.lengths)
        groups = np.array_split(lengths, max(min(lengths.size, _LENGTH_CLASSES), 1))
        return np.array([group.sum() / max(group.size, 1) for group in groups]), np.array([g.size for g in groups])
