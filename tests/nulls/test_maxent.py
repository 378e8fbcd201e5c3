import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from motifviz.core import information
from motifviz.nulls import maxent
from motifviz.nulls.bootstrap import Ensemble
from motifviz.nulls.classes import class_table, count_classes
from motifviz.nulls.column import Column
from motifviz.nulls.maxent import ColumnSampler
from motifviz.nulls.solve import gc_range, quick_cumulants, solve_lam
from tests.naive import nulls as naive

DNA = (0.25,) * 4
CASES = [
    (1, DNA, 3.0, 0.0), (2, DNA, -4.0, 0.0), (7, DNA, 5.0, 0.0), (13, DNA, -60.0, 0.0), (24, DNA, 17.0, 0.0),
    (24, DNA, 30.0, 0.0), (24, DNA, 0.0, 0.0), (15, DNA, 11.0, -3.0), (15, DNA, -5.0, 25.0), (15, DNA, 20.0, 2.0),
    (12, (0.1, 0.2, 0.3, 0.4), 7.0, 0.0), (12, (0.35, 0.15, 0.15, 0.35), 12.0, 0.0), (700, (0.5, 0.5), 486.0, 0.0),
    (30, (1 / 3,) * 3, 22.0, 0.0), (8, (1 / 7,) * 7, 6.5, 0.0), (3, (0.05,) * 20, 3.0, 0.0),
]  # fmt: skip


@pytest.mark.parametrize(("n_sites", "background", "lam", "mu"), CASES)
def test_cumulants_equal_enumeration(n_sites, background, lam, mu):
    _, _, ics, gcs = naive.columns(n_sites, background)
    chances, log_z = naive.maxent(n_sites, background, lam, mu)
    found = Column(n_sites, background, by_gc=bool(mu)).cumulants(lam, mu)
    assert found.log_z + lam * found.offset == pytest.approx(log_z, abs=1e-9)
    assert found.ic == pytest.approx(chances @ ics, abs=1e-10)
    expected = np.cov([ics, gcs], aweights=chances, ddof=0)
    assert found.covariance == pytest.approx(expected if mu else expected[:1, :1], abs=1e-10)


@pytest.mark.parametrize(("n_sites", "background", "lam", "mu"), CASES)
def test_draws_follow_enumeration(n_sites, background, lam, mu):
    counts, _, ics, _ = naive.columns(n_sites, background)
    drawn = ColumnSampler(Column(n_sites, background, bool(mu)), lam, mu).draw((100_000,), np.random.default_rng(1))
    digits = (n_sites + 1) ** np.arange(len(background))[::-1]
    rows = np.searchsorted(counts @ digits, drawn.counts @ digits)
    assert (counts[rows] == drawn.counts).all()
    assert np.abs(drawn.ic - ics[rows]).max() < 1e-12
    observed = np.bincount(rows, minlength=len(counts))
    assert naive.chi_square_pvalue(observed, naive.maxent(n_sites, background, lam, mu)[0]) > 1e-3


def test_the_route_for_rare_splits_is_exact_too(monkeypatch):
    monkeypatch.setattr(maxent, "_draw", getattr(maxent._draw, "py_func", maxent._draw))
    monkeypatch.setattr(maxent, "_TRIES", 1)
    counts = naive.columns(5, DNA)[0]
    drawn = ColumnSampler(Column(5, DNA), 2.0).draw((10_000,), np.random.default_rng(0))
    observed = (drawn.counts[:, None] == counts).all(2).sum(0)
    assert naive.chi_square_pvalue(observed, naive.maxent(5, DNA, 2.0)[0]) > 1e-3


@pytest.mark.parametrize(
    ("n_sites", "ic", "lam"), [(20, 0.5, 11.082857), (20, 1, 14.213153), (50, 1.5, 37.778002), (200, 1, 139.825655)]
)
def test_reference_multipliers(n_sites, ic, lam):
    assert solve_lam(Column(n_sites, DNA), ic) == pytest.approx(lam, abs=1e-6)


