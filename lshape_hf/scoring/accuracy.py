"""Whole-form accuracy. Any of an item's valid answers counts as right."""

from collections.abc import Sequence

from lshape_hf.errors import InputError
from lshape_hf.paradigms.forms import ignoring_stress
from lshape_hf.paradigms.items import Item


def is_right(prediction: str, targets: Sequence[str], ignore_stress: bool = False) -> bool:
    return prediction in targets or (ignore_stress and ignoring_stress(prediction) in map(ignoring_stress, targets))


def predictions_of(items: Sequence[Item]) -> list[str]:
    """The items' predictions, once it is certain that all can be scored. An empty one is merely wrong."""
    if not items:
        raise InputError("there are no items to score")
    for item in items:
        if not item.targets or item.prediction is None:
            raise InputError(f"the item has no {'prediction' if item.targets else 'target'}", item.where)
    return [item.prediction or "" for item in items]


def accuracy(items: Sequence[Item], ignore_stress: bool = False) -> float:
    answers = zip(predictions_of(items), items, strict=True)
    return sum(is_right(prediction, item.targets, ignore_stress) for prediction, item in answers) / len(items)
