"""Training the modular network with the Transformers trainer, from several starts if need be."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import chain
from math import exp
from pathlib import Path
from random import Random
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model
from transformers import PrinterCallback, Trainer, TrainingArguments, set_seed

from lshape_hf.errors import DivergedError, InputError
from lshape_hf.models.modular.induction import induce_rules
from lshape_hf.models.modular.inflector import ModularInflector, stem_of
from lshape_hf.models.modular.listing import fit_listing
from lshape_hf.models.modular.recipe import ModularRecipe
from lshape_hf.models.modular.start import likely_affixes, seed_constraints, set_affixes
from lshape_hf.models.training import Training
from lshape_hf.paradigms.forms import join_segments
from lshape_hf.paradigms.items import Item
from lshape_hf.paradigms.phones import Inventory, phones
from lshape_hf.publishing import staged, writing

logger = logging.getLogger(__name__)
# Under Adam, whose steps ignore a parameter's scale, these multiply the learning rate.
_RATES = {"phonology.strength": 2.0, "phonology.target": 0.3}
# Where few words decide between contexts, the word edge and the major classes should win.
_BROAD_FEATURES, _BROAD_PRICE, _STRENGTH_PRICE = ("edge", "syl", "son", "cons"), 0.15, 0.05
_DIVERGED_WEIGHT = 1e6
_FEW_PAIRS, _PROBES, _REPLACED = 200, 200, 0.15
_NEGLIGIBLE = 0.001
"""As a share of the training pairs."""
# Attempts differ by chance, so a less likely affix must mend this share of the pairs, and this share of the errors.
_RIVAL_PAIRS, _RIVAL_ERRORS = 0.01, 0.25


class ModularTrainer(Trainer):
    def __init__(
        self, inflector: ModularInflector, items: Sequence[Item], recipe: ModularRecipe, seed: int, folder: Path
    ) -> None:
        is_adam = recipe.optimizer == "adam"
        epoch = [*items] * max(1, recipe.epoch_pairs // len(items))
        size = min(recipe.batch_size, len(epoch))
        arguments = TrainingArguments(
            output_dir=str(folder),
            seed=seed,
            max_steps=recipe.epochs * -(-len(epoch) // size) or recipe.steps,
            per_device_train_batch_size=size,
            dataloader_drop_last=not recipe.epochs,
            lr_scheduler_type="linear" if is_adam else "constant",
            max_grad_norm=recipe.max_grad_norm,
            use_cpu=True,  # A few thousand parameters: a GPU would only wait.
            remove_unused_columns=False,
            save_strategy="no",
            logging_strategy="no",
            logging_nan_inf_filter=False,
            disable_tqdm=True,
            report_to="none",
        )
        model, rate = inflector.model, recipe.learning_rate
        model.morphology.requires_grad_(recipe.tune_affixes)
        # Left free, seeded faithfulness rises against constraints that match everywhere, which hides what they do.
        model.phonology.faithfulness.requires_grad_(recipe.start == "random")
        trained = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
        if is_adam:
            groups = [{"params": [p], "lr": rate * _RATES.get(name, 1)} for name, p in trained.items()]
            optimizer: Any = torch.optim.Adam(groups, betas=(0.9, 0.95), weight_decay=recipe.weight_decay, fused=True)
        else:
            optimizer = torch.optim.Adagrad(trained.values(), rate, weight_decay=recipe.weight_decay)
        super().__init__(
            model=model,
            args=arguments,
            train_dataset=epoch,
            data_collator=lambda batch: inflector.inputs(batch, [phones(item.targets[0]) for item in batch]),
            optimizers=(optimizer, None),
        )
        self.remove_callback(PrinterCallback)
        self.sparsity = recipe.sparsity / len(items) ** 0.5
        prices = [
            _BROAD_PRICE if name in _BROAD_FEATURES else 1.0 for name in ("present", "edge", *model.config.features)
        ]
        self.prices = torch.tensor(2 * prices)

    def compute_loss(self, model: Any, inputs: dict[str, Any], *arguments: Any, **options: Any) -> torch.Tensor:
        phonology = self.model.phonology
        # The logarithm makes one firm demand cheaper than several weak ones.
        demands = (self.prices * phonology.demands().log1p()).sum()
        strengths = _STRENGTH_PRICE * phonology.strength.abs().sum()
        loss = model(**inputs).loss + self.sparsity * (demands + strengths)
        if not loss.isfinite():
            raise DivergedError(self.state.global_step + 1)
        return loss

    def floating_point_ops(self, inputs: dict[str, Any]) -> int:
        return 0  # Counting them would take a noticeable part of a step.


def _accuracies(inflector: ModularInflector, items: Sequence[Item]) -> tuple[float, str]:
    """The network's accuracy, and the cell in which it is lowest."""
    wrong = Counter(
        item.target_cell
        for item, form in zip(items, inflector.network_forms(items), strict=True)
        if form not in item.targets
    )
    return 1 - wrong.total() / len(items), max(wrong, key=wrong.__getitem__, default="")


