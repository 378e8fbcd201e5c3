"""Slow twins of the default engine's sums, and a planter of motifs, in plain Python."""

import itertools
import math
import random
from collections import Counter

COMPLEMENT = str.maketrans("ACGT", "TGCA")


def reverse_complement(text):
    return text.translate(COMPLEMENT)[::-1]


def words(text, length):
    return Counter(text[i : i + length] for i in range(len(text) - length + 1))


def columns_chance(counts, alphas, mixture, steps):
    """The chance of aligned letters, summed over every path of loose and tight columns, by Pólya urns."""

    def urn(column, alpha):
        top = math.prod(a + i for n, a in zip(column, alpha, strict=True) for i in range(n))
        return top / math.prod(sum(alpha) + i for i in range(sum(column)))

    total = 0.0
    for path in itertools.product(range(2), repeat=len(counts)):
        chance = math.prod(steps[a][b] for a, b in zip((2, *path), path, strict=False))
        for kind, column in zip(path, counts, strict=True):
            chance *= sum(weight * urn(column, alpha) for weight, alpha in zip(mixture[kind], alphas, strict=True))
        total += chance
    return total


def site_posterior(text, matrix, left, gaps, empty, rate, reverse):
    """P(a site at (start, strand, gap)) by listing every set of sites, against even letters."""
    width, ratios = len(matrix), {}
    span = width + max(gaps, key=gaps.get)
    for start, strand, gap in itertools.product(range(len(text)), range(2), gaps):
        window = text[start : start + width + gap]
        if len(window) == width + gap and "N" not in window:
            window = reverse_complement(window) if strand else window
            letters = window[:left] + window[left + gap :]
            ratio = math.prod(4 * column["ACGT".index(letter)] for column, letter in zip(matrix, letters, strict=True))
            ratios[start, strand, gap] = ratio * gaps[gap] * (reverse if strand else 1 - reverse)
    size, total, weights = len(text) - text.count("N"), empty, Counter()
    for number in range(1, len(text) // span + 2):
        for sites in itertools.combinations(sorted(ratios), number):
            if all(b[0] - a[0] >= span for a, b in itertools.pairwise(sites)):
                weight = (1 - empty) / math.expm1(rate) * math.prod(ratios[site] * rate / size for site in sites)
                total += weight
                weights.update(dict.fromkeys(sites, weight))
    return {site: weight / total for site, weight in weights.items()}


def random_texts(number, length, seed, letters="ACGT", weights=None):
    rng = random.Random(seed)
    return ["".join(rng.choices(letters, weights, k=length)) for _ in range(number)]


def planted(texts, blocks, seed, *, gaps=(0,), error=0.08, share=1.0, flip=True, letters="ACGT"):
    """The texts with a mutated site in this share of them, and the set of (text, position) that the blocks cover."""
    rng, result, covered = random.Random(seed), list(texts), set()
    for index in range(round(share * len(texts))):
        site = ("." * rng.choice(gaps)).join(blocks)
        site = "".join(rng.choice(letters) if x != "." and rng.random() < error else x for x in site)
        site = reverse_complement(site) if flip and rng.random() < 0.5 else site
        text, start = list(texts[index]), rng.randrange(len(texts[index]) - len(site) + 1)
        for position, letter in enumerate(site, start):
            if letter != ".":
                text[position] = letter
                covered.add((index, position))
        result[index] = "".join(text)
    return result, covered


def overlap(found, covered):
    """The F-score of a found motif's letters against those planted."""
    rows = zip(found.sites.sequence.tolist(), found.sites.positions(found.blocks).tolist(), strict=True)
    called = {(index, position) for index, positions in rows for position in positions}
    return 2 * len(called & covered) / (len(called) + len(covered))
