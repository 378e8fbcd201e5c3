"""Pattern counts and the power to detect a planted motif (Zhai et al. 2010)."""
