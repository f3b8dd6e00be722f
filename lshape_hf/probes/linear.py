"""Cross-validated logistic probes, with a control task (Hewitt and Liang 2019). They know only arrays."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

FOLDS = 5
# Fixed beforehand, and strong, since there are few verbs and many dimensions.
_PENALTY = 10.0


class Fold(NamedTuple):
    labels: np.ndarray
    held_out: np.ndarray
    """Both have a truth value for each item."""


def fit_probe(states: np.ndarray, labels: np.ndarray) -> Pipeline:
    classifier = LogisticRegression(alpha=_PENALTY, class_weight="balanced", solver="newton-cholesky")
    return make_pipeline(StandardScaler(), classifier).fit(states.astype(float), labels)


def shuffled(labels: np.ndarray, units: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Deal the labels out again among the units (verbs or cells); a unit's items still agree."""
    _, first, numbers = np.unique(units, return_index=True, return_inverse=True)
    return rng.permutation(labels[first])[numbers]


def verb_folds(labels: np.ndarray, verbs: np.ndarray, seed: int) -> list[Fold]:
    """Folds of whole verbs, with both labels on both sides; none if the verbs are too few for that."""
    names, first, numbers = np.unique(verbs, return_index=True, return_inverse=True)
    of_verb = labels[first]
    is_of_verbs = np.array_equal(of_verb[numbers], labels)
    count = min(FOLDS, np.bincount(of_verb, minlength=2).min() if is_of_verbs else len(names))
    if count < 2:
        return []
    splitter = (StratifiedKFold if is_of_verbs else KFold)(count, shuffle=True, random_state=seed)
    masks = (np.isin(numbers, held_out) for _, held_out in splitter.split(names, of_verb))
    return [Fold(labels, mask) for mask in masks if len({*labels[mask]}) == len({*labels[~mask]}) == 2]


def control_folds(labels: np.ndarray, verbs: np.ndarray, units: np.ndarray, seed: int) -> list[Fold]:
    """Each fold has a shuffle of its own, so that no lucky one decides the control."""
    rng = np.random.default_rng(seed)
    splits = (verb_folds(shuffled(labels, units, rng), verbs, seed) for _ in range(FOLDS))
    return [folds[number] for number, folds in enumerate(splits) if number < len(folds)]


def balanced_accuracy(states: np.ndarray, folds: list[Fold]) -> dict[str, Any]:
    """The mean, standard deviation and values over the folds. Chance is 0.5."""
    scores = []
    for labels, held_out in folds:
        said, truth = fit_probe(states[~held_out], labels[~held_out]).predict(states[held_out]), labels[held_out]
        scores.append(float(said[truth].mean() + 1 - said[~truth].mean()) / 2)
    return {"mean": float(np.mean(scores)), "sd": float(np.std(scores, ddof=1)), "folds": scores}
