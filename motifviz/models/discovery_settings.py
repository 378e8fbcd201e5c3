"""The parameters of a discovery run, and how they become a task or a command."""

import dataclasses
import os
from typing import Any, ClassVar

import numpy as np
import param

from motifviz.core.background import MAX_ORDER, Background
from motifviz.core.sequences import Sequences
from motifviz.discovery.options import BmlOptions, GalfOptions
from motifviz.discovery.task import (
    MAX_CONTROLS,
    MAX_GAP,
    MAX_MOTIFS,
    MAX_WIDTH,
    MIN_WIDTH,
    OCCURRENCES,
    Settings,
    Task,
)
from motifviz.formats.sequences import read_sequences
from motifviz.models.base import Job

_OPTIONS = {"galf": GalfOptions, "bml": BmlOptions}
_PALINDROME = {"auto": None, "palindrome": True, "none": False}


class SequencesParameter(param.Parameter):
    """Holds :class:`~motifviz.Sequences` or None. A list or a dict of texts is encoded, and a Path is read."""

    def __set__(self, model: Any, value: Any) -> None:
        value = read_sequences(value) if isinstance(value, os.PathLike) else value
        if isinstance(value, str) or not (value is None or hasattr(value, "__iter__")):
            raise ValueError(
                f"{self.name} must be Sequences, or a list or dict of texts, not {value!r:.60}; "
                "read a file with read_sequences"
            )
        encoded = value if value is None or isinstance(value, Sequences) else Sequences.from_strings(value)
        super().__set__(model, encoded)


