"""What a learner is given to learn from."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any

from lshape_hf.errors import InputError
lazy from lshape_hf.models.inflector import Exposure, Inflector
lazy from lshape_hf.models.prediction import with_predictions
lazy from lshape_hf.paradigms.items import Item
lazy from lshape_hf.scoring.accuracy import accuracy

_TIMED_ITEMS = 2000


@dataclass(frozen=True)
class Training:
    items: list[Item]
    exposure: Exposure
    """The cells and symbols of the items."""
    options: Any
    """An instance of the learner's `Options`."""
    seed: int = 0
    dev: list[Item] = field(default_factory=list)
    checkpoints: Path = Path("checkpoints")
    """A place for `checkpoint-N` folders. They are there again if the run is resumed, and go when it ends."""
    show_progress: bool = False
    observe: Callable[[Inflector], dict[str, float]] = lambda inflector: {}
    """What the run wants measured at each evaluation, besides accuracy."""
    curve: dict[int, dict[str, float]] = field(default_factory=dict)
    """Step → what `evaluate` measured. A learner that resumes puts the earlier steps back."""

    def evaluate(self, inflector: Inflector, step: int) -> float:
        """The accuracy of greedy answers on dev. Each call adds a point to the report's learning curves."""
        if not self.dev:
            advice = f"give some, or set uses_dev = True in the class {inflector.kind} to have them held out of train"
            raise InputError(f"there are no dev items to evaluate on; {advice}")
        share = accuracy(with_predictions(inflector, self.dev, beams=1))
        self.curve[int(step)] = {"dev_accuracy": share} | self.observe(inflector)
        return share


def checkpoints_in(place: Path) -> dict[int, Path]:
    """By step. Whatever else the place holds is the user's."""
    found = (re.fullmatch(r"checkpoint-([0-9]+)", path.name) for path in place.glob("checkpoint-*/"))
    return {int(name[1]): place / name[0] for name in found if name}


def timed_fit(learner: type[Inflector], training: Training, test: Sequence[Item]) -> float:
    """`seconds_needed` for a learner that fits so quickly that a dry run may simply try."""
    started = perf_counter()
    inflector = learner.fit(training)
    fitted, sample = perf_counter(), test[:_TIMED_ITEMS]
    with_predictions(inflector, sample)
    return fitted - started + (perf_counter() - fitted) * len(test) / max(1, len(sample))
