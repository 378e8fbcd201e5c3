import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from motifviz.core.alphabet import PROTEIN
from motifviz.core.background import Background
from motifviz.core.record import Spacer
from motifviz.core.site_fitting import fit_site_model
from motifviz.scan.pvalues import score_tail
from motifviz.scan.sampling import proposal
from motifviz.scan.scores import Scorer
from tests.naive import scan as naive
from tests.scan.cases import random_background, random_record

SPACER = Spacer(3, 0, (0.3, 0.6, 0.1))
KINDS = ["pwm", "markov", "tree", "mixture"]


def scorer_of(kind, width, order, spacer=None, seed=0):
    return Scorer(fit_site_model(random_record(width, seed, spacer), kind), random_background(order, seed))


@settings(max_examples=25)
@given(st.sampled_from(KINDS), st.integers(1, 5), st.integers(0, 5), st.booleans(), st.integers(0, 99))
def test_scores_and_exact_pvalues_are_those_of_enumeration(kind, width, order, gapped, seed):
    scorer = scorer_of(kind, 3 if gapped else width, order, Spacer(2, 0, (0.3, 0, 0.7)) if gapped else None, seed)
    model, joint, words = scorer.model, scorer.background.words, naive.all_words(scorer.span)
    scores = scorer.scores(naive.encode(words))
    unrounded = [max(naive.site_score(w[: model.width + gap], model, joint) for gap in scorer.gaps) for w in words]
    np.testing.assert_allclose(scores, unrounded, atol=model.width / 2 / scorer.steps if scorer.is_chain else 1e-8)
    chances = np.array([naive.background_probability(word, joint) for word in words])
    truth = (scores >= scores[:, None] - 1e-9) @ chances
    np.testing.assert_allclose(score_tail(scorer, "exact").pvalue(scores), truth, rtol=1e-9)
    top = truth <= 0.05
    np.testing.assert_allclose(score_tail(scorer, "exact", pvalue=0.05).pvalue(scores[top]), truth[top], rtol=1e-9)


@pytest.mark.parametrize("order", [0, 2])
def test_the_top_of_a_wide_motifs_distribution_is_that_of_the_whole(order):
    scorer, levels = scorer_of("markov", 40, order), np.array([1e-4, 1e-9, 1e-20])
    np.testing.assert_allclose(score_tail(scorer, pvalue=1e-4).reached(levels), score_tail(scorer).reached(levels))


@pytest.mark.parametrize("method", ["tilted", "cis"])
@pytest.mark.parametrize(
    ("kind", "width", "order", "spacer"),
    [("pwm", 18, 0, None), ("markov", 14, 3, None), ("tree", 8, 1, None), ("mixture", 8, 2, None),
     ("pwm", 6, 0, SPACER), ("markov", 6, 2, SPACER)],
)  # fmt: skip
def test_sampling_lies_within_its_stated_error(method, kind, width, order, spacer):
    scorer = scorer_of(kind, width, order, spacer)
    scores, truth = score_tail(scorer, "exact").reached(np.array([1e-1, 1e-2, 1e-3, 1e-4, 1e-6]))
    scores, truth = scores[truth > 0], truth[truth > 0]
    tails = [score_tail(scorer, method, draws=8000, seed=seed) for seed in range(16)]
    z = np.array([(tail.pvalue(scores) - truth) / tail.error(scores) for tail in tails])
    assert np.abs(z).max() < 4.5
    assert 0.7 < np.sqrt(np.mean(z**2)) < 1.35
    assert abs(z.mean()) < 0.6


def test_tilting_has_under_half_the_papers_error_in_the_far_tail():
    scorer = scorer_of("pwm", 22, 0)
    scores = score_tail(scorer).reached(10.0 ** -np.arange(5, 10))[0]
    assert (2 * score_tail(scorer, "tilted").error(scores) < score_tail(scorer, "cis").error(scores)).all()


def test_the_published_components():
    scorer = scorer_of("pwm", 8, 0)
    components = proposal(scorer, "cis")
    assert [components[0].draws, components[-1].draws, sum(c.draws for c in components)] == pytest.approx(
        [10_000, 1000, 40_871], abs=1
    )
    np.testing.assert_allclose(components[3].model.tables, scorer.model.tables / 3 + scorer.background.words * 2 / 3)


def test_the_baselines_hold_in_the_body_and_fail_in_the_tail():
    scorer = scorer_of("pwm", 14, 1)
    scores, truth = score_tail(scorer).reached(np.array([0.3, 1e-8]))
    for method in ("naive", "normal"):
        body, far = score_tail(scorer, method).pvalue(scores) / truth
        assert body == pytest.approx(1, abs=0.05)
        assert not 0.5 < far < 2


@pytest.mark.parametrize("spacer", [None, Spacer(6, 3, (0.1, 0.2, 0.4, 0.2, 0.1))])
@pytest.mark.parametrize("kind", KINDS)
def test_pvalues_of_background_windows_are_uniform(kind, spacer):
    scorer, count = scorer_of(kind, 12, 2, spacer), 100_000
    windows = scorer.background.sample([scorer.span] * count, np.random.default_rng(5)).codes.reshape(count, -1)
    tail = score_tail(scorer)
    pvalues = tail.pvalue(scorer.scores(windows))
    for level in (0.5, 0.1, 0.01, 0.001):
        error = np.hypot(np.sqrt(level / count), tail.error(tail.threshold(level)))
        assert np.mean(pvalues <= level) == pytest.approx(level, abs=4 * error)


def test_a_pvalue_too_small_for_a_float_is_not_zero():
    model = fit_site_model(random_record(300, alphabet=PROTEIN))
    assert 0 < score_tail(Scorer(model, Background.uniform(PROTEIN)), pvalue=1e-4).best_pvalue <= 1e-300


def test_exact_is_refused_where_it_does_not_apply():
    with pytest.raises(ValueError, match="no exact method"):
        score_tail(scorer_of("mixture", 15, 0), "exact")
