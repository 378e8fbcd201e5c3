"""Readers, writers and the bundled examples."""
