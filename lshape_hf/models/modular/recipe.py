"""How the modular network learns."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt

from lshape_hf.models.options import MAX_STEPS, Factor, Options, Steps
lazy from lshape_hf.paradigms.phones import read_overrides


def _read_if_named(features: Any) -> Any:
    """The table takes its file's place, so that the recipe changes when the file does."""
    return read_overrides(features) if isinstance(features, str) else features


class ModularRecipe(Options):
    presets = Path(__file__).with_name("presets")

    constraints: Annotated[int, Field(ge=1, le=1000)] = 24
    """How many phonological constraints the network can learn."""
    passes: Annotated[int, Field(ge=1, le=10)] = 2
    """How many times the constraints are applied to a word."""
    affix_length: Annotated[int, Field(ge=1, le=50)] = 10
    """The most segments in an affix."""
    discrete: bool = True
    """Whether each pass is read out as symbols. Otherwise a segment may be a blend of several."""
    replacing_places: bool = True
    """Whether an affix may replace the first or last vowel, or up to two first or three last segments."""
    start: Literal["data", "random"] = "data"
    """Whether the affixes and constraints start from the edits in the `data`, or at `random`."""
    tune_affixes: bool = False
    """Whether training moves the affixes too. It can turn them into blends that act as hidden diacritics."""
    attempts: PositiveInt = 3
    """The most times that training starts afresh. It stops once 99.9% of the training pairs are right."""
    steps: Steps = 300
    """How many times the weights are updated in each attempt."""
    epochs: Annotated[int, Field(ge=0, le=MAX_STEPS)] = 0
    """How many times each attempt goes through the training pairs. If not 0, it replaces `steps`."""
    epoch_pairs: Annotated[int, Field(ge=0, le=10**6)] = 0
    """An epoch repeats a small training set as often as it fits into this many pairs."""
    batch_size: PositiveInt = 32
    """The training pairs in each step."""
    optimizer: Literal["adam", "adagrad"] = "adam"
    """The rule for updating weights. With `adam` the learning rate falls to 0; with `adagrad` it stays."""
    learning_rate: Annotated[Factor, Field(gt=0)] = 0.1
    """The size of the first updates."""
    max_grad_norm: PositiveFloat = 1.0
    """A gradient that is longer than this is scaled down to it."""
    weight_decay: Factor = 0.0
    """How strongly each step shrinks the weights towards 0."""
    sparsity: Factor = 0.1
    """The cost of each feature that a constraint demands, major classes least. It is divided by √pairs."""
    prune: bool = True
    """Whether constraints that are worth less than 0.1% of the training pairs are silenced."""
    allomorphy: bool = False
    """Whether the words that the network gets wrong in training are listed as allomorphs and exceptions."""
    features: Annotated[dict[str, str], BeforeValidator(_read_if_named)] = Field(default_factory=dict)
    """A table that adds symbols or changes their features, with the columns `symbol` and `features`."""

    def network_options(self) -> dict[str, Any]:
        return self.model_dump(include={"discrete", "replacing_places"}) | {
            "num_constraints": self.constraints,
            "num_passes": self.passes,
            "max_affix_length": self.affix_length,
        }

    @classmethod
    def overridden(cls, options: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
        return {**options, **({"epochs": 0} if "steps" in overrides else {}), **overrides}
