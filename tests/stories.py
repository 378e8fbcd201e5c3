"""The raw inputs of a geneticist and of a ChIP-seq analyst, and checks of their results that use no package code."""

import gzip
import io
import re
from pathlib import Path

import numpy as np
import pandas as pd

DATA = Path(__file__).parents[1] / "motifviz" / "data"
ECOLI, ECOLI_GENES = DATA / "ecoli_k12.fasta.gz", DATA / "ecoli_k12.gff3.gz"
GENES = "lexA recA recN sulA umuD uvrA uvrB uvrD ruvA polB dinB dinD dinI yebG sbmC".split()  # noqa: SIM905
CTCF_SITE = "CCACCAGGGGGCGC"


def table(content, **options):
    return pd.read_csv(io.BytesIO(content if isinstance(content, bytes) else content.encode()), sep="\t", **options)


def reverse_complement(text):
    return text[::-1].translate(str.maketrans("ACGT", "TGCA"))


def cut(bed, fasta):
    """The letters of a BED file's intervals, from a genome of one chromosome."""
    title, *lines = fasta.splitlines()
    genome, rows = "".join(lines), table(bed, header=None)
    assert set(rows[0]) == {title[1:].split()[0]}
    sites = [genome[start:end] for start, end in zip(rows[1], rows[2], strict=True)]
    return [site if strand == "+" else reverse_complement(site) for site, strand in zip(sites, rows[5], strict=True)]


def check_lexa_sites(bed):
    """Most of the BED's intervals, cut from the genome, hold a LexA box at one place in the motif."""
    sites = cut(bed, gzip.decompress(ECOLI.read_bytes()).decode())
    boxes = [re.search("CTG.{10}CAG", site) for site in sites]
    places = pd.Series([box.start() for box in boxes if box])
    assert places.value_counts().max() >= max(13, 0.8 * len(sites))


def write_peaks(folder, n_peaks=400, seed=0):
    """A random genome, and peaks of which three in four have a CTCF site near the summit."""
    rng = np.random.default_rng(seed)
    genome, peaks = rng.choice(list("ACGT"), 1000 * n_peaks, p=[0.29, 0.21, 0.21, 0.29]), []
    for number in range(n_peaks):
        start, summit = 1000 * number + 100, int(rng.integers(100, 300))
        peaks.append(f"1\t{start}\t{start + 400}\tpeak_{number}\t0\t.\t9.1\t5.2\t3.3\t{summit}\n")
        if number % 4:
            at = start + summit - 7 + int(rng.integers(-8, 9))
            letters = list(CTCF_SITE if number % 3 else reverse_complement(CTCF_SITE))
            genome[at : at + 14] = np.where(rng.random(14) < 0.08, genome[at : at + 14], letters)
    (folder / "genome.fa").write_text(">chr1\n" + "\n".join(re.findall(".{1,60}", "".join(genome))) + "\n")
    (folder / "ctcf.narrowPeak").write_text("".join(peaks))


def check_peak_sites(folder, run):
    """The BED's intervals, cut from the genome, spell the summary's consensus, which holds the planted site."""
    sites = cut((run / "sites.bed").read_bytes(), (folder / "genome.fa").read_text())
    consensus = "".join(max("ACGT", key=column.count) for column in zip(*sites, strict=True))
    assert consensus == table((run / "summary.tsv").read_bytes())["consensus"][0]
    assert CTCF_SITE in consensus or CTCF_SITE in reverse_complement(consensus)
    assert 280 <= len(sites) <= 320
