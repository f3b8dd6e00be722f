"""Stem accuracy as a module of Hugging Face `evaluate`."""

from typing import Any

import datasets
import evaluate

from lshape_hf.scoring import metric_modules

_INPUTS = """
Args:
    predictions, references: forms, with or without spaces between their segments.
    cells: each form's cell. Without them the published rule strips any Spanish ending from any form.
    lemmas: each form's verb, from which the affixes of another language are learned.
    shapes: each verb's label, such as `L` or `NL`, for the two groups' own scores.
    pattern: `L` (default), `U`, `N`, or cells joined by `+`.
    as_published: use the published rule even with cells.
Returns:
    stem_accuracy, signature and, with shapes, l_stem_accuracy and nl_stem_accuracy.
"""


class StemAccuracy(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="The share of predicted forms with the right stem, whatever their ending and stress.",
            citation="After Kakolu Ramarao, Tang and Baer-Henney (CMCL 2026).",
            inputs_description=_INPUTS,
            features=datasets.Features(dict.fromkeys(("predictions", "references"), datasets.Value("string"))),
        )

    def _compute(self, **inputs: Any) -> dict[str, Any]:
        return metric_modules.compute_metric("stem_accuracy", **inputs)
