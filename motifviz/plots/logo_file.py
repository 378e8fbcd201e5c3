"""Logos as PDF, SVG and PNG files, drawn by logomaker."""

import io
import os
import threading
from pathlib import Path

import numpy as np
import pandas as pd

from motifviz.core.information import letter_heights
from motifviz.formats.output import write_file
from motifviz.models.motif import Motif
from motifviz.plots.glyphs import FONT, ceiling, column_places, height_label, spacer_mark
from motifviz.plots.style import GREY, letter_colors

LOGO_FORMATS = ("pdf", "svg", "png")
_DRAWING = threading.Lock()  # Matplotlib's fonts are not safe across threads.


def save_logo(
    motif: Motif,
    path: str | os.PathLike[str],
    *,
    units: str = "bits",
    correction: bool = False,
    overwrite: bool = False,
) -> None:
    """Write the logo of ``motif`` in the format that ``path`` ends with."""
    content = logo_bytes(motif, Path(path).suffix.lower().lstrip("."), units=units, correction=correction)
    write_file(path, content, overwrite=overwrite)


def logo_bytes(motif: Motif, format: str, *, units: str = "bits", correction: bool = False) -> bytes:
    """The logo of ``motif`` as the content of a ``"pdf"``, ``"svg"`` or ``"png"`` file."""
    if format not in LOGO_FORMATS:
        raise ValueError(f"a logo's file name must end in .pdf, .svg or .png, not {'.' + format!r}")
    import logomaker
    from matplotlib.figure import Figure

    letters, places = list(motif.alphabet.letters), column_places(motif.width, motif.spacer).astype(int)
    heights = letter_heights(motif.counts, units=units, correction=correction)
    table = pd.DataFrame(heights, index=places, columns=pd.Index(letters)).reindex(np.arange(1, places[-1] + 1))
    colors = dict(zip(letters, letter_colors(motif.alphabet), strict=True))
    every = 1 if motif.width <= 30 else 5
    with _DRAWING:
        figure = Figure(figsize=(min(max(1.2 + 0.32 * places[-1], 3), 40), 2.3), layout="constrained")
        axes = figure.add_subplot()
        logomaker.Logo(table.fillna(0.0), ax=axes, color_scheme=colors, font_name=FONT, baseline_width=0, vpad=0.0)
        axes.set(ylim=(0, ceiling(len(letters), units)), xlabel="Position", ylabel=height_label(units, correction))
        axes.set_xticks(places[every - 1 :: every], [str(i) for i in range(every, motif.width + 1, every)])
        axes.set_title(motif.label, parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
        if motif.spacer:
            x, words = spacer_mark(motif.spacer)
            axes.text(x, 0.1, words, ha="center", color=GREY)
        content = io.BytesIO()
        figure.savefig(content, format=format, dpi=200)
    return content.getvalue()
