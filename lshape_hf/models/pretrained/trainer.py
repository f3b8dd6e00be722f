"""What a pretrained encoder-decoder adds to the shared trainer: masks, and a loss from its logits."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from lshape_hf.models.networks import padded
from lshape_hf.models.seq2seq.batches import Example
from lshape_hf.models.seq2seq.trainer import InflectionTrainer

IGNORED = -100
# Tokens × width in one pass, which bounds the memory for activations.
_CPU_VALUES, _GPU_VALUES = 1 << 20, 1 << 23


def passes(lengths: Sequence[int], network: Any, copies: int = 1) -> Iterator[list[int]]:
    """Indices in groups that fit in one pass, longest first, so that there is little padding."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    weight = network.get_input_embeddings().weight
    tokens = (_CPU_VALUES if weight.is_cpu else _GPU_VALUES) // (weight.shape[1] * copies)
    start = 0
    while start < len(order):
        yield (group := order[start : start + max(1, tokens // lengths[order[start]])])
        start += len(group)


def encoder_inputs(sources: Sequence[list[int]], network: Any) -> dict[str, Tensor]:
    ids = padded(sources, filler=IGNORED).to(network.device)
    mask = ids != IGNORED
    return {"input_ids": ids.where(mask, network.generation_config.pad_token_id), "attention_mask": mask.long()}


def forced_inputs(examples: Sequence[Example], network: Any) -> dict[str, Tensor]:
    sources, targets = zip(*examples, strict=True)
    generation = network.generation_config
    before = padded(
        [[generation.decoder_start_token_id, *target[:-1]] for target in targets], filler=generation.pad_token_id
    )
    return encoder_inputs(sources, network) | {
        "decoder_input_ids": before.to(network.device),
        "labels": padded(targets, filler=IGNORED).to(network.device),
    }


def token_losses(model: Any, label_smoothing: float, labels: Tensor, **inputs: Tensor) -> Tensor:
    """(example, token); 0 for padding."""
    logits = model(**inputs, use_cache=False).logits.flatten(0, 1).float()
    losses = functional.cross_entropy(logits, labels.flatten(), reduction="none", label_smoothing=label_smoothing)
    return losses.view_as(labels)


class FineTuningTrainer(InflectionTrainer):
    def pieces(self, examples: Sequence[Example], device: torch.device) -> list[dict[str, Tensor]]:
        groups = passes([len(source) + len(target) for source, target in examples], self.model)
        return [forced_inputs([examples[index] for index in group], self.model) for group in groups]

    def summed_loss(self, model: Any, label_smoothing: float) -> Callable[..., Tensor]:
        losses = partial(token_losses, model, label_smoothing)
        return lambda **piece: losses(**piece).sum()
