"""The planted-motif model by brute force. Motifs are lists of layouts: (probability, columns), with None for a gap."""

import itertools
import math
import re
from collections import defaultdict

import numpy as np


def layouts(matrix, split=0, gaps=None, both=False):
    columns = [tuple(row) for row in matrix]
    found = [(p, columns[:split] + [None] * gap + columns[split:]) for gap, p in (gaps or {0: 1}).items()]
    if both:
        found += [(p, [column and column[::-1] for column in reversed(site)]) for p, site in found]
    return [(p / (1 + both), site) for p, site in found]


def sequence_probabilities(letters, sites, density, length, background):
    """Every sequence's probability. ``background(text)`` gives the distribution of the letter after ``text``."""
    steps = [(1 - density, [None])] + [(density * p, site) for p, site in sites]
    cycle = sum(p * len(site) for p, site in steps)
    states = defaultdict(float)
    for p, site in steps:  # The sequence may begin anywhere in a step.
        for skipped in range(len(site)):
            states["", tuple(site[skipped:])] += p / cycle
    for _ in range(length):
        longer = defaultdict(float)
        for (text, pending), mass in states.items():
            for p, (column, *rest) in [(1, pending)] if pending else steps:
                for letter, q in zip(letters, column or background(text), strict=True):
                    if p * q:
                        longer[text + letter, tuple(rest)] += mass * p * q
        states = longer
    totals = defaultdict(float)
    for (text, _), mass in states.items():
        totals[text] += mass
    return totals


def count(text, regex, overlap=True):
    """Positions at which ``regex`` ends."""
    total = start = 0
    for end in range(1, len(text) + 1):
        if re.search(f"(?:{regex})$", text[start:end]):
            total += 1
            start = 0 if overlap else end
    return total


def word_count_distribution(word, frequencies, density, length, size):
    """P(N = 0 .. size - 1) after each letter, for a word planted and counted, by remembering the last letters."""
    width = len(word)
    states = {("", at): np.eye(size)[0] * (density if at else 1) / (1 + density * (width - 1)) for at in range(width)}
    for _ in range(length):
        after = defaultdict(lambda: np.zeros(size))
        for (text, at), mass in states.items():
            moves = [(word[at], (at + 1) % width, density if at == 0 else 1)]
            moves += [(letter, 0, (1 - density) * p) for letter, p in frequencies.items() if at == 0]
            for letter, then, p in moves:
                seen = text + letter
                kept = next(seen[k:] for k in itertools.count() if word.startswith(seen[k:]))
                after[kept, then] += p * (np.append(0, mass[:-1]) if kept == word else mass)
        states = after
        yield sum(states.values())


def word_probability(word, motif, density, frequencies):
    """P(W) when the word ``motif`` is planted: the forward algorithm of Proposition 2.2."""
    alpha = [1 - density] + [density] * len(motif)
    alpha = [x / math.fsum(alpha) for x in alpha]
    for letter in word:
        free = alpha[0] + alpha[-1]
        moved = [free * density, *alpha[1:-1]]
        alpha = [free * (1 - density) * frequencies[letter]] + [
            x * (m == letter) for x, m in zip(moved, motif, strict=True)
        ]
    return sum(alpha)
