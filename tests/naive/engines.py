"""GALF-G's fitness and BML's objective and likelihood, straight from their equations, on plain strings."""

import itertools
import math
from collections import Counter


def reverse_complement(text):
    return text[::-1].translate(str.maketrans("ACGT", "TGCA"))


def psi(sites, background, n_positions):
    """GALF-G's Eq. 8."""
    n, total = len(sites), 0.0
    for column in zip(*sites, strict=True):
        total += sum(k / n * math.log(k / n / background[letter]) for letter, k in Counter(column).items())
    p0 = n / n_positions
    return n * (math.log(p0 / (1 - p0)) + total)


def galf_fitness(sites, background, n_positions, prior):
    """Eq. 10, for ``prior[width]``."""
    total = 0.0
    for width, chance in prior.items():
        fragments = ([site[at : at + width] for site in sites] for at in range(len(sites[0]) - width + 1))
        total += chance * math.exp(max(psi(fragment, background, n_positions) for fragment in fragments))
    return math.log(total)


def words(text, size):
    return [text[at : at + size] for at in range(len(text) - size + 1)]


def bml_tables(sequences, blocks, size, both_strands):
    """Eqs. 9 and 10, for sites given as tuples of blocks: each row's probabilities, and the background's."""
    symbols = ["".join(word) for word in itertools.product("ACGT", repeat=size)]
    outside = Counter(word for text in sequences for word in words(text, size))
    outside.subtract(word for site in blocks for block in site for word in words(block, size))
    if both_strands:
        outside = Counter({x: outside[x] + outside[reverse_complement(x)] for x in symbols})
    background = {x: (outside[x] + 1 / len(symbols)) / (sum(outside[y] for y in symbols) + 1) for x in symbols}
    columns = zip(*(words("".join(site), size) for site in blocks), strict=True)
    rows = [{x: (column.count(x) + 1 / len(symbols)) / (len(blocks) + 1) for x in symbols} for column in columns]
    return rows, background


def bml_entropy(rows, background):
    """Eq. 8."""
    return -sum(p * math.log(p / background[x]) for row in rows for x, p in row.items())


def chain_odds(site, rows, background):
    """The odds of a joined site, with the rows of a DWM read as a Markov chain."""
    odds = 1.0
    for at, (row, x) in enumerate(zip(rows, words(site, len(site) - len(rows) + 1), strict=True)):
        odds *= row[x] / background[x]
        if at and len(x) == 2:
            odds *= sum(background[x[0] + y] for y in "ACGT") / sum(row[x[0] + y] for y in "ACGT")
    return odds


def places(text, left, right, gaps, both_strands):
    """Every site that fits without an N, as its joined blocks and its gap."""
    for strand in [text, reverse_complement(text)][: 1 + both_strands]:
        for gap in gaps:
            for span in words(strand, left + gap + right):
                if "N" not in span:
                    yield span[:left] + span[left + gap :], gap
