import math
import re

import numpy as np
import pytest

from motifviz.core.parallel import Workers
from motifviz.core.progress import Progress
from motifviz.core.sequences import Sequences
from motifviz.discovery.driver import discover
from motifviz.discovery.reach import weakest_detectable
from motifviz.discovery.task import Settings, Task
from motifviz.discovery.verdict import sequential_test, tail_log10_pvalue
from tests.naive.auto import overlap, planted, random_texts

WORD = "TGCCAGTAACGC"


def run(texts, control=None, engine="auto", progress=None, **chosen):
    control = control and Sequences.from_strings(control)
    return discover(Task(Sequences.from_strings(texts), Settings(**chosen), control), engine, Workers(1), progress)


def test_the_sequential_test_keeps_its_level():
    rng, pvalues = np.random.default_rng(0), []
    for value, *nulls in rng.gumbel(0, 2, (3000, 60)).tolist():
        tests = (sequential_test(value, nulls[:n], 3, 59, 0.05) for n in range(1, 60))
        pvalues.append(10 ** next(filter(None, tests)).log10_pvalue)
    for level in (1 / 60, 0.05, 0.3):
        assert abs(np.mean(np.array(pvalues) <= level + 1e-9) - level) < 3 * math.sqrt(level / 3000) + 0.1 * level


def test_the_tail_estimate_is_calibrated_for_exponential_tails():
    rng = np.random.default_rng(0)
    logs = np.array(
        [
            tail_log10_pvalue(value, nulls)
            for value, *nulls in rng.exponential(3, (20_000, 20)).tolist()
            if value > max(nulls)
        ]
    )
    assert (logs <= -2).sum() == pytest.approx(200, abs=50)


def test_a_planted_motif_is_significant_and_the_next_is_not():
    result = run(planted(random_texts(12, 150, 0), [WORD], 0)[0], n_motifs=2)
    assert [found.significant for found in result.motifs] == [True, False]
    assert "unlikely to be chance" in result.motifs[0].verdict and "could be chance" in result.motifs[1].verdict
    assert result.verdict.startswith("1 of 2 motifs is significant")


def test_an_overwhelming_motif_needs_no_control_searches():
    result = run(planted(random_texts(600, 80, 1), [WORD], 1)[0])
    assert result.motifs[0].log10_pvalue < -50 and not result.control_evidence


def test_random_sequences_are_told_what_could_have_been_found():
    result = run(random_texts(15, 200, 2))
    assert not result.motifs[0].significant and len(result.control_evidence) < 40
    bits = re.search(
        r"No motif is significant.*15 sequences of about 200 letters.*about (\d+) bits.*help", result.verdict
    )
    assert bits and math.log2(400) - 1 < int(bits[1]) < 18


def test_more_and_shorter_sequences_reveal_weaker_motifs():
    few, many, short = (
        weakest_detectable(Task(Sequences.from_strings(random_texts(number, length, 3))), 0.0, 12, 1.0)
        for number, length in ((8, 400), (60, 400), (8, 40))
    )
    assert many < few and short < few


def test_a_motif_that_the_control_shares_loses_to_one_that_it_lacks():
    shared = planted(random_texts(600, 60, 4), ["GATTCTCGGATCAG"], 4)[0]
    own, covered = planted(random_texts(600, 60, 5), [WORD], 5, share=0.4)
    texts = [a + b for a, b in zip(own, shared, strict=True)]
    [found] = run(texts[:300], texts[300:]).motifs
    assert found.significant and overlap(found, covered) > 0.8


def test_a_control_with_the_same_motif_makes_it_insignificant():
    texts = planted(random_texts(40, 80, 6), [WORD], 6)[0]
    assert not run(texts[:15], texts[15:]).motifs[0].significant


def test_too_few_controls_say_so():
    [found] = run(planted(random_texts(12, 150, 0), [WORD], 0)[0], controls=3).motifs
    assert (
        not found.significant and found.log10_pvalue == pytest.approx(math.log10(1 / 4)) and "Too few" in found.verdict
    )


def test_cancelling_the_verdict_keeps_the_motif():
    progress = Progress(lambda progress: progress.cancel() if "control" in progress.stage and progress.done else None)
    result = run(planted(random_texts(12, 150, 0), [WORD], 0)[0], progress=progress)
    assert result.cancelled and result.motifs[0].significant is None


def test_another_engine_is_judged_on_the_same_scale():
    texts = planted(random_texts(12, 60, 7), [WORD], 7)[0]
    [ours], [theirs] = run(texts, controls=0).motifs, run(texts, engine="bml", width_range=(12, 12)).motifs
    assert theirs.significant and theirs.evidence == pytest.approx(ours.evidence, abs=8)


@pytest.mark.parametrize("engine", ["auto", "bml"])
@pytest.mark.parametrize("texts", [random_texts(1, 80, 8) * 10, ["A" * 40] * 5])
def test_copies_and_runs_alone_are_never_significant(texts, engine):
    result = run(texts, engine=engine, width_range=(8, 8))
    assert result.verdict and not any(found.significant for found in result.motifs)
    assert all(found.flags for found in result.motifs)


def test_a_large_input_without_a_motif_is_cleared_by_few_controls():
    results = [run(random_texts(1000, 100, seed)) for seed in range(10, 15)]
    assert sum(result.motifs[0].significant for result in results) <= 1  # One in 25 is significant by chance.
    controls = [len(result.control_evidence) for result in results]
    assert min(controls) >= 2 and max(controls) <= 24 and np.median(controls) < 12


def test_one_sequence_with_many_sites_is_enough():
    [found] = run([WORD.join(random_texts(10, 180, 10))]).motifs
    assert found.significant and 8 <= len(found.sites) <= 10
