"""Hits as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from motifviz.core.information import Floats


@dataclass(frozen=True, eq=False)
class Hits:
    """One entry a hit. Coordinates are 0-based and end-exclusive, on the strand given."""

    motif: NDArray[np.int32]
    sequence: NDArray[np.int32]
    start: NDArray[np.int64]
    end: NDArray[np.int64]
    reverse: NDArray[np.bool_]
    score: Floats
    site: NDArray[np.object_]
    """The letters in the motif's orientation; those of a spacer in lower case."""

    @classmethod
    def join(cls, parts: Sequence["Hits"]) -> "Hits":
        """All of ``parts``, of which there may be none."""
        kinds = (np.int32, np.int32, np.int64, np.int64, bool, np.float64, object)
        columns = (
            np.concatenate([np.empty(0, kind), *(getattr(part, field.name) for part in parts)], dtype=kind)
            for field, kind in zip(fields(Hits), kinds, strict=True)
        )
        return cls(*columns)  # pyright: ignore[reportArgumentType]

    def take(self, chosen: NDArray) -> "Hits":
        """The hits at these indices, or where this mask is true."""
        rows = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return Hits(*(getattr(self, field.name).take(rows) for field in fields(Hits)))

    def best_of(self, *keys: NDArray) -> "Hits":
        """The best of the hits that agree in all ``keys``; on a tie the leftmost, then the forward one."""
        order = np.lexsort((self.end, self.reverse, self.start, -self.score, *keys[::-1]))
        first = np.zeros(order.size, bool)
        first[:1] = True
        for key in keys:
            first[1:] |= np.diff(key[order]) != 0
        return self.take(order[first])

    def __len__(self) -> int:
        return self.motif.size
