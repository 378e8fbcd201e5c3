"""Null ensembles and p-values by listing everything."""

import functools
import itertools
import math
from collections import Counter

import numpy as np


def compositions(total, parts):
    if parts == 1:
        return [(total,)]
    return [(first, *rest) for first in range(total + 1) for rest in compositions(total - first, parts - 1)]


@functools.cache
def columns(n_sites, background):
    """Every vector of counts, with its chance, IC and (for four letters) GC."""
    counts = compositions(n_sites, len(background))
    chances, ics = [], []
    for column in counts:
        ways = math.factorial(n_sites) // math.prod(math.factorial(n) for n in column)
        chances.append(ways * math.prod(q**n for n, q in zip(column, background, strict=True)))
        ics.append(sum(n / n_sites * math.log2(n / n_sites / q) for n, q in zip(column, background, strict=True) if n))
    counts = np.array(counts)
    return counts, np.array(chances), np.array(ics), counts[:, 1:3].sum(1) / n_sites


def maxent(n_sites, background, lam, mu=0.0):
    """Each column's probability, and ln E exp(lam IC + mu GC)."""
    _, chances, ics, gcs = columns(n_sites, background)
    logs = np.log(chances) + lam * ics + mu * gcs
    weights = np.exp(logs - logs.max())
    return weights / weights.sum(), logs.max() + math.log(weights.sum())


def total_ic(n_sites, width, background):
    """The distribution of a random motif's IC, as values and chances."""
    _, chances, ics, _ = columns(n_sites, background)
    one = Counter()
    for ic, chance in zip(ics, chances, strict=True):
        one[round(ic, 13)] += chance
    values, weights = np.zeros(1), np.ones(1)
    for _ in range(width):
        values = np.add.outer(values, list(one)).ravel()
        weights = np.multiply.outer(weights, list(one.values())).ravel()
    return values, weights


def log10_pvalue(n_sites, width, ic, background):
    values, weights = total_ic(n_sites, width, background)
    return math.log10(weights[values >= ic - 1e-11].sum())


def all_motifs(n_sites, width, letters="ACGT"):
    """Every list of sites."""
    return itertools.product(map("".join, itertools.product(letters, repeat=width)), repeat=n_sites)


def ic_of_sites(sites, n_letters=4):
    shares = [n / len(sites) for column in zip(*sites, strict=True) for n in Counter(column).values()]
    return len(sites[0]) * math.log2(n_letters) + sum(p * math.log2(p) for p in shares)


def alignments(n_sites, windows, model):
    """The ways to choose sites, given each sequence's number of windows."""
    if model == "anr":
        return math.comb(sum(windows), n_sites)
    ways = [1] + [0] * n_sites
    for count in windows:
        ways = [1] + [ways[k] + count * ways[k - 1] for k in range(1, n_sites + 1)]
    return ways[n_sites]


def chi_square_pvalue(observed, probabilities):
    """Goodness of fit, with the rare outcomes pooled."""
    from scipy.special import chdtrc

    expected = probabilities / probabilities.sum() * observed.sum()
    assert not observed[expected < 1e-7].any()
    common = expected >= 10
    seen, due = (
        np.append(observed[common], observed[~common].sum()),
        np.append(expected[common], expected[~common].sum()),
    )
    return chdtrc(common.sum(), ((seen - due) ** 2 / np.maximum(due, 1)).sum())
