"""Write docs/api.md and docs/commands.md from the code. A test fails while they are out of date."""

import argparse
import dataclasses
import functools
import importlib
import inspect
import pkgutil
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import param

import motifviz as mv
from motifviz import plots
from motifviz.cli.main import COMMANDS, command_parser
from motifviz.models.base import Job, Model
from motifviz.plots.chart import plot

DOCS = Path(__file__).parents[1] / "docs"
_GENERATED = "Generated from the code by `scripts/write_reference.py`."


def _prose(text: str | None) -> str:
    """A docstring's first paragraph as one line of Markdown."""
    first = " ".join(inspect.cleandoc(text or "").split("\n\n")[0].split())
    return re.sub(r":\w+:`~?(?:[\w.]+\.)?", "`", first).replace("``", "`")


def _call(name: str, function: Any) -> str:
    signature = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"]
    text = str(inspect.Signature(bare))
    return name + re.sub(r"Alphabet\(name=('\w+')[^)]*\)", r"\1", text)


def _table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    headings, lines = list(headings), ["| " + " | ".join(c.replace("|", "\\|") for c in row) + " |" for row in rows]
    return "\n".join(["| " + " | ".join(headings) + " |", "|---" * len(headings) + "|", *lines]) if lines else ""


def _members(owner: type) -> Iterator[tuple[str, str]]:
    for name, member in vars(owner).items():
        if name.startswith("_") or isinstance(member, param.Parameter):
            continue
        if inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
            yield f"`{_call(name, getattr(owner, name))}`", _prose(member.__doc__)
        elif isinstance(member, property | functools.cached_property) or type(member).__name__ == "_Derived":
            yield f"`{name}`", _prose(member.__doc__)


def _parameters(model: Any) -> Iterator[tuple[str, str, str]]:
    for name, parameter in model.param.objects(instance=False).items():
        if name != "name" or model is mv.Motif:
            plain = isinstance(parameter.default, int | float | str | tuple | None)
            chooses = isinstance(parameter, param.Selector)
            choices = f" One of {', '.join(f'`{x!r}`' for x in parameter.objects)}." if chooses else ""
            yield f"`{name}`", f"`{parameter.default!r}`" if plain else "", _prose(parameter.doc) + choices


def _class(name: str, owner: Any) -> Iterator[str]:
    yield from (f"## {name}", _prose(owner.__doc__))
    if issubclass(owner, Model):
        yield _table(["Parameter", "Default", ""], _parameters(owner))
    elif dataclasses.is_dataclass(owner):
        yield "Fields: " + ", ".join(f"`{field.name}`" for field in dataclasses.fields(owner)) + "."
    yield _table(["Attribute", ""], _members(owner))


def _functions(module: Any, names: Iterable[str], prefix: str = "") -> str:
    found = {name: getattr(module, name) for name in names if not name.startswith("_")}
    rows = [
        (f"`{_call(prefix + name, getattr(value, 'chart', value))}`", _prose(value.__doc__))
        for name, value in found.items()
        if callable(value) and not inspect.isclass(value) and value.__module__.startswith("motifviz")
    ]
    return _table(["Function", ""], rows)


def api() -> Iterator[str]:
    yield from ("# Python reference", f"{_GENERATED} After `import motifviz as mv`, `help()` gives each one in full.")
    yield from ("## Functions", _functions(mv, mv.__all__))
    yield from ("## Examples", _functions(mv.examples, mv.examples.__all__, "examples."))
    yield from ("## Every model", "Those with long work also have `run` and `cancel`.")
    yield _table(["Attribute", ""], [*_members(Model), *_members(Job)])
    classes = {name: getattr(mv, name) for name in mv.__all__ if inspect.isclass(getattr(mv, name))}
    for name in sorted(classes, key=lambda name: not issubclass(classes[name], Model)):
        yield from _class(name, classes[name])
    yield from ("## Plots", "Each returns a HoloViews object.")
    for info in pkgutil.iter_modules(plots.__path__):
        module = importlib.import_module(f"motifviz.plots.{info.name}")
        own = [name for name, x in vars(module).items() if isinstance(x, plot) and x.__module__ == module.__name__]
        if own:
            yield from (f"### {module.__name__}", _functions(module, own))


def _option(action: argparse.Action) -> tuple[str, str]:
    value = "|".join(map(str, action.choices)) if action.choices else action.metavar or action.dest.upper()
    value = " ".join(value) if isinstance(value, tuple) else value
    flags = ", ".join(action.option_strings)
    words = f"{flags} {value if action.nargs != 0 else ''}".strip()
    return f"`{words}`", (action.help or "") % vars(action)


def commands() -> Iterator[str]:
    yield "# Command reference"
    yield (
        f"{_GENERATED} Tables go to standard output as TSV, and notes and progress to standard error. Bad input gives "
        "one line and a non-zero exit status. No file is replaced without `--overwrite`."
    )
    for name, summary in COMMANDS.items():
        actions = [action for action in command_parser(name)._actions if action.dest != "help"]
        yield from (f"## motifviz {name}", summary, _table(["Argument", ""], map(_option, actions)))


def pages() -> dict[str, str]:
    """The text of each generated page."""
    return {f"{part.__name__}.md": "\n\n".join(filter(None, part())) + "\n" for part in (api, commands)}


if __name__ == "__main__":
    for filename, text in pages().items():
        (DOCS / filename).write_text(text, encoding="utf-8")
