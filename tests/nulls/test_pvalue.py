import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motifviz.core import information
from motifviz.nulls import curves, exact
from motifviz.nulls.bootstrap import Ensemble
from motifviz.nulls.column import Column
from motifviz.nulls.evalue import log10_alignments, log10_evalue
from motifviz.nulls.pvalue import LN10, pvalue_of
from tests.naive import nulls as naive

DNA = (0.25,) * 4
BACKGROUNDS = [DNA, (0.1, 0.2, 0.3, 0.4), (0.35, 0.15, 0.15, 0.35), (0.5, 0.5), (0.2,) * 5]


def test_every_motif_of_three_sites():
    ics = np.array([naive.ic_of_sites(sites) for sites in naive.all_motifs(3, 2)])
    for ic in np.unique(ics.round(12)):
        assert 10 ** pvalue_of(Column(3, DNA), 2, ic).log10 == pytest.approx(np.mean(ics >= ic - 1e-9))


@given(st.integers(1, 7), st.integers(1, 3), st.sampled_from(BACKGROUNDS), st.floats(0, 1), st.booleans())
def test_exact_equals_enumeration(n_sites, width, background, share, on_a_tie):
    values, _ = naive.total_ic(n_sites, width, background)
    ic = max(values[int(share * (len(values) - 1))] if on_a_tie else share * values.max(), 0)
    truth = naive.log10_pvalue(n_sites, width, ic, background)
    p = pvalue_of(Column(n_sites, background), width, ic, "exact")
    assert p.log10_lower - 1e-10 <= truth <= p.log10_upper + 1e-10
    assert p.log10_upper - p.log10_lower <= 0.01
    assert pvalue_of(Column(n_sites, background), width, ic, "bound").log10 >= truth - 1e-9


