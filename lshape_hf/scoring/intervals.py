"""Intervals and paired tests for a mean over few runs on few verbs. `docs/measures.md` has the method and its level.

The variance has a part from the runs and a part from the verbs that runs share. Each takes the t quantile of its own
degrees of freedom (Banerjee 1961). Pooled degrees of freedom (Satterthwaite) trust two runs that agree by chance.

The array functions take any leading axes, so that a simulation can do many studies at once.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaincinv, stdtrit

ALPHA = 0.05
LEAST_P = 1e-12
_NOISE = 1e-12
_BISECTIONS = 30

Runs = Mapping[str, pd.DataFrame]
"""Run → two columns, `total` and `weight`, with a row a verb. A run's score is the ratio of their sums."""
type Scale = tuple[float, float]
"""The least and the greatest score that a verb can have."""


class Estimate(NamedTuple):
    """A mean over runs with its 95% interval, whose bounds are not a number with a single verb."""

    mean: float
    low: float
    high: float
    runs: int
    verbs: int


class Difference(NamedTuple):
    estimate: Estimate
    p: float


class Scores(NamedTuple):
    """`by_run` has a score a run. The others are runs × verbs: a verb's part of it, pull on it and share of weight."""

    by_run: np.ndarray
    parts: np.ndarray
    pulls: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, totals: np.ndarray, weights: np.ndarray) -> Scores:
        sums = weights.sum(-1, keepdims=True)
        by_run, shares = totals.sum(-1, keepdims=True) / sums, weights / sums
        # A verb draws the score towards itself, which would hide part of its pull (Bell and McCaffrey 2002).
        pulls = (totals / sums - by_run * shares) / np.sqrt(np.maximum(1 - shares, _NOISE))
        return cls(by_run[..., 0], totals / sums, pulls, shares)

    def less(self, other: Scores) -> Scores:
        return Scores(
            self.by_run - other.by_run,
            self.parts - other.parts,
            self.pulls - other.pulls,
            (self.shares + other.shares) / 2,
        )


