"""What a learner says of itself: why it gave an answer, and on its card."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from lshape_hf.paradigms.items import Item


class Precedent(Protocol):
    """A named tuple for a training word or a rule behind an answer. Its fields are the keys of `explain --json`."""

    def line(self, answer: str) -> str: ...

    def _asdict(self) -> dict[str, Any]: ...


class Explanation(NamedTuple):
    form: str
    probability: float
    precedents: Sequence[Precedent]
    """The weightiest first."""


class CardFacts(NamedTuple):
    preset: str | None
    recipe: Mapping[str, Any]
    """The options that were set, as far as they may be published."""
    address: str
    """The arguments of `from_pretrained`, as Python."""
    example: Item | None
    """An item that is in no training data, with the model's prediction."""


class CardText(NamedTuple):
    """Markdown that goes into the card as it is, so it must hold users' text only in code blocks, through `repr`."""

    citations: Sequence[str] = ()
    limits: Sequence[str] = ()
    usage: str = ""
    """How to use the model without this package."""
    stored: str = "No training or test item is stored here."
    """Shown unless the model `stores_training_forms`."""
    library: str = "lshape-hf"
