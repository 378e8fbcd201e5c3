"""Live logos. A letter travels as its box, and the browser stretches the outline into it."""

import functools
import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from motifviz.core.alphabet import Alphabet
from motifviz.models.motif import Motif
from motifviz.plots.chart import Chart, Layer, boxes, hlines, labels, plot
from motifviz.plots.glyphs import ceiling, column_places, height_label, outline, spacer_mark, stacks
from motifviz.plots.names import literal
from motifviz.plots.style import letter_colors

_ROW = 1.35
"""The distance between stacked logos, in full stacks."""
# When the page is laid out while a logo takes new data, BokehJS paints the old number of letters, and throws.
_SKIP_STALE_LETTERS = """
const patches = Bokeh.require("models/glyphs/patches").PatchesView.prototype, paint = patches._paint
if (!patches.skips_stale) Object.assign(patches, {skips_stale: true, _paint(context, indices, data) {
    paint.call(this, context, indices.filter(i => i < (data?.sxs ?? this.sxs).length), data)
}})
"""


@plot
def motif_logo(motif: Motif, *, units: str = "bits", correction: bool = False, titled: bool = True) -> Chart:
    """The logo of ``motif``, in ``"bits"`` or as ``"probability"``, with hover."""
    places = column_places(motif.width, motif.spacer)
    ticks = {float(x): str(position) for position, x in enumerate(places, 1)} if motif.spacer else None
    return Chart(
        logo_layers([motif], units=units, correction=correction),
        title=literal(motif.label) if titled else "",
        xlabel="Position",
        ylabel=height_label(units, correction),
        xlim=(0.4, places[-1] + 0.6),
        ylim=(0, ceiling(motif.alphabet.size, units)),
        xticks=ticks,
        whole_x=True,
        height=200,
    )


@plot
def logo_rows(
    motifs: Sequence[Motif],
    *,
    names: Sequence[str] | None = None,
    offsets: Sequence[int] | None = None,
    units: str = "bits",
    correction: bool = False,
    row_height: int = 75,
) -> Chart:
    """Logos of one alphabet from top to bottom, on one scale. ``offsets`` move each to the right, to align them."""
    full, offsets = ceiling(motifs[0].alphabet.size, units), offsets or [0] * len(motifs)
    floors = _floors(len(motifs), full)
    ends = [column_places(m.width, m.spacer)[-1] + offset for m, offset in zip(motifs, offsets, strict=True)]
    start = min(offsets) + 0.5
    layers = logo_layers(motifs, offsets=offsets, units=units, correction=correction)
    names = [motif.label for motif in motifs] if names is None else names
    layers += [
        hlines(floors, line_dash="solid", alpha=0.5),
        labels(start, floors[: len(names)] + full, names, text_align="left", text_baseline="bottom"),
    ]
    return Chart(
        layers,
        xlabel="Position",
        ylabel=height_label(units, correction),
        xlim=(start - 0.1, max(ends) + 0.6),
        ylim=(0, floors[0] + _ROW * full),
        yticks={float(floor + y): f"{y:.2g}" for floor in floors for y in (0, full)},
        whole_x=True,
        height=55 + row_height * len(motifs),
    )


def logo_layers(
    motifs: Sequence[Motif], *, offsets: Sequence[int] | None = None, units: str = "bits", correction: bool = False
) -> list[Layer]:
    """The letters and the gap marks of logos in rows, the first on top."""
    alphabet, offsets = motifs[0].alphabet, offsets or [0] * len(motifs)
    laid = [stacks(motif.counts, spacer=motif.spacer, units=units, correction=correction) for motif in motifs]
    floors = _floors(len(motifs), laid[0].ceiling)
    sizes = [row.x.size for row in laid]

    def joined(name: str) -> Any:
        return np.concatenate([getattr(row, name) for row in laid])

    x, floor = joined("x") + np.repeat(offsets, sizes), np.repeat(floors, sizes)
    hover = {
        "Letter": np.array(list(alphabet.letters))[joined("code")],
        "Position": joined("position"),
        "Frequency": joined("frequency"),
        "Height": joined("top") - joined("bottom"),
    }
    letters = boxes(
        x - 0.47,
        x + 0.47,
        floor + joined("bottom"),
        floor + joined("top"),
        hover=hover,
        fill_alpha=0,
        hooks=[_letter_painter(alphabet)],
    )
    marks = [
        (spacer_mark(motif.spacer)[0] + offset, floor + 0.15 * laid[0].ceiling, spacer_mark(motif.spacer)[1])
        for motif, offset, floor in zip(motifs, offsets, floors, strict=True)
        if motif.spacer
    ]
    return [
        letters,
        *([labels(*zip(*marks, strict=True))] if marks else []),
    ]


def _floors(n_rows: int, full: float) -> Any:
    return np.arange(n_rows)[::-1] * _ROW * full


@functools.cache
def _letter_painter(alphabet: Alphabet) -> Callable[[Any, Any], None]:
    """A HoloViews hook that draws each box's letter, from the same data source."""

    def for_each_letter(table: dict[str, Any], value: str) -> Any:
        from bokeh.models import CustomJSExpr

        code = f"const table = {json.dumps(table)}, d = this.data; return Array.from(d.tip0, (l, i) => {value})"
        return {"expr": CustomJSExpr(code=_SKIP_STALE_LETTERS + code)}

    def stretched(axis: int, low: str, high: str) -> Any:
        table = {letter: outline(letter)[:, axis].tolist() for letter in alphabet.letters}
        return for_each_letter(table, f"(table[l] ?? []).map(u => d.{low}[i] + u * (d.{high}[i] - d.{low}[i]))")

    def paint(plot: Any, element: Any) -> None:
        colors = dict(zip(alphabet.letters, letter_colors(alphabet), strict=True))
        plot.state.patches(
            xs=stretched(0, "left", "right"),
            ys=stretched(1, "bottom", "top"),
            fill_color=for_each_letter(colors, "table[l]"),
            line_color=None,
            source=plot.handles["source"],
        )

    return paint
