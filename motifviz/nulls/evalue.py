"""E-values: the p-value of a motif's IC times the number of alignments that a search could have chosen."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from motifviz.core import information
from motifviz.core.information import Floats, sites_in
from motifviz.nulls.column import Column
from motifviz.nulls.pvalue import LN10, pvalue_of

MODELS = ("oops", "zoops", "anr")


def log10_evalue(
    counts: ArrayLike,
    lengths: ArrayLike,
    *,
    model: str = "zoops",
    n_strands: int = 2,
    background: ArrayLike | None = None,
    span: int | None = None,
    n_gaps: int = 1,
) -> float:
    """log10 of how many alignments as informative as ``counts`` random sequences of these ``lengths`` would hold.

    ``background`` is letter frequencies. A two-block site covers ``span`` letters with the shortest of its
    ``n_gaps`` gaps. The p-value is the saddlepoint's.
    """
    counts = np.asarray(counts, np.float64)
    column = Column.of(sites_in(counts), counts.shape[1], background)
    ic = float(information.column_ic(counts, column.background).sum())
    choices = log10_alignments(
        column.n_sites, span or len(counts), lengths, model=model, n_strands=n_strands, n_gaps=n_gaps
    )
    return choices + pvalue_of(column, len(counts), ic, "saddlepoint").log10


def log10_alignments(
    n_sites: int, span: int, lengths: ArrayLike, *, model: str, n_strands: int = 2, n_gaps: int = 1
) -> float:
    """log10 of the ways to choose ``n_sites`` sites: at most one a sequence, or for ``"anr"`` any windows at all."""
    if model not in MODELS:
        raise ValueError(f"model must be one of {', '.join(MODELS)}, not {model!r}")
    starts = np.atleast_1d(np.asarray(lengths, np.float64)) - span + 1
    starts = starts[starts >= 1]
    gaps = np.minimum(n_gaps, starts)
    windows = n_strands * gaps * (starts - (gaps - 1) / 2)
    room = float(windows.sum()) if model == "anr" else len(windows)
    if n_sites > room:
        remedy = "" if model == "anr" else "; use model='anr' if a sequence may hold several"
        raise ValueError(f"lengths leave room for {room:,.0f} sites of {span} letters, not {n_sites:,}{remedy}")
    if model == "anr":
        return -(math.log1p(room) + float(special.betaln(n_sites + 1, room - n_sites + 1))) / LN10
    return _log_products(windows, n_sites) / LN10


def _log_products(values: Floats, size: int) -> float:
    """ln of the sum of the products of every ``size`` of the ``values``.

    Let each be chosen independently, with odds in proportion to it and ``size`` chosen on average. What is left
    to find is the chance of exactly ``size``, which a short Fourier sum gives.
    """
    logs, repeats = np.unique(np.log(values), return_counts=True)
    if size == len(values):
        return float(repeats @ logs)
    even = math.log(size / (len(values) - size))
    below, above = even - logs[-1], even - logs[0]
    for _ in range(40):
        middle = (below + above) / 2
        below, above = (middle, above) if repeats @ special.expit(logs + middle) < size else (below, middle)
    chances = special.expit(logs + below)
    points = int(10 * math.sqrt(repeats @ (chances * (1 - chances)))) + 30 | 1
    total = 1.0
    for angle in 2 * np.pi * np.arange(1, points // 2 + 1) / points:
        term = np.exp(repeats @ np.log1p(chances * np.expm1(1j * angle)) - 1j * angle * size)
        total += 2 * term.real
        if abs(term) < 1e-17:
            break
    return float(repeats @ np.logaddexp(0, logs + below)) - size * below + math.log(total / points)
