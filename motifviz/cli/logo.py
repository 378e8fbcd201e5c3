"""``motifviz logo``: logo files."""

import argparse
from pathlib import Path

from motifviz.cli.console import note
from motifviz.cli.inputs import add_motifs, load_motifs
from motifviz.core.sequences import unique_names
from motifviz.formats.output import check_target, safe_filename
from motifviz.plots.logo_file import LOGO_FORMATS


def configure(parser: argparse.ArgumentParser) -> None:
    """Add this command's options."""
    add_motifs(parser)
    parser.add_argument(
        "--out", default=".", metavar="PATH",
        help="A .pdf, .svg or .png file for one motif, or a folder for a file each. Default: this folder.",
    )  # fmt: skip
    parser.add_argument("--format", choices=LOGO_FORMATS, default="pdf", help="For files in a folder. Default: pdf.")
    parser.add_argument("--units", choices=["bits", "probability"], default="bits", help="Default: bits.")
    parser.add_argument("--correction", action="store_true", help="Subtract the small-sample bias of IC.")
    parser.add_argument("--overwrite", action="store_true", help="Replace files that exist.")


def run(args: argparse.Namespace) -> None:
    """Write a logo for each motif."""
    motifs, out = load_motifs(args.motifs), Path(args.out)
    if out.suffix and not out.is_dir():
        if len(motifs) > 1:
            raise ValueError(f"{args.motifs} holds {len(motifs)} motifs, so --out must be a folder, not {out}")
        paths = [out]
    else:
        out.mkdir(parents=True, exist_ok=True)
        paths = [out / f"{name}.{args.format}" for name in unique_names((safe_filename(m.id) for m in motifs), "motif")]
    for path in paths:
        check_target(path, overwrite=args.overwrite)
    for motif, path in zip(motifs, paths, strict=True):
        motif.save_logo(path, units=args.units, correction=args.correction, overwrite=args.overwrite)
        note(f"Wrote {path}")
