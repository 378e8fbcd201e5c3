"""False discovery rates."""

import numpy as np
from numpy.typing import ArrayLike

from motifviz.core.information import Floats


def log10_qvalues(log10_pvalues: ArrayLike) -> Floats:
    """Benjamini and Hochberg's adjusted p-values, taken and given as logarithms so that none becomes 0.

    >>> (10 ** log10_qvalues(np.log10([0.01, 0.04, 0.03]))).round(3).tolist()
    [0.03, 0.04, 0.04]
    """
    values = np.asarray(log10_pvalues, np.float64)
    descending = np.argsort(-values)
    adjusted = np.empty_like(values)
    factors = values.size / np.arange(values.size, 0, -1)
    adjusted[descending] = np.minimum.accumulate(values[descending] + np.log10(factors))
    return adjusted