@pytest.mark.parametrize("classes", [10**6, 0], ids=["table", "convolution"])
@pytest.mark.parametrize(
    ("n_sites", "width", "background"),
    [(4, 2, DNA), (25, 2, DNA), (12, 4, DNA), (9, 2, (0.1, 0.2, 0.3, 0.4)), (8, 3, (1 / 6,) * 6), (30, 1, DNA)],
)
def test_fourier_bounds_hold(monkeypatch, classes, n_sites, width, background):
    monkeypatch.setattr(exact, "_MAX_CLASSES", classes)
    values, weights = naive.total_ic(n_sites, width, background)
    ordered = np.unique(values.round(11))
    for ic in *ordered[[1, len(ordered) // 2, -2]], *(ordered[0] + np.ptp(ordered) * np.array([0.02, 0.3, 0.8])):
        found = exact._by_fourier(Column(n_sites, background), width, ic, exact.MAX_WORK, 100)
        assert found.lower - 1e-9 <= math.log(weights[values >= ic - 1e-10].sum()) <= found.upper + 1e-9


@pytest.mark.parametrize(
    ("n_sites", "ic", "low", "high", "moments"),
    [
        (20, 5, -14.2778, -14.2748, -14.269),
        (20, 10, -42.5010, -42.4975, -42.494),
        (50, 15, -207.6021, -207.5938, -207.593),
    ],
)
def test_reference_values(n_sites, ic, low, high, moments):
    """The brackets come from rounding IC down and up onto a lattice, a different algorithm."""
    column = Column(n_sites, DNA)
    p = pvalue_of(column, 10, ic)
    assert p.method == "exact"
    assert low <= p.log10 <= high
    assert p.log10_upper - p.log10_lower <= 0.01
    assert pvalue_of(column, 10, ic, "moments").log10 == pytest.approx(moments, abs=6e-4)
    assert pvalue_of(column, 10, ic, "saddlepoint").log10 == pytest.approx(p.log10, abs=0.01)
    sampled = pvalue_of(column, 10, ic, "importance")
    assert abs(sampled.log10 - p.log10) < 4 * sampled.log10_error < 0.2


@pytest.mark.parametrize("n_sites", [20, 300_000])
def test_full_conservation(n_sites):
    column, top = Column(n_sites, DNA), -10 * (n_sites - 1) * math.log10(4)
    for method in "exact", "saddlepoint", "bound", "moments", "importance":
        assert pvalue_of(column, 10, 20.0, method).log10 == pytest.approx(top, rel=1e-12)
        assert pvalue_of(column, 10, 0.0, method).log10 == 0
    one_off = 18 + float(information.column_ic([n_sites - 1, 1, 0, 0]))
    assert pvalue_of(column, 10, one_off).log10 == pytest.approx(top + math.log10(1 + 30 * n_sites), abs=1e-6)
    assert pvalue_of(column, 10, 20 - 1e-6, "bound").log10 >= top


@pytest.mark.parametrize(("n_sites", "background"), [(40, (0.05,) * 20), (150, (0.3, 0.2, 0.2, 0.3)), (50_000, DNA)])
def test_p_values_agree_with_simulated_motifs(n_sites, background):
    counts = np.random.default_rng(0).multinomial(n_sites, background, (20_000, 5))
    ics = information.column_ic(counts, background).sum(1)
    for share in 0.99, 0.6, 0.47, 0.45, 0.1, 0.01:
        for method in "auto", "saddlepoint":
            p = 10 ** pvalue_of(Column(n_sites, background), 5, np.quantile(ics, 1 - share), method).log10
            assert abs(p - share) < 4 * math.sqrt(share * (1 - share) / 20_000) + 0.02 * share


def test_quick_sums_agree_with_full_ones_at_large_n():
    column = Column(60_000, (0.3, 0.2, 0.2, 0.3))
    for ic in 0.001, 5.0, 15.0, 22.0:
        solved = Ensemble.solved(column, 10, ic)
        found = column.cumulants(solved.lam)
        chernoff = (10 * found.log_z - solved.lam * (ic - 10 * found.offset)) / LN10
        assert pvalue_of(column, 10, ic, "bound").log10 == pytest.approx(chernoff, abs=0.01)


def test_exact_refuses_what_it_cannot_certify():
    with pytest.raises(ValueError, match="saddlepoint"):
        pvalue_of(Column(100_000, DNA), 10, 10.0, "exact")


@pytest.mark.parametrize(("n_sites", "n_letters"), [(20, 4), (1000, 4), (300_000, 4), (100, 20)])
def test_the_p_value_curve_follows_single_values(n_sites, n_letters):
    column = Column.of(n_sites, n_letters)
    curve = curves.pvalue_curve(column, 10)
    assert set(curve.method) == {"saddlepoint", "bound", "moments", "importance"}
    for method, rows in curve.groupby("method"):
        assert rows.log10_pvalue.is_monotonic_decreasing
        for _, ic, log10 in rows.iloc[len(rows) // 5 : -2 : len(rows) // 5].to_numpy():
            single = pvalue_of(column, 10, ic, "saddlepoint" if method == "importance" else method).log10
            assert log10 == pytest.approx(single, rel=0.02 if method == "importance" else 1e-3, abs=0.02)


@pytest.mark.parametrize("n_sites", [1, 2, 3])
def test_curves_for_few_sites(n_sites):
    curve = curves.pvalue_curve(Column(n_sites, DNA), 4).query("method == 'exact'")
    for _, ic, log10 in curve.iloc[::30].to_numpy():
        assert log10 == pytest.approx(naive.log10_pvalue(n_sites, 4, ic, DNA), abs=1e-9)
    assert curves.igc_curve(Column(n_sites, DNA), 4).notna().all(axis=None)


@pytest.mark.parametrize("n_sites", [50, 20_000])
def test_the_igc_curve_follows_the_samplers(n_sites):
    column = Column(n_sites, DNA)
    for kind, ic, igc, lower, upper in curves.igc_curve(column, 10).iloc[1::3].to_numpy():
        solved = Ensemble.solved(column, 10, ic)
        sample = Ensemble(column, 10, ic, solved.lam, kind=kind, epsilon=0.1).sample(1000, 0).igc
        assert igc == pytest.approx(sample.mean(), abs=0.02)
        assert [lower, upper] == pytest.approx(np.quantile(sample, [0.05, 0.95]), abs=0.04)


@given(st.lists(st.integers(5, 3000), min_size=1, max_size=120), st.floats(0, 1), st.sampled_from(["zoops", "anr"]))
def test_alignments_are_counted_exactly(lengths, share, model):
    n_sites = max(1, round(share * len(lengths)))
    truth = math.log10(naive.alignments(n_sites, [2 * (length - 4) for length in lengths], model))
    assert log10_alignments(n_sites, 5, [3, *lengths], model=model) == pytest.approx(truth, abs=1e-7)


def test_two_block_windows_are_counted():
    windows = [sum(max(length - span + 1, 0) for span in (10, 11, 12)) for length in (10, 11, 30)]
    assert log10_alignments(3, 10, [10, 11, 30], model="oops", n_strands=1, n_gaps=3) == pytest.approx(
        math.log10(math.prod(windows))
    )


def test_the_e_value_of_a_conserved_word():
    assert log10_evalue(5 * np.eye(4), [13] * 5, model="oops") == pytest.approx(math.log10(20**5 / 256**4))
    with pytest.raises(ValueError, match="room for 4 sites"):
        log10_evalue(5 * np.eye(4), [13] * 4)
