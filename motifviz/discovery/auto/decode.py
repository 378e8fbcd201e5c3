"""From a chain to a motif: the edges and sites with the best expected accuracy under the posterior."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from motifviz.core.information import Floats, column_ic, count_sites
from motifviz.discovery.auto.chains import Chains, Sampler
from motifviz.discovery.auto.sampler import FIXED, GAP, LEFT, PALINDROME, RIGHT, Table, Tally, new_tally, shift, visit
from motifviz.discovery.auto.windows import Singles
from motifviz.discovery.task import Ints

T = dict(incl=0.4, thr=0.35, box=0.45)


class Edges(NamedTuple):
    """What a long run of one chain showed."""

    evidence: float
    by_width: dict[int, float]
    margins: tuple[int, int]
    """How far the reported first and last columns lie to the right of the model's."""


def settle_edges(sampler: Sampler, chain: Chains, sweeps: int, width_range: tuple[int, int]) -> Edges:
    """Move a chain's edges to hold the columns that were mostly part of it, and choose those to report."""
    history = sampler.sweep(chain, sweeps, (100,))[0]
    state, table, limits = chain.states[0], chain.tables[0], sampler.prior.limits
    moved = history[:, 1:].cumsum(0).astype(np.int64)
    moved -= moved[-1]
    widths = state[LEFT] + state[RIGHT] + moved @ [-1, 1, -1, 1]
    by_width = {int(width): float(history[widths == width, 0].mean()) for width in np.unique(widths)}
    margins = (0, 0)
    for block in range(2 if state[RIGHT] else 1):
        width, other = int(state[block]), int(state[1 - block])
        firsts, ends = moved[:, 2 * block], moved[:, 2 * block + 1] + width
        columns = np.arange(firsts.min() - width_range[0], ends.max() + width_range[0] + 1)
        inside = ((firsts[:, None] <= columns) & (columns < ends[:, None])).mean(0)
        inside -= 1e-3 * abs(columns + 0.5 - (firsts + ends).mean() / 2)  # Pad evenly.
        first, end = columns[:, None], columns[None, :]
        fits = _between(end - first + other, limits[2]) & (end > first)
        if other:
            gap = state[GAP] + (first if block else width - end)
            fits &= _between(end - first, limits[block]) & _between(gap, limits[3])
            if limits[block, 0] < limits[block, 1]:
                inside = np.minimum(inside, _bits(sampler, chain, block, columns) + 0.5 - T["box"])
        elif state[PALINDROME]:
            fits &= first + end == width
        model = _best_run(columns, inside - 0.5, fits)
        shift(state, table, block, model[0], model[1] - width)
        if not other:
            shown = _best_run(
                columns,
                inside - T["incl"],
                _between(end - first, width_range)
                & (fits | (limits[2, 0] < width_range[0]) | (limits[2, 1] > width_range[1])),
            )
            margins = shown[0] - model[0], shown[1] - model[1]
    return Edges(float(history[:, 0].mean()), by_width, margins)


def _between(values: Ints, limits: Ints | tuple[int, int]) -> NDArray[np.bool_]:
    return (limits[0] <= values) & (values <= limits[1])


def _best_run(columns: Ints, gains: Floats, fits: NDArray[np.bool_]) -> tuple[int, int]:
    """The first column and the end of the run with the most gain, among those that fit."""
    sums = gains.cumsum() - gains
    first, end = np.unravel_index(np.where(fits, sums - sums[:, None], -np.inf).argmax(), fits.shape)
    return int(columns[first]), int(columns[end])


def _bits(sampler: Sampler, chain: Chains, block: int, columns: Ints) -> Floats:
    """The information in these columns, counted from a block's first."""
    state, sites, size = chain.states[0], chain.sites(0), sampler.prior.alphas.shape[0] - 1
    reverse, gaps = sites[:, 1:2], sites[:, 2:3]
    along = columns + block * (state[LEFT] + gaps)
    codes = sampler.field.codes[sites[:, :1] + np.where(reverse, state[LEFT] + state[RIGHT] + gaps - 1 - along, along)]
    counts = count_sites(np.where(reverse & (codes < 4), 3 - codes, codes), size)
    return column_ic(counts + 0.5)


