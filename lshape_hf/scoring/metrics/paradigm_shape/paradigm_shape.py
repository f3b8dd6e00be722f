"""Paradigm shape and the L-stem contrast as a module of Hugging Face `evaluate`."""

from typing import Any

import datasets
import evaluate

from lshape_hf.scoring import metric_modules

_INPUTS = """
Args:
    predictions, references: forms, with or without spaces between their segments.
    cells: each form's cell.
    lemmas: each form's verb, for the contrast and to learn the affixes of another language.
    shapes: each verb's label, such as `L` or `NL`. Without them every verb is taken to follow the pattern.
    pattern: `L` (default), `U`, `N`, or cells joined by `+`.
    as_published: strip any Spanish ending from any form.
    all_verbs: cluster on all verbs, not only those that follow the pattern.
Returns:
    clusters, shape_scores, signature and, with lemmas, contrast and l_stem_rate.
"""


class ParadigmShape(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        columns = ("predictions", "references", "cells")
        return evaluate.MetricInfo(
            description="Which cells of a paradigm a system treats alike, and whether they form the pattern.",
            citation="After Kakolu Ramarao, Tang and Baer-Henney (CMCL 2026).",
            inputs_description=_INPUTS,
            features=datasets.Features(dict.fromkeys(columns, datasets.Value("string"))),
        )

    def _compute(self, **inputs: Any) -> dict[str, Any]:
        return metric_modules.compute_metric("paradigm_shape", **inputs)
