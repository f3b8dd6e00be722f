"""A causal model's probabilities for many continuations of one prompt."""

from collections.abc import Sequence
from itertools import batched
from math import inf
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache

from lshape_hf.models.networks import padded

type Tokens = tuple[int, ...]
_TOLERANCE = 1e-3
_SEPARATE_ROWS = 8


class Separate:
    """Reads the prompt again for each continuation. This is slow, and right for any model."""

    def __init__(self, model: Any, prompt: Sequence[int]) -> None:
        self.model, self.prompt = model, prompt

    def forget(self) -> None:
        """Drop whatever was kept of the continuations so far."""

    @torch.inference_mode()
    def after(self, paths: Sequence[Tokens]) -> Tensor:
        """The log-probabilities (path, token) of the token that follows the prompt and each path."""
        found: dict[Tokens, Tensor] = {}
        wanted = set(paths)
        # A path that a longer one goes through needs no row. Padding comes last, where nothing attends to it.
        for rows in batched(sorted(wanted - {path[:-1] for path in wanted}), _SEPARATE_ROWS, strict=False):
            ids = padded([[*self.prompt, *row] for row in rows]).to(self.model.device)
            kept = ids.shape[1] - len(self.prompt)
            logits = self.model(ids, attention_mask=torch.ones_like(ids), use_cache=False, logits_to_keep=kept).logits
            for path, own in zip(rows, logits[:, -kept:], strict=True):
                while path in wanted:
                    found[path], path = own[len(path) - 1].clone(), path[:-1]
        return torch.stack([found[path] for path in paths]).log_softmax(-1)


class Packed(Separate):
    """Reads the prompt once. All continuations follow it in one sequence, where a mask shows each only its own past.

    So the prompt's cache is never copied for a batch or a beam, and continuations share their first tokens.
    """

    @torch.inference_mode()
    def __init__(self, model: Any, prompt: Sequence[int]) -> None:
        super().__init__(model, prompt)
        self.cache = DynamicCache()
        model(torch.tensor([prompt], device=model.device), cache=self.cache, use_cache=True, logits_to_keep=1)
        self.slots: dict[Tokens, list[int]] = {(): []}
        """Path → the places of its tokens in the cache."""

    def forget(self) -> None:
        self.cache.crop(len(self.prompt) - self.cache.get_seq_length())
        self.slots = {(): []}

    @torch.inference_mode()
    def after(self, paths: Sequence[Tokens]) -> Tensor:
        cached, wanted = self.cache.get_seq_length(), set(paths)
        new: dict[Tokens, int] = {}
        for path in sorted(wanted):
            for end in range(1, len(path) + 1):
                # The cache has no logits, so a path that is asked for is read again.
                if (start := path[:end]) not in self.slots or end == len(path):
                    self.slots[start] = [*self.slots[path[: end - 1]], cached + len(new)]
                    new[start] = len(new)
        mask = torch.full((len(new), cached + len(new)), torch.finfo(self.model.dtype).min, dtype=self.model.dtype)
        mask[:, : len(self.prompt)] = 0
        rows = [row for path, row in new.items() for _ in path]
        mask[rows, [slot for path in new for slot in self.slots[path]]] = 0
        inputs = {
            "input_ids": torch.tensor([[path[-1] for path in new]]),
            "position_ids": torch.tensor([[len(self.prompt) + len(path) - 1 for path in new]]),
            "attention_mask": mask[None, None],
            "logits_to_keep": torch.tensor([new[path] for path in paths]),
        }
        inputs = {name: tensor.to(self.model.device) for name, tensor in inputs.items()}
        return self.model(**inputs, cache=self.cache, use_cache=True).logits[0].log_softmax(-1)


def packing_limit(model: Any, sample: Sequence[int]) -> float:
    """The longest text for which `Packed` is right with this model: 0 if it disagrees with `Separate` on a sample."""
    if not model.is_backend_compatible():  # Older classes build their own masks or positions.
        return 0
    prompt, (first, second, third) = sample[:-3], sample[-3:]
    steps = [(first, second), (second,)], [(second, third), (first, second, third), (first, third)]
    try:
        packed = Packed(model, prompt)
        found = torch.cat([packed.after(paths) for paths in steps])
        packed.forget()
    except AttributeError, IndexError, RuntimeError, TypeError, ValueError:  # It has a state of another kind.
        return 0
    expected = Separate(model, prompt).after([*steps[0], *steps[1]])
    if found.shape != expected.shape or not torch.allclose(found, expected, atol=_TOLERANCE, rtol=0):
        return 0
    config = model.config.get_text_config(decoder=True)
    # Our mask would let a layer see past its window.
    return min(getattr(config, name, None) or inf for name in ("sliding_window", "attention_chunk_size"))
