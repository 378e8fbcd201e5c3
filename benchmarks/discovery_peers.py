"""MEME and STREME, run as their users would: each gives its sites and the processor time that it took."""

import re
import resource
import subprocess
from pathlib import Path

import pandas as pd

import motifviz as mv

WIDTHS = ("6", "30")


def _run(*command: str | Path) -> tuple[str, float]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    text = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return text, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _numbered(sequences: mv.Sequences, folder: Path) -> Path:
    path = folder / "sequences.fasta"
    path.write_text("".join(f">{index}\n{text}\n" for index, text in enumerate(sequences)), encoding="ascii")
    return path


def meme(sequences: mv.Sequences, folder: Path) -> tuple[pd.DataFrame, float]:
    """The sites of MEME's first motif."""
    options = "-dna", "-revcomp", "-mod", "zoops", "-minw", WIDTHS[0], "-maxw", WIDTHS[1], "-text", "-nostatus"
    text, spent = _run("meme", _numbered(sequences, folder), *options)
    width = re.search(r"width = *(\d+)", text)
    rows = [
        (sequences.names[int(i)], int(at) - 1)
        for i, at in re.findall(r"^(\d+) +\( *(\d+)\) \w+ +1", text, re.MULTILINE)
    ]
    sites = pd.DataFrame(rows, columns=["sequence", "start"])
    return sites.assign(end=sites["start"] + (int(width[1]) if width else 0)), spent


def streme(sequences: mv.Sequences, folder: Path, n_motifs: int = 1) -> tuple[pd.DataFrame, float]:
    """Each sequence's best match to STREME's first motif at p < 0.001, since STREME reports no sites."""
    options = "--dna", "--minw", WIDTHS[0], "--maxw", WIDTHS[1], "--nmotifs", str(n_motifs), "--text"
    text, spent = _run("streme", "--p", _numbered(sequences, folder), *options)
    if "\nMOTIF" not in text:
        return pd.DataFrame({"sequence": [], "start": [], "end": []}), spent
    motifs = mv.read_motifs(mv.Content(text))[:1]
    hits = mv.SiteScan(motifs=motifs, sequences=sequences, pvalue=1e-3, threads=1).run().hits
    return hits.sort_values("score", ascending=False).drop_duplicates("sequence"), spent
