"""Simple repeats and copied stretches, which would otherwise outscore any real motif."""

import numpy as np
from numpy.typing import NDArray

from motifviz.core.information import Floats, column_ic
from motifviz.core.jit import kernel
from motifviz.core.sequences import Sequences
from motifviz.discovery.task import Found, Ints, Settings

SIMPLE, COPY, _SHORT = 1, 2, 3
MAX_PERIOD = 6
SHORT_COPY, LONG_COPY = 24, 40
"""The least scores of copies: 1 for a letter that agrees, -2 for one that does not."""
FLAGS = {SIMPLE: "simple repeat", COPY: "duplicated sequence"}


def find_repeats(sequences: Sequences, settings: Settings) -> NDArray[np.uint8]:
    """For each letter: ``SIMPLE``, ``COPY`` or 0.

    A stretch is a copy if it repeats an earlier one and is longer than any motif. Shorter ones, with their
    originals, count only while few sequences have one, because a long and strict motif looks the same.
    """
    codes, offsets, alphabet = sequences.codes, sequences.offsets, sequences.alphabet
    marks = np.zeros(codes.size, np.uint8)
    bits, large = np.log2(alphabet.size), codes.size > 300_000
    narrowest, widest = settings.widths
    long = max(LONG_COPY, widest + 10)
    short = max(SHORT_COPY, narrowest + 6) if alphabet.is_nucleotide else long
    slots = 1 << max(int(codes.size).bit_length() + (-1 if large else 1), 10)
    k = int(np.ceil((32 if large else 24) / bits))
    _mark_copies(codes, offsets, alphabet.size, k, 3 * large, short, long, slots, alphabet.is_nucleotide, marks)
    shorter = np.flatnonzero(marks == _SHORT)
    marks[shorter] = COPY if np.unique(np.searchsorted(offsets, shorter, "right")).size <= len(sequences) / 2 else 0
    _mark_simple(codes, offsets, alphabet.size, int(np.ceil(22 / bits)), marks)
    return marks


def flags_for(found: Found, sequences: Sequences, marks: NDArray[np.uint8]) -> tuple[str, ...]:
    """The kinds of repeat that make up much of a motif."""
    if not len(found.sites):
        return ()
    under = marks[sequences.offsets[found.sites.sequence][:, None] + found.sites.positions(found.blocks)]
    simple = (under == SIMPLE).mean() >= 0.4 or is_periodic(found)
    return (FLAGS[SIMPLE],) * bool(simple) + (FLAGS[COPY],) * bool((under == COPY).mean() >= 0.4)


def is_periodic(found: Found) -> bool:
    """Whether nearly all the conserved columns repeat one letter or a pair, or a faint pattern repeats as codons do."""
    counts = found.counts
    if found.alphabet.is_nucleotide and len(found.blocks) == 1 and _follows_codons(counts):
        return True
    at = np.flatnonzero(counts.max(1) > 0.55 * counts.sum(1))
    letters = counts.argmax(1)[at]
    if at.size < 6:
        return False
    commonest = np.bincount(letters)
    # The GC box, GGGGCGGGG, is nearly a run, so runs of G or C must be purer than others.
    strong = found.alphabet.is_nucleotide and commonest.argmax() in (1, 2)
    alternating = sum(np.bincount(letters[at % 2 == phase], minlength=1).max() for phase in range(2))
    return bool(alternating >= 0.95 * (at[-1] - at[0] + 1) or (not strong and commonest.max() >= 0.85 * at.size))


def _follows_codons(counts: Floats) -> bool:
    """Whether a long, faint matrix mostly varies with a period of three. Any GC-rich coding sequence has one."""
    if len(counts) < 15 or column_ic(counts).mean() > 0.65:
        return False
    away = counts - counts.mean(0)
    by_phase = sum(len(away[phase::3]) * (away[phase::3].mean(0) ** 2).sum() for phase in range(3))
    return bool(by_phase > 0.45 * (away**2).sum())


@kernel
def _mark_simple(codes: NDArray[np.uint8], offsets: Ints, size: int, least: int, marks: NDArray[np.uint8]) -> None:
    for period in range(1, MAX_PERIOD + 1):
        needed = least + period
        for s in range(offsets.size - 1):
            score = best = 0
            begin = offsets[s]
            for i in range(offsets[s] + period, offsets[s + 1]):
                same = (codes[i] == codes[i - period]) & (codes[i] < size)
                score = max(score + 4 * same - 3, 0)
                best = max(best, score) * (score > 0)
                begin = begin if score else i + 1 - period
                if score >= needed and score == best:
                    for j in range(begin, i + 1):
                        marks[j] = SIMPLE
                    begin, score, best = i, needed, needed


@kernel
def _mark_copies(
    codes: NDArray[np.uint8], offsets: Ints, size: int, k: int, thinning: int, short: int, long: int, slots: int,
    stranded: bool, marks: NDArray[np.uint8],
) -> None:  # fmt: skip
    # Words of k letters are remembered where they first ended: all, or with `thinning` those of some hashes.
    keys, places, owners = np.zeros(slots, np.int64), np.zeros(slots, np.int32), np.zeros(slots, np.int32)
    bits = 1
    while 1 << bits < size:
        bits += 1
    for s in range(offsets.size - 1):
        word = mirror = known = 0
        done = offsets[s]
        for i in range(offsets[s], offsets[s + 1]):
            known = known + 1 if codes[i] < size else 0
            word = (word << bits | codes[i] & ((1 << bits) - 1)) & ((1 << bits * k) - 1)
            mirror = mirror >> 2 | (3 - (codes[i] & 3)) << 2 * (k - 1)
            flipped = stranded and mirror < word
            key = (mirror if flipped else word) + 1
            hashed = (np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(30)
            if known < k or np.int64(hashed >> np.uint64(32)) & thinning or i < done:
                continue
            slot = np.int64(hashed) & (slots - 1)
            if keys[slot] >> 1 != key:
                keys[slot], places[slot], owners[slot] = key << 1 | flipped, i, s
                continue
            step = 1 if keys[slot] & 1 == flipped else -1
            twin = places[slot] if step == 1 else places[slot] - k + 1
            low, high = offsets[owners[slot]], offsets[owners[slot] + 1]
            total = begin = end = 0
            for way in (-1, 1):
                score = best = reach = 0
                d = (way + 1) // 2
                while offsets[s] <= i + d < offsets[s + 1] and low <= twin + step * d < min(high, i + d):
                    other = codes[twin + step * d] if step == 1 else 3 - codes[twin + step * d]
                    score += 1 if codes[i + d] == other and codes[i + d] < size else -2
                    if score > best:
                        best, reach = score, d
                    if score < best - 12:
                        break
                    d += way
                total += best
                begin, end = (i + reach, end) if way < 0 else (begin, i + reach + 1)
            done = end
            for j in range(begin, end if total >= short else begin):
                if total >= long:
                    marks[j] = COPY
                else:
                    marks[j] = marks[j] or _SHORT
                    marks[twin + step * (j - i)] = marks[twin + step * (j - i)] or _SHORT
