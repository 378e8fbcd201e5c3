"""BML beside DIpartite, its authors' C++ program, with 30 starts and one site a sequence. It takes some minutes."""

import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.bench_engines import SIGMA, bml, known_set
from benchmarks.measure import Row, against, skipped
from motifviz.discovery.measures import measure_sites


def run(data: Path | None) -> Iterator[Row]:
    if data is None or not shutil.which("DIpartite"):
        yield skipped("BML beside DIpartite", "needs --data, and DIpartite on PATH")
        return
    sigma = {f"dbtbs_sigma/{name}": shape for name, shape in SIGMA.items()}
    for work, shapes, target in (("nine sigma sets", sigma, 0.79), ("crp323", {"crp323/crp323": (22, 0, 0, 0)}, 0.94)):
        ncc, spent = bml(data, list(shapes), occurrences="oops")
        scores, times = zip(*(_dipartite(data, name, shape) for name, shape in shapes.items()), strict=True)
        if shapes is sigma:
            yield against(f"BML, {work}", spent, "DIpartite", sum(times), 50)
        peer = f"DIpartite: {statistics.mean(scores):.3f}"
        yield Row(f"BML, {work}, nCC", f"{ncc:.3f}", peer, target=str(target), met=ncc >= target)


def _dipartite(data: Path, name: str, shape: tuple[int, int, int, int]) -> tuple[float, float]:
    known = known_set(data, name)
    options = [word for flag, value in zip("mMgG", shape, strict=True) for word in (f"-{flag}", str(value))]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(data / "discovery" / f"{name}.fasta", Path(folder, "in.fa"))
        start = time.perf_counter()
        subprocess.run(
            ["DIpartite", "-i", "in.fa", *options, "-o", "out.txt"], cwd=folder, check=True, capture_output=True
        )
        spent = time.perf_counter() - start
        lines = Path(folder, "out.txt").read_text().rpartition("Start position")[2].partition(">")[0].splitlines()
    starts = zip(known.sequences.names, (line.split() for line in lines[1:] if line.strip()), strict=True)
    rows = [(n, int(at), int(at) + w) for n, both in starts for at, w in zip(both, shape[:2], strict=True) if w]
    sites = pd.DataFrame(rows, columns=["sequence", "start", "end"])
    return measure_sites(sites, known.sites, known.sequences).ncc, spent
