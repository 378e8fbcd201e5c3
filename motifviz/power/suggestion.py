"""Patterns that are likely to have more power than the whole consensus."""

import itertools

import numpy as np

from motifviz.core.alphabet import IUPAC
from motifviz.core.background import Background
from motifviz.core.information import frequencies
from motifviz.core.record import MotifRecord

_LONGEST = 14
_MOST_WORDS = 64
_CODES = {letters: code for code, letters in IUPAC.items()}


def candidate_patterns(motif: MotifRecord, background: Background, spacing: float, count: int = 5) -> list[str]:
    """Stretches of one block's consensus, plain or with the commonest alternatives allowed, best first.

    They are ranked by the Kullback-Leibler divergence between Poisson counts with and without one site per
    ``spacing`` letters, which ignores overlaps but takes no chain to work out.
    """
    alphabet, scores = motif.alphabet, {}
    for block in np.split(frequencies(motif.counts), [motif.spacer.left_width] if motif.spacer else []):
        for share in (1, 0.6, 0.35, 0.15):
            allowed = block >= share * block.max(1, keepdims=True)
            emitted, chance = (block * allowed).sum(1), allowed @ background.frequencies
            texts = [alphabet.decode(np.flatnonzero(column)) for column in allowed]
            symbols = [
                text if len(text) == 1 else _CODES[text.replace("U", "T")] if alphabet.is_nucleotide else f"[{text}]"
                for text in texts
            ]
            for start, end in itertools.combinations(range(len(block) + 1), 2):
                if end - start <= _LONGEST and allowed[start:end].sum(1).prod() <= _MOST_WORDS:
                    null, planted = chance[start:end].prod(), emitted[start:end].prod()
                    added = max(planted - null, 0) / spacing
                    scores["".join(symbols[start:end])] = (null + added) * np.log1p(added / null) - added
    return sorted(scores, key=lambda pattern: -scores[pattern])[:count]
