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


def check_lexa_sites(bed):
    """Most of the BED's intervals, cut from the genome, hold a LexA box at one place in the motif."""
    genome = "".join(gzip.decompress(ECOLI.read_bytes()).decode().splitlines()[1:])
    rows = table(bed, header=None).itertuples(index=False)
    sites = [(genome[row[1] : row[2]], row[5]) for row in rows]
    boxes = [re.search("CTG.{10}CAG", text if strand == "+" else reverse_complement(text)) for text, strand in sites]
    places = pd.Series([box.start() for box in boxes if box])
    assert places.value_counts().max() >= max(13, 0.8 * len(sites))


def write_peaks(folder, n_peaks=400, seed=0):
    """A random genome, and peaks of which most have a CTCF site near the summit. Returns each site's interval."""
    rng = np.random.default_rng(seed)
    genome, peaks, sites = rng.choice(list("ACGT"), 1000 * n_peaks, p=[0.29, 0.21, 0.21, 0.29]), [], []
    for number in range(n_peaks):
        start, summit = 1000 * number + 100, int(rng.integers(100, 300))
        peaks.append(f"1\t{start}\t{start + 400}\tpeak_{number}\t0\t.\t9.1\t5.2\t3.3\t{summit}\n")
        if number % 4:
            at = start + summit - 7 + int(rng.integers(-8, 9))
            letters = list(CTCF_SITE if number % 3 else reverse_complement(CTCF_SITE))
            genome[at : at + 14] = np.where(rng.random(14) < 0.08, genome[at : at + 14], letters)
            sites.append((at, at + 14))
    (folder / "genome.fa").write_text(">chr1\n" + "\n".join(re.findall(".{1,60}", "".join(genome))) + "\n")
    (folder / "ctcf.narrowPeak").write_text("".join(peaks))
    return sites


def check_peak_sites(bed, planted):
    """The BED is on the genome, and most planted sites are in it to the letter."""
    found = table(bed, header=None)
    assert set(found[0]) == {"chr1"}
    assert len(set(planted) & set(zip(found[1], found[2], strict=True))) >= 0.9 * len(planted)
