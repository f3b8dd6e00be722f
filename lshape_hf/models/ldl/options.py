"""The options of linear discriminative learning."""

from typing import Annotated, Literal

from pydantic import Field

from lshape_hf.models.options import Factor, Options

FORMER_OPTIONS = frozendict(shift="constant", paths=24, min_support=0.05, analysis_weight=30.0)
"""Those of a checkpoint that was stored before `shift` was an option."""


class LdlOptions(Options):
    """The defaults were chosen on dev verbs."""

    dimensions: Annotated[int, Field(ge=1, le=10_000)] = 256
    """Of a lexeme's random meaning."""
    shift: Literal["mapped", "constant"] = "mapped"
    """Whether the step from one cell to another is a linear map of the source, or the same for every verb."""
    paths: Annotated[int, Field(ge=1, le=1000)] = 12
    """The width of the search for words."""
    ridge: Annotated[Factor, Field(gt=0)] = 1.0
    """How strongly comprehension and the shifts are drawn towards zero."""
    min_support: Factor = 0.3
    """A trigram with no more support than this starts no path."""
    feature_length: Annotated[Factor, Field(gt=0)] = 0.35
    """Of a feature's or cell's vector, where a lexeme's is 1."""
    cue_cost: Factor = 0.6
    """The support above which an n-gram adds to a word's score."""
    analysis_weight: Factor = 3.0
    """What it counts that a word is understood as it was meant."""
