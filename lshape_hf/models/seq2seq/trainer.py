"""`Seq2SeqTrainer`, fed by our batches and judged by our accuracy."""

import logging
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from operator import itemgetter
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, load_model
from torch.utils.data import DataLoader
from transformers import (
    PrinterCallback,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
    TrainerCallback,
    TrainerState,
)

from lshape_hf.errors import DivergedError, InputError
from lshape_hf.files import read_json
from lshape_hf.memory import require_memory
from lshape_hf.models.networks import quiet_progress
from lshape_hf.models.seq2seq.batches import Example, StepBatches
from lshape_hf.models.seq2seq.options import TrainerOptions
from lshape_hf.models.training import Training, checkpoints_in
from lshape_hf.progress import progress_bar
from lshape_hf.publishing import writing

_DIVERGED_LOSS = 1000.0
"""For one segment. Guessing costs about 4."""
_TRAINING_BYTES = 16
"""For one parameter: its value, its gradient and Adam's two moments."""
logger = logging.getLogger(__name__)


def has_fast_bf16() -> bool:
    """Without these instructions bf16 still runs, but many times slower than fp32."""
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def require_training_memory(parameters: int) -> None:
    gpu = torch.cuda.get_device_properties().total_memory if torch.cuda.is_available() else None
    require_memory(f"training a model of {parameters:,} parameters", _TRAINING_BYTES * parameters, gpu)


