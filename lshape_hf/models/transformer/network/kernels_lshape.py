"""Operations for which torch's default CPU kernel is slow at our sizes. They use only torch's public calls."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional


def dropout_mask(states: Tensor, rate: float) -> Tensor:
    """Zeros and 1 / (1 - rate). On a CPU, torch's masks cost more than the layers; we take 16 random bits a value."""
    # Seeded from torch, so that seeds and resumed runs behave as usual.
    bits = np.random.SFC64(int(torch.randint(1 << 62, ()))).random_raw(states.numel() // 4 + 1)
    kept = bits.view(np.uint16)[: states.numel()] >= round(rate * 65535)
    # Multiplying the scale's bit pattern is much faster than converting the mask to floats.
    pattern = states.new_tensor([1 / (1 - rate)]).view(torch.uint8).numpy().view(f"i{states.itemsize}")
    return torch.from_numpy(kept * pattern).view(states.dtype).view(states.shape)


def dropout(states: Tensor, rate: float, training: bool) -> Tensor:
    if not (training and rate):
        return states
    return states * dropout_mask(states, rate) if states.is_cpu else functional.dropout(states, rate)


def relu_dropout(states: Tensor, rate: float, training: bool) -> Tensor:
    return dropout(states.relu(), rate, training)


class Kernels:
    """Where lshape-hf is installed, it replaces these by faster ones with the same results."""

    linear: Callable[[Tensor, Tensor, Tensor | None], Tensor] = functional.linear
    relu_dropout: Callable[[Tensor, float, bool], Tensor] = relu_dropout


class Linear(nn.Linear):
    def forward(self, states: Tensor) -> Tensor:
        return Kernels.linear(states, self.weight, self.bias)


def attend(
    queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None, rate: float, record: list[Tensor] | None
) -> Tensor:
    """Scaled dot-product attention with dropout at `rate`; its weights are appended to `record`."""
    bias = None if bias is None else bias.to(queries.dtype)
    # The fused kernel gives no weights, and on a CPU it is made for long sequences.
    if record is None and not queries.is_cpu:
        return functional.scaled_dot_product_attention(queries, keys, values, bias, rate)
    scores, scale = queries @ keys.mT, queries.shape[-1] ** -0.5
    scores = scores * scale if bias is None else bias.add(scores, alpha=scale)
    # With the keys outermost, softmax fills its vector registers however short the rows are.
    weights = scores.movedim(-1, 0).softmax(0)
    if record is not None:
        record.append(weights.movedim(0, -1))
    return dropout(weights, rate, True).movedim(0, -1).contiguous() @ values
