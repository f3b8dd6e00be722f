"""How the modular network learns. `docs/modular.md` describes each option."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from lshape_hf.errors import unknown_name
from lshape_hf.models.transformer.recipe import MAX_STEPS, Factor, Steps
from lshape_hf.settings import Settings

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {
        "constraints": 20,
        "discrete": False,
        "replacing_places": False,
        "start": "random",
        "tune_affixes": True,
        "attempts": 1,
        "epochs": 15,
        "batch_size": 18,
        "optimizer": "adagrad",
        "learning_rate": 0.5,
        "max_grad_norm": 0.5,
        "weight_decay": 1e-4,
        "sparsity": 0,
        "prune": False,
    },
}


class ModularRecipe(Settings):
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
    batch_size: PositiveInt = 32
    optimizer: Literal["adam", "adagrad"] = "adam"
    learning_rate: Annotated[Factor, Field(gt=0)] = 0.1
    max_grad_norm: PositiveFloat = 1.0
    weight_decay: Factor = 0.0
    sparsity: Factor = 0.1
    prune: bool = True
    allomorphy: bool = False
    features: dict[str, str] = Field(default_factory=dict)

    def network_options(self) -> dict[str, Any]:
        return self.model_dump(include={"discrete", "replacing_places"}) | {
            "num_constraints": self.constraints,
            "num_passes": self.passes,
            "max_affix_length": self.affix_length,
        }


def resolve_modular_recipe(preset: str, options: Mapping[str, Any]) -> ModularRecipe:
    if preset not in PRESETS:
        raise unknown_name("preset", preset, PRESETS)
    by_steps = {"epochs": 0} if "steps" in options else {}
    return ModularRecipe.parse(PRESETS[preset] | by_steps | dict(options))
