"""What the default engine believes about motifs before it sees the sequences."""

from typing import NamedTuple

import numpy as np

from motifviz.core.alphabet import Alphabet
from motifviz.core.information import Floats
from motifviz.discovery.task import MAX_GAP, MAX_WIDTH, Ints, Task

TABLE = 2048
"""Counts up to which log-gamma ratios are looked up."""
T = dict(
    c0=40.0,
    c1=8.0,
    c2=2.5,
    c3=0.8,
    dom=5.0,
    domo=0.35,
    loose=(0.55, 0.35, 0.1, 0, 0),
    tight=(0, 0.05, 0.2, 0.3, 0.45),
    stay0=0.75,
    stay1=0.75,
    edge=0.6,
    wmode=14.0,
    wsd=0.6,
    ga=3.0,
    gb=0.5,
    pal=0.4,
    two=0.1,
    bias=0.2,
    tau=0.5,
    ex=(0.3, 0.25, 0.2, 0.15, 0.07, 0.02, 0.01),
    lost=3.0,
    slack=0.7,
)
_RESIDUE_GROUPS = ("ILVM", "ILVMFAC", "FYW", "FYH", "DE", "DN", "KR", "EQKR", "ST", "AGS", "DNGS")
_EXTRA_SITES = (0.02, 0.1, 0.3, 0.7, 1.5, 3.0, 8.0)


class Prior(NamedTuple):
    """The prior as kernels take it. ``K`` is the number of Dirichlet components and ``A`` of letters."""

    alphas: Floats
    """``(A + 1, K)``: each component's pseudocounts, then their sum."""
    rising: Floats
    """``(A + 1, TABLE, K)``: ln Γ(alpha + n) - ln Γ(alpha)."""
    mixture: Floats
    """``(2, K)``: the components' weights in loose and in tight columns."""
    steps: Floats
    """``(3, 2)``: P(loose or tight column) after a loose one, after a tight one, and at an edge."""
    log_width: Floats
    log_kind: Floats
    """Of a plain motif, a palindrome and a two-block motif."""
    limits: Ints
    """``(4, 2)``: the least and most columns in the left block, the right block and in all, and the gaps."""
    occupancy: Floats
    """The Beta prior on the share of sequences with a site."""
    extra: Floats
    """``(3, n)``: rates of further sites in a sequence, ln of their prior weights, and ln(exp(rate) - 1)."""
    one_strand: float
    """The chance that sites favour a strand; negative if only the forward strand is searched."""
    lost: float
    spread: int


def prior_for(task: Task, frequencies: Floats) -> Prior:
    """The prior for these settings, and a background with these letter ``frequencies``."""
    settings = task.settings
    alphas, mixture = _components(task.alphabet, frequencies)
    alphas = np.vstack([alphas.T, alphas.sum(1)])
    rising = np.zeros((len(alphas), TABLE, alphas.shape[1]))
    rising[:, 1:] = np.log(alphas[:, None, :] + np.arange(TABLE - 1)[:, None]).cumsum(1)

    low, high = (sum(settings.blocks),) * 2 if settings.blocks else settings.width_range
    if not (settings.two_blocks or settings.palindrome):
        # The reported motif is padded or trimmed to the range, so that a palindrome of the other parity can be found.
        low, high = max(min(low, 6), round(low * T["slack"])), min(high + (low == high), MAX_WIDTH)
    widths = np.arange(high + 1)
    weights = np.exp(-0.5 * (np.log(np.maximum(widths, 1) / T["wmode"]) / T["wsd"]) ** 2)
    block = (min(3, low // 2), high)
    left, right = [(width, width) for width in settings.blocks] if settings.blocks else (block, block)

    rates, shares = np.array(_EXTRA_SITES), np.array(T["ex"])
    if settings.occurrences == "anr":
        shares = np.full(rates.size, 1 / rates.size)
    elif settings.occurrences:
        rates, shares = np.array([1e-12]), np.ones(1)
    return Prior(
        alphas=np.ascontiguousarray(alphas),
        rising=rising,
        mixture=mixture,
        steps=np.array([[T["stay0"], 1 - T["stay0"]], [1 - T["stay1"], T["stay1"]], [T["edge"], 1 - T["edge"]]]),
        log_width=np.log(weights / weights[low:].sum()),
        log_kind=np.log([1 - T["pal"] - T["two"], T["pal"], T["two"]]),
        limits=np.array([left, right, (low, high), settings.gap or (1, min(40, MAX_GAP))], np.int64),
        occupancy=np.array([1.0, 1e-30] if settings.occurrences == "oops" else [T["ga"], T["gb"]]),
        extra=np.array([rates, np.log(shares), np.log(np.expm1(rates)), np.log(rates)]),
        one_strand=T["bias"] if task.both_strands else -1.0,
        lost=T["lost"],
        spread=12 if settings.gap else 4,
    )


def _components(alphabet: Alphabet, frequencies: Floats) -> tuple[Floats, Floats]:
    """Dirichlet components ``(K, A)``, from background-like to conserved, and their weights ``(2, K)``."""
    size = alphabet.size
    scale = size / 4
    even = frequencies ** T["tau"] / (frequencies ** T["tau"]).sum()
    alphas = [T["c0"] * scale * frequencies, T["c1"] * scale * frequencies, T["c2"] * scale**0.5 * even, T["c3"] * even]
    groups = _RESIDUE_GROUPS if alphabet.name == "protein" else alphabet.letters
    for group in groups:
        inside = even * np.array([letter in group for letter in alphabet.letters])
        alphas.append(4 * T["domo"] * even + T["dom"] * inside / inside.sum())
    mixture = np.array(
        [[*kinds[:4], *[kinds[4] / len(groups)] * len(groups)] for kinds in (T["loose"], T["tight"])], float
    )
    return np.array(alphas), mixture / mixture.sum(1, keepdims=True)
