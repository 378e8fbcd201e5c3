"""How often the verdict calls chance a motif, whether it keeps its promise of power, and how long it takes."""

import statistics
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.bench_discovery import timed
from benchmarks.measure import Row, within
from motifviz.core.background import Background
from motifviz.core.parallel import Workers, generator
from motifviz.core.sequences import Sequences
from motifviz.discovery.driver import discover
from motifviz.discovery.reach import USUAL_WIDTH, bits_of, plant, weakest_detectable
from motifviz.discovery.task import Settings, Task

NULL_SETS = 600
LARGE_NULL_SETS = 200
PLANTED_SETS = 12


def motif_free(number: int) -> Sequences:
    """From 5 to 200 sequences of 40 to 500 letters, with 30% to 70% GC, from a Markov chain of order 0 to 3."""
    rng, order = generator(0, number), number % 4
    letters = Background.from_gc(rng.uniform(0.3, 0.7)).frequencies
    words = np.ones(())
    for _ in range(order + 1):
        words = words[..., None] * letters
    words = words * np.exp(rng.normal(0, 0.25 * bool(order), words.shape))
    count, length = np.exp(rng.uniform(np.log([5, 40]), np.log([200, 500]))).astype(int)
    return Background(words / words.sum()).sample(rng.integers(length * 3 // 4, length * 5 // 4, count), rng)


def _null_log10_pvalue(number: int) -> float:
    return discover(Task(motif_free(number), Settings()), workers=Workers(1)).motifs[0].log10_pvalue


def _large_null_log10_pvalue(number: int) -> float:
    sequences = Background.from_gc(0.45).sample([100] * 1000, generator(1, number))
    return discover(Task(sequences), workers=Workers(1)).motifs[0].log10_pvalue


def run(data: Path | None) -> Iterator[Row]:
    rng, background = np.random.default_rng(0), Background.from_gc(0.45)
    empty = [background.sample([300] * 15, rng) for _ in range(PLANTED_SETS)]
    timed(empty[0])
    nothing = [timed(sequences) for sequences in empty[:5]]
    clear = [timed(plant(sequences, 16, 0.88, 1.0, rng)[0])[1] for sequences in empty[:3]]
    yield within("With its verdict, 15 × 300 bp, a clear motif, one thread", statistics.median(clear), 3)
    yield within("The same, no motif", statistics.median(spent for _, spent in nothing), 3)

    threshold = float(np.quantile([value for result, _ in nothing for value in result.control_evidence], 0.95))
    bits = weakest_detectable(Task(empty[0]), threshold, USUAL_WIDTH, 1.0) or 24.0
    agreement = min(np.linspace(0.3, 1, 200), key=lambda value: abs(bits_of(USUAL_WIDTH, value, 4) - bits))
    faint = [timed(plant(sequences, USUAL_WIDTH, agreement, 1.0, rng)[0], controls=0)[0] for sequences in empty]
    found = sum(result.motifs[0].evidence > threshold for result in faint)
    yield Row(
        f"Motifs of {bits:.1f} bits, said to stand an even chance, that beat 95% of controls",
        f"{found} of {PLANTED_SETS}",
    )

    pvalues = 10 ** np.array(list(Workers().map(_null_log10_pvalue, range(NULL_SETS))))
    called = pvalues <= 0.05 + 1e-9
    orders = ", ".join(str(called[order::4].sum()) for order in range(4))
    work = f"Motif-free sets called significant at 0.05, of {NULL_SETS}"
    yield Row(work, f"{called.mean():.1%}", "", f"{orders} at Markov orders 0 to 3", "5%", called.mean() <= 0.05)
    large = 10 ** np.array(list(Workers().map(_large_null_log10_pvalue, range(LARGE_NULL_SETS))))
    share = float((large <= 0.05 + 1e-9).mean())
    yield Row(f"The same, of {LARGE_NULL_SETS} sets of 1,000 × 100 bp", f"{share:.1%}", "", "", "5%", share <= 0.05)
    yield Row(
        f"The {NULL_SETS} sets at 0.01, 0.2 and 0.5",
        ", ".join(f"{(pvalues <= level + 1e-9).mean():.1%}" for level in (0.01, 0.2, 0.5)),
    )
