"""Colours (Okabe & Ito's, which survive colour blindness and suit both themes) and the plotting backend."""

import sys
from typing import Any

from motifviz.core.alphabet import Alphabet

BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY = (
    "#0b7fc4",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#56b4e9",
    "#888888",
)
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY)

_RESIDUES = {"GSTYC": GREEN, "NQ": PURPLE, "KRH": BLUE, "DE": RED, "AVLIPWFM": GREY}
_loaded_in: list[Any] = []


def letter_colors(alphabet: Alphabet) -> list[str]:
    """A colour for each letter: the customary ones for bases, and by chemistry for amino acids."""
    if alphabet.is_nucleotide:
        return [GREEN, BLUE, ORANGE, RED]
    if alphabet.name == "protein":
        return [next(color for group, color in _RESIDUES.items() if letter in group) for letter in alphabet.letters]
    return [PALETTE[code % len(PALETTE)] for code in range(alphabet.size)]


def load_backend() -> None:
    """Make HoloViews ready to draw with Bokeh. In a notebook, put the scripts in the page, so it works offline."""
    import holoviews as hv
    import holoviews.plotting.bokeh

    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if not hasattr(shell, "kernel"):
        if hv.Store.current_backend not in hv.Store.loaded_backends():
            hv.Store.set_current_backend("bokeh")
        return
    # Running the cell that holds the scripts again clears them from its output.
    run = (shell.get_parent().get("metadata", {}).get("cellId"), shell.execution_count)  # pyright: ignore
    if not _loaded_in or (run[0] and run[0] == _loaded_in[0] and run[1] != _loaded_in[1]):
        _loaded_in[:] = run
        sys.modules["panel"].config.inline = True  # HoloViews displays through Panel.
        hv.extension("bokeh", inline=True, logo=False)  # pyright: ignore[reportCallIssue]
        shell.display_formatter.mimebundle_formatter.for_type(hv.core.Dimensioned, _as_output)  # pyright: ignore


def _as_output(plot: Any) -> Any:
    """A plot as a cell's output. Panel inlines its stylesheets there, where HoloViews would link to them on a CDN."""
    import holoviews as hv

    if hv.Store.current_backend != "bokeh":
        return plot._repr_mimebundle_()
    # Panel would tie together the axes of plots side by side, which all call theirs x and y.
    return sys.modules["panel"].panel(plot, linked_axes=False)._repr_mimebundle_()
