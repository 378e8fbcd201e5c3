"""A class on one server, on loopback: 30 visitors each move a slider once a second, for a bounded time.

One visitor is Chromium, whose time from slider to repaint is the figure. The others speak the protocol directly.
"""

import asyncio
import random
import statistics
import threading
import time
from collections.abc import Coroutine, Iterator
from pathlib import Path
from typing import Any

import psutil

import motifviz as mv
from benchmarks.bench_sliders import MOVE
from benchmarks.measure import Row, duration, skipped
from benchmarks.socket_visitor import SocketVisitor
from tests.browser import driver

VISITORS = 30
SECONDS = 20
SLIDERS = ("Information, IC (bits)", "Multiplier, λ", "Sites, N", "Width, L")
"""Each visitor keeps to one of these, in equal numbers. Chromium has the first."""
LEAVING_S = 32
"""The server keeps a session for 15 s, in case its visitor comes back."""


async def _open(app: str, page: str, count: int) -> list[SocketVisitor]:
    return [await SocketVisitor().open(app, page) for _ in range(count)]


async def _move_for_a_while(visitors: list[SocketVisitor]) -> list[float]:
    async def visit(number: int) -> list[float]:
        rng, waits = random.Random(time.time_ns() + number), []
        await asyncio.sleep(number / len(visitors))
        deadline = time.monotonic() + SECONDS
        while time.monotonic() < deadline:
            share = rng.uniform(0.5, 0.72) - 0.3 * (len(waits) % 2)  # Never where the slider is already.
            waits.append(await visitors[number].move(SLIDERS[(number + 1) % len(SLIDERS)], share))
            await asyncio.sleep(max(0, 1 - waits[-1]))
        return waits

    return [wait for waits in await asyncio.gather(*map(visit, range(len(visitors)))) for wait in waits]


async def _keep_searching(searchers: list[SocketVisitor]) -> None:
    peaks = mv.plant_sites("TGASTCAGCA", n_sequences=10_000, length=200).sequences
    for searcher in searchers:
        await searcher.upload("peaks.fa", "".join(f">{i}\n{text}\n" for i, text in enumerate(peaks)).encode())
    for _ in range(SECONDS):  # Run starts the search afresh, so both are busy throughout.
        for searcher in searchers:
            await searcher.run()
        await asyncio.sleep(1.2)


async def _close(visitors: list[SocketVisitor]) -> None:
    for visitor in visitors:
        visitor.close()


def _repaint(visitor: driver.Visitor, seconds: float) -> float:
    handle, times, deadline = visitor.slider(SLIDERS[0]).element_handle(), [], time.monotonic() + seconds
    while time.monotonic() < deadline:
        times.append(visitor.page.evaluate(MOVE, [handle, random.uniform(0.2, 0.45) + 0.3 * (len(times) % 2), 700]))
    return statistics.median(filter(None, times))


def run(data: Path | None) -> Iterator[Row]:
    if not driver.find_chromium():
        yield skipped("A class of 30", "needs chromium")
        return
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()

    def start(work: Coroutine[Any, Any, Any]) -> Any:
        return asyncio.run_coroutine_threadsafe(work, loop)

    with driver.chromium() as browser, driver.app() as app:
        server, visitor = psutil.Process(app.process.pid), driver.Visitor(browser, 1920, 1400)
        visitor.open(f"{app}/discover").open(f"{app}/motif")
        alone, memory = _repaint(visitor, SECONDS / 2), [server.memory_info().rss]
        yield Row("A lone visitor, slider to repaint", duration(alone))
        for n_searchers in (0, 2):
            began = time.perf_counter()
            others = start(_open(app, "motif", VISITORS - 1)).result()
            arriving = time.perf_counter() - began
            searchers = start(_open(app, "discover", n_searchers)).result()
            searching = start(_keep_searching(searchers) if searchers else asyncio.sleep(0))
            time.sleep(n_searchers)
            moving = start(_move_for_a_while(others))
            crowded, waits = _repaint(visitor, SECONDS), sorted(moving.result())
            work = f"{VISITORS} visitors" + (f" and {n_searchers} discovery runs" if searchers else "")
            ratio = crowded / alone
            yield Row(
                f"{work}, slider to repaint", duration(crowded), "", f"{ratio:.1f}× alone", "2× at most", ratio <= 2
            )
            replies = f"{duration(statistics.median(waits))}; 95%: {duration(waits[int(0.95 * len(waits))])}"
            yield Row(f"{work}, the server's reply to {len(waits)} moves", replies)
            searching.result()
            memory.append(server.memory_info().rss)
            start(_close(others + searchers)).result()
            time.sleep(LEAVING_S)
            memory.append(server.memory_info().rss)
        yield Row(f"{VISITORS - 1} visitors arrive at once: the last page is served", duration(arriving))
        yield Row("Server CPU after all have left", f"{server.cpu_percent(2):.0f}%")
        third = start(_open(app, "motif", VISITORS - 1)).result()
        sizes = ", ".join(f"{rss / 1e6:.0f}" for rss in [*memory, server.memory_info().rss])
        yield Row("Server memory in MB: one visitor; class, gone; class and searches, gone; a third class", sizes)
        start(_close(third)).result()
    loop.call_soon_threadsafe(loop.stop)
