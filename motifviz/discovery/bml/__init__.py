"""BML: Gibbs sampling, entropy minimisation and EM, for motifs of one block or two."""

from motifviz.discovery.bml.engine import search

__all__ = ["search"]
