"""Successive halving: many short chains, of which the better are run for longer."""

import functools
import math
import operator
from collections.abc import Callable

from motifviz.core.parallel import Workers, generator
from motifviz.core.progress import Progress
from motifviz.discovery.auto import starts
from motifviz.discovery.auto.chains import Chains, Sampler
from motifviz.discovery.auto.seeds import Dyads
from motifviz.discovery.task import Task

T = dict(base=2e6, per=30, effort=1.0, win=0.1, two=1, pal=0.3, s1=3, s2=7, s3=16, s4=30)
ROUNDS = 6


class Race:
    """The search for one motif. ``report`` is called with the survivors of each round."""

    def __init__(
        self, task: Task, sampler: Sampler, workers: Workers, progress: Progress, report: Callable[[Chains], None]
    ) -> None:
        self.task, self.sampler, self.workers, self.progress, self.report = task, sampler, workers, progress, report
        self.round = 0

    def run(self) -> Chains:
        """The best few chains, best first."""
        settings, sampler, size = self.task.settings, self.sampler, self.task.alphabet.size
        rng = generator(sampler.seed, *sampler.key, 99)
        n = int(T["effort"] * (T["base"] / sampler.cost + T["per"]))
        half = max(int(math.log(64.5, size)), 1)
        reach = int(max(sampler.prior.limits[2, 1], sampler.prior.limits[3, 1] + 8 if settings.two_blocks else 28))
        dyads = Dyads(sampler.field, size, reach, half=half, both_strands=self.task.both_strands)
        forced = bool(settings.palindrome) and not settings.two_blocks
        folds = self.task.alphabet.name == "dna" and settings.palindrome is None and not settings.two_blocks

        if size > 4:
            n *= 3
        chains = starts.from_dyads(
            sampler, dyads, int(n * (1 - T["pal"] - T["win"])) // (4 if size > 4 else 1), palindromes=forced
        )
        if folds:
            chains += starts.from_dyads(sampler, dyads, int(n * T["pal"]), palindromes=True)
        chains += starts.from_windows(sampler, n - len(chains), rng, palindromes=forced)
        chains = self._advance(chains, T["s1"], n // 4)

        two = sampler.empty(0)
        fits = (
            sampler.field.room.max() > sampler.prior.limits[2, 0] + 4 and size <= 4 and sampler.prior.limits[2, 1] >= 8
        )
        if settings.two_blocks or (settings.n_blocks is None and not forced and fits and T["two"]):
            m = n if settings.two_blocks else n // 8
            two = starts.from_loose_dyads(sampler, dyads, m) + starts.with_second_block(sampler, chains.best(m // 10))
            two += starts.from_windows(sampler, m // 4 * settings.two_blocks, rng, two_blocks=True)
            two = self._advance(self._advance(two, 3, m // 3), 7, m // 10)
        if settings.two_blocks:
            chains = two
        else:
            if folds:
                chains += starts.with_other_symmetry(sampler, chains.best(n // 10))
            chains = self._advance(chains, T["s2"], n // 12) + two
        chains = self._advance(chains, T["s3"], n // 36)
        if folds:
            chains += starts.with_other_symmetry(sampler, chains.best(1))
        return self._advance(chains, T["s4"] if n > 80 else 12, 4)

    def _advance(self, chains: Chains, sweeps: int, keep: int) -> Chains:
        if not len(chains) or (self.progress.cancelled and self.round):
            return chains.best(len(chains))
        self.round += 1
        batches = []
        for batch in self.sampler.advance(chains, sweeps, self.round, self.workers):
            batches.append(batch)
            if self.progress.cancelled:
                break
        chains = self.sampler.distinct(functools.reduce(operator.add, batches), max(keep, 2))
        self.report(chains)
        return chains
