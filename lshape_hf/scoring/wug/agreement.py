"""How well scores agree with speakers: correlations, with intervals and paired tests over lemmas.

A lemma's candidates are not independent, so the jackknife leaves out a lemma at a time. It works on Fisher's z.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit
from scipy.stats import rankdata

from lshape_hf.paradigms.experiments.experiment import Experiment
from lshape_hf.scoring.intervals import ALPHA

type Method = Literal["pearson", "spearman"]
METHODS: tuple[Method, ...] = ("pearson", "spearman")
LEAST_CANDIDATES, LEAST_LEMMAS = 3, 5
_MOST_BLOCKS = 200
_SPLITS = 200
_NOISE = 1e-9
_ALMOST_ONE = 1 - 1e-12


class Agreement(NamedTuple):
    """A correlation or a difference of two, and its 95% interval. What is undefined is not a number."""

    value: float
    low: float
    high: float


def _varies(values: np.ndarray) -> bool:
    return bool(np.ptp(values) > _NOISE * np.abs(values).max())


def correlation(scores: ArrayLike, human: ArrayLike, method: Method = "pearson") -> float:
    """Not a number if either side does not vary."""
    sides = [np.asarray(side, dtype=float) for side in (scores, human)]
    if len(sides[0]) < LEAST_CANDIDATES or not all(map(_varies, sides)):
        return np.nan
    # Scaled, as the squares of very small probabilities underflow.
    return float(np.corrcoef([rankdata(side) if method == "spearman" else side / np.ptp(side) for side in sides])[0, 1])


class Jackknife(NamedTuple):
    """Correlations: of each run on all the lemmas, and the runs' mean without each block of lemmas."""

    by_run: np.ndarray
    left_out: np.ndarray

    @classmethod
    def of(cls, runs: ArrayLike, human: ArrayLike, lemmas: Sequence[str], method: Method = "pearson") -> Jackknife:
        """`runs` holds a score a candidate, for one run or for several."""
        scores, values = np.atleast_2d(runs), np.asarray(human)
        blocks = np.unique(lemmas, return_inverse=True)[1] % _MOST_BLOCKS

        def of_runs(kept: np.ndarray) -> np.ndarray:
            return np.array([correlation(run[kept], values[kept], method) for run in scores])

        # Where all the variation lay in one lemma, no agreement is left without it.
        left_out = [np.nan_to_num(of_runs(blocks != block)).mean() for block in range(blocks.max() + 1)]
        return cls(of_runs(blocks >= 0), np.array(left_out))

    def _variance_of_runs(self) -> tuple[float, int]:
        runs = len(self.by_run)
        return (float(self.by_run.var(ddof=1)) / runs, runs - 1) if runs > 1 else (0.0, 1)

    def agreement(self) -> Agreement:
        value = float(self.by_run.mean())
        if len(self.left_out) < LEAST_LEMMAS:
            return Agreement(value, np.nan, np.nan)
        z, left_out = (np.arctanh(np.clip(r, -_ALMOST_ONE, _ALMOST_ONE)) for r in (value, self.left_out))
        of_runs, runs_freedom = self._variance_of_runs()
        error, freedom = _pooled([_variance_of_lemmas(left_out), (of_runs * np.cosh(z) ** 4, runs_freedom)])
        reach = -stdtrit(freedom, ALPHA / 2) * error
        return Agreement(value, float(np.tanh(z - reach)), float(np.tanh(z + reach)))

    def less(self, other: Jackknife) -> tuple[Agreement, float]:
        """The difference between two learners on the same candidates, and its two-sided p."""
        value = float(self.by_run.mean() - other.by_run.mean())
        if len(self.left_out) < LEAST_LEMMAS or np.isnan(value):
            return Agreement(value, np.nan, np.nan), np.nan
        of_lemmas = _variance_of_lemmas(self.left_out - other.left_out)
        error, freedom = _pooled([of_lemmas, self._variance_of_runs(), other._variance_of_runs()])
        reach = float(-stdtrit(freedom, ALPHA / 2) * error)
        return Agreement(value, value - reach, value + reach), float(2 * stdtr(freedom, -abs(value) / error))


def _variance_of_lemmas(left_out: np.ndarray) -> tuple[float, int]:
    return float(left_out.var() * (len(left_out) - 1)), len(left_out) - 1


def _pooled(parts: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """The standard error from independent variances, and its degrees of freedom (Satterthwaite 1946)."""
    variances, freedoms = np.array(parts).T
    variances[0] += _NOISE**2
    return float(np.sqrt(variances.sum())), float(variances.sum() ** 2 / (variances**2 / freedoms).sum())


def group_means(human: ArrayLike, groups: Sequence[str]) -> np.ndarray:
    """The floor: scores that know each group's mean and nothing of the word. For two groups this is a flag."""
    return pd.Series(human).groupby(list(groups)).transform("mean").to_numpy()


def reliability(experiment: Experiment, group: str | None = None) -> float:
    """How well the item means would agree with those of as many other speakers. Its root is the ceiling of r.

    It is the correlation between two random halves of the speakers, stepped up to the whole (Spearman-Brown).
    """
    responses = [r for r in experiment.responses if group in (None, experiment.rows[r.row].group)]
    if not responses:
        return np.nan
    participants, rows, values = map(np.array, zip(*responses, strict=True))
    speakers = np.unique(participants, return_inverse=True)[1]
    size, count, random = rows.max() + 1, speakers.max() + 1, np.random.default_rng(0)

    def of_halves() -> float:
        places = rows + size * (random.permutation(count) % 2)[speakers]
        sums, counts = (np.bincount(places, weights, 2 * size).reshape(2, size) for weights in (values, None))
        in_both = counts.all(axis=0)
        return correlation(*(sums[:, in_both] / counts[:, in_both]))

    half = pd.Series([of_halves() for _ in range(_SPLITS)]).mean()
    return float(2 * half / (1 + half)) if half > 0 else 0.0 if half <= 0 else np.nan


def share_distance(model: ArrayLike, human: ArrayLike, items: ArrayLike) -> float:
    """The part of an item's answers that would have to change to give the speakers' shares, averaged over items.

    This is the total variation distance. What the candidates leave over counts as one more answer.
    """
    gaps = np.asarray(model) - np.asarray(human)
    places = np.asarray(items)
    return float((np.bincount(places, np.abs(gaps)) + np.abs(np.bincount(places, gaps))).mean() / 2)
