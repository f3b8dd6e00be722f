"""The measures as modules of Hugging Face `evaluate`. The scripts in `metrics/` only call what is here."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lshape_hf.errors import InputError, unknown_name
from lshape_hf.paradigms.cells import parse_cell
from lshape_hf.paradigms.forms import clean_form
from lshape_hf.paradigms.items import Item
from lshape_hf.paradigms.patterns import parse_pattern
lazy from lshape_hf.scoring.summary import score_items

METRICS = {
    "stem_accuracy": ("stem_accuracy", "l_stem_accuracy", "nl_stem_accuracy"),
    "paradigm_shape": ("clusters", "shape_scores", "contrast", "l_stem_rate"),
}
"""Module → the scores that it returns where its inputs allow, the first always."""


def metric_path(name: str) -> str:
    """What to give `evaluate.load` for `stem_accuracy` or `paradigm_shape`. It needs no network."""
    if name not in METRICS:
        raise unknown_name("metric", name, METRICS)
    return str(Path(__file__).parent / "metrics" / name)


def _joined(form: str) -> str:
    # A tokenizer decodes with a space between segments.
    return clean_form("".join(form.split()))


def compute_metric(
    name: str,
    predictions: Sequence[str],
    references: Sequence[str],
    cells: Sequence[str] | None = None,
    lemmas: Sequence[str] | None = None,
    shapes: Sequence[str] | None = None,
    pattern: str = "L",
    as_published: bool | None = None,
    all_verbs: bool = False,
) -> dict[str, Any]:
    """Without `cells` the published rule for stems applies; without `shapes` all verbs are clustered."""
    for column, values in {"cells": cells, "lemmas": lemmas, "shapes": shapes}.items():
        if values is not None and (isinstance(values, str) or len(values) != len(predictions)):
            raise InputError(f"{column} must be a list with one entry for each of {len(predictions)} predictions")
    followed = parse_pattern(pattern)
    unlabelled = followed.label(True) if name == "paradigm_shape" else ""
    items = [
        Item(
            sources=(),
            target_cell="" if cells is None else parse_cell(cells[index]),
            targets=(_joined(reference),),
            lemma="" if lemmas is None else lemmas[index],
            shape=unlabelled if shapes is None else shapes[index].strip().upper(),
            prediction=_joined(prediction),
            extra={"pattern": pattern},
        )
        for index, (prediction, reference) in enumerate(zip(predictions, references, strict=True))
    ]
    as_published = cells is None if as_published is None else as_published
    scores = score_items(items, as_published, followed, all_verbs or shapes is None)
    if "stem_accuracy" not in scores:
        raise InputError(f"the stems are unknown: {scores['why_no_stems']}; give cells and lemmas for whole paradigms")
    if METRICS[name][0] not in scores:
        raise InputError(f"{name} needs cells inside and outside the pattern, for verbs that follow it")
    # Labels decide which verbs the contrast covers, as well as the clusters.
    signature = f"metric:{name}|shapes:{'none' if shapes is None else 'given'}|{scores['signature']}"
    return {key: scores[key] for key in METRICS[name] if key in scores} | {"signature": signature}
