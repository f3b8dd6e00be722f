"""The Transformer's batches, in which items may be weighted or invented."""

from collections.abc import Sequence
from itertools import accumulate
from random import Random

import torch

from lshape_hf.models.networks import padded
from lshape_hf.models.seq2seq.batches import Example, StepBatches
from lshape_hf.models.transformer.alignment import StemAligner
from lshape_hf.models.transformer.augmentation import Inventor
from lshape_hf.models.transformer.inflector import TransformerInflector
from lshape_hf.models.transformer.recipe import Recipe
from lshape_hf.models.transformer.sampling import item_weights, rarity_weights
from lshape_hf.paradigms.forms import segments
from lshape_hf.paradigms.items import Item

# Source tokens × width. Pieces this small stay in a CPU's cache and, being sorted, need little padding.
_CPU_PIECE_VALUES = 350_000
_GPU_LENGTH_MULTIPLE = 8


class Batches(StepBatches[Recipe]):
    def __init__(self, items: Sequence[Item], inflector: TransformerInflector, recipe: Recipe, seed: int) -> None:
        self.items, self.coder = items, inflector.coder()
        examples = [Example(self.coder.source(item), self.coder.target(item.targets[0])) for item in items]
        super().__init__(examples, recipe, seed)
        self.weights = item_weights(items, recipe, inflector.exposure)
        # A model of format 1 splits some forms otherwise than the aligner does, and those are not reinvented.
        self._old_segments = inflector.exposure.segments if inflector.exposure.format == 1 else None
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

    def _example(self, index: int, random: Random) -> Example:
        new_alternation = any(self._running_weights[-1:]) and random.random() < self.recipe.invented_alternations
        if not new_alternation and random.random() >= self.recipe.invented_stems:
            return self.examples[index]
        if new_alternation:
            (index,) = random.choices(self.alternating, cum_weights=self._running_weights)
        item = self.items[index]
        forms = (item.targets[0], *(source.form for source in item.sources))
        if self._old_segments and any(self._old_segments(form) != segments(form) for form in forms):
            return self.examples[index]
        *sources, target = self.inventor.invent(item, random, new_alternation)
        return Example(self.coder.source(item, sources), [*target, self.coder.end])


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
