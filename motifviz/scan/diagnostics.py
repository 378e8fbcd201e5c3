"""A closer look at one motif: the p-value methods side by side, and whether dependence is worth having."""

import functools

import numpy as np
import pandas as pd

from motifviz.core.record import MotifRecord
from motifviz.core.site_fitting import KINDS, cross_validate
from motifviz.scan.exact import has_exact_tail
from motifviz.scan.pvalues import METHODS, score_tail
from motifviz.scan.scores import Scorer

MODEL_NAMES = {"pwm": "PWM", "markov": "Markov chain", "tree": "Tree", "mixture": "Mixture of PWMs"}
_POINTS = 100
_SMALLEST_DRAWN = 1e-14


@functools.lru_cache(maxsize=16)
def method_curves(scorer: Scorer, draws: int, seed: int) -> pd.DataFrame:
    """``method score pvalue error``: each method that applies, on one grid of scores, the most reliable first.

    A sampled method has no rows beyond the highest score that it drew.
    """
    methods = [method for method in METHODS if method != "exact" or has_exact_tail(scorer)]
    tails = [score_tail(scorer, method, draws=draws, seed=seed) for method in methods]
    low, high = tails[0].reached(np.array([0.9, _SMALLEST_DRAWN]))[0]
    grid, frames = np.linspace(low, high, _POINTS), []
    for method, tail in zip(methods, tails, strict=True):
        scores = grid[grid <= tail.scores[-1]]
        errors = np.nan if method == "normal" else tail.error(scores)
        frames.append(pd.DataFrame({"method": method, "score": scores, "pvalue": tail.pvalue(scores), "error": errors}))
    return pd.concat(frames, ignore_index=True)


@functools.lru_cache(maxsize=16)
def compare_models(record: MotifRecord, *, order: int, components: int, pseudocount: float, seed: int) -> pd.DataFrame:
    """``model log2_likelihood gain error worthwhile``: held-out bits a site, and the gain over the PWM.

    A model is worthwhile if its gain is over twice its standard error.
    """
    options = {"order": order, "components": components, "pseudocount": pseudocount}
    bits = np.array([cross_validate(record, kind, seed=seed, **options) for kind in KINDS])
    gains = bits - bits[0]
    gain, error = gains.mean(1), gains.std(1, ddof=1) / np.sqrt(bits.shape[1])
    columns = {"log2_likelihood": bits.mean(1), "gain": gain, "error": error, "worthwhile": gain > 2 * error + 1e-9}
    return pd.DataFrame({"model": KINDS} | columns)


def comparison_verdict(table: pd.DataFrame) -> str:
    """The result of :func:`compare_models` in a sentence."""
    if not any(table["worthwhile"]):
        return "No model with dependence clearly predicts held-out sites better than the PWM: keep the PWM."
    best = table.loc[table["gain"].where(table["worthwhile"]).idxmax()]
    name = MODEL_NAMES[str(best["model"])].replace("Tree", "tree").replace("Mixture", "mixture")
    return (
        f"Dependence is worth having: the {name} predicts held-out sites better than the PWM by "
        f"{best['gain']:.2f} ± {best['error']:.2f} bits a site."
    )
