"""The headline measures, each a ratio of sums over verbs, so that verbs can be resampled."""

import pandas as pd

from lshape_hf.scoring.shape import contrast_by_verb
from lshape_hf.scoring.tally import Tally, by_group


def measures_by_verb(tally: Tally) -> dict[str, pd.DataFrame]:
    """Measure → a `total` and a `weight` for each verb. A measure that the items do not allow is absent."""
    columns = {"accuracy": "right", "accuracy_ignoring_stress": "right_ignoring_stress"}
    if tally.has_stems:
        columns["stem_accuracy"] = "stem_right"
    sums = {
        prefix: counts.groupby("verb")[["items", *columns.values()]].sum()
        for prefix, counts in by_group(tally.counts).items()
    }
    measures = {
        prefix + name: pd.DataFrame({"total": verbs[column], "weight": verbs["items"]})
        for name, column in columns.items()
        for prefix, verbs in sums.items()
    }
    measures["contrast"] = pd.DataFrame({"total": contrast_by_verb(tally.counts, tally.pattern), "weight": 1})
    return {name: verbs for name, verbs in measures.items() if len(verbs)}


def overall(verbs: pd.DataFrame) -> float:
    return float(verbs["total"].sum() / verbs["weight"].sum())
