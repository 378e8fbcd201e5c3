"""Motif alignment and its p-value."""
