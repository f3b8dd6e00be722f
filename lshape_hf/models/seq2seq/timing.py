"""How long a trainer takes for a step, and for a whole run."""

import time
from math import inf
from typing import Any

import torch
from transformers import Trainer, TrainerCallback

_SECONDS, _SAMPLE = 1.5, 256
# Decoding does the arithmetic of teacher forcing, a step at a time and with some second tries.
_DECODING_FACTOR = 2


def now() -> float:
    """The time at which the work that a GPU has queued is done."""
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


def seconds_a_step(trainer: Trainer, warm_up: int = 1, steps: float = inf, seconds: float = inf) -> float:
    """Train for so many steps or seconds after the warm-up, without evaluating or saving."""
    started = inf

    class Stopwatch(TrainerCallback):
        def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
            nonlocal started
            if state.global_step == warm_up:
                started = now()
            is_over = state.global_step - warm_up >= steps or time.perf_counter() - started > seconds
            control.should_training_stop |= is_over
            control.should_evaluate = control.should_save = False

    trainer.add_callback(Stopwatch())
    trainer.train()
    return (now() - started) / max(1, trainer.state.global_step - warm_up)


def seconds_needed(trainer: Trainer, test_items: int) -> float:
    per_step, training = seconds_a_step(trainer, seconds=_SECONDS), trainer.training
    trainer.model.eval()
    sample, started = training.items[:: max(1, len(training.items) // _SAMPLE)], now()
    trainer.inflector.score(sample, [item.targets[0] for item in sample])
    per_item = _DECODING_FACTOR * (now() - started) / len(sample)
    return per_step * trainer.recipe.steps + per_item * (trainer.recipe.evaluations * len(training.dev) + test_items)
