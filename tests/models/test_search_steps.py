import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motifviz as mv
from motifviz.discovery.steps import gibbs_steps

TEXTS = ["ACGTTGCANACG", "TTGACGA", "CCGTTGAAT"]


def odds(word, counts, background):
    codes = ["ACGT".find(letter) for letter in word]
    terms = [(row[b] + background[b]) / (row.sum() + 1) / background[b] for row, b in zip(counts, codes, strict=True)]
    return 0.0 if "N" in word else float(np.prod(terms))


def counts_of(word):
    return np.array([[letter == base for base in "ACGT"] for letter in word], float)


def windows(text, width):
    return [text[start : start + width] for start in range(len(text) - width + 1)]


def test_a_pass_of_em_by_hand():
    search = mv.SearchSteps(sequences=TEXTS, width=3, method="em")
    before, after = search.steps[:2]
    background, expected, score = mv.Background.fit(search.sequences).frequencies, 0, 0
    for text, probabilities in zip(TEXTS, after.probabilities, strict=True):
        weights = np.array([odds(word, before.counts, background) for word in windows(text, 3)])
        assert probabilities == pytest.approx(weights / weights.sum())
        expected += sum(p * counts_of(word) for p, word in zip(probabilities, windows(text, 3), strict=True))
        score += np.log2(weights[weights > 0].mean())
    assert after.counts == pytest.approx(expected) and before.score == pytest.approx(score)


def test_gibbs_visits_alignments_as_often_as_their_posterior_says():
    texts = ["ACGT", "TACG"]
    sequences = mv.Sequences.from_strings(texts)
    background = mv.Background.fit(sequences).frequencies
    pairs = itertools.product(*(enumerate(windows(text, 2)) for text in texts))
    weights = {(i, j): odds(b, counts_of(a), background) for (i, a), (j, b) in pairs}
    seen = Counter(tuple(step.starts) for step in itertools.islice(gibbs_steps(sequences, 2), 4000))
    for starts, weight in weights.items():
        assert seen[starts] / 4000 == pytest.approx(weight / sum(weights.values()), abs=0.05)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.text("ACGT", min_size=4, max_size=12), min_size=2, max_size=4), st.integers(0, 9))
def test_gibbs_counts_are_those_of_its_sites(texts, seed):
    search = mv.SearchSteps(sequences=texts, width=4, seed=seed, step=7)
    assert np.array_equal(search.motif.counts, sum(map(counts_of, search.sites["site"])))


@pytest.mark.parametrize("method", ["gibbs", "em"])
def test_the_best_of_several_starts_is_the_planted_motif(method):
    data = mv.plant_sites("TGACTCAGCA", 12, 50, strands="forward")
    given = {"sequences": data.sequences, "known": data.sites, "method": method, "step": 40}
    best = max((mv.SearchSteps(**given, seed=seed) for seed in range(12)), key=lambda search: search.score)
    assert (best.motif.consensus, best.recovered) == ("TGACTCAGCA", 12)


@pytest.mark.parametrize(
    ("texts", "message"), [(["ACGTACGT"], "2 to 50"), (["ACGTACGT", "ACG"], "shortest"), (["ACGTA", "ACNGT"], "known")]
)
def test_unsuitable_sequences_are_refused(texts, message):
    with pytest.raises(ValueError, match=message):
        mv.SearchSteps(sequences=texts, width=4)


def test_the_page_follows_its_slider_and_keeps_the_last_good_width():
    search = mv.SearchSteps(sequences=TEXTS, width=3)
    page = search.dashboard()
    page.controls["step"].set(5)
    assert search.step == 5 and page.charts["trace"].chart.layers[1].positions["y"] == [search.steps[5].score]
    page.controls["width"].set(9)
    assert search.width == 3 and "shortest" in page.controls["width"].slider.error and page.problem.text == ""
