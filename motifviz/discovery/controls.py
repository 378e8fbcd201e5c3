"""Sequences that hold no motif but are otherwise like the input."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from motifviz.core.background import MAX_WORDS, count_words
from motifviz.core.jit import inline, kernel
from motifviz.core.sequences import Sequences, offsets_of
from motifviz.discovery.task import Found, Ints


def shuffle_order(sequences: Sequences) -> int:
    """The highest order, up to 2, at which sequences of this length can still be mixed well."""
    words = np.median(sequences.lengths)
    return (
        sum(bool(words >= sequences.alphabet.size ** (order + 1)) for order in (1, 2))
        if sequences.alphabet.size <= 4
        else 0
    )


def order_to_keep(sequences: Sequences) -> int:
    """:func:`shuffle_order`, or up to 3 if letters depend on more of those before them, by Pearson's test.

    A search would otherwise find the words that such a chain favours, and no shuffle would have them.
    """
    usual, size = shuffle_order(sequences), sequences.alphabet.size
    for order in range(3 if size <= 4 else 0, usual, -1):
        counts = count_words(sequences, order).reshape(size, -1, size)
        firsts, lasts, totals = (
            counts.sum(2, keepdims=True),
            counts.sum(0, keepdims=True),
            counts.sum((0, 2), keepdims=True),
        )
        expected = firsts * lasts / np.maximum(totals, 1)
        free = (np.maximum((firsts > 0).sum(0) - 1, 0) * np.maximum((lasts > 0).sum(2) - 1, 0).T).sum()
        if ((counts - expected) ** 2 / np.maximum(expected, 1e-9)).sum() > free + 2 * np.sqrt(2 * free):
            return order
    return usual


def shuffled(sequences: Sequences, rng: np.random.Generator, order: int | None = None) -> Sequences:
    """Each sequence in a random order that keeps its count of every word of ``order + 1`` letters.

    All such orders are equally likely (Kandel et al. 1996). Each N stays in place, and the stretches between
    them are shuffled apart. ``order`` is :func:`shuffle_order` if None.

    Examples
    --------
    >>> mixed = shuffled(Sequences.from_strings(["ACGTTGCANAACC"]), np.random.default_rng(0), order=0)[0]
    >>> sorted(mixed[:8]) == sorted("ACGTTGCA"), mixed[8]
    (True, 'N')
    """
    size = sequences.alphabet.size
    order = shuffle_order(sequences) if order is None else order
    if order < 0 or size ** (order + 1) > MAX_WORDS:
        raise ValueError(f"order must be 0 or more, and give at most {MAX_WORDS:,} words, not {order}")
    codes = sequences.codes.copy()
    _shuffle(codes, sequences.offsets, size, order, rng)
    return replace(sequences, codes=codes, loci=None, source="shuffled", notes=())


@kernel
def _shuffle(codes: NDArray[np.uint8], offsets: Ints, size: int, order: int, rng: np.random.Generator) -> None:
    # A stretch is a walk whose vertices are words of `order` letters. Fix each vertex's last exit by a random
    # tree into the final vertex (Wilson's algorithm), and take its other exits in random order.
    vertices = size**order
    exits, degree = np.zeros((vertices, size), np.int64), np.zeros(vertices, np.int64)
    last, rooted = np.zeros(vertices, np.int64), np.zeros(vertices, np.int64)
    after = np.zeros((vertices, size), np.int64)
    for word in range(vertices * size):
        after[word // size, word % size] = word % vertices
    for s in range(offsets.size - 1):
        start = offsets[s]
        while start < offsets[s + 1]:
            end, vertex, first = start, 0, 0
            while end < offsets[s + 1] and codes[end] < size:
                if end - start >= order:
                    exits[vertex, codes[end]] += 1
                    degree[vertex] += 1
                vertex = after[vertex, codes[end]]
                end += 1
                first = vertex if end - start == order else first
            if end - start > order:
                rooted[vertex], last[vertex] = start + 1, -1
                for origin in range(vertices):
                    vertex = origin
                    while degree[vertex] and rooted[vertex] <= start:
                        last[vertex] = _draw(exits, vertex, rng.random() * degree[vertex])
                        vertex = after[vertex, last[vertex]]
                    vertex = origin
                    while degree[vertex] and rooted[vertex] <= start:
                        rooted[vertex] = start + 1
                        exits[vertex, last[vertex]] -= 1
                        degree[vertex] -= 1
                        vertex = after[vertex, last[vertex]]
                vertex = first
                for i in range(start + order, end):
                    letter = last[vertex]
                    if degree[vertex]:
                        letter = _draw(exits, vertex, rng.random() * degree[vertex])
                        exits[vertex, letter] -= 1
                        degree[vertex] -= 1
                    codes[i], vertex = letter, after[vertex, letter]
            start = end + 1


@inline
def _draw(exits: Ints, vertex: int, point: float) -> int:
    letter = total = 0
    for b in range(exits.shape[1] - 1):
        total += exits[vertex, b]
        letter += total <= point
    return letter


def hide(sequences: Sequences, where: NDArray) -> Sequences:
    """The sequences with N at these places of their ``codes``."""
    codes = sequences.codes.copy()
    codes[where] = sequences.alphabet.size
    return replace(sequences, codes=codes)


def masked(sequences: Sequences, found: Found) -> Sequences:
    """The sequences with N in place of a motif's sites."""
    return hide(sequences, sequences.offsets[found.sites.sequence][:, None] + found.sites.positions(found.blocks))


def cut_up(sequences: Sequences, length: int, overlap: int = 0) -> tuple[Sequences, Ints, Ints]:
    """Sequences longer than ``length`` in equal parts, with the index and the start of each part's origin."""
    lengths = sequences.lengths
    parts = np.maximum(-(-lengths // length), 1)
    owners = np.repeat(np.arange(lengths.size), parts)
    if owners.size == lengths.size:
        return sequences, owners, np.zeros_like(owners)
    number = np.arange(owners.size) - offsets_of(parts)[owners]
    starts = number * lengths[owners] // parts[owners]
    ends = np.minimum((number + 1) * lengths[owners] // parts[owners] + overlap, lengths[owners])
    base = sequences.offsets[owners]
    codes = np.concatenate([sequences.codes[a:b] for a, b in zip(base + starts, base + ends, strict=True)])
    return Sequences(codes, offsets_of(ends - starts), ("",) * owners.size, sequences.alphabet), owners, starts


def subsample(sequences: Sequences, letters: int, rng: np.random.Generator) -> Sequences:
    """Random sequences, in random order, until there are this many ``letters``; all of them as they are if fewer."""
    if sequences.codes.size <= letters:
        return sequences
    order = rng.permutation(len(sequences))
    return sequences.take(order[: np.searchsorted(sequences.lengths[order].cumsum(), letters) + 1])


def like_in_length(control: Sequences, sequences: Sequences) -> Sequences:
    """The control, cut into parts if its sequences are much longer than the others."""
    usual = int(sequences.lengths.mean()) + 1
    return cut_up(control, usual)[0] if control.lengths.mean() > 2 * usual else control


def relabelled(sequences: Sequences, control: Sequences, rng: np.random.Generator) -> tuple[Sequences, Sequences]:
    """The sequences of both sets, dealt at random into two sets of the same sizes."""
    codes = np.concatenate([sequences.codes, control.codes])
    lengths = np.concatenate([sequences.lengths, control.lengths])
    pooled = Sequences(codes, offsets_of(lengths), ("",) * lengths.size, sequences.alphabet)
    order = rng.permutation(lengths.size)
    return pooled.take(order[: len(sequences)]), pooled.take(order[len(sequences) :])
