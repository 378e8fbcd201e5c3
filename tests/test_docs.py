"""The manual's examples run, its links lead somewhere, and its reference is that of the code."""

import contextlib
import re
import runpy
import shlex
from pathlib import Path

import pytest

from motifviz.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    return re.findall(r"^```(python|bash)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def run_commands(block):
    for line in block.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if words[:1] != ["motifviz"] or words[1] in ("serve", "lab"):
            continue
        with contextlib.ExitStack() as stack:
            if ">" in words:
                stack.enter_context(contextlib.redirect_stdout(stack.enter_context(Path(words[-1]).open("w"))))
                del words[-2:]
            assert main(words[1 : words.index("|") if "|" in words else None]) == 0, line


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page)], ids=lambda page: str(page.relative_to(ROOT))
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scope = {}
    for language, block in examples(page):
        exec(compile(block, page.name, "exec"), scope) if language == "python" else run_commands(block)


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_reference_is_current():
    for name, text in runpy.run_path(str(ROOT / "scripts/write_reference.py"))["pages"]().items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == text, "run python scripts/write_reference.py"
