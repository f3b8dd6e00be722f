"""Puts the Spanish nonce verbs to the quick learners, on three lemma splits, without scoring their test items.

python results/nonce_stems.py
"""

import math
from collections import Counter
from itertools import product
from pathlib import Path

import pandas as pd

import lshape_hf
from lshape_hf.models.inflector import Inflector
from lshape_hf.paradigms.cells import gloss
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.scoring.wug import WugResult, stem_chosen, wug_test

LEARNERS, CONDITION, RUNS = ("rules", "gcm", "graded", "analogy"), "10L_90NL", ("1_1", "2_1", "3_1")
ANSWERS = 50


def l_probabilities(model: Inflector, result: WugResult) -> list[float]:
    """For each item, the L stem's share of the probability of either stem, with any of the cell's endings."""
    rows = list(result.responses.itertuples())
    items = [Item((Source(row.source1, row.tag1), Source(row.source2, row.tag2)), row.target_tag) for row in rows]
    shares = []
    for row, answers in zip(rows, model.predict(items, ANSWERS, ANSWERS), strict=True):
        mass = Counter()
        for form, log_probability in answers:
            stem = stem_chosen(form, row.l_response, row.other_response, row.target_tag, result.stem_of)
            mass[stem] += math.exp(log_probability)
        shares.append(mass["L"] / (mass["L"] + mass["other"] or math.nan))
    return shares


def measures(model: Inflector) -> dict[str, float]:
    result = wug_test(model)
    responses = result.responses.assign(
        answer=result.responses["stem"] == "L", probability=l_probabilities(model, result)
    )
    columns = responses["target_tag"].map(gloss).where(responses["test"] == "main", responses["test"])
    means = responses.groupby(columns)[["answer", "probability", "forced_choice"]].mean()
    return {f"{measure}_{column}": mean for (column, measure), mean in means.stack().items()}


if __name__ == "__main__":
    rows = [
        {"system": name, "condition": CONDITION, "run": run}
        | measures(lshape_hf.fit(name, condition=CONDITION, run=run))
        for name, run in product(LEARNERS, RUNS)
    ]
    pd.DataFrame(rows).to_csv(Path(__file__).with_suffix(".csv"), index=False, float_format="%.4f")
