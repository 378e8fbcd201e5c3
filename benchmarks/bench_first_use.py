"""Each command on small input with nothing compiled, and the same again."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench_even import command_seconds
from benchmarks.features import FEATURES
from benchmarks.measure import Row, duration


def run(data: Path | None) -> Iterator[Row]:
    for name, feature in FEATURES.items():
        with tempfile.TemporaryDirectory() as cache:
            times = []
            for _ in range(2):
                with tempfile.TemporaryDirectory() as folder:
                    case = feature.make(Path(folder), 1, *feature.sizes[0])
                    times.append(command_seconds(name, case, os.environ | {"NUMBA_CACHE_DIR": cache}))
        yield Row(f"`motifviz {name}`", f"first {duration(times[0])}; later {duration(times[1])}")
