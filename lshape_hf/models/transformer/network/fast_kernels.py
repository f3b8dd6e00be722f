"""CPU kernels that call torch's inner operators, which a release may rename, so checkpoints do not carry them."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from .kernels_lshape import Kernels, dropout_mask, relu_dropout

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


def _linear(states: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    if (
        states.is_cpu
        and states.dtype == torch.float32
        and states.numel() * len(weight) >= _ONEDNN_WORK
        and not torch.is_autocast_enabled("cpu")
    ):
        return _OneDnnLinear.apply(states, weight, bias)
    return functional.linear(states, weight, bias)


class _ReluDropout(torch.autograd.Function):
    """The result alone shows where the gradient passes, so neither the input nor the mask is kept."""

    @staticmethod
    def forward(context: Any, states: Tensor, rate: float) -> Tensor:
        result = dropout_mask(states, rate).mul_(states).relu_()
        context.save_for_backward(result)
        context.scale = states.new_tensor(1 / (1 - rate)).item()
        return result

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return torch.ops.aten.threshold_backward(gradient, *context.saved_tensors, 0).mul_(context.scale), None


def _relu_dropout(states: Tensor, rate: float, training: bool) -> Tensor:
    if training and rate and states.is_cpu:
        return _ReluDropout.apply(states, rate)
    return relu_dropout(states, rate, training)


def use_fast_kernels() -> None:
    """Those whose operators this torch has."""
    if _HAS_WIDE_ONEDNN and hasattr(torch.ops.mkldnn, "_linear_pointwise"):
        Kernels.linear = _linear
    if hasattr(torch.ops.aten, "threshold_backward"):
        Kernels.relu_dropout = _relu_dropout
