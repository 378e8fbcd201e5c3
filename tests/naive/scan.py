"""Slow, obvious twins of the site models and the scanner. Words are strings."""

import itertools
import math

import numpy as np


def all_words(width, letters="ACGT"):
    return ["".join(word) for word in itertools.product(letters, repeat=width)]


def encode(words, letters="ACGT"):
    return np.array([[letters.index(x) for x in word] for word in words], np.uint8)


def reverse_complement(text):
    return text[::-1].translate(str.maketrans("ACGT", "TGCA"))


def background_probability(word, joint, letters="ACGT"):
    """P(word) under the Markov chain whose words of order + 1 letters have the probabilities ``joint``."""
    codes, probability = [letters.index(x) for x in word], 1.0
    for i, code in enumerate(codes):
        context = tuple(codes[max(0, i - joint.ndim + 1) : i])
        probability *= joint[(*context, code)].sum() / joint[context].sum()
    return probability


def model_probability(word, model, letters="ACGT"):
    codes, total = [letters.index(x) for x in word], 0.0
    for weight, tables in zip(model.weights, model.tables, strict=True):
        for i, code in enumerate(codes):
            context = 0
            for parent in model.parents[i]:
                context = context * len(letters) + (codes[parent] if parent >= 0 else 0)
            weight *= tables[i, context, code]
        total += weight
    return total


def site_score(site, model, joint, letters="ACGT"):
    """log2 odds of a site, whose length gives its gap."""
    blocks, prior = [site], 1.0
    if spacer := model.spacer:
        gap = len(site) - model.width
        blocks = [site[: spacer.left_width], site[spacer.left_width + gap :]]
        prior = spacer.probabilities[gap - spacer.min_gap]
    null = math.prod(background_probability(block, joint, letters) for block in blocks)
    return math.log2(prior * model_probability("".join(blocks), model, letters) / null) if prior else -math.inf


def scan(texts, widths, score, both_strands, letters="ACGT"):
    """{(sequence, start, end, strand): (score, site)}: from each start on each strand, the best of ``widths``."""
    found = {}
    for number, text in enumerate(texts):
        for strand, read in [("+", text), ("-", reverse_complement(text))][: 1 + both_strands]:
            for start in range(len(read)):
                sites = [read[start : start + w] for w in widths if start + w <= len(read)]
                if sites := [site for site in sites if set(site) <= set(letters)]:
                    site = max(sites, key=score)
                    left = start if strand == "+" else len(read) - start - len(site)
                    found[number, left, left + len(site), strand] = (score(site), site)
    return found


def benjamini_hochberg(pvalues):
    ordered = sorted(pvalues)
    rates = [p * len(ordered) / rank for rank, p in enumerate(ordered, 1)]
    return [min(1.0, *rates[ordered.index(p) :], 1.0) for p in pvalues]
