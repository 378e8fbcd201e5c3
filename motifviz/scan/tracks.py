"""The scanning kernel: a byte filter that lets no hit through unseen, then the exact score of what survives.

A track is a chain of integer terms with a threshold. Its filter writes a window's score as a cost below the
best score, scaled to a byte and rounded down, so a hit's cost never passes ``LIMIT``.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from motifviz.core.jit import inline, kernel
from motifviz.scan.shuffle import LANES, host_shuffle, shuffle_filter

LIMIT = 254
Integers = NDArray[np.int64]
Bytes = NDArray[np.uint8]


class Track(NamedTuple):
    """One chain, ready to scan."""

    terms: NDArray[np.int32]
    threshold: int
    ceiling: int
    """The score of a window that costs nothing."""
    offsets: Integers
    costs: Bytes
    """``(offsets, strands, LANES)``."""


class Tracks(NamedTuple):
    """Tracks of one alphabet, packed for the kernel."""

    layout: Integers
    """A row a track: width, entries a position, threshold, ceiling, start in terms, first and last in costs."""
    terms: NDArray[np.int32]
    offsets: Integers
    costs: Bytes
    size: int


def make_track(terms: NDArray[np.int32], threshold: float) -> Track:
    """The track that finds windows whose ``terms`` ``(width, contexts, letters)`` sum to ``threshold`` or more."""
    width, contexts, size = terms.shape
    if size != 4:  # One letter a look-up, and one strand.
        offsets = np.arange(width)
        bounds = np.stack([terms.max(1)] * 2, axis=1)
    elif contexts == 1 or width == 1:  # Pairs that tile the window.
        offsets = np.arange(0, width, 2)
        letters = np.zeros((2 * offsets.size, 2, 4), np.int32)
        letters[:width, 0], letters[:width, 1] = terms[:, 0], terms[::-1, 0, ::-1]
        bounds = (letters[::2, :, :, None] + letters[1::2, :, None, :]).reshape(-1, 2, 16)
    else:  # Pairs that overlap, each at its best over the letters before it.
        offsets = np.arange(width - 1)
        pairs = terms[1:].reshape(width - 1, -1, 4, 4).max(1)
        pairs[0] += terms[0, 0, :, None]
        bounds = np.stack([pairs, np.flip(pairs).transpose(0, 2, 1)], axis=1).reshape(-1, 2, 16)
    tops = bounds.max(2, keepdims=True).astype(np.int64)
    # Tiling pairs differ between the strands, but their best scores have the same sum.
    ceiling = int(tops[:, 0].sum())
    least = int(max(threshold, terms.min((1, 2)).sum()))
    scaled = np.minimum((tops - bounds) * LIMIT // max(ceiling - least, 1), 255)
    useful = scaled.any((1, 2))
    costs = np.zeros((offsets.size, 2, LANES), np.uint8)
    costs[:] = scaled[:, :, np.arange(LANES) % scaled.shape[2]]
    return Track(terms, least, ceiling, offsets[useful], costs[useful])


def pack(tracks: Sequence[Track]) -> Tracks:
    """Join one or more tracks."""
    layout = np.empty((len(tracks), 7), np.int64)
    start = first = 0
    for row, (terms, threshold, ceiling, offsets, _) in zip(layout, tracks, strict=True):
        row[:] = len(terms), terms[0].size, threshold, ceiling, start, first, first + offsets.size
        start, first = start + terms.size, first + offsets.size
    return Tracks(
        layout,
        np.concatenate([track.terms.ravel() for track in tracks]),
        np.concatenate([track.offsets for track in tracks]),
        np.concatenate([track.costs for track in tracks]),
        tracks[0].terms.shape[2],
    )


def scan_tracks(
    tracks: Tracks, codes: Bytes, runs: Integers, *, both_strands: bool, best: bool, portable: bool, most: int
) -> Integers | None:
    """Rows of (track, run, position, strand, score), by track and position; None if there are over ``most``.

    ``runs`` has a row (start, end, seen) for each stretch without N. Windows that end by ``seen`` are left
    out. With ``best``, a run gives only its best window.
    """
    vector = tracks.size == 4 and not portable and host_shuffle() is not None
    keys = _keys(codes, tracks.size)
    found, done, room = [], 0, 2**14
    while done < len(tracks.layout):
        rows = np.empty((room + 2 * LANES, 5), np.int64)
        reached, count = _scan(*tracks, codes, keys, runs, done, both_strands, best, vector, rows)
        found.append(rows[:count])
        if sum(map(len, found)) > most or (reached == done and room > most):
            return None
        done, room = reached, min(room * 8, max(most + 1, 2**14))
    return found[0] if len(found) == 1 else np.concatenate(found)


@kernel
def _keys(codes: Bytes, size: int) -> Bytes:
    """What the filter looks up at each position: a pair of bases, or one letter of another alphabet."""
    keys = np.empty(codes.size + LANES, np.uint8)
    if size == 4:
        following = codes[1:]
        for i in range(following.size):
            keys[i] = (codes[i] & 3) << 2 | (following[i] & 3)
        keys[codes.size - 1] = (codes[codes.size - 1] & 3) << 2
    else:
        for i in range(codes.size):
            keys[i] = codes[i]
    for i in range(LANES):
        keys[codes.size + i] = 0
    return keys


@kernel
def _portable_filter(keys: Bytes, at: int, costs: Bytes, offsets: Integers, first: int, last: int, limit: int) -> tuple:
    """What ``shuffle_filter`` computes, one window at a time."""
    forward = reverse = np.uint64(0)
    for lane in range(LANES):
        plus = minus = np.int64(0)
        for term in range(np.uint64(first), np.uint64(last)):
            key = keys[np.uint64(at + lane + offsets[term])]
            plus += costs[term, 0, key]
            minus += costs[term, 1, key]
        forward |= np.uint64(plus <= limit) << np.uint64(lane)
        reverse |= np.uint64(minus <= limit) << np.uint64(lane)
    return forward, reverse


@inline
def _score(terms: NDArray, start: int, entries: int, size: int, codes: Bytes, at: int, width: int, strand: int) -> Any:
    total = word = np.int64(0)
    if size == 4:
        position, step, flip = (at + width - 1, -1, 3) if strand else (at, 1, 0)
        for i in range(width):
            word = (word << 2 | (codes[np.uint64(position + step * i)] ^ flip)) & (entries - 1)
            total += terms[np.uint64(start + i * entries + word)]
    else:
        for i in range(width):
            word = (word * size + codes[at + i]) % entries
            total += terms[start + i * entries + word]
    return total


@kernel
def _scan(
    layout: Integers, terms: NDArray, offsets: Integers, costs: Bytes, size: int,
    codes: Bytes, keys: Bytes, runs: Integers, begin: int, both: bool, best: bool, vector: bool, rows: Integers,
) -> tuple[int, int]:  # fmt: skip
    """Fill ``rows`` from track ``begin`` on. Returns the first track that did not fit, and the rows filled."""
    count, one = 0, np.uint64(1)
    for track in range(begin, layout.shape[0]):
        width, entries, threshold, ceiling = layout[track, 0], layout[track, 1], layout[track, 2], layout[track, 3]
        start, first, last = layout[track, 4], layout[track, 5], layout[track, 6]
        before = count
        for run in range(runs.shape[0]):
            stop, needed, limit, opening = runs[run, 1] - width + 1, threshold, LIMIT, count
            for at in range(max(runs[run, 0], runs[run, 2] - width + 1), stop, LANES):
                if vector:
                    forward, reverse = shuffle_filter(keys, at, costs, offsets, first, last, limit)  # pyright: ignore
                else:
                    forward, reverse = _portable_filter(keys, at, costs, offsets, first, last, limit)
                waiting = forward | reverse if both else forward
                if not waiting:
                    continue
                if count + 2 * LANES > rows.shape[0]:
                    return track, before
                if stop - at < LANES:
                    waiting &= (one << np.uint64(stop - at)) - one
                while waiting:
                    bit = waiting & ~(waiting - one)  # The lowest.
                    waiting ^= bit
                    position = at + int(math.log2(bit) + 0.5)
                    for strand in range(0 if forward & bit else 1, 2 if both and reverse & bit else 1):
                        score = _score(terms, start, entries, size, codes, position, width, strand)
                        if score < needed:
                            continue
                        if best:
                            count, needed = opening, score + 1
                            limit = max(ceiling - needed, 0) * LIMIT // max(ceiling - threshold, 1)
                        rows[count, 0], rows[count, 1], rows[count, 2] = track, run, position
                        rows[count, 3], rows[count, 4] = strand, score
                        count += 1
    return layout.shape[0], count
