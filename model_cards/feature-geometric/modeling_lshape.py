"""A character-level encoder-decoder for inflection (Kakolu Ramarao, Tang and Baer-Henney 2026)."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import DynamicCache, EncoderDecoderCache, GenerationMixin, PreTrainedModel, initialization
from transformers.modeling_outputs import BaseModelOutput, Seq2SeqLMOutput
from transformers.utils import cached_file

from .configuration_lshape import PAD_ID, START_ID, LShapeConfig
from .embeddings_lshape import Embeddings
from .kernels_lshape import dropout
from .layers_lshape import BLOCKED, Attention, Layer

# Transformers renamed the argument and the output field within the versions that we support.
_CACHE_FIELD = "cache" if "cache" in Seq2SeqLMOutput.__dataclass_fields__ else "past_key_values"
_MANIFEST = "lshape.json"
_HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "proxies", "revision", "subfolder", "token")
_LEAST_LOG_PROB = -100
# So far below the mean output, all the ids that cannot be written have together next to no probability.
_UNWRITABLE_GAP = 25


@dataclass
class EncodedSource(BaseModelOutput):
    """All that the decoder needs of a source; `generate` repeats each tensor for the beams."""

    source_ids: Tensor | None = None
    padding_bias: Tensor | None = None
    target_cell: Tensor | None = None

    def rows(self, index: Tensor) -> "EncodedSource":
        return EncodedSource(**{name: tensor.index_select(0, index) for name, tensor in self.items()})

    def repeats(self) -> int:
        """How many times each row stands in succession, or 1 if they differ in that."""
        assert self.source_ids is not None
        states = self.last_hidden_state
        count = int((self.source_ids == self.source_ids[0]).all(1).cumprod(0).sum())
        if len(states) % count:
            return 1
        return count if all(states[::count].equal(states[beam::count]) for beam in range(1, count)) else 1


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
    manifest: str | None = None
    """The text of the checkpoint's `lshape.json`. It is saved with the model, so that lshape-hf opens the copy."""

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
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *arguments: Any, **options: Any) -> Any:
        loaded = super().from_pretrained(pretrained_model_name_or_path, *arguments, **options)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        # Weights mapped from the file are unaligned, which is slower and changes the rounding.
        for parameter in model.parameters():
            parameter.data = parameter.data.clone()
        if pretrained_model_name_or_path is not None:
            where = {name: options[name] for name in _HUB_OPTIONS if name in options}
            found = cached_file(
                pretrained_model_name_or_path,
                _MANIFEST,
                _raise_exceptions_for_missing_entries=False,
                _raise_exceptions_for_connection_errors=False,
                **where,
            )
            model.manifest = Path(found).read_text(encoding="utf-8") if found else None
        return loaded

    def save_pretrained(
        self, save_directory: Any, is_main_process: bool = True, *arguments: Any, **options: Any
    ) -> None:
        # First, since the base class may end by pushing the folder.
        if self.manifest and is_main_process:
            Path(save_directory).mkdir(parents=True, exist_ok=True)
            Path(save_directory, _MANIFEST).write_text(self.manifest, encoding="utf-8")
        super().save_pretrained(save_directory, is_main_process, *arguments, **options)

    def _get_files_timestamps(self, working_dir: Any) -> dict[str, float]:
        """The files that `push_to_hub=True` takes for older than the save, and leaves out."""
        return {name: time for name, time in super()._get_files_timestamps(working_dir).items() if name != _MANIFEST}

    def get_input_embeddings(self) -> nn.Embedding:
        """The rows of the end token and the segments. Marks and tags have tables of their own."""
        return self.encoder.embeddings.segments

    def resize_token_embeddings(
        self, new_num_tokens: int | None = None, pad_to_multiple_of: int | None = None, mean_resizing: bool = True
    ) -> nn.Embedding:
        """Add or drop segments, after the last one and before the spare ids. New ones always start at the mean."""
        config, multiple = self.config, pad_to_multiple_of or 1
        size = -(-(config.vocab_size if new_num_tokens is None else new_num_tokens) // multiple) * multiple
        others = config.vocab_size - config.num_segments
        if size <= others:
            raise ValueError(f"{size} ids leave none for segments: marks, tags and spare ids take {others}")
        if size != config.vocab_size:
            self.encoder.embeddings.resize_segments(size - others)
            config.num_segments, config.vocab_size = size - others, size
        return self.get_input_embeddings()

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
        beams: int = 1,
    ) -> list[Tensor]:
        """The decoder's states (batch, length, width) before the first layer and after each.

        If each row of the source stands `beams` times, only the first is read.
        """
        offset, length = 0 if cache is None else cache.get_seq_length(), decoder_input_ids.shape[1]
        states = self.encoder.embeddings.target(decoder_input_ids, offset, source.target_cell)
        future = states.new_full((length, offset + length), BLOCKED).triu(offset + 1) if length > 1 else None
        by_layer = [dropout(states, self.config.dropout, self.training)]
        assert source.padding_bias is not None
        memory, padding = source.last_hidden_state[::beams].contiguous(), source.padding_bias[::beams]
        for layer in self.decoder_layers:
            by_layer.append(layer(by_layer[-1], future, memory, padding, cache, self_record, cross_record))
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

    def _mean_log_prob(self, log_probs: Tensor) -> Tensor:
        return log_probs[..., : 1 + self.config.num_segments].clamp(min=_LEAST_LOG_PROB).mean(-1)

    def _logits(self, log_probs: Tensor, generating: bool) -> Tensor:
        """A score for every id, also for those that cannot be written.

        Stock label smoothing averages over all ids. With those held a fixed way below the mean output, it has the
        gradient of smoothing over the outputs alone, and its loss is higher by a constant.
        """
        first = self.config.eos_token_id
        logits = functional.pad(log_probs, (first, self.config.vocab_size - first - log_probs.shape[-1]), value=BLOCKED)
        if generating:
            return logits
        return logits.where(logits > BLOCKED, self._mean_log_prob(log_probs)[..., None] - _UNWRITABLE_GAP)

    def _loss(self, log_probs: Tensor, labels: Tensor, smoothing: float, count: Tensor | float | None) -> Tensor:
        scored = labels >= self.config.eos_token_id
        total = self.label_log_probs(log_probs, labels).clamp(min=_LEAST_LOG_PROB).sum()
        if smoothing:
            total = (1 - smoothing) * total + smoothing * (self._mean_log_prob(log_probs) * scored).sum()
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
        num_items_in_batch: Tensor | float | None = None,
        loss_only: bool = False,
        **kwargs: Any,
    ) -> Seq2SeqLMOutput:
        """With `labels`, the loss is the mean over their tokens, or their sum over `num_items_in_batch`."""
        # Not in the signature, where `Trainer` takes any name with "label" for a column that evaluation needs.
        label_smoothing = kwargs.get("label_smoothing", 0.0)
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
        is_search = encoder_outputs is not None and not (output_attentions or torch.is_grad_enabled() or self.training)
        beams = source.repeats() if is_search else 1
        by_layer = self.decode(decoder_input_ids, source, cache, self_record, cross_record, beams)
        log_probs = self.output_log_probs(by_layer[-1], source)
        loss = None if labels is None else self._loss(log_probs, labels, label_smoothing, num_items_in_batch)
        if loss_only:
            return Seq2SeqLMOutput(loss=loss)
        return Seq2SeqLMOutput(
            loss=loss,
            logits=self._logits(log_probs, generating=encoder_outputs is not None),
            decoder_hidden_states=tuple(by_layer) if output_hidden_states else None,
            decoder_attentions=_recorded(self_record),
            cross_attentions=_recorded(cross_record),
            encoder_last_hidden_state=source.last_hidden_state,
            encoder_hidden_states=source.hidden_states,
            encoder_attentions=source.attentions,
            **{_CACHE_FIELD: cache},
        )
