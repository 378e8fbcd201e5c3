import functools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from motifviz.core.alphabet import DNA, PROTEIN
from motifviz.core.background import Background
from motifviz.core.record import Spacer
from motifviz.core.sequences import Sequences
from motifviz.scan.scanner import Scanner
from tests.naive import scan as naive
from tests.scan.cases import random_background, random_record

SPACER = Spacer(3, 1, (0.2, 0.0, 0.5, 0.3))
background_of = functools.cache(random_background)


def as_dict(found):
    hits = found.hits
    keys = zip(hits.sequence, hits.start, hits.end, np.where(hits.reverse, "-", "+"), strict=True)
    return dict(zip(keys, zip(hits.score, hits.site, strict=True), strict=True))


def by_brute_force(scanner, texts, both, letters="ACGT"):
    scorer = scanner.scorers[0]
    width = scorer.model.width

    @functools.cache
    def score(site):
        return scorer.gapped_scores(naive.encode([site], letters), len(site) - width)[0]

    return naive.scan(texts, [width + gap for gap in scorer.gaps], score, both, letters)


@settings(max_examples=120)
@given(
    texts=st.lists(st.lists(st.text("ACGT", max_size=90), max_size=3).map("N".join), min_size=1, max_size=4),
    width=st.integers(1, 7),
    order=st.integers(0, 3),
    model=st.sampled_from(["pwm", "markov", "tree", "mixture"]),
    gapped=st.booleans(),
    pvalue=st.sampled_from([1.0, 0.2, 0.02]),
    both=st.booleans(),
    chunk=st.sampled_from([5, 70, 10_000]),
    seed=st.integers(0, 50),
)
def test_hits_are_those_of_brute_force(texts, width, order, model, gapped, pvalue, both, chunk, seed):
    record = random_record(width, seed, SPACER if gapped and width > 3 else None)
    method = "tilted" if record.spacer else "auto"
    scanner = Scanner.build(
        [record], background_of(order), pvalue=pvalue, both_strands=both, model=model, method=method, draws=500
    )
    sequences = Sequences.from_strings(texts, alphabet=DNA)
    windows = by_brute_force(scanner, texts, both)
    wanted = {key: hit for key, hit in windows.items() if scanner.tails[0].pvalue(hit[0]) <= pvalue * (1 + 1e-9)}
    for portable in (False, True):
        found = scanner.find(sequences, merge_strands=False, portable=portable, chunk=chunk)
        assert sorted(score for score, _ in as_dict(found).values()) == sorted(score for score, _ in wanted.values())
        assert len(as_dict(found)) == len(found.hits)
        assert found.tests[0] == len(windows)
        for (number, start, end, strand), (_, site) in as_dict(found).items():
            assert sequences.site(number, start, end, strand) == site.upper()
        if not record.spacer:  # Two gaps may tie.
            assert as_dict(found) == wanted
    tops = [max((hit[0] for key, hit in wanted.items() if key[0] == i), default=None) for i in range(len(texts))]
    best = scanner.find(sequences, best=True, chunk=chunk).hits
    assert dict(zip(best.sequence, best.score, strict=True)) == {i: s for i, s in enumerate(tops) if s is not None}
    expected = [1.0 if top is None else scanner.tails[0].pvalue(top) for top in tops]
    np.testing.assert_allclose(scanner.best_pvalues(sequences)[0], expected, rtol=1e-6)


@pytest.mark.parametrize("order", [0, 1, 2, 5])
def test_the_vector_and_portable_filters_agree_on_wide_motifs(order):
    background = background_of(order)
    sequences = background.sample([40_000, 3, 20_001], np.random.default_rng(1))
    scanner = Scanner.build([random_record(w, w) for w in (8, 11, 19, 30, 70)], background, pvalue=2e-3)
    vector, portable = (scanner.find(sequences, portable=flag, merge_strands=False) for flag in (False, True))
    assert as_dict(vector) == as_dict(portable)
    for motif, scorer in enumerate(scanner.scorers):
        windows = np.lib.stride_tricks.sliding_window_view(sequences.codes_of(0), scorer.span)
        passing = np.flatnonzero(scorer.scores(windows) >= scanner.tails[motif].threshold(2e-3))
        hits = vector.hits
        assert sorted(hits.start[(hits.motif == motif) & (hits.sequence == 0) & ~hits.reverse]) == passing.tolist()
        assert passing.size > 20


@pytest.mark.parametrize(("order", "model"), [(0, "pwm"), (1, "pwm"), (0, "markov"), (0, "tree")])
def test_protein(order, model):
    background = random_background(order, alphabet=PROTEIN)
    texts = [text + "X" + text[:30] for text in background.sample([400, 200], np.random.default_rng(0))]
    record = random_record(5, alphabet=PROTEIN)
    scanner = Scanner.build([record], background, pvalue=0.05, both_strands=False, model=model, draws=2000)
    windows = by_brute_force(scanner, texts, False, PROTEIN.letters)
    wanted = {key: hit for key, hit in windows.items() if scanner.tails[0].pvalue(hit[0]) <= 0.05}
    assert len(wanted) > 10
    assert as_dict(scanner.find(Sequences.from_strings(texts, alphabet=PROTEIN))) == wanted


def test_more_hits_than_the_first_buffer_holds():
    sequences = Background.uniform().sample([30_000], np.random.default_rng(0))
    found = Scanner.build([random_record(6, seed) for seed in range(3)], Background.uniform(), pvalue=1).find(
        sequences, merge_strands=False
    )
    assert np.diff(found.bounds).tolist() == found.tests.tolist() == [2 * 29_995] * 3
