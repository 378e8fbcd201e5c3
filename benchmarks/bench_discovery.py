"""The default engine's accuracy and processor time on one thread, beside STREME and, on the smaller sets, MEME.

The ``meme`` suite runs MEME on all sets, and the ``peaks`` suite has the large inputs.
"""

import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

import motifviz as mv
from benchmarks import discovery_peers
from benchmarks.bench_engines import SIGMA, known_set
from benchmarks.measure import Row, against, skipped
from motifviz.core.parallel import Workers
from motifviz.discovery.driver import discover
from motifviz.discovery.measures import measure_sites
from motifviz.discovery.task import Discovery, Settings, Task

TARGETS = {
    "collectf": (0.78, 0.82), "ecoli_intergenic": (0.44, 0.46), "jaspar_chip": (0.85, 0.91),
    "jaspar_bml": (0.85, 0.90), "game": (0.78, 0.78),
}  # fmt: skip
"""Mean nCC with any width from 6 to 30, and told the true one."""
MEME_LETTERS = 2_000
"""This suite runs MEME on the sets of at most this many letters."""


def timed(sequences: mv.Sequences, **settings: Any) -> tuple[Discovery, float]:
    """A discovery on one thread, and its processor time."""
    start = time.process_time()
    result = discover(Task(sequences, Settings(**settings)), workers=Workers(1))
    return result, time.process_time() - start


def _ours(data: Path, name: str, **settings: Any) -> tuple[float, float]:
    sequences, known = known_set(data, name)
    result, spent = timed(sequences, controls=0, **settings)
    found = result.motifs[0]
    positions = found.sites.positions(found.blocks)
    names = [sequences.names[index] for index in found.sites.sequence.repeat(found.width)]
    letters = pd.DataFrame({"sequence": names, "start": positions.ravel(), "end": positions.ravel() + 1})
    return measure_sites(letters, known, sequences, tolerance=0).ncc, spent


def _measure(data: Path, meme_letters: float) -> pd.DataFrame:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for group in TARGETS:
            index = pd.read_csv(data / "discovery" / group / "index.tsv", sep="\t").sort_values("name")
            for stem, width in zip(index["name"], index["modal_width"], strict=True):
                name = f"{group}/{stem}"
                row: dict[str, Any] = {"group": group}
                row["free"], row["time"] = _ours(data, name)
                row["told"], _ = _ours(data, name, width_range=(width, width))
                sequences, known = known_set(data, name)
                for peer, run_peer in (("STREME", discovery_peers.streme), ("MEME", discovery_peers.meme)):
                    if shutil.which(peer.lower()) and (peer == "STREME" or sequences.codes.size <= meme_letters):
                        sites, row[f"{peer} time"] = run_peer(sequences, Path(folder))
                        row[peer] = measure_sites(sites, known, sequences).ncc
                rows.append(row)
    return pd.DataFrame(rows)


def _accuracy(work: str, scores: pd.Series, peer: str, target: float) -> Row:
    spread = f"standard error {scores.sem():.2f}" if len(scores) > 1 else ""
    return Row(work, f"{scores.mean():.3f}", peer, spread, f"{target:.2f}", round(scores.mean(), 2) >= target)


def compare(data: Path, meme_letters: float) -> Iterator[Row]:
    """The rows for the sets with known sites, with MEME on those of at most ``meme_letters``."""
    timed(mv.examples.crp(), controls=0, n_motifs=2)
    table = _measure(data, meme_letters)
    for group, (free, told) in TARGETS.items():
        part = table[table["group"] == group]
        peers = ", ".join(
            f"{peer} {part[peer].mean():.3f}"
            for peer in ("MEME", "STREME")
            if peer in part and part[peer].notna().all()
        )
        yield _accuracy(f"nCC on {group} ({len(part)}), any width", part["free"], peers, free)
        yield _accuracy("The same, told the width", part["told"], "", told)
    for peer, target in (("STREME", 2), ("MEME", 60)):
        if peer not in table:
            yield skipped(f"Beside {peer}", f"{peer.lower()} is not on PATH")
        elif len(part := table.dropna(subset=peer)) == len(table):
            yield against(
                f"All {len(table)} sets, without controls", part["time"].sum(), peer, part[f"{peer} time"].sum(), target
            )
        else:
            work = f"nCC on the {len(part)} sets of at most {meme_letters:,} letters"
            faster = f"{part[f'{peer} time'].sum() / part['time'].sum():.0f}× as fast"
            yield Row(work, f"{part['free'].mean():.3f}", f"{peer} {part[peer].mean():.3f}", faster)


def run(data: Path | None) -> Iterator[Row]:
    if data is None:
        yield skipped("The default engine on known sites", "no --data folder")
        return
    yield from compare(data, MEME_LETTERS)
    for work, told, target in (("blocks and gaps given", True, 0.82), ("nothing given", False, 0.72)):
        shapes = {name: {"blocks": shape[:2], "gap": shape[2:]} if told else {} for name, shape in SIGMA.items()}
        scores = [_ours(data, f"dbtbs_sigma/{name}", strands="forward", **shape)[0] for name, shape in shapes.items()]
        yield _accuracy(f"nCC on dbtbs_sigma (9), forward strand, {work}", pd.Series(scores), "", target)
