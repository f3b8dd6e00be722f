"""Pre-norm Transformer layers, written for short sequences."""

from torch import Tensor, nn
from transformers import Cache, EncoderDecoderCache

from .configuration_lshape import LShapeConfig
from .kernels_lshape import Kernels, Linear, attend, dropout

BLOCKED = -1e9
"""A score that softmax turns into zero. It is finite, so that sums and products stay numbers."""


class Attention(nn.Module):
    """`projection` gives queries, keys and values in one product; for the source, `query` stands apart."""

    def __init__(self, config: LShapeConfig, layer: int, to_source: bool) -> None:
        super().__init__()
        width = config.hidden_size
        self.layer, self.rate = layer, config.attention_dropout
        self.head_shape = (config.num_attention_heads, width // config.num_attention_heads)
        if to_source:
            self.query = Linear(width, width)
        self.projection = Linear(width, (2 if to_source else 3) * width)
        self.output = Linear(width, width)

    def _by_head(self, states: Tensor) -> list[Tensor]:
        """Each part of a projection as (batch, head, length, head size)."""
        return [part.transpose(1, 2).contiguous() for part in states.unflatten(-1, (-1, *self.head_shape)).unbind(2)]

    def _of_source(self, source: Tensor, beams: int, cache: Cache | None) -> list[Tensor]:
        """Its keys and values. The cache has a row for each beam, so that stock code can reorder it."""
        if cache is not None and cache.get_seq_length(self.layer):
            return [cache.layers[self.layer].keys[::beams], cache.layers[self.layer].values[::beams]]
        parts = self._by_head(self.projection(source))
        if cache is not None:
            cache.update(*(part.repeat_interleave(beams, 0) if beams > 1 else part for part in parts), self.layer)
        return parts

    def forward(
        self,
        states: Tensor,
        source: Tensor | None,
        bias: Tensor | None,
        cache: Cache | None,
        record: list[Tensor] | None,
    ) -> Tensor:
        """`bias` is added to the scores; the attention weights are appended to `record`.

        A row of `source` may serve several successive rows of `states`, as an item's serves its beams.
        """
        if source is None:
            queries, keys, values = self._by_head(self.projection(states))
            if cache is not None:
                keys, values = cache.update(keys, values, self.layer)
        else:
            keys, values = self._of_source(source, len(states) // len(source), cache)
            (queries,) = self._by_head(self.query(states).view(len(source), -1, states.shape[-1]))
        mixed = attend(queries, keys, values, bias, self.rate if self.training else 0.0, record)
        return self.output(mixed.transpose(1, 2).reshape(states.shape))


class Layer(nn.Module):
    """An encoder layer or, with `attends_to_source`, a decoder layer."""

    def __init__(self, config: LShapeConfig, layer: int, attends_to_source: bool) -> None:
        super().__init__()
        self.rate, self.activation_rate = config.dropout, config.activation_dropout
        self.self_attention_norm = nn.LayerNorm(config.hidden_size)
        self.self_attention = Attention(config, layer, False)
        if attends_to_source:
            self.cross_attention_norm = nn.LayerNorm(config.hidden_size)
            self.cross_attention = Attention(config, layer, True)
        self.feedforward_norm = nn.LayerNorm(config.hidden_size)
        self.expand = Linear(config.hidden_size, config.intermediate_size)
        self.contract = Linear(config.intermediate_size, config.hidden_size)

    def forward(
        self,
        states: Tensor,
        bias: Tensor | None,
        source: Tensor | None = None,
        source_bias: Tensor | None = None,
        cache: EncoderDecoderCache | None = None,
        self_record: list[Tensor] | None = None,
        cross_record: list[Tensor] | None = None,
    ) -> Tensor:
        own_cache, source_cache = (
            (None, None) if cache is None else (cache.self_attention_cache, cache.cross_attention_cache)
        )
        update = self.self_attention(self.self_attention_norm(states), None, bias, own_cache, self_record)
        states = states + dropout(update, self.rate, self.training)
        if source is not None:
            normed = self.cross_attention_norm(states)
            update = self.cross_attention(normed, source, source_bias, source_cache, cross_record)
            states = states + dropout(update, self.rate, self.training)
        expanded = self.expand(self.feedforward_norm(states))
        update = self.contract(Kernels.relu_dropout(expanded, self.activation_rate, self.training))
        return states + dropout(update, self.rate, self.training)
