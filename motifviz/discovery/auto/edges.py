"""Choosing a motif's edges from a long run of its chain."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from motifviz.core.information import Floats, column_ic, count_sites, frequencies
from motifviz.discovery.auto.chains import Chains, Sampler
from motifviz.discovery.auto.sampler import GAP, LEFT, PALINDROME, RIGHT, SYMMETRY, shift
from motifviz.discovery.task import MAX_GAP, Ints, Settings, Sites, Task

BOX_BITS = 0.45
"""The information that a column at the edge of a box must have."""
FAINT_NATS = 0.025
"""The least difference from the flanks that is worth a column, however many sites confirm it."""


class Edges(NamedTuple):
    """What a long run of one chain showed."""

    evidence: float
    by_width: dict[int, float]
    margins: tuple[int, ...]
    """How far the reported first and last columns of each block lie to the right of the model's."""


def settle_edges(sampler: Sampler, chain: Chains, sweeps: int, settings: Settings) -> Edges:
    """Move a chain's edges to hold the columns that were mostly part of it, and choose those to report."""
    history = sampler.sweep(chain, sweeps, (100,))[0]
    state, limits = chain.states[0], sampler.prior.limits
    moved = history[:, 1:].cumsum(0).astype(np.int64)
    moved -= moved[-1]
    widths = state[LEFT] + state[RIGHT] + moved @ [-1, 1, -1, 1]
    evidence = float(history[:, 0].mean())
    by_width = {int(w): evidence + float(np.log((widths == w).mean())) for w in np.unique(widths)}
    (low, high), size = settings.width_range, sampler.prior.alphas.shape[0] - 1
    margins: tuple[int, ...] = ()
    for block in range(2 if state[RIGHT] else 1):
        width = int(state[block])
        firsts, ends = moved[:, 2 * block], moved[:, 2 * block + 1] + width
        columns = np.arange(firsts.min() - max(low, 12), ends.max() + max(low, 12) + 1)
        inside = ((firsts[:, None] <= columns) & (columns < ends[:, None])).mean(0)
        inside -= 1e-3 * abs(columns + 0.5 - (firsts + ends).mean() / 2)  # So that any padding is even.
        model = _best_run(columns, inside - 0.5, _allowed(state, block, columns, limits))
        if not state[RIGHT]:
            lengths = columns - columns[:, None]
            fits = (low <= lengths) & (lengths <= high)
            if settings.palindrome:
                fits &= columns + columns[:, None] == width
            shown = _best_run(columns, _worth_showing(_letters(sampler, chain, block, columns), inside, size), fits)
            margins = shown[0] - model[0], shown[1] - model[1]
        shift(state, chain.tables[0], block, model[0], model[1] - width)
    if state[RIGHT]:
        margins = _boxes(sampler, chain.take([0]), settings)
    return Edges(evidence, by_width, margins)


def _worth_showing(letters: NDArray, inside: Floats, size: int) -> Floats:
    """The gain from reporting each column, given how often it was ``inside`` the motif.

    With many sites, that says more of the background's fit than of the motif, so the column's difference from the
    flanks takes over.
    """
    middle, beyond = int(inside.argmax()), letters >= size
    beyond[:, middle:] = np.logical_or.accumulate(beyond[:, middle:], 1)
    beyond[:, middle::-1] = np.logical_or.accumulate(beyond[:, middle::-1], 1)
    n, counts = max(len(letters), 1), count_sites(np.where(beyond, size, letters), size)
    flanks = frequencies(counts[inside < 0.5].sum(0) + 10)
    nats = np.maximum(column_ic(counts, flanks) * np.log(2) - (size - 1) / (2 * np.maximum(counts.sum(1), 0.1)), 0)
    many = n**2 / (n**2 + (20 * size) ** 2)
    lost = 2 * beyond.sum(0) / n
    return (1 - many) * (inside - 0.5) + many * 3 * (np.sqrt(nats) - FAINT_NATS**0.5) - lost


