"""What a study assumes where its user is silent: the alphabet, the pattern, and the stretches of sequence."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from motifviz.core.alphabet import DNA, PROTEIN, RNA, Alphabet
from motifviz.core.background import Background
from motifviz.core.information import column_ic
from motifviz.core.record import MotifRecord
from motifviz.core.sequences import Sequences

BINARY = Alphabet.of("01")


def word_alphabet(word: str, alphabet: Alphabet | str | None, background: Any) -> Alphabet:
    """The alphabet of a motif given as a word: the one named, the background's, or what its letters suggest."""
    if alphabet:
        return Alphabet.of(alphabet)
    if isinstance(background, Background):
        return background.alphabet
    size = None if isinstance(background, str) else np.size(background)
    text = "".join(word.upper().split())
    if size == BINARY.size or (text and set(text) <= set(BINARY.letters)):
        return BINARY
    # A stray letter among bases is a typing error, to be pointed at, and not the sign of a protein.
    foreign = set(text) & set("EFILPQ") and sum(map(text.count, "ACGTU")) < 0.6 * len(text)
    if size is None and foreign and not (text.isalpha() and word.isupper()):
        raise ValueError(
            f"motif {word[:40]!r} looks like a name, not a word such as TGACGTCA; look it up in JASPAR or read its "
            "file, and write a peptide in capitals"
        )
    if size == PROTEIN.size or (size is None and foreign):
        return PROTEIN
    return RNA if "U" in text and "T" not in text else DNA


def default_pattern(motif: MotifRecord) -> str:
    """The consensus; of a two-block motif, that of the block with more information."""
    blocks = np.split(motif.counts, [motif.spacer.left_width] if motif.spacer else [])
    return motif.alphabet.decode(max(blocks, key=lambda block: column_ic(block).sum()).argmax(1))


def unbroken_lengths(sequences: Sequences) -> NDArray[np.int64]:
    """The lengths of the stretches that hold no N and lie within one sequence."""
    unknown = np.flatnonzero(sequences.codes >= sequences.alphabet.size)
    starts = np.sort(np.concatenate([sequences.offsets[:-1], unknown + 1]))
    lengths = np.sort(np.concatenate([sequences.offsets[1:], unknown])) - starts
    return lengths[lengths > 0]
