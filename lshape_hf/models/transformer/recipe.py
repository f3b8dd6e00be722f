"""A recipe is everything that decides how a model learns, apart from its data and seed."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from lshape_hf.errors import InputError
from lshape_hf.models.options import Variant
from lshape_hf.models.seq2seq.options import Rate, TrainerOptions
from lshape_hf.models.starts import CONFIG, RECORD, ModelName, Start, find_start
from lshape_hf.tables.reader import read_table

KIND = "transformer"
Size = Annotated[int, Field(ge=1, le=10**9)]
Frequency = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_FREQUENCY: TypeAdapter[float] = TypeAdapter(Frequency)
# Option → its name in the network's configuration. A model's weights depend on those of the architecture.
_SWITCHES = ("pointer", "bind_segments", "positions_from_end", "mimetic_init")
_ARCHITECTURE = {name: name for name in ("tag_representation", "tag_position", "position_base", *_SWITCHES)} | {
    "width": "hidden_size",
    "feedforward": "intermediate_size",
    "layers": "num_hidden_layers",
    "heads": "num_attention_heads",
}
_NETWORK_OPTIONS = {name: name for name in ("feature_table", "dropout", "attention_dropout", "activation_dropout")}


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


class Recipe(TrainerOptions):
    """The defaults are the published recipe."""

    presets = Path(__file__).with_name("presets")

    init_from: ModelName | None = None
    """A trained Transformer to go on from: a folder, or OWNER/NAME on the Hub. Its architecture holds."""
    tag_representation: Literal["token", "separated", "onehot", "geometric"] = "token"
    """A tag is one `token`, a token a feature (`separated`), a bit a feature (`onehot`), or `geometric` bits."""
    tag_position: Literal["sequential", "fixed"] = "sequential"
    """Tags count as positions, like segments (`sequential`), or all stand at position 0 (`fixed`)."""
    feature_table: dict[str, list[str]] | None = None
    """For `geometric` tags, the properties of each feature, as in `{"1": [participant, author], SG: []}`."""
    pointer: bool = False
    """Whether the network can copy a segment from its sources, even one that training never showed."""
    bind_segments: bool = False
    """Whether each segment is marked with its form's cell and with the cell that is asked for."""
    positions_from_end: bool = False
    """Whether each source segment is marked with its distance from the end of its form."""
    width: Size = 256
    """How many numbers stand for each symbol inside the network."""
    feedforward: Size = 1024
    """The hidden units in each layer's feed-forward block."""
    layers: Annotated[int, Field(ge=1, le=1000)] = 4
    """The layers in the encoder, and again in the decoder."""
    heads: PositiveInt = 4
    """The attention heads in each layer. `width` must be a multiple of it."""
    dropout: Rate = 0.3
    """The share of the embeddings and of each block's output that training switches off at random."""
    attention_dropout: Rate = 0.3
    """The share of the attention weights that training switches off at random."""
    activation_dropout: Rate = 0.3
    """The share of the feed-forward units that training switches off at random."""
    position_base: Annotated[float, Field(gt=1, allow_inf_nan=False)] = 10_000
    """The base of the waves that encode positions. A small one suits strings as short as words."""
    mimetic_init: bool = False
    """Whether the decoder starts out attending to like segments, so that it learns to copy sooner."""

    optimizer: Literal["adam", "muon"] = "adam"
    """The rule for updating weights: `adam`, or `muon`, which needs fewer steps on small networks."""
    cuda_graphs: bool = False
    """Whether a GPU records each step once and replays it, which is faster. Not with `pointer`."""

    balance_shapes: bool = False
    """Whether verbs with and without the pattern are drawn equally often."""
    verb_frequencies: Annotated[dict[str, Frequency] | None, BeforeValidator(_frequency_table("lemma"))] = None
    """How often each verb is drawn: lemma → frequency, or a table with the columns `lemma` and `frequency`."""
    cell_frequencies: Annotated[dict[str, Frequency] | None, BeforeValidator(_frequency_table("cell"))] = None
    """How often each cell is asked for: cell → frequency, or a table with the columns `cell` and `frequency`."""
    token_frequencies: bool = False
    """Whether each form is asked for as often as the data's own frequencies say."""
    favour_rare: Annotated[float, Field(ge=0, le=1)] = 0.0
    """How far rare ways of inflecting are drawn more often: 0 leaves them as they are, and 1 makes all ways equal."""
    invented_stems: Rate = 0.0
    """The share of training examples whose stem is replaced by a random one."""
    invented_alternations: Rate = 0.0
    """The share of training examples that get a made-up stem alternation. It builds in a bias towards the pattern."""
    kept_context: NonNegativeInt = 3
    """The most segments beside each change that an invented stem keeps, since they may condition the change."""
    least_context: Annotated[NonNegativeInt | None, BeforeValidator(_none_if_null)] = None
    """The fewest that it keeps. With `null`, all stay where no source shows the target's stem, and any elsewhere."""

    @classmethod
    def overridden(cls, options: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
        """The model that training goes on from keeps its architecture, whatever the preset says."""
        merged = super().overridden(options, overrides)
        if not merged.get("init_from"):
            return merged
        held = _architecture(start := find_start(str(merged["init_from"])))
        for name in held.keys() & overrides.keys():
            with suppress(ValidationError):
                if (
                    TypeAdapter(cls.model_fields[name].rebuild_annotation()).validate_python(overrides[name])
                    == held[name]
                ):
                    continue
            raise InputError(f"has {name} {held[name]}, which cannot change; leave that option out", start.name)
        recorded = (start.read(RECORD).get("recipe") or {}).get("feature_table")
        return {"feature_table": recorded} | merged | held

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.width % self.heads or self.width % 2:
            raise ValueError(f"width ({self.width}) must be even and a multiple of heads ({self.heads})")
        if self.token_frequencies and (self.verb_frequencies or self.cell_frequencies):
            raise ValueError(
                "token_frequencies takes the place of verb_frequencies and cell_frequencies; give only one"
            )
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
        return {setting: getattr(self, name) for name, setting in (_ARCHITECTURE | _NETWORK_OPTIONS).items()}


def _architecture(start: Start) -> dict[str, Any]:
    if start.kind != KIND:
        advice = "leave the variant out" if start.kind is None else "train a new one"
        raise InputError(
            f"is no Transformer of this package, so this variant cannot go on from it; {advice}", start.name
        )
    config = start.read(CONFIG)
    if missing := sorted({*_ARCHITECTURE.values()} - config.keys()):
        raise InputError(f"is damaged (it lacks {missing[0]})", start.folder / CONFIG)
    return {name: config[setting] for name, setting in _ARCHITECTURE.items()}


def variant_of(start: Start) -> str:
    """As recorded or, since a published model has no record, the one with its architecture."""
    if (recorded := start.read(RECORD).get("variant")) in [*VARIANTS]:
        return recorded
    has = _architecture(start)
    if has["pointer"]:
        return "copy"
    keys = ("tag_representation", "tag_position")
    return max(VARIANTS, key=lambda name: [VARIANTS[name].options[key] == has[key] for key in keys])