def _boxes(sampler: Sampler, chain: Chains, settings: Settings) -> tuple[int, ...]:
    """The margins that trim two blocks to their conserved boxes; the rest of them is shown as spacer or flank."""
    state, limits, margins = chain.states[0], sampler.prior.limits.copy(), ()
    limits[2] = settings.widths
    limits[3] = settings.gap or (0, MAX_GAP - sampler.prior.spread)
    for block in range(2):
        width = int(state[block])
        columns = np.arange(-limits[2, 0], width + limits[2, 0] + 1)
        gains = _bits(sampler, chain, block, columns) - BOX_BITS
        first, end = _best_run(
            columns, gains - 9 * ((columns < 0) | (columns >= width)), _allowed(state, block, columns, limits)
        )
        shift(state, chain.tables[0], block, first, end - width)
        margins += first, end - width
    return margins


def _allowed(state: Ints, block: int, columns: Ints, limits: Ints) -> NDArray[np.bool_]:
    """Whether a block may run from one of these columns (rows) up to another."""
    first, end, other = columns[:, None], columns[None, :], state[1 - block]
    checks = [(end - first + other, limits[2]), (end - first, limits[block] if other else limits[2])]
    if other:
        checks.append((state[GAP] + (first if block else state[block] - end), limits[3]))
    elif state[SYMMETRY]:
        checks.append((end + first if state[SYMMETRY] == PALINDROME else end - first, (state[block], state[block])))
    fits = np.ones((columns.size, columns.size), np.bool_)
    for values, (low, high) in checks:
        fits &= (low <= values) & (values <= high)
    return fits if fits.any() else (first == 0) & (end == state[block])


def _best_run(columns: Ints, gains: Floats, fits: NDArray[np.bool_]) -> tuple[int, int]:
    """The first column and the end of the run with the most gain, among those that fit."""
    sums = gains.cumsum() - gains
    first, end = np.unravel_index(np.where(fits, sums - sums[:, None], -np.inf).argmax(), fits.shape)
    return int(columns[first]), int(columns[end])


def _bits(sampler: Sampler, chain: Chains, block: int, columns: Ints) -> Floats:
    return column_ic(count_sites(_letters(sampler, chain, block, columns), sampler.prior.alphas.shape[0] - 1) + 0.5)


def _letters(sampler: Sampler, chain: Chains, block: int, columns: Ints) -> NDArray:
    """Each site's letters in these columns, counted from a block's first."""
    state, sites = chain.states[0], chain.sites(0)
    reverse, gaps = sites[:, 1:2], sites[:, 2:3]
    along = columns + block * (state[LEFT] + gaps)
    codes = sampler.field.codes[sites[:, :1] + np.where(reverse, state[LEFT] + state[RIGHT] + gaps - 1 - along, along)]
    return np.where(reverse & (codes < 4), 3 - codes, codes)


def with_margins(
    task: Task, sites: Sites, blocks: tuple[int, ...], margins: tuple[int, ...]
) -> tuple[Sites, tuple[int, ...]]:
    """The sites and blocks with their edges moved, less the sites that no longer fit."""
    blocks = tuple(width + margins[2 * block + 1] - margins[2 * block] for block, width in enumerate(blocks))
    starts = sites.start + np.where(sites.reverse, -margins[-1], margins[0])
    gaps = sites.gap + (margins[2] - margins[1] if len(blocks) == 2 else 0)
    places = np.minimum(task.sequences.offsets[sites.sequence] + starts, task.room.size - 1)
    fits = (starts >= 0) & (gaps >= 0) & (task.room[places] >= sum(blocks) + gaps)
    if task.settings.gap:
        fits &= (task.settings.gap[0] <= gaps) & (gaps <= task.settings.gap[1])
    return Sites.of(sites.sequence[fits], starts[fits], sites.reverse[fits], gaps[fits]), blocks
