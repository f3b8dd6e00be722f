"""Replaying the forward and backward passes as CUDA graphs: at our sizes, launching kernels outlasts running them."""

from collections.abc import Callable

import torch
from torch import Tensor, nn


class SummedLoss(nn.Module):
    """The loss as a function of tensors alone, which is what a graph can record."""

    def __init__(self, model: nn.Module, label_smoothing: float) -> None:
        super().__init__()
        self.model, self.label_smoothing = model, label_smoothing

    def forward(self, input_ids: Tensor, labels: Tensor) -> Tensor:
        options = {"label_smoothing": self.label_smoothing, "num_items_in_batch": 1.0, "loss_only": True}
        return self.model(input_ids, labels=labels, **options).loss


class GraphedLoss:
    """Records `SummedLoss` once for each shape of batch; lengths are rounded up, so there are few."""

    def __init__(self, model: nn.Module, label_smoothing: float) -> None:
        self.model, self.label_smoothing = model, label_smoothing
        self.by_shape: dict[tuple[int, ...], Callable[..., Tensor]] = {}

    def __call__(self, input_ids: Tensor, labels: Tensor) -> Tensor:
        if (shape := (*input_ids.shape, *labels.shape)) not in self.by_shape:
            loss = SummedLoss(self.model, self.label_smoothing)
            self.by_shape[shape] = torch.cuda.make_graphed_callables(loss, (input_ids.clone(), labels.clone()))  # type: ignore[assignment]
        return self.by_shape[shape](input_ids, labels)
