"""The p-value of a fixed alignment's IC, P(IC >= I) among random motifs of its size, by each method."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from motifviz.core.information import Floats
from motifviz.core.parallel import generator
from motifviz.core.wording import format_pvalue
from motifviz.nulls.column import TIE, Column
from motifviz.nulls.exact import MAX_WORK, exact_log_pvalue, log_of_most
from motifviz.nulls.maxent import ColumnSampler
from motifviz.nulls.solve import quick_cumulants, solve_lam

METHODS = ("auto", "exact", "saddlepoint", "bound", "moments", "importance")
LN10 = math.log(10)
AUTO_WORK = 10_000_000
"""What ``"auto"`` may spend on an exact answer: enough for DNA up to about 300 sites."""

LIVE_WORK = 600_000
"""The same while a slider moves: a few milliseconds."""


@dataclass(frozen=True)
class ICPvalue:
    """A p-value or E-value as its base-10 logarithm, and the ``method`` that gave it.

    The truth lies from ``log10_lower`` to ``log10_upper``. These are close together for ``"exact"``. For the
    approximations they are only what is sure: the chance of the greatest IC, and Chernoff's bound.
    """

    log10: float
    log10_lower: float
    log10_upper: float
    method: str
    log10_error: float | None = None
    """The standard error of importance sampling."""

    def __str__(self) -> str:
        return format_pvalue(self.log10)


def pvalue_of(
    column: Column, width: int, ic: float, method: str = "auto", *, size: int = 10_000, seed: int = 0,
    work: float = AUTO_WORK,
) -> ICPvalue:  # fmt: skip
    """P(IC >= ``ic``). ``"auto"`` is exact where that takes no more than ``work``, and else the saddlepoint."""
    if method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    least, most = (width * end for end in column.ic_range)
    if not 0 <= ic <= most + 1e-9:
        raise ValueError(f"ic must lie between 0 and {most:.6g} bits at width {width}, not {ic}")
    if method in ("auto", "exact") or not least + TIE < ic < most - TIE:
        if bracket := exact_log_pvalue(column, width, ic, MAX_WORK if method == "exact" else work):
            estimate, lower, upper = (value / LN10 for value in bracket)
            return ICPvalue(estimate, lower, upper, "exact")
        if method == "exact":
            raise ValueError(
                f"n_sites={column.n_sites:,} is too many for method='exact' with this width and these letters; "
                "use method='saddlepoint', or 'auto'"
            )
        method = "saddlepoint"

    lam = solve_lam(column, ic / width, exact=False)
    if method != "saddlepoint":
        lam = max(lam, 0.0)  # Below the random mean there is no rare event to reweight towards.
    log_factor, spread, mean = _reweighted(column, width, ic, lam)
    error = None
    if method == "bound":
        log_p = log_factor
    elif method == "moments":
        log_p = moment_matched(log_factor, lam, spread) if lam else special.log_ndtr((mean - ic) / spread)
    elif method == "importance":
        log_mean, error = importance_mean(ColumnSampler(column, lam), width, ic, size, generator(seed))
        if not math.isfinite(log_mean):
            raise ValueError(f"none of size={size:,} importance samples reached {ic:g} bits; raise size")
        log_p = log_factor + log_mean
    elif abs(lam) * spread > 0.1:
        log_p = saddlepoint(log_factor, lam, spread)
    else:  # The formula is 0/0 at the random mean: borrow its correction from nearby.
        near = 0.1 / spread
        near_ic = width * quick_cumulants(column, near).ic
        near_factor, near_spread, _ = _reweighted(column, width, near_ic, near)
        shift = special.ndtri_exp(saddlepoint(near_factor, near, near_spread)) + math.sqrt(-2 * near_factor)
        log_p = special.log_ndtr(shift - math.copysign(math.sqrt(max(-2 * log_factor, 0.0)), lam))
    lower, upper = log_of_most(column, width), min(log_factor, 0.0) if lam > 0 else 0.0
    if lam < 0 and log_factor < -1e-6:  # Chernoff's bound on the other tail.
        lower = max(lower, math.log(-math.expm1(log_factor)))
    return ICPvalue(
        min(max(float(log_p), lower), upper) / LN10, lower / LN10, upper / LN10, method, error and error / LN10
    )


def _reweighted(column: Column, width: int, ic: float, lam: float) -> tuple[float, float, float]:
    """ln(Z_Q / Z_P) - λI, and the standard deviation and mean of IC under Q."""
    found = quick_cumulants(column, lam, least=4096)
    log_factor = width * found.log_z - lam * (ic - width * found.offset)
    return log_factor, max(math.sqrt(width * found.variance), 1e-100), width * found.ic


def moment_matched(log_factor: ArrayLike, lam: ArrayLike, spread: ArrayLike) -> Floats:
    """ln p with the reweighted IC taken as normal (O'Neill & Erill, Eq. 16)."""
    return log_factor + np.log(special.erfcx(np.multiply(lam, spread) / math.sqrt(2)) / 2)


def saddlepoint(log_factor: ArrayLike, lam: ArrayLike, spread: ArrayLike) -> Floats:
    """ln p by Barndorff-Nielsen's r*, for λ away from 0."""
    root = np.sign(lam) * np.sqrt(-2 * np.asarray(log_factor))
    return special.log_ndtr(-root - np.log(np.multiply(lam, spread) / root) / root)


def importance_mean(
    sampler: ColumnSampler, width: int, ic: float, size: int, rng: np.random.Generator
) -> tuple[float, float]:
    """ln of the mean of [IC >= I] exp(-λ (IC - I)) over MaxEnt motifs (Eq. 17), and its relative error."""
    batch = max(2**16 // width, 1)
    totals = [sampler.draw((min(batch, size - done), width), rng).ic.sum(1) for done in range(0, size, batch)]
    excess = np.concatenate(totals) - ic
    logs = -sampler.lam * excess[excess >= -TIE]
    if not logs.size:
        return -math.inf, math.inf
    weights = np.exp(logs - logs.max())
    error = math.sqrt(max(float(weights @ weights / weights.sum() ** 2) - 1 / size, 0.0))
    return float(logs.max() + math.log(weights.sum() / size)), error