@torch.no_grad()
def prune(inflector: ModularInflector, items: Sequence[Item]) -> None:
    """Silence, weakest first, each constraint that adds next to nothing to the expected number of right words."""
    strength = inflector.model.phonology.strength
    influence = inflector.matches(items) * strength.abs().amax(1)

    def expected(words: Sequence[Item]) -> float:
        return sum(map(exp, inflector.score(words, [item.targets[0] for item in words])))

    for index in influence.sum(0).argsort().tolist():
        touched = [item for item, logits in zip(items, influence[:, index].tolist(), strict=True) if logits > 0.5]
        before, kept = expected(touched), strength[index].clone()
        strength[index] = 0
        if before - expected(touched) > max(0.1, _NEGLIGIBLE * len(items)):
            strength[index] = kept


def _probes(inflector: ModularInflector, items: Sequence[Item], random: Random) -> list[Item]:
    """A few words show too little of what the network does, so they are joined by copies with some phones replaced."""
    if len(items) >= _FEW_PAIRS:
        return []
    pools = defaultdict(list)
    for phone in chain.from_iterable(map(stem_of, items)):
        pools["syl" in inflector.bundles[phone]].append(phone)

    def varied(phone: str) -> str:
        return random.choice(pools["syl" in inflector.bundles[phone]]) if random.random() < _REPLACED else phone

    return [
        item._replace(sources=(item.sources[0]._replace(form=join_segments(map(varied, stem_of(item)))),))
        for item in random.choices(items, k=_PROBES)
    ]


def _require_one_base(items: Sequence[Item]) -> None:
    for item in items:
        if len(item.sources) != 1:
            cause = f"the modular network takes one source form, not {len(item.sources)}"
            raise InputError(f"{cause}; give it a built-in task, or a file of such pairs", item.where)
        if (cell := item.sources[0].cell) != (first := items[0].sources[0].cell):
            raise InputError(f"the modular network inflects one base, but the tags are {first} and {cell}", item.where)


def _train_or_restore(trainer: ModularTrainer, checkpoint: Path) -> None:
    """An attempt that ended before the run was interrupted is not done again."""
    try:
        load_model(trainer.model, checkpoint)
    except OSError, RuntimeError, SafetensorError:
        steps = trainer.train().global_step
        if not all(parameter.abs().max() < _DIVERGED_WEIGHT for parameter in trainer.model.parameters()):
            raise DivergedError(steps) from None
        with writing(checkpoint, SafetensorError), staged(checkpoint) as draft:
            save_model(trainer.model, str(draft))


def fit_modular[Fitted: ModularInflector](training: Training, learner: type[Fitted]) -> Fitted:
    """The best of the attempts by training accuracy, with its rules and listing."""
    items, recipe, random = training.items, training.options, Random(training.seed)
    _require_one_base(items)
    for phone, twin in Inventory.of(items, recipe.features).twins.items():
        logger.info(f"{twin} and {phone} have the same features, so {phone} is marked +is_{phone}; see --features")
    untrained = partial(learner.untrained, training.exposure, items, recipe.features, **recipe.network_options())
    inflector = untrained()
    candidates = {cell: likely_affixes(inflector, items, cell) for cell in inflector.model.config.cells}
    attempts: list[dict[str, Any]] = []
    best: Fitted | None = None
    best_accuracy, weakest = -1.0, ""
    for number in range(recipe.attempts):
        set_seed(own_seed := random.getrandbits(32))
        inflector = untrained()
        needed = _NEGLIGIBLE
        if recipe.start == "data":
            affixes = best.affixes() if best else {cell: found[0] for cell, found in candidates.items()}
            if number > 1 and best_accuracy < 1 - _RIVAL_PAIRS:  # New constraints alone did not suffice.
                candidates[weakest] = [*candidates[weakest][1:], candidates[weakest][0]]
                if affixes[weakest] != candidates[weakest][0]:
                    needed = max(_RIVAL_PAIRS, _RIVAL_ERRORS * (1 - best_accuracy))
                affixes[weakest] = candidates[weakest][0]
            set_affixes(inflector, list(affixes.values()))
            seed_constraints(inflector, items, random)
        # A first attempt may have failed by giving up a rare change for simplicity's sake.
        eased = recipe.model_copy(update={"sparsity": recipe.sparsity / 2}) if number else recipe
        trainer = ModularTrainer(inflector, items, eased, own_seed, training.checkpoints)
        _train_or_restore(trainer, training.checkpoints / f"checkpoint-{number + 1}" / "model.safetensors")
        inflector.model.eval()
        accuracy, cell = _accuracies(inflector, items)
        attempts.append({"train_accuracy": accuracy})
        logger.info(f"attempt {number + 1} of at most {recipe.attempts}: {accuracy:.1%} of the training pairs")
        if accuracy > best_accuracy + needed:
            best, best_accuracy, weakest = inflector, accuracy, cell
        if best_accuracy >= 1 - _NEGLIGIBLE:
            break
    assert best is not None
    best.model.requires_grad_(True)
    if recipe.prune:
        prune(best, items)
    config = best.model.config
    pairs = [(stages[0], stages[-1]) for stages in best.derive([*items, *_probes(best, items, random)])]
    config.rules = [*map(str, induce_rules(pairs, config.features, best.bundles))]
    if recipe.allomorphy:
        best.set_listing(fit_listing(items, best.network_forms(items)))
    best.facts = {"attempts": attempts, "parameters": best.model.num_parameters()}
    return best
