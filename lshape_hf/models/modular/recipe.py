"""How the modular network learns. `docs/modular.md` describes each option."""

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
    passes: Annotated[int, Field(ge=1, le=10)] = 2
    affix_length: Annotated[int, Field(ge=1, le=50)] = 10
    discrete: bool = True
    replacing_places: bool = True
    start: Literal["data", "random"] = "data"
    tune_affixes: bool = False
    attempts: PositiveInt = 3
    steps: Steps = 300
    epochs: Annotated[int, Field(ge=0, le=MAX_STEPS)] = 0
    """If not 0, it replaces `steps`."""
    epoch_pairs: Annotated[int, Field(ge=0, le=10**6)] = 0
    """An epoch repeats a small training set as often as it fits into this many pairs."""
    batch_size: PositiveInt = 32
    optimizer: Literal["adam", "adagrad"] = "adam"
    learning_rate: Annotated[Factor, Field(gt=0)] = 0.1
    max_grad_norm: PositiveFloat = 1.0
    weight_decay: Factor = 0.0
    sparsity: Factor = 0.1
    prune: bool = True
    allomorphy: bool = False
    features: Annotated[dict[str, str], BeforeValidator(_read_if_named)] = Field(default_factory=dict)

    def network_options(self) -> dict[str, Any]:
        return self.model_dump(include={"discrete", "replacing_places"}) | {
            "num_constraints": self.constraints,
            "num_passes": self.passes,
            "max_affix_length": self.affix_length,
        }

    @classmethod
    def overridden(cls, options: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
        return {**options, **({"epochs": 0} if "steps" in overrides else {}), **overrides}
