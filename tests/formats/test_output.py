import csv
import io

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from motifviz.formats.output import table_text


def test_numbers_and_gaps_are_written_as_pandas_writes_them():
    rng, n = np.random.default_rng(0), 60_000
    table = pd.DataFrame(
        {
            "whole": rng.integers(-(10**12), 10**12, n),
            "small": rng.integers(0, 9, n).astype(np.uint8),
            "real": rng.normal(size=n) * 10.0 ** rng.integers(-300, 300, n),
            "single": rng.choice(np.float32([0.1, np.nan, np.inf, 3]), n),
            "optional": pd.array([7, None] * (n // 2), "Int64"),
            "flag": rng.random(n) < 0.5,
            'a "name"': pd.Categorical(["+", "-", None] * (n // 3)),
        }
    )
    options = {"sep": "\t", "index": False, "float_format": "%.6g", "na_rep": "NA", "lineterminator": "\n"}
    assert table_text(table).splitlines() == table.to_csv(**options).splitlines()
    assert table_text(table[:3], header=False) == table[:3].to_csv(header=False, **options)
    assert table_text(table[:0]) == table[:0].to_csv(**options)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text("=+-@\t\r\n\"' aé1", max_size=4), min_size=1, max_size=5))
def test_text_reads_back_and_never_starts_a_formula(texts):
    written = table_text(pd.DataFrame({"text": texts, "row": range(len(texts))}), header=False)
    for text, (cell, _) in zip(texts, csv.reader(io.StringIO(written, newline=""), delimiter="\t"), strict=True):
        risky = text.startswith(tuple("=+-@\t\r")) and text not in ("+", "-")
        assert cell == "'" * risky + text
