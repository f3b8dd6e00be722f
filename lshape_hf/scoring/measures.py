"""The headline measures, each a ratio of sums over verbs, which are the units of its interval."""

import pandas as pd

from lshape_hf.scoring.shape import contrast_by_verb
from lshape_hf.scoring.tally import Tally, by_group


def measures_by_verb(tally: Tally) -> dict[str, pd.DataFrame]:
    """Measure → a `total` and a `weight` for each verb. A measure that the items do not allow is absent."""
    ratios = {"accuracy": ["right", "items"], "accuracy_ignoring_stress": ["right_ignoring_stress", "items"]}
    if tally.has_stems:
        ratios["stem_accuracy"] = ["stem_right", "items"]
    ratios["token_accuracy"] = ["tokens_right", "tokens"]
    sums = {prefix: counts.groupby("verb").sum(numeric_only=True) for prefix, counts in by_group(tally.counts).items()}
    measures = {
        prefix + name: pd.DataFrame({"total": verbs[total], "weight": verbs[weight]})
        for name, (total, weight) in ratios.items()
        for prefix, verbs in sums.items()
    }
    measures["contrast"] = pd.DataFrame({"total": contrast_by_verb(tally.counts, tally.pattern), "weight": 1})
    return {name: verbs for name, verbs in measures.items() if verbs["weight"].any()}


def scale_of(measure: str) -> tuple[float, float]:
    return (-1, 1) if measure == "contrast" else (0, 1)


def overall(verbs: pd.DataFrame) -> float:
    return float(verbs["total"].sum() / verbs["weight"].sum())
