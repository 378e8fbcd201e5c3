"""Whether the IGC percentile tells real motifs from what each engine finds in motif-free DNA."""

from collections.abc import Iterator
from pathlib import Path

import motifviz as mv
from benchmarks.bench_survey import prokaryotic_motifs
from benchmarks.measure import Row, skipped

_PAPER = {"random": "Gibbs sampling 0.65, MEME 0.44", "coding": "Gibbs sampling 0.60, MEME 0.38"}


def run(data: Path | None) -> Iterator[Row]:
    if data is None:
        yield skipped("The false-positive experiment", "needs --data")
        return
    real = prokaryotic_motifs(data)
    for engines, motifs in (["auto", "bml"], real), (["galf"], real[::3]):  # GALF-G takes seconds a search.
        for engine, source, _, median, auc in mv.false_positives(motifs, engines=engines).summary.to_numpy():
            work = f"AUC, {len(motifs)} prokaryotic motifs against what {engine} finds in {source} DNA"
            yield Row(work, f"{auc:.2f}", f"The paper: {_PAPER[source]}", f"median percentile {median:.0%}")
