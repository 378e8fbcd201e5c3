"""Enumeration, where it is affordable: columns up to an exchange of letters, and the totals of IC they reach."""

import functools
import math
from typing import NamedTuple

import numpy as np
from scipy import special

from motifviz.core.information import Floats
from motifviz.nulls.column import LN2, TIE, Column
from motifviz.nulls.maxent import Counts

SMALL_TABLE = 130_000
"""Classes in a table that is quick to build and is kept: DNA up to 260 sites, protein up to 48."""

_MAX_MINORITY = 40


class Classes(NamedTuple):
    """Count classes by rising IC. Within each group of letters, ``counts`` fall."""

    ic: Floats
    log_probability: Floats
    counts: Counts


class Totals(NamedTuple):
    """Distinct shortfalls of a motif's IC from its maximum, rising, and their chances."""

    shortfall: Floats
    log_probability: Floats


@functools.lru_cache(256)
def count_classes(column: Column) -> float:
    """How many classes there are: partitions of N into as many parts as each group has letters."""
    if column.n_letters > 2 and column.n_sites > 10_000:
        return math.inf
    ways = np.zeros(column.n_sites + 1)
    ways[0] = 1
    for group in column.groups:
        for part in range(1, len(group) + 1):
            for start in range(part):
                np.cumsum(ways[start::part], out=ways[start::part])
    return float(ways[-1])


def class_table(column: Column) -> Classes:
    """Every class (O'Neill & Erill, Eq. 7). Check :func:`count_classes` first."""
    return (_kept_classes if count_classes(column) <= SMALL_TABLE else _classes)(column, column.n_sites)


def _classes(column: Column, minority: int) -> Classes:
    """The classes whose first letter has all but ``minority`` sites or fewer, grown a letter at a time."""
    n_sites = column.n_sites
    left, last, run = np.array([n_sites], np.int32), np.array([n_sites], np.int32), np.zeros(1, np.int8)
    ic, logs = np.zeros(1), np.array([math.lgamma(n_sites + 1)])
    steps = []
    for group in column.groups:
        share = column.background[group[0]]
        for place, letter in enumerate(group):
            fewest = -(-left // (len(group) - place)) if group is column.groups[-1] else np.zeros_like(left)
            fewest = fewest if steps else np.maximum(fewest, n_sites - minority)
            choices = (np.minimum(left, last) if place else left) - fewest + 1
            parent = np.repeat(np.arange(len(left), dtype=np.int32), choices)
            count = (np.arange(len(parent)) + (fewest - choices.cumsum() + choices)[parent]).astype(np.int32)
            run = np.where(count == last[parent], run[parent] + 1, 1) if place else np.ones(len(count), np.int8)
            seen = np.arange(count.min(), count.max() + 1)
            at = count - seen[0]
            ic = ic[parent] + (special.xlogy(seen / n_sites, seen / (n_sites * share)) / LN2)[at]
            logs = logs[parent] + (seen * math.log(share) - special.gammaln(seen + 1))[at]
            logs += np.log((place + 1) / np.arange(1, place + 2))[run - 1]
            left, last = left[parent] - count, count
            steps.append((letter, parent, count))
    order = rows = np.argsort(ic)
    counts = np.empty((len(order), column.n_letters), np.int32)
    for letter, parent, count in reversed(steps):
        counts[:, letter], rows = count[rows], parent[rows]
    return Classes(np.where(ic > 1e-14, ic, 0.0)[order], logs[order], counts)


_kept_classes = functools.lru_cache(4)(_classes)


def totals_above(column: Column, widths: tuple[int, ...], shortfall: float, work: float) -> list[Totals] | None:
    """For each of ``widths``, the totals within ``shortfall`` bits of the most; None past ``work`` sums.

    This is short for few sites or columns, and near full conservation at any N: just where ties matter.
    """
    shortfall += TIE
    if (one := _top_of_column(column, shortfall, work)) is None:
        return None
    found = [Totals(np.zeros(1), np.zeros(1))]
    for done in range(max(widths)):
        if len(found[-1].shortfall) * len(one.shortfall) * (max(widths) - done) > work:
            return None
        work -= len(found[-1].shortfall) * len(one.shortfall)
        sums, logs = (np.add.outer(single, total).ravel() for single, total in zip(one, found[-1], strict=True))
        found.append(_merged(sums, logs, shortfall))
    return [found[width] for width in widths]


def _top_of_column(column: Column, shortfall: float, work: float) -> Totals | None:
    n_sites = column.n_sites
    share = _MAX_MINORITY / n_sites
    if count_classes(column) <= min(work, SMALL_TABLE):
        table = class_table(column)
    elif len(column.groups) == 1 and share < 0.5:
        # A column's entropy is at least that of its commonest letter against the rest.
        shares = np.arange(_MAX_MINORITY + 1) / n_sites
        minority = int(np.searchsorted((special.entr(shares) + special.entr(1 - shares)) / LN2, shortfall, "right"))
        if minority > _MAX_MINORITY or count_classes(Column(minority, column.background)) * minority > work:
            return None
        table = _classes(column, minority - 1)
    else:
        return None
    gaps = np.maximum(column.ic_range[1] - table.ic[::-1], 0.0)
    return _merged(gaps, table.log_probability[::-1], shortfall)


def _merged(sums: Floats, logs: Floats, limit: float) -> Totals:
    kept = np.flatnonzero(sums <= limit)
    kept = kept[np.argsort(sums[kept], kind="stable")]
    starts = np.flatnonzero(np.diff(sums[kept], prepend=-1.0) > TIE / 100)
    return Totals(sums[kept[starts]], np.logaddexp.reduceat(logs[kept], starts))