class Spread:
    """How far the mean of the runs' scores may be from that of all runs on all verbs."""

    def __init__(self, scores: Scores, names: Sequence[str]) -> None:
        units = _independent_units(names) / len(names)
        self.units = len(units)
        self.mean = scores.by_run.mean(-1)
        self.verbs = 1 / (scores.shares.mean(-2) ** 2).sum(-1)  # Fewer than their number if their weights differ.
        self.nonzero_verbs = (abs(scores.parts.sum(-2)) > _NOISE).sum(-1)
        pulls = units @ scores.pulls
        self.of_verbs = (pulls.sum(-2) ** 2).sum(-1)
        self.of_runs = self.of_both = np.zeros_like(self.mean)
        if self.units > 1:
            deviations = (scores.by_run - self.mean[..., None]) @ units.T
            self.of_runs = (deviations**2 / (1 - units.sum(-1))).sum(-1)
            # Verbs that runs do not share show in the spread of the runs too, and must not count twice.
            shared = np.maximum(self.of_verbs - (pulls**2).sum((-2, -1)), 0) * self.units / (self.units - 1)
            self.of_both = self.of_verbs - shared

    def _squared_reaches(self, alpha: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """That of the verbs, and what the runs add to it."""
        for_verbs = stdtrit(np.maximum(self.verbs - 1, 1), alpha / 2) ** 2
        for_runs = stdtrit(max(self.units - 1, 1), alpha / 2) ** 2
        return for_verbs * self.of_verbs, np.maximum(for_runs * self.of_runs - for_verbs * self.of_both, 0)

    def _reach_towards(self, end: float, other_end: float) -> np.ndarray:
        """The verbs' reach if one more verb stood at the end of the scale, as a rare irregular verb may.

        This is Gaffke's (2005) bound, by the beta distribution of its mean and variance. For verbs that are wholly
        right or wholly wrong it is Clopper and Pearson's.
        """
        span, count = other_end - end, self.verbs
        place = np.clip((self.mean - end) / span, _NOISE, 1)
        mean = place * count / (count + 1)
        squares = self.of_verbs / span**2 * count * (count - 1) + place * mean
        size = np.maximum(mean * (1 - mean) * (count + 1) * (count + 2) / squares - 1, 1)
        return (place - betaincinv(mean * size, (1 - mean) * size, ALPHA / 2)) * abs(span)

    def interval(self, scale: Scale) -> tuple[np.ndarray, np.ndarray]:
        least, most = scale
        of_runs = self._squared_reaches(ALPHA)[1]
        down, up = (np.sqrt(self._reach_towards(*ends) ** 2 + of_runs) for ends in (scale, (most, least)))
        return np.maximum(self.mean - down, least), np.minimum(self.mean + up, most)

    def _excludes_zero(self, alpha: float | np.ndarray) -> np.ndarray:
        # A few verbs agree by chance more often than their variance shows: the sign test sets a floor.
        by_signs = 2 * 0.5**self.nonzero_verbs < alpha
        return by_signs & (sum(self._squared_reaches(alpha)) + _NOISE**2 < self.mean**2)

    def p(self) -> np.ndarray:
        """The least level at which the mean differs from zero."""
        low, high = np.full_like(self.mean, np.log(LEAST_P)), np.zeros_like(self.mean)
        for _ in range(_BISECTIONS):
            excludes_zero = self._excludes_zero(np.exp(middle := (low + high) / 2))
            low, high = np.where(excludes_zero, low, middle), np.where(excludes_zero, middle, high)
        return np.exp(high)

    def difference_interval(self, scale: Scale) -> tuple[np.ndarray, np.ndarray]:
        """Excludes zero just when p is under `ALPHA`. On that side the unseen verb is one with no difference."""
        span, differs = scale[1] - scale[0], self._excludes_zero(ALPHA)
        reach = np.sqrt(sum(self._squared_reaches(ALPHA)))
        low, high = self.interval((-span, span))
        low, high = np.minimum(low, self.mean - reach), np.maximum(high, self.mean + reach)
        inner = np.minimum(abs(self.mean) - reach, abs(self.mean) * (ALPHA / 2) ** (1 / self.verbs))
        return (
            np.where(differs & (self.mean > 0), inner, np.clip(low, -span, 0)),
            np.where(differs & (self.mean < 0), -inner, np.clip(high, 0, span)),
        )


def _independent_units(names: Sequence[str]) -> np.ndarray:
    """Units × runs. Runs `2_1` and `2_3` share lemma split 2, and so its training verbs: together they are one unit."""
    splits = np.array([name.partition("_")[0] for name in names])
    units = np.unique(splits)[:, None] == splits
    return units if len(units) > 1 else np.eye(len(names))


def _scores(systems: Sequence[Runs], names: Sequence[str]) -> list[Scores]:
    verbs = pd.Index(sorted({verb for name in names for verb in systems[0][name].index}))
    tables = (np.stack([runs[name].reindex(verbs, fill_value=0) for name in names]) for runs in systems)
    return [Scores.of(table[..., 0], table[..., 1]) for table in tables]


def _estimate(scores: Scores, low: np.ndarray, high: np.ndarray) -> Estimate:
    runs, verbs = scores.pulls.shape
    bounds = (float(low), float(high)) if verbs > 1 else (np.nan, np.nan)
    return Estimate(float(scores.by_run.mean()), *bounds, runs, verbs)


def estimate(runs: Runs, scale: Scale = (0, 1)) -> Estimate:
    names = sorted(runs)
    (scores,) = _scores([runs], names)
    return _estimate(scores, *Spread(scores, names).interval(scale))


def paired_difference(first: Runs, second: Runs, scale: Scale = (0, 1)) -> Difference | None:
    """First less second, with a two-sided p, on the runs in which both met the same verbs; None if none."""
    names = [name for name in first if name in second and set(first[name].index) == set(second[name].index)]
    if not names:
        return None
    scores = Scores.less(*_scores([first, second], names))
    spread = Spread(scores, names)
    return Difference(_estimate(scores, *spread.difference_interval(scale)), float(spread.p()))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) adjustment for making all of these comparisons."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)].tolist()
