"""UCSC's 2bit genomes, unpacked straight to codes four letters at a time."""

import io
import struct
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from motifviz.core.alphabet import DNA
from motifviz.formats.source import TWO_BIT_SIGNATURES

_FOUR_CODES = DNA.encode("TCAG")[(np.arange(256)[:, None] >> [6, 4, 2, 0]) & 3].copy().view(np.uint32).ravel()
_DAMAGED = "the 2bit file is damaged or cut short; copy or download it again"


class TwoBit:
    """Random access to an open 2bit file."""

    def __init__(self, file: io.BufferedReader, skip_masked: bool) -> None:
        self._file, self._skip_masked = file, skip_masked
        self._size = file.seek(0, io.SEEK_END)
        file.seek(0)
        signature = self._read(4)
        if signature not in TWO_BIT_SIGNATURES:
            raise ValueError("a 2bit file cannot be read while it is compressed; unpack it")
        self._order = "<" if signature == TWO_BIT_SIGNATURES[0] else ">"
        version, n_records, _ = self._words(3).tolist()
        if version > 1:
            raise ValueError(_DAMAGED)
        offset = struct.Struct(self._order + "IQ"[version])
        self._offsets: dict[str, int] = {}
        for _ in range(n_records):
            name = self._read(self._read(1)[0]).decode(errors="replace")
            (self._offsets[name],) = offset.unpack(self._read(offset.size))
        self.lengths: dict[str, int] = {}
        for name, start in self._offsets.items():
            file.seek(min(start, self._size))
            self.lengths[name] = int(self._words(1)[0])
        if sum(self.lengths.values()) > 4 * self._size:
            raise ValueError(_DAMAGED)

    def _read(self, size: int) -> bytes:
        if size > self._size or len(data := self._file.read(size)) < size:
            raise ValueError(_DAMAGED)
        return data

    def _words(self, count: int) -> NDArray[np.int64]:
        return np.frombuffer(self._read(4 * count), self._order + "u4").astype(np.int64)

    def _runs(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        starts, sizes = self._words(2 * int(self._words(1)[0])).reshape(2, -1)
        return starts, starts + sizes

    def cut(self, name: str, starts: list[int], ends: list[int]) -> Iterator[NDArray[np.uint8]]:
        """The codes of intervals that lie within the record ``name``."""
        self._file.seek(self._offsets[name] + 4)
        unknown = [self._runs(), self._runs()][: 1 + self._skip_masked]
        packed_start = self._file.tell() + 4
        spans = [(np.searchsorted(last, starts, "right"), np.searchsorted(first, ends)) for first, last in unknown]
        for index, (start, end) in enumerate(zip(starts, ends, strict=True)):
            self._file.seek(packed_start + start // 4)
            packed = np.frombuffer(self._read((end + 3) // 4 - start // 4), np.uint8)
            codes = _FOUR_CODES.take(packed, mode="wrap").view(np.uint8)[start % 4 :][: end - start]
            for (first, last), (low, high) in zip(unknown, spans, strict=True):
                for run in range(low[index], high[index]):
                    codes[max(first[run] - start, 0) : max(last[run] - start, 0)] = DNA.size
            yield codes
