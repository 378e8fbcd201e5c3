import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from motifviz.core.sequences import Sequences
from motifviz.discovery.measures import measure_sites

SEQUENCES = Sequences.from_strings({"a": "A" * 30, "b": "C" * 30})
SITES = st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 22), st.integers(1, 8)), max_size=6)


def table(sites):
    return pd.DataFrame([(name, at, at + width) for name, at, width in sites], columns=["sequence", "start", "end"])


@given(SITES, SITES)
def test_measures_match_sets_of_positions_and_an_optimal_assignment(predicted, known):
    measures = measure_sites(table(predicted), table(known), SEQUENCES)
    ours, theirs = ({(n, at + i) for n, at, width in sites for i in range(width)} for sites in (predicted, known))
    assert measures.nucleotides.pc == pytest.approx(len(ours & theirs) / max(len(ours | theirs), 1))
    assert measures.nucleotides.f == pytest.approx(2 * len(ours & theirs) / max(len(ours) + len(theirs), 1))
    marks = [[(n, i) in chosen for n in "ab" for i in range(30)] for chosen in (ours, theirs)]
    assert measures.ncc == pytest.approx(np.corrcoef(marks)[0, 1] if ours and theirs else 0)
    close = [n == m and abs(a + w / 2 - b - v / 2) <= 3 for n, a, w in predicted for m, b, v in known]
    close = np.reshape(close, (len(predicted), len(known)))
    assert measures.sites.true_positives == close[linear_sum_assignment(close, maximize=True)].sum()


def test_a_worked_example():
    known = table([("a", 0, 10), ("b", 10, 10)])
    measures = measure_sites(table([("a", 3, 10), ("b", 14, 10), ("a", 20, 10)]), known, SEQUENCES).to_series()
    assert measures[["sSn", "sPPV", "sF", "sPC"]].tolist() == pytest.approx([1 / 2, 1 / 3, 2 / 5, 1 / 4])
    assert measures[["nSn", "nPPV"]].tolist() == pytest.approx([13 / 20, 13 / 30])


@pytest.mark.parametrize(
    ("known", "message"),
    [
        (table([("c", 0, 5)]), "name 'c'"),
        (table([("a", 28, 5)]), "28-33 is not within the 30 letters"),
        (table([("a", 0, 5)]).drop(columns="end"), "no 'end'"),
    ],
)
def test_bad_tables_are_named(known, message):
    with pytest.raises(ValueError, match=message):
        measure_sites(table([]), known, SEQUENCES)
