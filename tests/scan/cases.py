"""Random motifs and backgrounds for the scanner's tests."""

import numpy as np

from motifviz.core.alphabet import DNA
from motifviz.core.background import Background
from motifviz.core.information import count_sites
from motifviz.core.record import MotifRecord


def random_record(width, seed=0, spacer=None, alphabet=DNA, n_sites=60):
    """Sites that are noisy copies of two related words, so that their positions depend on each other."""
    rng = np.random.default_rng(seed)
    words = rng.integers(0, alphabet.size, (2, width))
    words[1, 1::3] = words[0, 1::3]
    sites = words[rng.integers(0, 2, n_sites)]
    noise = rng.random(sites.shape) < 0.2
    sites = np.where(noise, rng.integers(0, alphabet.size, sites.shape), sites).astype(np.uint8)
    return MotifRecord(count_sites(sites, alphabet.size), alphabet, f"m{seed}", f"m{seed}", sites, spacer)


def random_background(order, seed=0, alphabet=DNA):
    """An uneven chain that is stationary and, for DNA, the same on both strands."""
    words = np.random.default_rng(seed).dirichlet(np.full(alphabet.size ** (order + 1), 6.0))
    rough = Background(words.reshape((alphabet.size,) * (order + 1)), alphabet)
    return Background.fit(rough.sample(100_000, np.random.default_rng(seed)), order, both_strands=True)
