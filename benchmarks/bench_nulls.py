"""Null ensembles and IC p-values beside formosa, the library of O'Neill & Erill.

formosa needs Python 2.7 with NumPy, SciPy, tqdm and matplotlib. Put a ``formosa-python`` on PATH that runs such an
interpreter with formosa's folder on its module path.
"""

import itertools
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import motifviz as mv
from benchmarks.measure import Row, against, duration, seconds, skipped, within
from motifviz.nulls import classes, column, curves, solve

# Its p-values import a private module, for helpers that the library has under other names.
_FORMOSA = """
import sys, time, types, numpy, matplotlib, formosa, formosa_utils
matplotlib.use("Agg")
helpers = sys.modules["utils"] = types.ModuleType("utils")
helpers.log_sum, helpers.mean = formosa_utils.np_log_sum, formosa_utils.mean
helpers.random_motif = helpers.random_site = None
import pvalues
start = time.time()
{}
print(time.time() - start)
"""
_MEMORY = """
import resource, motifviz as mv
null = mv.NullEnsemble(n_sites=1_000_000, width=100, alphabet="protein", size=2000)
null.verdict, null.pvalue, null.igc_curve, null.pvalue_curve, null.motif_at(1)
null.kind = "uniform"
null.size = 100
null.statistics
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
_UNIFORM_MOTIFS = 40


def run(data: Path | None) -> Iterator[Row]:
    def statistics(**settings: object) -> object:
        return mv.NullEnsemble(n_sites=200, width=10, ic=10.0, size=10_000, **settings).statistics

    yield _beside(
        "10,000 MaxEnt motifs with IC and IGC; N = 200, width 10", _afresh(statistics),
        "formosa.maxent_motifs(200, 10, 10, 10000)", 250,
    )  # fmt: skip
    yield _beside(
        f"The same, truncated uniform, ε = 0.1 (formosa scaled from {_UNIFORM_MOTIFS} motifs, less its set-up)",
        _afresh(partial(statistics, kind="uniform", epsilon=0.1)),
        "beta = pvalues.find_beta_for_mean_motif_ic(200, 10, 10); formosa.uniform_motifs(200, 10, 10, 0, beta=beta)\n"
        "middle = time.time(); formosa.uniform_motifs(200, 10, 10, 0, beta=beta); start = 2 * time.time() - middle\n"
        f"formosa.uniform_motifs(200, 10, 10, {_UNIFORM_MOTIFS}, beta=beta)",
        10_000, scale=10_000 / _UNIFORM_MOTIFS,
    )  # fmt: skip

    by_size = sorted(mv.jaspar(), key=lambda motif: motif.n_sites)
    protein = mv.NullEnsemble(n_sites=1500, width=30, alphabet="protein").motif_at(0)
    cases = ("the median JASPAR matrix", by_size[len(by_size) // 2], 0.05), ("the largest", by_size[-1], 1)
    for (name, motif, limit), kind in itertools.product(
        (*cases, ("a protein motif", protein, 1)), ("maxent", "uniform")
    ):
        elapsed = _afresh(lambda motif=motif, kind=kind: mv.NullEnsemble.matching(motif, kind=kind).statistics, 3)
        yield within(f"1,000 {kind} nulls for {name}: N = {motif.n_sites:,}, width {motif.width}", elapsed, limit)

    exact = partial(mv.ic_pvalue, method="exact")
    yield _beside(
        "Certified IC p-value, N = 100, width 10, 10 bits (formosa's is approximate)",
        _afresh(partial(exact, n_sites=100, width=10, ic=10.0)),
        "pvalues.ic_log_pvalue(100, 10, 10, method='analytic')", 5,
    )  # fmt: skip
    grid = list(itertools.product((2, 5, 10, 20, 50, 100, 200), (6, 10, 30), (0.55, 0.75, 0.95)))
    found = [exact(n_sites=n, width=width, ic=2 * width * share) for n, width, share in grid]
    widest = max(p.log10_upper - p.log10_lower for p in found)
    yield Row(
        f"Widest bounds on log10 p, {len(grid)} cases up to N = 200", f"{widest:.4f}", target="0.01", met=widest <= 0.01
    )
    for n_sites in 100, 300_000:
        curve = partial(curves.pvalue_curve, column.Column.of(n_sites, 4), 10)
        yield within(f"A 200-point p-value curve for each estimator, N = {n_sites:,}", _afresh(curve), 0.02)

    if sys.platform == "linux":
        peak = int(subprocess.run([sys.executable, "-c", _MEMORY], capture_output=True, check=True).stdout) / 1024
        yield Row("Peak memory: protein, N = 1,000,000, width 100", f"{peak:.0f} MB", target="500 MB", met=peak <= 500)


def _afresh(work: Callable[[], object], repeats: int = 7) -> float:
    """The time of ``work`` with nothing remembered from earlier parameters."""
    modules = classes, column, curves, solve
    caches = [value for module in modules for value in vars(module).values() if hasattr(value, "cache_clear")]
    return seconds(lambda: ([cache.cache_clear() for cache in caches], work()), repeats=repeats)


def _beside(work: str, ours: float, statement: str, target: float, scale: float = 1) -> Row:
    if not (python := shutil.which("formosa-python")):
        return skipped(f"{work}: {duration(ours)}; beside formosa", "formosa-python is not on PATH")
    printed = subprocess.run([python, "-c", _FORMOSA.format(statement)], capture_output=True, check=True).stdout
    return against(work, ours, "formosa", scale * float(printed.split()[-1]), target)
