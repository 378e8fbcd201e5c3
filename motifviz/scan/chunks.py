"""Sequences in memory and genomes on disk, as one stream of chunks small enough to send to a worker."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from motifviz.core.jit import kernel
from motifviz.core.sequences import Sequences

CHUNK = 2**20
"""Letters in a chunk: few enough to stay in the processor's cache while one motif follows another."""


class Streamed(Protocol):
    """What the scanner needs of a :class:`~motifviz.Genome`."""

    @property
    def alphabet(self) -> Any: ...
    @property
    def estimated_length(self) -> int: ...
    def chunks(self, size: int = ..., overlap: int = ...) -> Iterator[Sequences]: ...


@dataclass(frozen=True, eq=False)
class Chunk:
    """Pieces of sequences: piece ``i`` is ``codes[offsets[i]:offsets[i + 1]]``."""

    codes: NDArray[np.uint8]
    offsets: NDArray[np.int64]
    sequences: NDArray[np.int64]
    """The number of the sequence that each piece is from."""
    starts: NDArray[np.int64]
    """Where each piece starts in its sequence."""
    seen: NDArray[np.int64]
    """Letters at the start of each piece that an earlier chunk held too."""

    def runs(self, size: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each stretch without N as a row (start, end, end of the letters already seen), and its piece."""
        edges = _unknown_edges(self.codes, size)
        cuts = np.union1d(self.offsets, edges) if edges.size else self.offsets
        starts, ends = cuts[:-1], cuts[1:]
        known = np.flatnonzero(starts < ends)
        known = known[self.codes[starts[known]] < size]
        pieces = np.searchsorted(self.offsets, starts[known], side="right") - 1
        return np.stack([starts[known], ends[known], self.offsets[pieces] + self.seen[pieces]], axis=1), pieces


class Stream:
    """The chunks of ``source``, which overlap by ``overlap`` letters wherever a sequence is cut.

    A genome's ``names`` and ``lengths`` fill in as it is read.
    """

    def __init__(self, source: Sequences | Streamed, overlap: int, size: int = CHUNK) -> None:
        self._source, self._overlap, self._size = source, overlap, size
        whole = isinstance(source, Sequences)
        self.names: list[str] = list(source.names) if whole else []
        self.lengths: list[int] = source.lengths.tolist() if whole else []

    def __iter__(self) -> Iterator[Chunk]:
        source = self._source
        return self._cut(source) if isinstance(source, Sequences) else self._read(source)

    def _cut(self, source: Sequences) -> Iterator[Chunk]:
        offsets = source.offsets
        for new in range(0, source.codes.size, self._size):
            stop = min(new + self._size, source.codes.size)
            first, last = np.searchsorted(offsets, new, side="right") - 1, np.searchsorted(offsets, stop)
            start = max(new - self._overlap, offsets[first])
            bounds = offsets[first : last + 1].clip(start, stop)
            starts, seen = bounds[:-1] - offsets[first:last], (new - bounds[:-1]).clip(0)
            yield Chunk(_plain(source.codes[start:stop]), bounds - start, np.arange(first, last), starts, seen)

    def _read(self, source: Streamed) -> Iterator[Chunk]:
        for part in source.chunks(max(self._size, 2 * self._overlap), self._overlap):
            assert part.loci is not None
            starts, numbers = part.loci.starts, []
            for name, start, length in zip(part.names, starts.tolist(), part.lengths.tolist(), strict=True):
                if start == 0:
                    self.names.append(name)
                    self.lengths.append(0)
                self.lengths[-1] = start + length
                numbers.append(len(self.names) - 1)
            if part.codes.size:
                yield Chunk(_plain(part.codes), part.offsets, np.array(numbers), starts, (starts > 0) * self._overlap)


def total_letters(source: Sequences | Streamed) -> int:
    """The letters in ``source``; an estimate for a genome on disk."""
    return source.codes.size if isinstance(source, Sequences) else source.estimated_length


def _plain(codes: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """numba compiles a kernel again for arrays that are read-only or strided."""
    return np.require(codes, requirements=["C", "W"])


@kernel
def _unknown_edges(codes: NDArray[np.uint8], size: int) -> NDArray[np.int64]:
    """Where stretches of N begin and end."""
    edges = np.empty(codes.size + 1, np.int64)  # Pages that are never written cost nothing.
    count, inside = 0, False
    for start in range(0, codes.size, 512):
        block, highest = codes[start : start + 512], np.uint8(0)
        for i in range(block.size):
            highest = max(highest, block[i])
        if inside or highest >= size:
            for i in range(block.size):
                if (block[i] >= size) != inside:
                    edges[count], count, inside = start + i, count + 1, not inside
    return edges[:count]