class DiscoverySettings(Job):
    """What :class:`~motifviz.DiscoveryRun` searches, and how."""

    sequences = SequencesParameter(None, doc="The unaligned sequences to search.")
    control = SequencesParameter(None, doc="Sequences without the motif, in place of shuffles.")
    library = param.Parameter(None, doc="Known motifs to match against, in place of JASPAR CORE; empty for none.")

    engine = param.Selector(
        objects=["auto", "galf", "bml"],
        doc="The default engine, the genetic algorithm GALF-G, or the Gibbs sampler BML.",
    )
    width_range = param.Range(
        Settings.width_range, bounds=(MIN_WIDTH, MAX_WIDTH), step=1, doc="The narrowest and the widest motif."
    )
    n_motifs = param.Integer(Settings.n_motifs, bounds=(1, MAX_MOTIFS), doc="How many different motifs to look for.")
    strands = param.Selector(
        objects=[None, "both", "forward"], doc="Strands to search. Unless given, both for DNA and otherwise forward."
    )
    occurrences = param.Selector(
        objects=["auto", *OCCURRENCES], doc="Sites in a sequence: one (oops), zero or one (zoops), or any number (anr)."
    )
    symmetry = param.Selector(objects=list(_PALINDROME), doc="Whether the motif is its own reverse complement.")
    n_blocks = param.Integer(None, bounds=(1, 2), doc="One block, or two with a gap. Chosen unless given.")
    blocks = param.NumericTuple(None, length=2, doc="The widths of two blocks, in place of the width range.")
    gap = param.Range(None, bounds=(0, MAX_GAP), step=1, doc="The shortest and the longest gap between two blocks.")
    background = param.Parameter(
        "auto", doc="Letter frequencies, 'uniform', or 'auto' to fit a background to the control or the sequences."
    )
    background_order = param.Integer(
        None, bounds=(0, MAX_ORDER), doc="The Markov order of a fitted background. Chosen unless given."
    )
    controls = param.Integer(
        None, bounds=(0, MAX_CONTROLS), doc="The most control sets to search for the verdict; 0 skips the verdict."
    )
    alpha = param.Number(
        Settings.alpha, bounds=(0, 1), inclusive_bounds=(False, False), doc="The level at which a motif is significant."
    )
    seed = param.Integer(Settings.seed, bounds=(0, None), doc="The same seed gives the same result.")

    population = param.Integer(GalfOptions.population, bounds=(2, 5000), doc="Individuals in the population.")
    generations = param.Integer(GalfOptions.generations, bounds=(1, 10_000), doc="The most generations in a run.")
    max_runs = param.Integer(GalfOptions.max_runs, bounds=(1, 1000), doc="The most runs of the genetic algorithm.")
    mutation_rate = param.Magnitude(GalfOptions.mutation_rate, doc="The chance that a child has one site moved.")
    crossover_rate = param.Magnitude(GalfOptions.crossover_rate, doc="The chance that two parents swap sites.")
    similarity = param.Number(
        GalfOptions.similarity,
        bounds=(0.01, 1),
        doc="Two motifs are one if their sites differ in less than this share of the sequences.",
    )
    width_prior = param.Selector(objects=["uniform", "poisson"], doc="How likely each width in the range is.")
    expected_width = param.Number(
        None, bounds=(MIN_WIDTH, MAX_WIDTH), doc="The mean of the Poisson prior; mid-range unless given."
    )

    matrix = param.Selector(objects=["pwm", "dwm"], doc="Independent positions (pwm), or pairs of neighbours (dwm).")
    restarts = param.Integer(BmlOptions.restarts, bounds=(1, 10_000), doc="Random starts of the sampler.")

    COMMON_SETTINGS: ClassVar[tuple[str, ...]] = (
        "engine", "width_range", "n_motifs", "strands", "occurrences", "symmetry", "n_blocks", "blocks", "gap",
        "background", "background_order", "controls", "alpha", "seed",
    )  # fmt: skip
    ENGINE_SETTINGS: ClassVar[dict[str, tuple[str, ...]]] = {"auto": ()} | {
        engine: tuple(field.name for field in dataclasses.fields(options)) for engine, options in _OPTIONS.items()
    }
    """The parameters that one engine alone reads."""

    @property
    def settings(self) -> dict[str, Any]:
        """The parameters that decide the result, other than the inputs, as plain values."""
        names = self.COMMON_SETTINGS + self.ENGINE_SETTINGS[self.engine]
        return {name: self._plain(name) for name in names}

    def _plain(self, name: str) -> Any:
        value = getattr(self, name)
        if isinstance(value, Background):
            raise ValueError(
                "background takes letter frequencies; for a Markov chain, set control and background_order"
            )
        if isinstance(self.param[name], param.Tuple) and value is not None:
            if any(number % 1 for number in value):
                raise ValueError(f"{name} must be whole numbers, not {value}")
            return tuple(map(int, value))
        value = np.asarray(value).tolist()
        return tuple(value) if isinstance(value, list) else value

    def task(self) -> Task:
        """The search that these parameters describe. Settings that conflict are an error."""
        if self.sequences is None:
            raise ValueError("there are no sequences to search; set sequences, for example from read_sequences")
        values = self.settings
        engine, background = values.pop("engine"), values.pop("background")
        if background != "auto" and self.background_order:
            raise ValueError(f"background_order={self.background_order} needs background 'auto', not {background!r}")
        own = {name: values.pop(name) for name in self.ENGINE_SETTINGS[engine]}
        values |= {
            "occurrences": None if self.occurrences == "auto" else self.occurrences,
            "palindrome": _PALINDROME[values.pop("symmetry")],
            "background": None if background == "auto" else Background.of(background, self.sequences.alphabet),
            "options": _OPTIONS[engine](**own) if own else None,
        }
        return Task(self.sequences, Settings(**values), self.control)

    def unused_settings(self) -> dict[str, str]:
        """The parameters that were changed but belong to another engine, each with that engine."""
        return {
            name: engine
            for engine, names in self.ENGINE_SETTINGS.items()
            for name in names
            if engine != self.engine and getattr(self, name) != type(self).param[name].default
        }

    def command_options(self) -> list[str]:
        """The options of ``motifviz discover`` that give these settings."""
        words = []
        for name, value in self.settings.items():
            if name == "seed" or value != type(self).param[name].default:
                parts = list(map(str, value)) if isinstance(value, tuple) else [str(value)]
                flag = "--width" if name == "width_range" else "--" + name.replace("_", "-")
                words += [flag, *([",".join(parts)] if name == "background" else parts)]
        return words
