"""The training batches. Each is a function of the seed and the step, so a resumed run sees the same ones."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

import numpy as np
import torch

from lshape_hf.models.seq2seq.options import TrainerOptions


class Example(NamedTuple):
    source: list[int]
    target: list[int]


class StepBatches[Recipe: TrainerOptions](torch.utils.data.Dataset):
    """Entry `step` is that step's examples, sorted by length."""

    weights: np.ndarray | None = None
    """Each example's probability. Without them, an epoch has each example once."""

    def __init__(self, examples: Sequence[Example], recipe: Recipe, seed: int) -> None:
        self.examples, self.recipe, self.seed = examples, recipe, seed
        self._epoch = lru_cache(2)(self._draw_epoch)
        self._pool = lru_cache(1)(self._draw_pool)

    def __len__(self) -> int:
        return self.recipe.steps

    def __getitem__(self, step: int) -> list[Example]:
        pool, index = divmod(step, self.recipe.length_pool)
        return self._pool(pool)[index]

    def _draw_epoch(self, epoch: int) -> list[int]:
        generator, count = np.random.default_rng([self.seed, epoch]), len(self.examples)
        order = generator.permutation(count) if self.weights is None else generator.choice(count, count, p=self.weights)
        return order.tolist()

    def _example(self, index: int, random: Random) -> Example:
        return self.examples[index]

    def _draw_pool(self, pool: int) -> list[list[Example]]:
        """`length_pool` batches, each of examples of similar length; with 1, a plain random batch."""
        random, size = Random(f"{self.seed} {pool}"), self.recipe.batch_size
        total = size * self.recipe.length_pool
        draws = (divmod(draw, len(self.examples)) for draw in range(pool * total, (pool + 1) * total))
        examples = [self._example(self._epoch(epoch)[index], random) for epoch, index in draws]
        examples.sort(key=lambda example: (len(example.source), len(example.target)))
        batches = [examples[start : start + size] for start in range(0, total, size)]
        random.shuffle(batches)
        return batches
