"""The training batches. Each is a function of the seed and the step, so a resumed run sees the same ones."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from random import Random
from typing import NamedTuple

import numpy as np
import torch

from lshape_hf.models.networks import padded
from lshape_hf.models.transformer.alignment import StemAligner
from lshape_hf.models.transformer.augmentation import Inventor
from lshape_hf.models.transformer.inflector import TransformerInflector
from lshape_hf.models.transformer.recipe import Recipe
from lshape_hf.models.transformer.sampling import item_weights, rarity_weights
from lshape_hf.paradigms.items import Item

# Source tokens × width. Pieces this small stay in a CPU's cache and, being sorted, need little padding.
_CPU_PIECE_VALUES = 350_000
_GPU_LENGTH_MULTIPLE = 8


class Example(NamedTuple):
    source: list[int]
    target: list[int]


class Batches(torch.utils.data.Dataset):
    """Entry `step` is that step's examples, sorted by length."""

    def __init__(
        self,
        items: Sequence[Item],
        inflector: TransformerInflector,
        recipe: Recipe,
        seed: int,
    ) -> None:
        self.items, self.recipe, self.seed = items, recipe, seed
        self.weights = item_weights(items, recipe, inflector.exposure)
        self.coder = inflector.coder()
        self.examples = [Example(self.coder.source(item), self.coder.target(item.targets[0])) for item in items]
        self.alternating: list[int] = []
        if recipe.invented_stems or recipe.invented_alternations or recipe.favour_rare:
            aligner = StemAligner(items)
        if recipe.favour_rare and self.weights is None:  # A regime that the user asked for is left as it is.
            self.weights = rarity_weights(items, aligner, recipe.favour_rare)
        if recipe.invented_stems or recipe.invented_alternations:
            config = inflector.model.config
            unseen_ids = range(config.vocab_size - config.num_spare_ids, config.vocab_size)
            self.inventor = Inventor(aligner, self.coder, recipe, unseen_ids)
            self.alternating = self.inventor.alternating_items(items) if recipe.invented_alternations else []
        self._running_weights = list(
            accumulate(1.0 if self.weights is None else self.weights[index] for index in self.alternating)
        )
        self._epoch = lru_cache(2)(self._draw_epoch)
        self._pool = lru_cache(1)(self._draw_pool)

    def __len__(self) -> int:
        return self.recipe.steps

    def __getitem__(self, step: int) -> list[Example]:
        pool, index = divmod(step, self.recipe.length_pool)
        return self._pool(pool)[index]

    def _draw_epoch(self, epoch: int) -> list[int]:
        generator, count = np.random.default_rng([self.seed, epoch]), len(self.items)
        order = generator.permutation(count) if self.weights is None else generator.choice(count, count, p=self.weights)
        return order.tolist()

    def _example(self, index: int, random: Random) -> Example:
        new_alternation = any(self._running_weights[-1:]) and random.random() < self.recipe.invented_alternations
        if not new_alternation and random.random() >= self.recipe.invented_stems:
            return self.examples[index]
        if new_alternation:
            (index,) = random.choices(self.alternating, cum_weights=self._running_weights)
        item = self.items[index]
        *sources, target = self.inventor.invent(item, random, new_alternation)
        return Example(self.coder.source(item, sources), [*target, self.coder.end])

    def _draw_pool(self, pool: int) -> list[list[Example]]:
        """`length_pool` batches, each of examples of similar length; with 1, a plain random batch."""
        random, size = Random(f"{self.seed} {pool}"), self.recipe.batch_size
        total = size * self.recipe.length_pool
        draws = (divmod(draw, len(self.items)) for draw in range(pool * total, (pool + 1) * total))
        examples = [self._example(self._epoch(epoch)[index], random) for epoch, index in draws]
        examples.sort(key=lambda example: (len(example.source), len(example.target)))
        batches = [examples[start : start + size] for start in range(0, total, size)]
        random.shuffle(batches)
        return batches


def pieces(examples: Sequence[Example], width: int, device: torch.device) -> list[dict[str, torch.Tensor]]:
    """A sorted batch as padded tensors, whose gradients add up to the batch's."""
    on_cpu = device.type == "cpu"
    values = width * sum(len(example.source) for example in examples)
    size = -(-len(examples) // max(1, round(values / _CPU_PIECE_VALUES))) if on_cpu else len(examples)
    multiple = 1 if on_cpu else _GPU_LENGTH_MULTIPLE
    return [
        {
            name: padded(rows, multiple).to(device, non_blocking=True)
            for name, rows in zip(
                ("input_ids", "labels"), zip(*examples[start : start + size], strict=True), strict=True
            )
        }
        for start in range(0, len(examples), size)
    ]
