"""Alphabets, and the one rule that turns letters into codes."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

GAPS = "-.~"
IUPAC = {
    "A": "A", "C": "C", "G": "G", "T": "T", "R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC",
    "B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG", "N": "ACGT",
}  # fmt: skip
_INVALID = 255


@dataclass(frozen=True)
class Alphabet:
    """An ordered set of letters.

    Letter ``i`` has code ``i``, in either case. Ambiguity codes and gaps all have the code ``size``: a window
    that holds one is never scored. For DNA and RNA, T and U are the same letter and the complement of
    code ``c`` is ``3 - c``.
    """

    name: str
    letters: str
    ambiguous: str = ""
    """Symbols that stand for more than one letter. The first is the one shown."""

    @property
    def size(self) -> int:
        """The number of letters."""
        return len(self.letters)

    @property
    def max_ic(self) -> float:
        """Bits in a fully conserved column."""
        return math.log2(self.size)

    @property
    def is_nucleotide(self) -> bool:
        """Whether there are two strands and a GC content."""
        return self.name in ("dna", "rna")

    @property
    def label(self) -> str:
        """The name as a sentence would spell it."""
        return self.name.upper() if self.is_nucleotide else self.name

    @functools.cached_property
    def _table(self) -> bytes:
        codes = dict.fromkeys(self.ambiguous + GAPS, self.size)
        codes |= {"T": 3, "U": 3} if self.is_nucleotide else {}
        codes |= {letter: code for code, letter in enumerate(self.letters)}
        return bytes(codes.get(chr(byte).upper(), _INVALID) if byte < 128 else _INVALID for byte in range(256))

    def encode(self, text: str | bytes) -> NDArray[np.uint8]:
        """The codes of ``text``. A symbol that is no letter, ambiguity code or gap is an error."""
        raw = text.encode("ascii", "replace") if isinstance(text, str) else text
        codes = bytearray(raw).translate(self._table)
        if (at := codes.find(_INVALID)) >= 0:
            symbol = text[at] if isinstance(text, str) else chr(text[at])
            raise ValueError(f"{symbol!r} at position {at + 1} is not a {self.label} letter ({self.letters})")
        return np.frombuffer(codes, np.uint8)

    def decode(self, codes: ArrayLike) -> str:
        """The upper-case text of ``codes``."""
        symbols = np.frombuffer((self.letters + (self.ambiguous[:1] or "-")).encode(), np.uint8)
        return symbols[np.asarray(codes, np.uint8)].tobytes().decode()

    def reverse_complement(self, codes: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """The other strand of ``codes``, along the last axis."""
        if not self.is_nucleotide:
            raise ValueError(f"only DNA and RNA have a reverse complement, not {self.label}")
        return np.array([3, 2, 1, 0, 4], np.uint8)[codes[..., ::-1]]

    @staticmethod
    def of(alphabet: "Alphabet | str") -> "Alphabet":
        """The alphabet called ``"dna"``, ``"rna"`` or ``"protein"``, or one of the given letters (``"01"``)."""
        if isinstance(alphabet, Alphabet):
            return alphabet
        for known in (DNA, RNA, PROTEIN):
            if alphabet.lower() in (known.name, known.letters.lower()):
                return known
        plain = alphabet.isascii() and alphabet.isalnum() and alphabet == alphabet.upper()
        if not plain or len(set(alphabet)) != len(alphabet) or len(alphabet) < 2:
            raise ValueError(
                "alphabet must be 'dna', 'rna', 'protein', or two or more distinct capitals or digits, "
                f"not {alphabet!r}"
            )
        return Alphabet(alphabet, alphabet)

    @staticmethod
    def guess(text: str) -> "Alphabet":
        """DNA or RNA if the letters of ``text`` can be read so and most are plain bases, or else protein."""
        counts = np.bincount(np.frombuffer(text.upper().encode("ascii", "ignore"), np.uint8), minlength=128)

        def total(symbols: str) -> int:
            return int(counts[list(symbols.encode())].sum())

        bases, letters = total("ACGTUN"), total("ABCDEFGHIJKLMNOPQRSTUVWYZ")
        # A stray letter among many bases is a typing error in DNA, which encode() will point at.
        if bases >= 0.9 * letters or (not total("EFIJLOPQZ") and bases >= 0.6 * letters):
            return RNA if total("U") > total("T") else DNA
        return PROTEIN


DNA = Alphabet("dna", "ACGT", "NRYSWKMBDHVX")
RNA = Alphabet("rna", "ACGU", DNA.ambiguous)
PROTEIN = Alphabet("protein", "ACDEFGHIKLMNPQRSTVWY", "XBZJUO*")
