"""Has a system acquired the pattern? The published clustering, and the more direct L-stem contrast."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
lazy from sklearn.cluster import KMeans

from lshape_hf.paradigms.cells import paradigm_order
from lshape_hf.paradigms.patterns import Pattern


def _by_cell(values: pd.Series) -> dict[str, float]:
    return {cell: float(values[cell]) for cell in paradigm_order(set(values.index))}


def stem_accuracy_by_cell(counts: pd.DataFrame) -> dict[str, float]:
    totals = counts.groupby("cell")[["stem_right", "items"]].sum()
    return _by_cell(totals["stem_right"] / totals["items"])


def shape_scores(counts: pd.DataFrame, pattern: Pattern, all_verbs: bool = False) -> dict[str, float]:
    """Stem accuracy in the pattern's cells and its complement in the rest of its domain, by default on the L verbs."""
    accuracies = stem_accuracy_by_cell(counts if all_verbs else counts[counts["group"] == "l"])
    return {
        cell: value if cell in pattern.cells else 1 - value
        for cell, value in accuracies.items()
        if pattern.covers(cell)
    }


def cluster_cells(scores: Mapping[str, float], pattern: Pattern) -> dict[str, str]:
    """Cell → `L` or `NL`, by k-means on the table of absolute differences (Kakolu Ramarao et al. 2026).

    The cluster with the higher scores is called `L`. Equal scores are one cluster, `L` if above a half.
    There are no clusters unless there are cells on both sides of the pattern.
    """
    if {cell in pattern.cells for cell in scores} != {True, False}:
        return {}
    values = np.array(list(scores.values()))
    if np.allclose(values, values[0]):
        return dict.fromkeys(scores, pattern.label(bool(values[0] > 0.5)))
    labels = KMeans(n_clusters=2, n_init=20, random_state=42).fit_predict(abs(values[:, None] - values))
    higher = labels[values.argmax()]
    return {cell: pattern.label(label == higher) for cell, label in zip(scores, labels, strict=True)}


def _l_stem_shares(counts: pd.DataFrame) -> pd.DataFrame:
    totals = counts[counts["alternates"]].groupby(["verb", "cell"])[["l_stem", "items"]].sum()
    return (totals["l_stem"] / totals["items"]).unstack("cell")


def l_stem_rate(counts: pd.DataFrame) -> dict[str, float]:
    """Cell → how often the prediction has one of the verb's L stems, as a mean over alternating verbs."""
    return _by_cell(_l_stem_shares(counts).mean())


def contrast_by_verb(counts: pd.DataFrame, pattern: Pattern) -> pd.Series:
    """A verb's L-stem rate inside the pattern less that outside.

    Subtracting within verbs keeps a one-stem system at exactly 0 when verbs lack items in some cells.
    """
    shares = _l_stem_shares(counts)
    shares = shares.loc[:, [pattern.covers(cell) for cell in shares.columns]]
    inside = shares.columns.isin(pattern.cells)
    return (shares.loc[:, inside].mean(axis=1) - shares.loc[:, ~inside].mean(axis=1)).dropna()
