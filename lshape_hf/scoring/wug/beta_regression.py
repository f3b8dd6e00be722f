"""The official score of the SIGMORPHON 2021 task: the AIC of `rating ~ score + (1 | lemma)`, a beta regression."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import betaln, digamma, expit, logit, polygamma

_MOST_STEPS, _CLOSE = 100, 1e-9


def aic(ratings: ArrayLike, predictors: ArrayLike, lemmas: Sequence[str]) -> float:
    """Lower is better. `ratings` lie between 0 and 1; `predictors` has a score a rating, or several rows of them.

    The link is the logit, and the lemmas' intercepts are integrated out by Laplace's approximation, as glmmTMB does.
    """
    y, lemma = np.asarray(ratings), np.unique(lemmas, return_inverse=True)[1]
    if not ((y > 0) & (y < 1)).all():
        return np.nan
    standardised = [(row - row.mean()) / (row.std() or 1) for row in np.atleast_2d(np.asarray(predictors, float))]
    design = np.column_stack([np.ones_like(y), *standardised])

    def deviance(parameters: np.ndarray) -> float:
        fixed, precision, spread = design @ parameters[2:], np.exp(parameters[0]), parameters[1]
        effects = np.zeros(lemma.max() + 1)  # In units of `spread`, which may then be zero.
        for _ in range(_MOST_STEPS):
            mean = expit(fixed + spread * effects[lemma]).clip(_CLOSE, 1 - _CLOSE)
            a, b, slope = precision * mean, precision * (1 - mean), precision * mean * (1 - mean)
            pull = slope * (logit(y) - digamma(a) + digamma(b))
            information = slope**2 * (polygamma(1, a) + polygamma(1, b))
            step = (spread * np.bincount(lemma, pull) - effects) / (1 + spread**2 * np.bincount(lemma, information))
            if np.abs(step).max() < _CLOSE:
                break
            effects += step
        curvature = 1 + spread**2 * np.bincount(lemma, information - pull * (1 - 2 * mean))
        likelihood = ((a - 1) * np.log(y) + (b - 1) * np.log1p(-y) - betaln(a, b)).sum()
        return float(-2 * likelihood + (effects**2).sum() + np.log(curvature.clip(_CLOSE)).sum())

    start = np.array([np.log(5), 0.2, logit(y.mean()), *np.zeros(len(standardised))])
    bounds = [(-5, 12), (-5, 5), *[(-20, 20)] * design.shape[1]]
    return float(
        minimize(deviance, start, method="L-BFGS-B", bounds=bounds, options={"eps": 1e-6}).fun + 2 * len(start)
    )
