"""What the Transformer adds to the shared trainer: its own loss, Muon and CUDA graphs."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import set_seed

from lshape_hf.errors import InputError
from lshape_hf.models.seq2seq.batches import Example
from lshape_hf.models.seq2seq.trainer import InflectionTrainer, require_training_memory
from lshape_hf.models.starts import find_start
from lshape_hf.models.training import Training
from lshape_hf.models.transformer.batches import Batches, pieces
from lshape_hf.models.transformer.graphs import GraphedLoss, SummedLoss
from lshape_hf.models.transformer.growth import continued
from lshape_hf.models.transformer.inflector import TransformerInflector
from lshape_hf.models.transformer.muon import Muon
from lshape_hf.models.transformer.sampling import drawn_shapes
from lshape_hf.paradigms.forms import segments


class TransformerTrainer(InflectionTrainer):
    def __init__(self, inflector: TransformerInflector, batches: Batches, training: Training) -> None:
        super().__init__(inflector, batches, training)
        arguments = self.args
        if self.recipe.cuda_graphs and (arguments.device.type != "cuda" or arguments.world_size > 1):
            raise InputError("cuda_graphs needs a GPU, and one process")
        self.graphed_loss = GraphedLoss(self.model, self.recipe.label_smoothing) if self.recipe.cuda_graphs else None
        if self.recipe.optimizer == "muon":
            self.optimizer = Muon(
                self.model,
                torch.bfloat16 if self.bf16 else torch.float32,
                lr=arguments.learning_rate,
                betas=(arguments.adam_beta1, arguments.adam_beta2),
                weight_decay=arguments.weight_decay,
            )

    def pieces(self, examples: Sequence[Example], device: torch.device) -> list[dict[str, torch.Tensor]]:
        return pieces(examples, self.recipe.width, device)

    def summed_loss(self, model: Any, label_smoothing: float) -> SummedLoss:
        return SummedLoss(model, label_smoothing)

    def fit(self) -> Any:
        inflector = super().fit()
        inflector.facts["drawn_shapes"] = drawn_shapes(self.train_dataset.items, self.train_dataset.weights)
        return inflector


def build_trainer(training: Training, learner: type[TransformerInflector] = TransformerInflector) -> TransformerTrainer:
    """Data that does not suit the recipe is refused here, and nothing is written."""
    items, recipe = training.items, training.options
    require_training_memory(recipe.least_parameters())
    set_seed(training.seed)
    if recipe.init_from:
        inflector, items = continued(learner, find_start(recipe.init_from), items, training.exposure, recipe)
    else:
        forms = {form for item in items for form in (item.targets[0], *(source.form for source in item.sources))}
        longest = max(map(len, map(segments, forms)))
        inflector = learner.untrained(training.exposure, longest, **recipe.network_options())
    return TransformerTrainer(inflector, Batches(items, inflector, recipe, training.seed), training)
