"""The ``discovery`` suite's comparison with MEME on every set. It takes about a quarter of an hour."""

import math
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench_discovery import compare
from benchmarks.measure import Row, skipped


def run(data: Path | None) -> Iterator[Row]:
    if data is None or not shutil.which("meme"):
        yield skipped("The default engine beside MEME", "needs --data, and meme on PATH")
    else:
        yield from compare(data, math.inf)
