"""Muon (Jordan et al. 2024), which reaches Adam's accuracy in far fewer steps on networks this small.

`torch.optim.Muon` takes the matrices one at a time and always in bf16, which is slow on most CPUs, and
needs a second optimiser for the other parameters. Here matrices of one shape go in one batch.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def orthogonalised(matrices: Tensor) -> Tensor:
    """Push each matrix's singular values towards 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(5):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), matrices, beta=linear)
    return matrices


class Muon(torch.optim.AdamW):
    """Muon for the linear layers' weights and AdamW for the rest, at one learning rate (Liu et al. 2025)."""

    def __init__(self, model: nn.Module, precision: torch.dtype, **options: Any) -> None:
        self.precision = precision
        by_shape = defaultdict(list)
        for module in model.modules():
            if isinstance(module, nn.Linear):
                by_shape[module.weight.shape].append(module.weight)
        matrices = {weight for weights in by_shape.values() for weight in weights}
        others = [parameter for parameter in model.parameters() if parameter not in matrices]
        groups: list[dict[str, Any]] = [{"params": others, "weight_decay": 0.0}]
        super().__init__(groups + [{"params": weights} for weights in by_shape.values()], fused=True, **options)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups[1:]:
            weights = group["params"]
            gradients = torch.stack([weight.grad for weight in weights])
            state = self.state[weights[0]]
            if not state:  # AdamW looks for `step` when it loads a state.
                state.update(step=torch.zeros(()), momentum=torch.zeros_like(gradients))
            momentum = state["momentum"].lerp_(gradients, 1 - _MOMENTUM)
            updates = orthogonalised(gradients.lerp_(momentum, _MOMENTUM).to(self.precision))
            updates = updates.to(gradients.dtype, memory_format=torch.contiguous_format)
            torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_add_(weights, updates.unbind(), alpha=-0.2 * group["lr"] * max(weights[0].shape) ** 0.5)
            for weight in weights:
                weight.grad = None  # So that AdamW passes over it.
        return super().step(closure)
