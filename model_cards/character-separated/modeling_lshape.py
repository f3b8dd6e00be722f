"""A character-level encoder-decoder for inflection (Kakolu Ramarao, Tang and Baer-Henney 2026)."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import DynamicCache, EncoderDecoderCache, GenerationMixin, PreTrainedModel, initialization
from transformers.modeling_outputs import BaseModelOutput, Seq2SeqLMOutput

from .configuration_lshape import PAD_ID, START_ID, LShapeConfig
from .embeddings_lshape import Embeddings
from .kernels_lshape import dropout
from .layers_lshape import BLOCKED, Attention, Layer

# Transformers renamed the argument and the output field within the versions that we support.
_CACHE_FIELD = "cache" if "cache" in Seq2SeqLMOutput.__dataclass_fields__ else "past_key_values"


@dataclass
class EncodedSource(BaseModelOutput):
    """All that the decoder needs of a source; `generate` repeats each tensor for the beams."""

    source_ids: Tensor | None = None
    padding_bias: Tensor | None = None
    target_cell: Tensor | None = None

    def rows(self, index: Tensor) -> "EncodedSource":
        return EncodedSource(**{name: tensor.index_select(0, index) for name, tensor in self.items()})


def _recorded(record: list[Tensor] | None) -> tuple[Tensor, ...] | None:
    return None if record is None else tuple(record)


class LShapeEncoder(nn.Module):
    main_input_name = "input_ids"

    def __init__(self, config: LShapeConfig) -> None:
        super().__init__()
        self.config = config
        self.embeddings = Embeddings(config)
        self.layers = nn.ModuleList(Layer(config, layer, False) for layer in range(config.num_hidden_layers))
        self.norm = nn.LayerNorm(config.hidden_size)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
        **kwargs: Any,
    ) -> EncodedSource:
        if attention_mask is not None:
            input_ids = input_ids.masked_fill(attention_mask == 0, PAD_ID)
        states, target_cell = self.embeddings.source(input_ids)
        bias = (input_ids == PAD_ID)[:, None, None] * BLOCKED
        attentions: list[Tensor] | None = [] if output_attentions else None
        by_layer = [dropout(states, self.config.dropout, self.training)]
        for layer in self.layers:
            by_layer.append(layer(by_layer[-1], bias, self_record=attentions))
        by_layer[-1] = self.norm(by_layer[-1])
        return EncodedSource(
            last_hidden_state=by_layer[-1],
            hidden_states=tuple(by_layer) if output_hidden_states else None,
            attentions=_recorded(attentions),
            source_ids=input_ids,
            padding_bias=bias,
            target_cell=target_cell,
        )


class LShapeForConditionalGeneration(PreTrainedModel, GenerationMixin):
    """Every variant is this class under another configuration. Its logits are log-probabilities.

    The output layer shares the segments' embeddings, and gives only segments and the end token.
    """

    config_class = LShapeConfig
    _supports_sdpa = True

    def __init__(self, config: LShapeConfig) -> None:
        super().__init__(config)
        self.encoder = LShapeEncoder(config)
        self.decoder_layers = nn.ModuleList(Layer(config, layer, True) for layer in range(config.num_hidden_layers))
        self.decoder_norm = nn.LayerNorm(config.hidden_size)
        if config.pointer:
            self.pointer_query = nn.Linear(config.hidden_size, config.hidden_size)
        self.post_init()
        # `_init_weights` is never called on a module without parameters of its own.
        for module in self.modules():
            if isinstance(module, Attention):
                self._init_attention(module)

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear):
            initialization.xavier_uniform_(module.weight, gain=0.5**0.5)
            if module.bias is not None:
                initialization.zeros_(module.bias)
        elif isinstance(module, nn.Embedding):
            initialization.normal_(module.weight, std=0.5 * self.config.hidden_size**-0.5)
        elif isinstance(module, Embeddings):
            for name, table in module.derived_tables().items():
                initialization.copy_(getattr(module, name), table)
        else:
            super()._init_weights(module)

    @torch.no_grad()
    def _init_attention(self, attention: Attention) -> None:
        width = self.config.hidden_size
        if self.config.mimetic_init and hasattr(attention, "query"):
            matching, passing = (nn.init.orthogonal_(torch.empty(width, width)) for _ in range(2))
            initialization.copy_(attention.query.weight, matching)
            initialization.copy_(attention.projection.weight, torch.cat([matching, passing]))
            initialization.copy_(attention.output.weight, passing.T)
        else:  # The range that each part would have as a layer of its own.
            bound = (1.5 / width) ** 0.5
            initialization.uniform_(attention.projection.weight, -bound, bound)

    @classmethod
    def from_pretrained(cls, *arguments: Any, **options: Any) -> Any:
        loaded = super().from_pretrained(*arguments, **options)
        # Weights mapped from the file are unaligned, which is slower and changes the rounding.
        for parameter in (loaded[0] if isinstance(loaded, tuple) else loaded).parameters():
            parameter.data = parameter.data.clone()
        return loaded

    def prepare_decoder_input_ids_from_labels(self, labels: Tensor) -> Tensor:
        return functional.pad(labels[:, :-1].clamp(min=PAD_ID), (1, 0), value=START_ID)

    def _reorder_cache(self, cache: EncoderDecoderCache, beams: Tensor) -> EncoderDecoderCache:
        """An item's beams share their source, so `generate` need not copy its keys and values at each step."""
        cache.self_attention_cache.reorder_cache(beams)
        return cache

    def decode(
        self,
        decoder_input_ids: Tensor,
        source: EncodedSource,
        cache: EncoderDecoderCache | None = None,
        self_record: list[Tensor] | None = None,
        cross_record: list[Tensor] | None = None,
    ) -> list[Tensor]:
        """The decoder's states (batch, length, width) before the first layer and after each."""
        offset, length = 0 if cache is None else cache.get_seq_length(), decoder_input_ids.shape[1]
        states = self.encoder.embeddings.target(decoder_input_ids, offset, source.target_cell)
        future = states.new_full((length, offset + length), BLOCKED).triu(offset + 1) if length > 1 else None
        by_layer = [dropout(states, self.config.dropout, self.training)]
        for layer in self.decoder_layers:
            by_layer.append(
                layer(
                    by_layer[-1],
                    future,
                    source.last_hidden_state,
                    source.padding_bias,
                    cache,
                    self_record,
                    cross_record,
                )
            )
        by_layer[-1] = self.decoder_norm(by_layer[-1])
        return by_layer

    def output_log_probs(self, states: Tensor, source: EncodedSource) -> Tensor:
        """Log-probabilities (batch, length, outputs) of the ids from the end token's up to the last in use."""
        known = 1 + self.config.num_segments
        scores = functional.linear(states, self.encoder.embeddings.segments.weight[:known]).float()
        if not self.config.pointer:
            return scores.log_softmax(-1)
        # Writing a segment and pointing at one compete in a single softmax (Gu et al. 2016).
        assert source.source_ids is not None
        outputs = (source.source_ids[:, None] - self.config.eos_token_id).clamp(min=0)
        pointing = (self.pointer_query(states) @ source.last_hidden_state.mT).float()
        pointing = (pointing * self.config.hidden_size**-0.5).masked_fill(outputs == 0, BLOCKED)
        written, pointed = torch.cat([scores, pointing], -1).softmax(-1).tensor_split([known], -1)
        written = functional.pad(written, (0, max(0, int(outputs.max()) + 1 - known)))
        probabilities = written.scatter_add(-1, outputs.expand_as(pointed), pointed)
        return probabilities.clamp(min=1e-30).log().masked_fill(probabilities == 0, BLOCKED)

    def label_log_probs(self, log_probs: Tensor, labels: Tensor) -> Tensor:
        """Each label's log-probability (batch, length); 0 where it is ignored or padding."""
        outputs = labels - self.config.eos_token_id
        picked = log_probs.gather(-1, outputs.clamp(0, log_probs.shape[-1] - 1)[..., None])[..., 0]
        return picked.masked_fill(outputs >= log_probs.shape[-1], BLOCKED) * (outputs >= 0)

    def _loss(self, log_probs: Tensor, labels: Tensor, smoothing: float, count: Tensor | float | None) -> Tensor:
        scored = labels >= self.config.eos_token_id
        total = self.label_log_probs(log_probs, labels).clamp(min=-100).sum()
        if smoothing:
            uniform = log_probs[..., : 1 + self.config.num_segments].clamp(min=-100).mean(-1)
            total = (1 - smoothing) * total + smoothing * (uniform * scored).sum()
        return -total / (scored.sum() if count is None else count)

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        encoder_outputs: EncodedSource | None = None,
        labels: Tensor | None = None,
        cache: EncoderDecoderCache | None = None,
        past_key_values: EncoderDecoderCache | None = None,
        use_cache: bool | None = None,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
        label_smoothing: float = 0.0,
        num_items_in_batch: Tensor | float | None = None,
        loss_only: bool = False,
        **kwargs: Any,
    ) -> Seq2SeqLMOutput:
        """With `labels`, the loss is the mean over their tokens, or their sum over `num_items_in_batch`."""
        source = encoder_outputs or self.encoder(input_ids, attention_mask, output_attentions, output_hidden_states)
        if decoder_input_ids is None:
            if labels is None:
                raise ValueError("give decoder_input_ids or labels, or call generate")
            decoder_input_ids = self.prepare_decoder_input_ids_from_labels(labels)
        cache = past_key_values if cache is None else cache
        if use_cache and cache is None:
            cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        self_record: list[Tensor] | None = [] if output_attentions else None
        cross_record: list[Tensor] | None = [] if output_attentions else None
        by_layer = self.decode(decoder_input_ids, source, cache, self_record, cross_record)
        log_probs = self.output_log_probs(by_layer[-1], source)
        loss = None if labels is None else self._loss(log_probs, labels, label_smoothing, num_items_in_batch)
        if loss_only:
            return Seq2SeqLMOutput(loss=loss)
        first = self.config.eos_token_id
        return Seq2SeqLMOutput(
            loss=loss,
            logits=functional.pad(
                log_probs, (first, self.config.vocab_size - first - log_probs.shape[-1]), value=BLOCKED
            ),
            decoder_hidden_states=tuple(by_layer) if output_hidden_states else None,
            decoder_attentions=_recorded(self_record),
            cross_attentions=_recorded(cross_record),
            encoder_last_hidden_state=source.last_hidden_state,
            encoder_hidden_states=source.hidden_states,
            encoder_attentions=source.attentions,
            **{_CACHE_FIELD: cache},
        )
