"""Operations for which torch's default CPU kernel is slow at our sizes. Elsewhere they are torch's own."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

# For fp32 torch calls MKL, which leaves AVX-512 unused on AMD's processors; oneDNN uses it on all.
_HAS_WIDE_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
# oneDNN compiles a kernel for each shape, which only pays above about this many multiplications.
_ONEDNN_WORK = 1 << 24


def _product(left: Tensor, right: Tensor, bias: Tensor | None = None) -> Tensor:
    """`left @ right.T + bias`."""
    return torch.ops.mkldnn._linear_pointwise(left, right, bias, "none", [], "")


class _OneDnnLinear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(states, weight)
        return _product(states, weight, bias)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        states, weight = context.saved_tensors
        rows, gradients = states.flatten(0, -2), gradient.flatten(0, -2)
        # The first factor gets copied to transpose it, so it should be the narrower one.
        narrow_input = weight.shape[1] < weight.shape[0]
        of_weight = _product(rows.T, gradients.T).T if narrow_input else _product(gradients.T, rows.T)
        return _product(gradient, weight.T), of_weight, gradients.sum(0) if context.needs_input_grad[2] else None


class Linear(nn.Linear):
    def forward(self, states: Tensor) -> Tensor:
        if (
            _HAS_WIDE_ONEDNN
            and states.is_cpu
            and states.dtype == torch.float32
            and states.numel() * self.out_features >= _ONEDNN_WORK
            and not torch.is_autocast_enabled("cpu")
        ):
            return _OneDnnLinear.apply(states, self.weight, self.bias)
        return functional.linear(states, self.weight, self.bias)


def _dropout_mask(states: Tensor, rate: float) -> Tensor:
    """Zeros and 1 / (1 - rate). On a CPU, torch's masks cost more than the layers; we take 16 random bits a value."""
    # Seeded from torch, so that seeds and resumed runs behave as usual.
    bits = np.random.SFC64(int(torch.randint(1 << 62, ()))).random_raw(states.numel() // 4 + 1)
    kept = bits.view(np.uint16)[: states.numel()] >= round(rate * 65535)
    # Multiplying the scale's bit pattern is much faster than converting the mask to floats.
    pattern = torch.tensor([1 / (1 - rate)], dtype=states.dtype).view(torch.uint8).numpy().view(f"i{states.itemsize}")
    return torch.from_numpy(kept * pattern).view(states.dtype).view(states.shape)


def dropout(states: Tensor, rate: float, training: bool) -> Tensor:
    if not (training and rate):
        return states
    return states * _dropout_mask(states, rate) if states.is_cpu else functional.dropout(states, rate)


class _ReluDropout(torch.autograd.Function):
    """The result alone shows where the gradient passes, so neither the input nor the mask is kept."""

    @staticmethod
    def forward(context: Any, states: Tensor, rate: float) -> Tensor:
        result = _dropout_mask(states, rate).mul_(states).relu_()
        context.save_for_backward(result)
        context.scale = torch.tensor(1 / (1 - rate), dtype=states.dtype).item()
        return result

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return torch.ops.aten.threshold_backward(gradient, *context.saved_tensors, 0).mul_(context.scale), None


def relu_dropout(states: Tensor, rate: float, training: bool) -> Tensor:
    if training and rate and states.is_cpu:
        return _ReluDropout.apply(states, rate)
    return dropout(states.relu(), rate, training)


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
