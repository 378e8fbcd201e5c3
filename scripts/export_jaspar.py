"""Export JASPAR CORE from the pyjaspar package (136 MB) to the table that motifviz bundles.

Run it when JASPAR has a new release: ``pip install pyjaspar && python scripts/export_jaspar.py``.
"""

import gzip
import sqlite3
from pathlib import Path

import pyjaspar

RELEASE = "JASPAR2026"
TARGET = Path(__file__).parents[1] / "motifviz" / "data" / f"{RELEASE.lower()}_core.tsv.gz"


def main() -> None:
    database = Path(pyjaspar.__file__).parent / "data" / f"{RELEASE}.sqlite"
    species = {str(taxon): name for taxon, name in sqlite3.connect(database).execute("SELECT TAX_ID, SPECIES FROM TAX")}
    rows = [["id", "name", "group", "class", "family", "species", "type", "counts"]]
    motifs = pyjaspar.jaspardb(release=RELEASE).fetch_motifs(collection="CORE")
    for motif in sorted(motifs, key=lambda motif: motif.matrix_id):
        lists = (motif.tf_class, motif.tf_family, [species.get(taxon, "") for taxon in motif.species or ()])
        facts = ["; ".join(dict.fromkeys(filter(None, values or ()))) for values in lists]
        counts = " ".join(f"{motif.counts[x][at]:.12g}" for at in range(motif.length) for x in "ACGT")
        rows.append([motif.matrix_id, motif.name, motif.tax_group, *facts, motif.data_type or "", counts])
    text = "".join("\t".join(" ".join(cell.split()) for cell in row) + "\n" for row in rows)
    TARGET.write_bytes(gzip.compress(text.encode(), mtime=0))
    print(f"Wrote {len(motifs)} matrices to {TARGET}")


if __name__ == "__main__":
    main()
