"""Configuration of the encoder-decoder. The defaults are the published backbone's."""

from typing import Any

from huggingface_hub.dataclasses import strict
from transformers import PreTrainedConfig

PAD_ID, START_ID, SEPARATOR_ID, FIRST_TAG_ID = range(4)
TAG_REPRESENTATIONS = ("token", "separated", "onehot", "geometric")
TAG_POSITIONS = ("sequential", "fixed")


@strict
class LShapeConfig(PreTrainedConfig):
    """Token ids run: padding, start, separator, tags, end, segments, spare ids for unseen segments.

    Args:
        tag_representation: a tag is one `token`, one token a feature (`separated`), or its row of
            `tag_features` through a learned linear map (`onehot`, `geometric`).
        tag_position: tags are `sequential` like segments, or `fixed` at position 0, where they do not
            advance the count and a type embedding marks them (Wu, Cotterell and Hulden 2021).
        pointer: the decoder may copy a source segment, even one that training never showed.
        bind_segments: each segment also embeds its form's cell and the target's, positions restart
            in each form, and the target tag is marked.
        positions_from_end: each source segment also embeds its distance from its form's end.
        position_base: the slowest sinusoid turns about one radian in this many positions.
        mimetic_init: cross-attention starts by matching like with like and passing on what it finds
            (after Trockman and Kolter 2023), so that copying is learned sooner.
    """

    model_type = "lshape"

    num_tags: int = 12
    num_segments: int = 26
    num_spare_ids: int = 0
    tag_representation: str = "token"
    tag_position: str = "sequential"
    tag_features: list[list[int]] | None = None
    pointer: bool = False
    bind_segments: bool = False
    positions_from_end: bool = False
    hidden_size: int = 256
    intermediate_size: int = 1024
    num_hidden_layers: int = 4
    num_attention_heads: int = 4
    dropout: float | int = 0.3
    attention_dropout: float | int = 0.3
    activation_dropout: float | int = 0.3
    position_base: float | int = 10_000
    mimetic_init: bool = False
    max_position_embeddings: int = 2048
    use_cache: bool = True
    is_encoder_decoder: bool = True
    pad_token_id: int = PAD_ID
    decoder_start_token_id: int = START_ID
    eos_token_id: int = 0
    vocab_size: int = 0

    def __post_init__(self, **kwargs: Any) -> None:
        self.eos_token_id = FIRST_TAG_ID + self.num_tags
        self.vocab_size = self.eos_token_id + 1 + self.num_segments + self.num_spare_ids
        for name, choices in ("tag_representation", TAG_REPRESENTATIONS), ("tag_position", TAG_POSITIONS):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} is {getattr(self, name)!r}; choose from {', '.join(choices)}")
        if self.hidden_size % self.num_attention_heads or self.hidden_size % 2:
            raise ValueError(
                f"hidden_size ({self.hidden_size}) must be even and a multiple of "
                f"num_attention_heads ({self.num_attention_heads})"
            )
        rows = len(self.tag_features or ())
        needed = self.num_tags if self.tag_representation in ("onehot", "geometric") else 0
        if rows != needed:
            raise ValueError(f"tag_features has {rows} rows, but {self.tag_representation} tags need {needed}")
        # The base class would keep a misspelt option as an attribute that nothing reads.
        inherited = {"attn_implementation", "auto_map", "model_type", "name_or_path", "torch_dtype"}
        inherited |= {"experts_implementation", "output_attentions"}
        inherited |= {"bos_token_id"}  # `Trainer` copies it from the tokenizer.
        unknown = [name for name in kwargs if name not in inherited and not name.startswith("_")]
        if unknown:
            raise ValueError(f"LShapeConfig has no option {unknown[0]!r}")
        super().__post_init__(**kwargs)
