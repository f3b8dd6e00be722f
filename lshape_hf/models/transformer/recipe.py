"""A recipe is everything that decides how a model learns, apart from its data and seed."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from lshape_hf.errors import InputError
from lshape_hf.models.options import MAX_STEPS, Factor, Options, Steps, Variant
from lshape_hf.tables.reader import read_table

Rate = Annotated[float, Field(ge=0, lt=1)]
MAX_POOL = 10**6
Size = Annotated[int, Field(ge=1, le=10**9)]
Frequency = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_FREQUENCY: TypeAdapter[float] = TypeAdapter(Frequency)


def _variant(reading: str, tags: str, position: str, **options: Any) -> Variant:
    description = f"A character-level Transformer that {reading}."
    return Variant(description, {"tag_representation": tags, "tag_position": position, **options})


VARIANTS = {
    "vanilla": _variant("reads each tag as one token, placed in sequence like a segment", "token", "sequential"),
    "character-separated": _variant("reads each feature of a tag as a token of its own", "separated", "sequential"),
    "feature-invariant": _variant("reads each tag as one token at a fixed position", "token", "fixed"),
    "feature-onehot": _variant("reads each tag as a bit for each feature, at a fixed position", "onehot", "fixed"),
    "feature-geometric": _variant(
        "reads each tag through a feature geometry, at a fixed position", "geometric", "fixed"
    ),
    "copy": _variant(
        "can copy segments from its sources, and knows which cell each comes from",
        "onehot",
        "fixed",
        pointer=True,
        bind_segments=True,
        positions_from_end=True,
        invented_stems=0.5,
        invented_alternations=0.1,
    ),
}


def _frequency_table(key: str) -> Callable[[Any], Any]:
    """Read a file in place of its name, so that the recipe changes when the file does."""

    def read(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        table: dict[str, float] = defaultdict(float)
        for where, row in read_table(value, [key, "frequency"]):
            try:
                table[row[key]] += _FREQUENCY.validate_python(row["frequency"])
            except ValidationError as error:
                cause = f"the frequency {row['frequency']!r} is not a plain number such as 1200 or 0.5"
                raise InputError(cause, where) from error
        return table

    return read


def _none_if_null(value: Any) -> Any:
    """Files and `--set` give every value as text."""
    return None if str(value).lower() in ("null", "none", "~", "") else value


class Recipe(Options):
    """`docs/models.md` describes each option. The defaults are the published recipe."""

    presets = Path(__file__).with_name("presets")

    tag_representation: Literal["token", "separated", "onehot", "geometric"] = "token"
    tag_position: Literal["sequential", "fixed"] = "sequential"
    feature_table: dict[str, list[str]] | None = None
    pointer: bool = False
    bind_segments: bool = False
    positions_from_end: bool = False
    width: Size = 256
    feedforward: Size = 1024
    layers: Annotated[int, Field(ge=1, le=1000)] = 4
    heads: PositiveInt = 4
    dropout: Rate = 0.3
    attention_dropout: Rate = 0.3
    activation_dropout: Rate = 0.3
    position_base: Annotated[float, Field(gt=1, allow_inf_nan=False)] = 10_000
    mimetic_init: bool = False

    steps: Steps = 10_000
    batch_size: Annotated[int, Field(ge=1, le=MAX_POOL)] = 400
    length_pool: PositiveInt = 1
    optimizer: Literal["adam", "muon"] = "adam"
    learning_rate: Annotated[Factor, Field(gt=0)] = 0.001
    warmup_steps: Annotated[int, Field(ge=0, le=MAX_STEPS)] = 4000
    schedule: Literal["inverse_sqrt", "linear"] = "inverse_sqrt"
    adam_beta2: Rate = 0.98
    weight_decay: Factor = 0.0
    max_grad_norm: PositiveFloat = 1.0
    label_smoothing: Rate = 0.1
    precision: Literal["auto", "fp32"] = "auto"
    cuda_graphs: bool = False
    evaluations: PositiveInt = 20
    beams: Annotated[int, Field(ge=1, le=1000)] = 5

    balance_shapes: bool = False
    verb_frequencies: Annotated[dict[str, Frequency] | None, BeforeValidator(_frequency_table("lemma"))] = None
    cell_frequencies: Annotated[dict[str, Frequency] | None, BeforeValidator(_frequency_table("cell"))] = None
    favour_rare: Annotated[float, Field(ge=0, le=1)] = 0.0
    invented_stems: Rate = 0.0
    invented_alternations: Rate = 0.0
    kept_context: NonNegativeInt = 3
    least_context: Annotated[NonNegativeInt | None, BeforeValidator(_none_if_null)] = None

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.width % self.heads or self.width % 2:
            raise ValueError(f"width ({self.width}) must be even and a multiple of heads ({self.heads})")
        if self.batch_size * self.length_pool > MAX_POOL:
            raise ValueError(f"batch_size × length_pool must be at most {MAX_POOL:,}")
        if self.feature_table and self.tag_representation != "geometric":
            raise ValueError(f"feature_table has no effect on {self.tag_representation} tags")
        if self.cuda_graphs and self.pointer:
            raise ValueError("cuda_graphs cannot record the pointer, whose output size depends on the batch")
        return self

    def least_parameters(self) -> int:
        """Those in the layers' matrices: three attentions and two feed-forward blocks for each pair of layers."""
        return self.layers * self.width * (12 * self.width + 4 * self.feedforward)

    def network_options(self) -> dict[str, Any]:
        """The arguments of `TransformerInflector.untrained`."""
        same_name = {"tag_representation", "tag_position", "feature_table", "pointer", "bind_segments"}
        same_name |= {"positions_from_end", "dropout", "attention_dropout", "activation_dropout"}
        same_name |= {"position_base", "mimetic_init"}
        return self.model_dump(include=same_name) | {
            "hidden_size": self.width,
            "intermediate_size": self.feedforward,
            "num_hidden_layers": self.layers,
            "num_attention_heads": self.heads,
        }