def _gap_range(sampler: Sampler, state: Ints) -> range:
    (low, high), spread = sampler.prior.limits[3], sampler.prior.spread
    return range(max(low, state[GAP] - spread), min(high, state[GAP] + spread) + 1) if state[RIGHT] else range(1)


def average_posterior(sampler: Sampler, chain: Chains, sweeps: int) -> tuple[Singles, Tally]:
    """Each site's probability over many sweeps with fixed edges, and the last model."""
    posterior = np.zeros((sampler.field.codes.size, 2 * len(_gap_range(sampler, chain.states[0]))), np.float32)
    tally = new_tally(sampler.field, sampler.prior, sampler.groups)
    sampler.sweep(chain, 2, (101,), mode=FIXED)
    sampler.sweep(chain, sweeps, (102,), mode=FIXED, posterior=posterior, tally=tally)
    return posterior / np.float32(sweeps), tally


def posterior_under(sampler: Sampler, state: Ints, model: Tally) -> Singles:
    """Each site's probability under a model that was fitted elsewhere."""
    posterior = np.zeros((sampler.field.codes.size, 2 * len(_gap_range(sampler, state))), np.float32)
    tally = new_tally(sampler.field, sampler.prior, sampler.groups)._replace(
        matrix=model.matrix, gaps=model.gaps, rates=model.rates
    )
    table, rng = sampler.empty(1).tables[0], np.random.default_rng(0)
    for first, last in zip(sampler.groups[:-1].tolist(), sampler.groups[1:].tolist(), strict=True):
        visit(sampler.field, tally, state, table, 0, first, last, posterior, 0, rng)
    return posterior


def call_sites(
    sampler: Sampler, state: Ints, posterior: Singles, occurrences: str | None, *, at_least_one: bool = False
) -> Table:
    """The likely sites, none overlapping another."""
    field, gaps = sampler.field, _gap_range(sampler, state)
    left, right = int(state[LEFT]), int(state[RIGHT])
    positions, ways = np.nonzero(posterior > (0 if occurrences == "oops" else 0.005))
    chances, strands, gap = posterior[positions, ways], ways % 2, gaps[0] + ways // 2
    near = np.where(strands, right, left) if right else np.full_like(strands, left)
    ends = positions + left + right + gap
    edges = positions, positions + near, positions + near + gap, ends
    steps = sum(
        sign * np.bincount(at, chances, field.codes.size) for sign, at in zip((1, -1, 1, -1), edges, strict=True)
    )
    mass = np.concatenate([[0], np.minimum(steps.cumsum(), 1).cumsum()])
    worth = (mass[edges[1]] - mass[edges[0]] + mass[edges[3]] - mass[edges[2]]) / (left + right)
    pieces = np.searchsorted(field.bounds, positions, side="right") - 1
    least = 0 if occurrences == "oops" else min(T["thr"], 0.6 * worth.max(initial=0) if at_least_one else 1)
    likely = np.flatnonzero(worth >= least)
    order = likely[np.argsort(-(worth + chances)[likely], kind="stable")]
    if occurrences in ("oops", "zoops"):
        chosen = order[np.unique(pieces[order], return_index=True)[1]]
    else:
        taken, chosen = bytearray(field.codes.size), []
        for index, start, end in zip(order.tolist(), positions[order].tolist(), ends[order].tolist(), strict=True):
            if taken.find(1, start, end) < 0:
                taken[start:end] = b"\1" * (end - start)
                chosen.append(index)
    return np.column_stack([positions, strands, gap, pieces])[chosen].astype(np.int32)
