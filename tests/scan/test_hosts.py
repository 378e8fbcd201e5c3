"""The kernel on other processors than this one."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

from motifviz.scan.shuffle import choose_shuffle, host_shuffle

SCRIPT = """
import numpy as np
from motifviz.scan import shuffle, tracks
rng = np.random.default_rng(0)
packed = tracks.pack([tracks.make_track(rng.integers(-900, 300, (11, k, 4)).astype(np.int32), -500) for k in (1, 16)])
codes, runs = rng.integers(0, 4, 20_000).astype(np.uint8), np.array([[0, 20_000, 0]])
rows = tracks.scan_tracks(packed, codes, runs, both_strands=True, best=False, portable=False, most=10**6)
print((shuffle.host_shuffle() or "-0")[1], len(tracks._scan.stats.cache_hits), len(rows), hash(tuple(rows.flat)))
"""


def scan_as(**host):
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=os.environ | host, cwd=Path(__file__).parents[2], capture_output=True
    )
    assert done.returncode == 0, done.stderr
    return [int(word) for word in done.stdout.split()]


@pytest.mark.skipif(platform.machine() != "x86_64" or not host_shuffle(), reason="pretends to be older x86 hosts")
def test_every_host_finds_the_same_hits_and_the_kernel_is_compiled_once():
    scan_as()
    lanes, cached, *hits = scan_as()
    assert cached == 1
    assert hits[0] > 100
    for features, size in {"": 0, "+ssse3": 16, "+avx2": 32}.items():
        if size < lanes:
            chosen, _, *same = scan_as(NUMBA_CPU_NAME="x86-64", NUMBA_CPU_FEATURES=features)
            assert (chosen, same) == (size, hits)


def test_the_shuffle_follows_the_processor():
    assert choose_shuffle("x86_64-unknown-linux-gnu", "+sse2,-ssse3,-avx2,-avx512bw") is None
    assert choose_shuffle("x86_64-pc-windows-msvc", "+ssse3,+avx2,-avx512bw")[1] == 32
    assert "tbl" in choose_shuffle("arm64-apple-darwin23", "")[0]
    assert choose_shuffle("powerpc64le-unknown-linux-gnu", "+altivec") is None
