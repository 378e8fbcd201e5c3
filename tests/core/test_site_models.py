from dataclasses import replace

import numpy as np
import pytest

from motifviz.core.information import count_sites
from motifviz.core.site_fitting import KINDS, cross_validate, fit_site_model
from tests.naive import scan as naive
from tests.scan.cases import random_record

MODELS = [("pwm", {}), ("markov", {}), ("markov", {"order": 3}), ("tree", {}), ("mixture", {"components": 3})]


def with_sites(sites):
    return replace(random_record(sites.shape[1]), counts=count_sites(sites, 4), site_codes=sites)


@pytest.mark.parametrize(("kind", "options"), MODELS)
def test_a_model_is_a_distribution_and_samples_follow_it(kind, options):
    model, words = fit_site_model(random_record(4), kind, **options), naive.all_words(4)
    chances = np.exp(model.log_probabilities(naive.encode(words)))
    np.testing.assert_allclose(chances, [naive.model_probability(word, model) for word in words])
    assert chances.sum() == pytest.approx(1)
    draws = 200_000
    seen = np.bincount(model.sample(draws, np.random.default_rng(0)) @ [64, 16, 4, 1], minlength=256)
    assert np.abs((seen - draws * chances) / np.sqrt(draws * chances + 1)).max() < 4.5


def test_a_chain_holds_the_counted_transitions():
    record = with_sites(naive.encode(["AC"] * 3000 + ["AG"] * 1000 + ["TT"] * 4000))
    after = fit_site_model(record, "markov").tables[0, 1]
    np.testing.assert_allclose(after[[0, 3]], [[0, 0.75, 0.25, 0], [0, 0, 0, 1]], atol=2e-3)


def test_a_tree_finds_distant_partners_and_cross_validation_prefers_it():
    sites = np.random.default_rng(0).integers(0, 4, (400, 9)).astype(np.uint8)
    sites[:, 7] = 3 - sites[:, 1]
    record = with_sites(sites)
    parents = fit_site_model(record, "tree").parents[:, 0]
    assert parents[7] == 1 or parents[1] == 7
    bits = {kind: cross_validate(record, kind).mean() for kind in KINDS}
    assert bits["pwm"] == pytest.approx(-18, abs=0.2)
    assert bits["tree"] == pytest.approx(-16, abs=0.4)
    assert bits["markov"] < bits["pwm"]


def test_a_mixture_separates_two_kinds_of_site():
    model = fit_site_model(with_sites(naive.encode(["AAAACC"] * 300 + ["GGTTCC"] * 100)), "mixture")
    np.testing.assert_allclose(sorted(model.weights), [0.25, 0.75], atol=0.01)


def test_sites_listed_twice_do_not_pass_for_dependence():
    sites = np.random.default_rng(1).integers(0, 4, (20, 16)).astype(np.uint8)
    record = with_sites(np.vstack([sites, sites]))
    assert cross_validate(record, "markov").mean() < cross_validate(record, "pwm").mean()


def test_a_dinucleotide_motif_becomes_a_chain():
    record = random_record(5)
    assert fit_site_model(record).kind == "pwm"
    assert fit_site_model(replace(record, metadata={"model": "dwm"})).kind == "markov"


def test_bad_input_is_named():
    record = random_record(5)
    with pytest.raises(ValueError, match="aligned sites"):
        fit_site_model(replace(record, site_codes=None), "tree")
    with pytest.raises(ValueError, match="model must be"):
        fit_site_model(record, "hmm")
    with pytest.raises(ValueError, match="no N"):
        fit_site_model(record).log_probabilities(np.full((1, 5), 4, np.uint8))
