"""Null ensembles of motifs and p-values of information content (O'Neill & Erill 2016)."""
