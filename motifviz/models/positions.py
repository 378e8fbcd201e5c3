"""Where a motif's sites sit relative to the peak's summit or the gene's start."""

import numpy as np
import pandas as pd

from motifviz.core.parallel import generator
from motifviz.core.sequences import Sequences
from motifviz.scan.positions import Positions, measure_positions


def site_positions(sites: pd.DataFrame, sequences: Sequences, *, seed: int = 0) -> Positions:
    """The distances of one motif's sites from the reference in ``sequences.anchors``, or else from the middle.

    ``sites`` has the columns ``sequence`` (a name), ``start`` and ``end``. Sites in one sequence are not
    independent, so only the one of highest ``score`` counts; ``seed`` breaks ties.

    Examples
    --------
    >>> sequences = Sequences.from_strings(["ACGT" * 25] * 20)
    >>> found = site_positions(pd.DataFrame({"sequence": sequences.names, "start": 47, "end": 53}), sequences)
    >>> found.window, found.share
    ((-3, 0), 1.0)
    """
    if "motif" in sites and len(set(sites["motif"])) > 1:
        raise ValueError("sites holds several motifs; give the rows of one")
    index = pd.Index(sequences.names).get_indexer(pd.Index(sites["sequence"]))
    start, end = sites["start"].to_numpy(np.int64), sites["end"].to_numpy(np.int64)
    if (outside := np.flatnonzero((index < 0) | (start < 0) | (end > sequences.lengths[index]))).size:
        at = outside[0]
        raise ValueError(
            f"the site at {sites['sequence'].iloc[at]}:{start[at]}-{end[at]} is in none of the sequences; "
            "give sites in the sequences' own names and coordinates"
        )
    scores = sites["score"].to_numpy(np.float64) if "score" in sites else np.zeros(index.size)
    order = np.lexsort((generator(seed).random(index.size), -scores))
    best = order[np.unique(index[order], return_index=True)[1]]
    return measure_positions(sequences, index[best], start[best], end[best])