def training_arguments(recipe: TrainerOptions, seed: int, checkpoints: Path) -> Seq2SeqTrainingArguments:
    interval = -(-recipe.steps // recipe.evaluations)
    return Seq2SeqTrainingArguments(
        output_dir=str(checkpoints),
        seed=seed,
        max_steps=recipe.steps,
        learning_rate=recipe.learning_rate,
        lr_scheduler_type=recipe.schedule,
        warmup_steps=recipe.warmup_steps,
        optim="adamw_torch_fused",
        adam_beta2=recipe.adam_beta2,
        weight_decay=recipe.weight_decay,
        max_grad_norm=recipe.max_grad_norm,
        use_cpu=not torch.cuda.is_available(),
        eval_strategy="steps",
        eval_steps=interval,
        save_steps=interval,
        logging_steps=interval,
        save_total_limit=2,
        metric_for_best_model="rank",
        greater_is_better=True,
        logging_nan_inf_filter=False,
        ddp_find_unused_parameters=False,
        ddp_broadcast_buffers=False,
        disable_tqdm=True,
        report_to="none",
    )


def _is_whole(checkpoint: Path) -> bool:
    """Transformers would go on without an optimiser's state or the random numbers', to other weights."""
    random_states = [*checkpoint.glob("rng_state_*.pth")]  # One a process, if there were several.
    if len(random_states) < 2:
        random_states = [checkpoint / "rng_state.pth"]
    try:
        for path in checkpoint / "optimizer.pt", checkpoint / "scheduler.pt", *random_states:
            with ZipFile(path) as archive:
                if archive.testzip():
                    return False
        best = read_json(checkpoint / "trainer_state.json")["best_global_step"]
        for folder in {checkpoint, checkpoint.with_name(f"checkpoint-{best}")}:
            load_file(folder / "model.safetensors")
    except BadZipFile, EOFError, KeyError, OSError, RuntimeError, SafetensorError, TypeError, ValueError:
        return False
    return True


class _Progress(TrainerCallback):
    def __init__(self, visible: bool) -> None:
        self.bar = progress_bar(visible)

    def on_train_begin(self, args: Any, state: TrainerState, control: Any, **kwargs: Any) -> None:
        self.task = self.bar.add_task("training", total=state.max_steps, completed=state.global_step)

    def on_step_end(self, args: Any, state: TrainerState, control: Any, **kwargs: Any) -> None:
        self.bar.update(self.task, completed=state.global_step)
        if state.global_step == state.max_steps:
            control.should_evaluate = control.should_save = True

    def on_evaluate(self, args: Any, state: TrainerState, control: Any, **kwargs: Any) -> None:
        self.bar.update(self.task, description=f"training (dev {kwargs['metrics']['eval_accuracy']:.1%})")


class InflectionTrainer(Seq2SeqTrainer):
    """The same batches and gradients whatever the number of processes: each takes a share of every batch."""

    graphed_loss: Callable[..., torch.Tensor] | None = None
    """A recording of `summed_loss`, to be replayed in its place."""

    def __init__(self, inflector: Any, batches: StepBatches, training: Training) -> None:
        """`inflector.model` is the network."""
        if all(obstacles := inflector.obstacles(inflector.in_own_notation(training.dev))):
            raise InputError(f"no dev item can be read: {obstacles[0]}", training.dev[0].where)
        arguments = training_arguments(training.options, training.seed, training.checkpoints)
        if batches.recipe.batch_size < arguments.world_size:
            raise InputError(f"batch_size is smaller than the number of processes ({arguments.world_size})")
        arguments._n_gpu = min(arguments.n_gpu, 1)  # Several GPUs take a process each, never DataParallel.
        super().__init__(model=inflector.model, args=arguments, train_dataset=batches, eval_dataset=training.dev)
        self.remove_callback(PrinterCallback)
        self.inflector, self.training, self.recipe = inflector, training, training.options
        self.bf16 = self.recipe.precision == "auto" and has_fast_bf16()

    def pieces(self, examples: Sequence[Example], device: torch.device) -> list[dict[str, torch.Tensor]]:
        """A sorted batch as padded tensors, whose gradients add up to the batch's."""
        raise NotImplementedError

    def summed_loss(self, model: Any, label_smoothing: float) -> Callable[..., torch.Tensor]:
        """From a piece, as keywords, to the sum of its target tokens' losses."""
        raise NotImplementedError

    def get_train_dataloader(self) -> DataLoader:
        # Its own generator, since starting a loader draws a number that would shift the dropout masks.
        return DataLoader(self.train_dataset, collate_fn=itemgetter(0), generator=torch.Generator())

    def get_batch_samples(self, epoch_iterator: Iterator, num_batches: int, device: Any) -> tuple[list, int]:
        examples = next(epoch_iterator)
        share = examples[self.args.process_index :: self.args.world_size]
        tokens = sum(len(example.target) for example in examples)
        return [{"pieces": self.pieces(share, device)}], tokens

    def training_step(self, model: Any, inputs: dict[str, Any], num_items_in_batch: int) -> torch.Tensor:
        if not model.training:
            model.train()
        # Processes average their gradients, so each divides by its part of the token count.
        tokens = num_items_in_batch / self.args.world_size
        summed_loss = self.graphed_loss or self.summed_loss(model, self.recipe.label_smoothing)
        losses = []
        # One autocast block for all pieces, so that each weight is converted once a step. A graph must convert anew.
        with torch.autocast(self.args.device.type, torch.bfloat16, self.bf16, cache_enabled=not self.graphed_loss):
            for piece in inputs["pieces"]:
                with nullcontext() if piece is inputs["pieces"][-1] else self.accelerator.no_sync(model):
                    loss = summed_loss(**piece) / tokens
                    with torch.autocast(self.args.device.type, enabled=False):
                        self.accelerator.backward(loss)
                losses.append(loss.detach())
        total = torch.stack(losses).sum()
        if total.is_cpu and not total.isfinite():  # Asking a GPU would stall it, so there `evaluate` finds out.
            raise DivergedError(self.state.global_step + 1)
        return total

    @torch.no_grad()
    def _refuse_diverged(self) -> None:
        examples = self.train_dataset.examples[:8]
        summed_loss = self.summed_loss(self.model, 0.0)
        loss = sum(summed_loss(**piece) for piece in self.pieces(examples, self.args.device))
        is_finite = all(parameter.isfinite().all() for parameter in self.model.parameters())
        if not (is_finite and loss < _DIVERGED_LOSS * sum(len(example.target) for example in examples)):
            raise DivergedError(self.state.global_step)

    def evaluate(self, *arguments: Any, **options: Any) -> dict[str, float]:
        """Exact-match accuracy of greedy decoding on dev; of equal checkpoints the later ranks higher."""
        self.model.eval()
        self._refuse_diverged()
        share = self.training.evaluate(self.inflector, step := self.state.global_step)
        metrics = {"eval_accuracy": share, "eval_rank": share + 1e-9 * step / self.recipe.steps}
        self.log(metrics | {"point": self.training.curve[step]})  # The log is in each checkpoint, so it is resumed.
        self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def _save_checkpoint(self, *arguments: Any, **options: Any) -> None:
        with writing(Path(self.args.output_dir), RuntimeError, SafetensorError):
            super()._save_checkpoint(*arguments, **options)

    def _last_whole_checkpoint(self) -> str | None:
        """Later ones go, or the trainer would keep them in place of those that it saves next."""
        for _, checkpoint in sorted(checkpoints_in(Path(self.args.output_dir)).items(), reverse=True):
            if _is_whole(checkpoint):
                return str(checkpoint)
            if self.is_world_process_zero():
                logger.warning(f"{checkpoint} is incomplete or damaged, so its steps are done again")
                shutil.rmtree(checkpoint)
        return None

    def fit(self) -> Any:
        """Train or resume, and return the inflector at its best checkpoint."""
        progress = _Progress(self.training.show_progress and self.is_world_process_zero())
        self.add_callback(progress)
        checkpoint = self._last_whole_checkpoint()
        self.accelerator.wait_for_everyone()
        with progress.bar, quiet_progress():
            self.train(resume_from_checkpoint=checkpoint)
        self.accelerator.wait_for_everyone()
        best = Path(self.args.output_dir, f"checkpoint-{self.state.best_global_step}")
        load_model(self.model, best / "model.safetensors")
        self.model.eval()
        self.accelerator.wait_for_everyone()
        history = [entry for entry in self.state.log_history if "eval_accuracy" in entry]
        curve = {entry["step"]: {"dev_accuracy": entry["eval_accuracy"], **entry.get("point", {})} for entry in history}
        self.training.curve.update(curve)
        self.inflector.facts = {
            "best_step": self.state.best_global_step,
            "dev_accuracy": curve[self.state.best_global_step]["dev_accuracy"],
            "parameters": self.model.num_parameters(),
            "processes": self.args.world_size,
            "precision": "bf16" if self.bf16 else "fp32",
        }
        return self.inflector
