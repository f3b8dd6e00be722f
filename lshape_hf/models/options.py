"""A learner's typed options, and the named sets of them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import ConfigDict, Field

from lshape_hf.settings import Settings

MAX_STEPS = 10**9
Steps = Annotated[int, Field(ge=1, le=MAX_STEPS)]
Factor = Annotated[float, Field(ge=0, le=1e30)]
"""Optimisers multiply by it in single precision."""


class Options(Settings):
    """Subclass it with a typed field, a default and a docstring for each option. Together they are a run's recipe.

    A new option's default must be what the learner did before, since a stored run that lacks it is read so.
    """

    model_config = ConfigDict(use_attribute_docstrings=True)
    presets: ClassVar[Path | None] = None
    """A folder with a YAML file for each preset."""

    @classmethod
    def preset_names(cls) -> list[str]:
        return sorted(path.stem for path in cls.presets.glob("*.yaml")) if cls.presets else []

    @classmethod
    def overridden(cls, options: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
        return {**options, **overrides}


class Variant(NamedTuple):
    """A name for `--variant` stands for a class with some of its options set."""

    description: str
    options: Mapping[str, Any] = frozendict()
