"""The published engines' own settings. :class:`~motifviz.DiscoveryRun` documents them and holds their bounds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GalfOptions:
    """GALF-G's settings. The defaults are the paper's."""

    population: int = 500
    generations: int = 300
    max_runs: int = 20
    mutation_rate: float = 0.9
    crossover_rate: float = 0.3
    similarity: float = 0.3
    width_prior: str = "uniform"
    expected_width: float | None = None


@dataclass(frozen=True)
class BmlOptions:
    """BML's settings."""

    matrix: str = "pwm"
    restarts: int = 30
