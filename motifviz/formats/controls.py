"""Random regions of a genome that match a set of sequences in length and GC content."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from motifviz.core.parallel import generator
from motifviz.core.sequences import Loci, Sequences, offsets_of
from motifviz.core.wording import counted
from motifviz.formats.genome import Genome
from motifviz.formats.limits import check_limit

MAX_CONTROL_LETTERS = 50_000_000

_POOL = (32_000_000, 200_000_000)
_LENGTH_STEP = 1.15


def matched_regions(sequences: Sequences, genome: Genome, *, per_sequence: int = 1, seed: int = 0) -> Sequences:
    """Controls for ``sequences``: control ``i`` has the length and about the GC of sequence ``i % len(sequences)``.

    They hold no unknown letters and overlap neither each other nor the sequences' loci. A large genome is read
    once, and they are drawn from evenly spread windows of it.
    """
    if not (sequences.alphabet.is_nucleotide and genome.alphabet.is_nucleotide):
        raise ValueError("GC-matched controls need DNA or RNA sequences and a DNA genome")
    if per_sequence < 1 or not sequences.codes.size:
        raise ValueError(f"controls need sequences with letters and per_sequence of 1 or more, not {per_sequence}")
    needed = per_sequence * sequences.codes.size
    check_limit(needed, MAX_CONTROL_LETTERS, "letters of controls", "use fewer, or shuffled controls")
    lengths, wanted = np.tile(sequences.lengths, per_sequence), np.tile(_gc_shares(sequences), per_sequence)
    pool = genome.sample(int(np.clip(20 * needed, *_POOL)), window=max(10_000, 4 * int(lengths.max())))
    assert pool.loci is not None
    is_gc, blocked = (pool.codes == 1) | (pool.codes == 2), _blocked(pool, sequences)
    random, places = generator(seed), np.zeros(len(lengths), np.int64)
    classes = np.ceil(np.log(np.maximum(lengths, 1)) / np.log(_LENGTH_STEP))
    for length_class in np.unique(classes)[::-1]:
        members = np.flatnonzero(classes == length_class)
        size = max(1, int(lengths[members].max()))
        phase = int(random.integers(size)) if len(blocked) > 2 * size else 0
        span = slice(phase, phase + (len(blocked) - phase) // size * size)
        taken = blocked[span].reshape(-1, size)
        free = random.permutation(np.flatnonzero(~taken.any(1)))
        if len(free) < len(members):
            raise ValueError(
                f"the genome {genome.name} has no room for {counted(len(lengths), 'control')} of up to "
                f"{lengths.max():,} letters beside the sequences; use fewer, or shuffled controls"
            )
        gc = np.add.reduce(is_gc[span].reshape(-1, size).view(np.uint8), axis=1, dtype=np.uint32)[free]
        chosen = free[_match(np.round(wanted[members] * size), gc)]
        taken[chosen] = True
        places[members] = phase + chosen * size
    offsets = offsets_of(lengths)
    piece = np.searchsorted(pool.offsets, places, "right") - 1
    chromosomes, starts = pool.loci.chromosomes[piece], pool.loci.starts[piece] + places - pool.offsets[piece]
    controls = Sequences(
        np.concatenate([pool.codes[at : at + n] for at, n in zip(places.tolist(), lengths.tolist(), strict=True)]),
        offsets,
        tuple(f"control_{number + 1}" for number in range(len(lengths))),
        sequences.alphabet,
        Loci(chromosomes, starts, np.zeros(len(lengths), bool)),
        source=f"GC-matched regions of {genome.name}",
    )
    note = (
        f"Drew {counted(len(controls), 'control')} from {genome.name}: {_gc_shares(controls).mean():.1%} GC, "
        f"against {wanted.mean():.1%} in the sequences."
    )
    return replace(controls, notes=(note,))


def _gc_shares(sequences: Sequences) -> NDArray[np.float64]:
    def totals(marks: NDArray[np.bool_]) -> NDArray[np.int64]:
        return np.add.reduceat(np.append(marks, False), sequences.offsets[:-1], dtype=np.int64) * (
            sequences.lengths > 0
        )

    known = totals(sequences.codes < 4)
    return np.where(known > 0, totals((sequences.codes == 1) | (sequences.codes == 2)) / np.maximum(known, 1), 0.5)


def _blocked(pool: Sequences, sequences: Sequences) -> NDArray[np.bool_]:
    """The letters of ``pool`` that no control may hold: unknown ones, the sequences' own, and the joins."""
    blocked = pool.codes >= pool.alphabet.size
    blocked[pool.offsets[:-1][pool.lengths > 0]] = True
    if (loci := sequences.loci) and pool.loci:
        lengths, windows = sequences.lengths, pool.lengths
        for chromosome in set(loci.chromosomes) & set(pool.names):
            pieces, mine = np.flatnonzero(pool.loci.chromosomes == chromosome), loci.chromosomes == chromosome
            firsts = pool.loci.starts[pieces]
            # A position in the genome becomes the number of the pool's letters before it.
            bounds = np.stack([loci.starts[mine], loci.starts[mine] + lengths[mine]], 1)
            at = np.maximum(np.searchsorted(firsts, bounds, "right") - 1, 0)
            for low, high in (pool.offsets[pieces[at]] + np.clip(bounds - firsts[at], 0, windows[pieces[at]])).tolist():
                blocked[low:high] = True
    return blocked


def _match(wanted: NDArray[np.float64], offered: NDArray[np.uint32]) -> NDArray[np.int64]:
    """For each wanted value a different one of those offered, as close as the crowding allows."""
    by_offer, by_wish = np.argsort(offered, kind="stable"), np.argsort(wanted, kind="stable")
    ordered, steps = offered[by_offer], np.arange(len(wanted))
    slack = (
        np.searchsorted(ordered, wanted[by_wish]) + np.searchsorted(ordered, wanted[by_wish], "right")
    ) // 2 - steps
    # Pushing up and pushing down each give distinct places; their mean does too, without the bias of either.
    level = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) // 2
    chosen = np.empty(len(wanted), np.int64)
    chosen[by_wish] = by_offer[np.clip(level, 0, len(offered) - len(wanted)) + steps]
    return chosen
