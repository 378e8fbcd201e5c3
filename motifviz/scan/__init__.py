"""Site p-values (Barash et al. 2005), the scanner and known-motif enrichment."""
