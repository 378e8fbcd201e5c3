"""The default discovery engine."""

from motifviz.discovery.auto.engine import search

__all__ = ["search"]
