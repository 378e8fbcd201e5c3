"""The default engine on ChIP-seq peaks, yeast promoters and proteins, and how it grows with the input."""

import re
import shutil
import tempfile
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import motifviz as mv
from benchmarks import discovery_peers
from benchmarks.bench_discovery import timed
from benchmarks.measure import Row, against, duration, skipped
from motifviz.core.background import Background
from motifviz.discovery.reach import plant
from motifviz.discovery.task import Found

RACED = "SRF_H1-hESC"
"""The set on which STREME is timed: the smallest of those with short peaks."""
KNOWN = (
    ("yeast/PHO_up800.fasta", "CACGT[GT]|[AC]ACGTG"),
    ("yeast/MET_up800.fasta", "TCACGTG|CACGTGA", "ACTGTGG|CCACAGT"),
    ("protein/unaligned/lipocalin.fasta", "G.W", "TDY"),
)


def _consensus(found: Found) -> str:
    return found.alphabet.decode(found.counts.argmax(1))


def _growth() -> Iterator[Row]:
    rng, times = np.random.default_rng(0), []
    for peaks in (10_000, 100_000):
        sequences, _ = plant(Background.from_gc(0.5).sample([100] * peaks, rng), 12, 0.9, 0.3, rng)
        times.append(timed(sequences, n_motifs=3, controls=0)[1])
    yield Row(
        "3 motifs in 10,000 and in 100,000 simulated peaks",
        " and ".join(map(duration, times)),
        "",
        f"{times[1] / times[0]:.1f}×",
        "10× at most",
        times[1] <= 10 * times[0],
    )
    tracemalloc.start()
    timed(sequences)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Row(
        "Most memory allocated for 100,000 peaks, with the verdict",
        f"{peak / 1e9:.2f} GB",
        target="2 GB",
        met=peak < 2e9,
    )


def _chip(data: Path) -> Iterator[Row]:
    index = pd.read_csv(data / "chipseq" / "index.tsv", sep="\t")
    for name, factor, matrix in zip(index["name"], index["tf"], index["jaspar_id"], strict=True):
        sequences = mv.read_sequences(data / "chipseq" / f"{name}.fasta.gz")
        result, spent = timed(sequences, n_motifs=3)
        motifs = [mv.Motif.from_record(found.record(str(number))) for number, found in enumerate(result.motifs, 1)]
        best = mv.compare_motifs(motifs, top=1)
        family = mv.jaspar()[matrix.split(".")[0]].metadata["family"]
        ranks = [int(rank) for rank in best.loc[(best["family"] == family) & best["convincing"], "motif"]]
        rank, allowed = min(ranks, default=0), 3 if factor == "SP1" else 1
        outcome = f"motif {rank}, {motifs[rank - 1].consensus}: {family}" if rank else "not found"
        work = f"{factor}, {len(sequences):,} peaks, 3 motifs with verdicts"
        yield Row(work, duration(spent), "", outcome, f"in the first {allowed}", 0 < rank <= allowed)
        if name == RACED and shutil.which("streme"):
            with tempfile.TemporaryDirectory() as folder:
                peer = discovery_peers.streme(sequences, Path(folder), 3)[1]
            yield against("The same, beside STREME", spent, "STREME", peer, 20)
            yield against("The same without verdicts", timed(sequences, n_motifs=3, controls=0)[1], "STREME", peer, 20)
        elif name == RACED:
            yield skipped("The same, beside STREME", "streme is not on PATH")


def run(data: Path | None) -> Iterator[Row]:
    timed(mv.examples.crp())
    yield from _growth()
    if data is None:
        yield skipped("ChIP-seq peaks, yeast promoters and lipocalins", "no --data folder")
        return
    yield from _chip(data)
    for path, *patterns in KNOWN:
        result, spent = timed(mv.read_sequences(data / path), n_motifs=len(patterns))
        words = [_consensus(found) for found in result.motifs if found.significant]
        met = all(any(re.search(pattern, word) for word in words) for pattern in patterns)
        target = " and ".join(pattern.split("|")[0] for pattern in patterns)
        yield Row(f"Significant motifs in {Path(path).stem}", duration(spent), "", ", ".join(words), target, met)
