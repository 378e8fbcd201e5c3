"""Start-up: from the command to a drawn page, with nothing compiled and afterwards."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.measure import Row, duration, seconds, skipped, within
from tests.browser import driver


def _first_page(browser: Any, env: dict[str, str] | None = None) -> float:
    visitor, began = driver.Visitor(browser), time.perf_counter()
    with driver.app(env=env) as app:
        visitor.open(app)
        taken = time.perf_counter() - began
        visitor.close()
    return taken


def run(data: Path | None) -> Iterator[Row]:
    for words in (["--help"], ["discover", "--help"]):
        command = [sys.executable, "-m", "motifviz", *words]
        taken = seconds(lambda command=command: subprocess.run(command, check=True, capture_output=True))
        yield within(f"`motifviz {' '.join(words)}`", taken, 0.5)
    if not driver.find_chromium():
        yield skipped("First page", "needs chromium")
        return
    with driver.chromium() as browser, tempfile.TemporaryDirectory() as cache:
        env = {"NUMBA_CACHE_DIR": cache}
        yield within("`motifviz serve` to a drawn page, nothing compiled", _first_page(browser, env), 15)
        yield within("The same on later starts", sorted(_first_page(browser, env) for _ in range(3))[1], 5)
        with driver.app() as app:
            visitor = driver.Visitor(browser).open(app)
            for page in ("motif", "power", "discover", "scan", "survey"):
                taken = seconds(lambda page=page: visitor.open(f"{app}/{page}"), repeats=3)
                yield Row(f"Opening the {page.capitalize()} page on a running app", duration(taken))
