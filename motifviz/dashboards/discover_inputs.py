"""The Discover page's inputs: sequences, peaks or gene names, their genome, the controls and the known motifs.

They may be given in any order. What the user gave is kept, and read again when something that it needs changes.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from motifviz.core.sequences import Sequences
from motifviz.core.wording import counted
from motifviz.dashboards.controls import SliderControl, Switch
from motifviz.dashboards.frame import Dashboard
from motifviz.dashboards.layout import folded
from motifviz.dashboards.live import explain
from motifviz.dashboards.sources import SourceControl, describe_motifs
from motifviz.formats.annotation import Annotation, read_annotation
from motifviz.formats.controls import matched_regions
from motifviz.formats.genome import Genome
from motifviz.formats.inputs import read_input
from motifviz.formats.intervals import looks_like_intervals
from motifviz.formats.regions import UPSTREAM
from motifviz.formats.source import Source, read_text, source_name
from motifviz.models import examples
from motifviz.models.discovery import DiscoveryRun
from motifviz.models.findings import describe_sequences, reading_notes
from motifviz.models.library import JASPAR_GROUPS, jaspar, read_motifs
from motifviz.models.simulated import two_block_promoters

FIRST_EXAMPLE = "CRP promoters (E. coli)"
_ECOLI, _NONE, _SHUFFLES, _JASPAR = "E. coli K-12 (bundled)", "None", "Shuffles of the sequences", "JASPAR: all"
_CUTTING = {"upstream": UPSTREAM, "downstream": 0, "clip": True, "peak_width": None, "skip_masked": False}


@dataclass(frozen=True)
class Given:
    """An input, with the ways that Python and the command name it. An empty ``word`` has no name in a command."""

    value: Any = None
    code: str = ""
    word: str = ""

    @classmethod
    def file(cls, value: Any, source: Source, reader: str = "") -> "Given":
        name = source_name(source)
        word, name = ("", "pasted.txt") if name == "pasted text" else (name, name)
        return cls(value, f"{reader}({name!r})" if reader else repr(name), word)


@dataclass(frozen=True, eq=False)
class Reading:
    """All that the user gave. ``sequences`` and ``control`` hold a source to read, or else ``Sequences``."""

    sequences: Given = Given()
    control: Given = Given()
    genome: Given = Given()
    annotation: Given = Given()
    library: Given = Given()
    matched: bool = False
    cutting: dict[str, Any] = field(default_factory=_CUTTING.copy)

    def read(self, given: Given) -> Sequences | None:
        """The sequences of an input."""
        if given.value is None or isinstance(given.value, Sequences):
            return given.value
        options: dict[str, Any] = {"genome": self.genome.value, "annotation": self.annotation.value} | self.cutting
        if options["peak_width"] and not looks_like_intervals(
            read_text(given.value)
        ):  # The width is left over from other input.
            options["peak_width"] = None
        return read_input(given.value, **options)

    def options(self, found: Sequences) -> dict[str, Any]:
        """The settings of cutting that apply to ``found`` and are not at their defaults."""
        names = ["skip_masked"]
        if found.loci is not None:
            names += ["upstream", "downstream", "clip"] if found.anchor_name == "gene start" else ["peak_width"]
        return {name: self.cutting[name] for name in names if self.cutting[name] != _CUTTING[name]}

    def code(self, given: Given, found: Sequences) -> str:
        """Python that reads an input."""
        if isinstance(given.value, Sequences):
            return given.code
        places = {"genome": self.genome.code, "annotation": self.annotation.code} if found.loci else {}
        options = {name: code for name, code in places.items() if code} | self.options(found)
        return f"mv.read_input({given.code}{''.join(f', {name}={value}' for name, value in options.items())})"

    def words(self, found: Sequences) -> list[str] | None:
        """The inputs as ``motifviz discover`` takes them, or None if one has no name."""
        named = {name: getattr(self, name) for name in ("genome", "annotation", "control", "library")}
        named = {name: given for name, given in named.items() if given.value is not None}
        if not all(given.word for given in (self.sequences, *named.values())):
            return None
        words = [self.sequences.word, *(word for name, given in named.items() for word in (f"--{name}", given.word))]
        for name, value in ({} if isinstance(self.sequences.value, Sequences) else self.options(found)).items():
            flag = "--no-clip" if name == "clip" else "--" + name.replace("_", "-")
            words += [flag] if isinstance(value, bool) else [flag, str(value)]
        return words + ["--matched-control"] * self.matched


@functools.cache
def example_sequences(title: str) -> Given:
    """A bundled set, read once."""
    make, code, word = _EXAMPLES[title]
    return Given(make(), code, word)


_EXAMPLES: dict[str, tuple[Callable[[], Sequences], str, str]] = {
    FIRST_EXAMPLE: (examples.crp, "mv.examples.crp()", "example:crp"),
    "SOS promoters (E. coli)": (examples.sos_promoters, "mv.examples.sos_promoters()", "example:sos"),
    "Two-block promoters (simulated)": (two_block_promoters, "mv.examples.two_block_promoters()", "example:two-block"),
}


class Inputs:
    """The controls that set a run's ``sequences``, ``control`` and ``library``."""

    def __init__(self, page: Dashboard[DiscoveryRun], explain_wait: Callable[[str], None]) -> None:
        """``explain_wait`` is told why the sequences are not read yet, and given an empty text once they are."""
        self._page, self._explain_wait, run = page, explain_wait, page.model
        first = example_sequences(FIRST_EXAMPLE)
        opened = run.sequences is first.value
        self.reading, self._made = Reading(first), (first.value, None, None)
        self._waiting: Given | None = None
        # The genome and its settings come first, because an address is applied in this order.
        self.regions = self._region_controls()
        self.sequences = SourceControl(
            page, "sequences", "Sequences, peaks or gene names", load=self._load_sequences,
            summary=lambda run: "" if self._waiting else self._describe(run.sequences),
            example=FIRST_EXAMPLE if opened else "",
            examples={title: functools.partial(self._use_example, title) for title in _EXAMPLES},
            paste="FASTA, one sequence a line, BED, or gene names",
        )  # fmt: skip
        controls = {
            _SHUFFLES: self._setter(control=Given(), matched=False),
            "GC-matched regions of the genome": self._setter(control=Given(), matched=True),
        }
        self.control = SourceControl(
            page, "control", "Compare with", summary=lambda run: self._describe(run.control), examples=controls,
            load=lambda run, source: self.change(run, control=Given.file(source, source), matched=False),
            example=_SHUFFLES if run.control is None else "",
        )  # fmt: skip
        groups = {f"JASPAR: {group}": functools.partial(self._use_group, group) for group in JASPAR_GROUPS}
        self.library = SourceControl(
            page, "library", "Known motifs", summary=lambda run: _describe_library(run.library),
            load=self._load_library,
            examples={_JASPAR: self._setter(library=Given())} | groups, example=_JASPAR if run.library is None else "",
        )  # fmt: skip

    def _region_controls(self) -> Any:
        page = self._page

        def cutting(name: str) -> dict[str, Any]:
            return {
                "read": lambda run: self.reading.cutting[name],
                "write": lambda run, value: self.change(run, cutting=self.reading.cutting | {name: value}),
            }

        def use_ecoli(run: DiscoveryRun) -> None:
            genome = Given(examples.ecoli_genome(), "mv.examples.ecoli_genome()", "example:ecoli")
            genes = Given(examples.ecoli_genes(), "mv.examples.ecoli_genes()", "example:ecoli")
            self._supply(run, genome=genome, annotation=genes)

        def load_genome(run: DiscoveryRun, source: Source) -> None:
            genome, genes = Genome(source), self.reading.annotation
            if not genome.alphabet.is_nucleotide:
                raise ValueError(f"{genome.name} holds {genome.alphabet.label}, but a genome is DNA")
            kept = Given() if genes.word == "example:ecoli" else genes
            self._supply(run, genome=Given.file(genome, source, "mv.Genome"), annotation=kept)

        def load_genes(run: DiscoveryRun, source: Source) -> None:
            self._supply(run, annotation=Given.file(read_annotation(source), source))

        def length(name: str, label: str, span: tuple[int, int], **more: Any) -> SliderControl:
            return SliderControl(
                page, name, f"{label} (bp)", span=span, whole=True, live=False, **cutting(name), **more
            )

        return folded(
            "Genome, for peaks or gene names",
            SourceControl(
                page, "genome", "Genome", load=load_genome, example=_NONE,
                examples={_NONE: lambda run: self._supply(run, genome=Given(), annotation=Given()), _ECOLI: use_ecoli},
                summary=lambda run: _describe_genome(self.reading.genome.value),
            ),
            SourceControl(
                page, "annotation", "Genes (GFF3, GTF or GenBank)", load=load_genes,
                summary=lambda run: _describe_genes(self.reading.annotation.value),
            ),
            length("upstream", "Before each gene", (0, 2000)),
            length("downstream", "Into each gene", (0, 500)),
            Switch(page, "clip", "Stop at the neighbouring gene", **cutting("clip")),
            length("peak_width", "Around each summit", (20, 1000), placeholder="whole"),
            Switch(page, "skip_masked", "Leave out lower-case letters", **cutting("skip_masked")),
        )  # fmt: skip

    def change(self, run: DiscoveryRun, **changes: Any) -> None:
        """Read what ``changes`` affect into ``run``. If that fails, nothing changes."""
        new = replace(self._current(run), **changes)
        recut = bool({"genome", "annotation", "cutting"} & set(changes))
        values: dict[str, Any] = {"library": new.library.value} if "library" in changes else {}
        if "sequences" in changes or (recut and not isinstance(new.sequences.value, Sequences | None)):
            values["sequences"] = _unless_equal(new.read(new.sequences), run.sequences)
        sequences = values.get("sequences", run.sequences)
        if new.matched and set(changes) != {"library"}:
            if new.genome.value is None or sequences is None:
                raise ValueError("GC-matched controls need sequences and a genome; choose one under Genome")
            values["control"] = matched_regions(sequences, new.genome.value, seed=run.seed)
        elif "control" in changes or (recut and not isinstance(new.control.value, Sequences | None)):
            values["control"] = _unless_equal(new.read(new.control), run.control)
        run.param.update(**values)
        self.reading, self._made = new, (run.sequences, run.control, run.library)
        if "sequences" in changes:
            self._waiting = None
            self._explain_wait("")
        if sequences is not None and (words := new.words(sequences)):
            run.cite_inputs(words)

    def reseed(self, run: DiscoveryRun, seed: int) -> None:
        """Set the seed, which GC-matched controls are drawn with."""
        run.seed = seed
        self.change(run)

    def code(self, run: DiscoveryRun) -> str:
        """Python that sets ``sequences``, ``control`` and ``library``, where the page knows how they were made."""
        reading, lines = self._current(run), {}
        if run.sequences is not None:
            lines["sequences"] = reading.code(reading.sequences, run.sequences)
        if reading.matched:
            lines["control"] = f"mv.matched_regions(sequences, {reading.genome.code}, seed={run.seed})"
        elif run.control is not None:
            lines["control"] = reading.code(reading.control, run.control)
        if run.library is not None:
            lines["library"] = reading.library.code
        return "".join(f"{name} = {code}\n" for name, code in lines.items() if code and code != name)

    def _current(self, run: DiscoveryRun) -> Reading:
        """What was given, less the inputs that have since been set from Python."""
        pairs = zip(("sequences", "control", "library"), self._made, strict=True)
        outside = {name: Given(getattr(run, name), name) for name, made in pairs if getattr(run, name) is not made}
        return replace(self.reading, matched=self.reading.matched and "control" not in outside, **outside)

    def _setter(self, **changes: Any) -> Callable[[DiscoveryRun], None]:
        return lambda run: self.change(run, **changes)

    def _use_example(self, title: str, run: DiscoveryRun) -> None:
        self.change(run, sequences=example_sequences(title))

    def _use_group(self, group: str, run: DiscoveryRun) -> None:
        self.change(run, library=Given(jaspar(group), f"mv.jaspar({group!r})", f"jaspar:{group}"))

    def _load_library(self, run: DiscoveryRun, source: Source) -> None:
        self.change(run, library=Given.file(read_motifs(source), source, "mv.read_motifs"))

    def _load_sequences(self, run: DiscoveryRun, source: Source) -> None:
        self._waiting = Given.file(source, source)
        self._supply(run)

    def _supply(self, run: DiscoveryRun, **changes: Given) -> None:
        """Keep sequences, a genome or genes even if they cannot be read together yet: one may be still to come."""
        if changes.get("genome") == Given() and self.reading.matched:
            raise ValueError("the GC-matched controls need this genome; choose other controls first")
        waiting = self._waiting or self._current(run).sequences
        try:
            self.change(run, sequences=waiting, **changes)
        except (ValueError, OSError) as error:
            self.reading = replace(self.reading, **changes)
            self._waiting = waiting
            self._explain_wait(explain(error))

    @staticmethod
    def _describe(sequences: Sequences | None) -> str:
        return " ".join([f"{describe_sequences(sequences)}.", *reading_notes(sequences)]) if sequences else ""


def _unless_equal(new: Sequences | None, old: Sequences | None) -> Sequences | None:
    """``old`` if reading again gave the same, so that its results still stand."""
    same = (
        new and old and (new.digest, new.names, new.source, new.notes) == (old.digest, old.names, old.source, old.notes)
    )
    return old if same else new


def _describe_genome(genome: Genome | None) -> str:
    return f"{genome.name}." if genome else "FASTA, 2bit or GenBank. For a large one, start the app with --folder."


def _describe_genes(genes: Annotation | None) -> str:
    return f"{counted(len(genes.genes), 'gene')} ({genes.source})." if genes else ""


def _describe_library(library: Sequence[Any] | None) -> str:
    return describe_motifs(library) if isinstance(library, Sequence) and library else ""