def test_protein_agrees_with_the_class_table():
    column = Column.of(30, 20)
    ic, logs, _ = class_table(column)
    assert len(ic) == count_classes(column) == 5507
    assert special.logsumexp(logs) == pytest.approx(0, abs=1e-10)
    for lam in -40.0, 10.0, 25.0, 27.0, 60.0:
        assert column.cumulants(lam).ic == pytest.approx(special.softmax(logs + lam * ic) @ ic, abs=1e-9)


@given(st.integers(1, 3000), st.sampled_from([2, 4, 20]), st.floats(0, 1))
def test_any_reachable_ic_is_met(n_sites, n_letters, share):
    column = Column.of(n_sites, n_letters)
    least, most = column.ic_range
    ic = least + share * (most - least)
    drawn = ColumnSampler(column, lam := solve_lam(column, ic)).draw((500,), np.random.default_rng(0))
    found = column.cumulants(lam)
    assert found.ic == pytest.approx(ic, abs=1e-8)
    assert (drawn.counts.sum(1) == n_sites).all()
    assert abs(information.column_ic(drawn.counts).mean() - ic) < 6 * math.sqrt(found.variance / 500) + 0.01


@pytest.mark.parametrize(("n_sites", "n_letters", "ic"), [(322_803, 4, 1.4), (50_000, 4, 1e-5), (20_000, 20, 2.0)])
def test_large_n(n_sites, n_letters, ic):
    column = Column.of(n_sites, n_letters)
    lam = solve_lam(column, ic)
    drawn = ColumnSampler(column, lam).draw((50_000,), np.random.default_rng(0))
    found = quick_cumulants(column, lam)
    assert found.ic == pytest.approx(ic, rel=1e-3)
    assert (drawn.counts.sum(1) == n_sites).all()
    assert abs(information.column_ic(drawn.counts).mean() - ic) < 4 * math.sqrt(found.variance / 50_000)
    assert drawn.ic.var() == pytest.approx(found.variance, rel=0.05)


@pytest.mark.parametrize("beyond", [-1e9, -30_000.0, -5.0, 3.0, 12.0, 300.0, 20_000.0])
def test_shortened_sums_agree_with_enumeration_at_large_n(beyond):
    column = Column.of(300_000, 2)
    lam, share = column.critical_lam + beyond, np.arange(300_001) / 300_000
    ics = 1 - (special.entr(share) + special.entr(1 - share)) / math.log(2)
    chances = special.softmax(
        lam * ics - special.gammaln(300_000 * share + 1) - special.gammaln(300_001 - 300_000 * share)
    )
    found, mean = column.cumulants(lam), chances @ ics
    assert abs(found.ic - mean) < 1e-3 * min(mean, 1 - mean, 0.001)
    assert found.variance == pytest.approx(chances @ (ics - mean) ** 2, rel=1e-3)


def test_large_n_tends_to_the_dirichlet_distribution_at_the_critical_lam():
    column = Column.of(200_000, 4)
    limit = 2 - (special.digamma(3) - special.digamma(1.5)) / math.log(2)  # Dirichlet(1/2, 1/2, 1/2, 1/2)
    assert column.cumulants(column.critical_lam).ic == pytest.approx(limit, abs=0.002)


@given(st.integers(1, 2500), st.floats(0, 1), st.floats(0, 1))
def test_any_reachable_gc_is_met(n_sites, ic_share, gc_share):
    column = Column.of(n_sites, 4)
    least, most = column.ic_range
    ic = least + ic_share * (most - least)
    low, high = gc_range(n_sites, ic)
    gc = low + gc_share * (high - low)
    solved = Ensemble.solved(column, 1, ic, gc)
    found = solved.column.cumulants(solved.lam, solved.mu)
    assert (found.ic, found.excess[1]) == pytest.approx((ic, gc), abs=1e-6)


@pytest.mark.parametrize(("n_sites", "ic"), [(5, 0.3), (8, 0.0), (9, 0.6), (12, 0.9), (6, 1.3), (2, 1.0)])
def test_gc_range_equals_linear_programming(n_sites, ic):
    from scipy.optimize import linprog

    _, _, ics, gcs = naive.columns(n_sites, DNA)
    least = linprog(gcs, A_eq=[ics, np.ones(len(ics))], b_eq=[ic, 1]).fun
    assert gc_range(n_sites, ic) == pytest.approx((least, 1 - least), abs=1e-7)
