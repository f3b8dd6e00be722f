"""The options that the trainer reads."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from lshape_hf.models.options import MAX_STEPS, Factor, Options, Steps

Rate = Annotated[float, Field(ge=0, lt=1)]
MAX_POOL = 10**6


class TrainerOptions(Options):
    """The defaults are the published Transformer's."""

    steps: Steps = 10_000
    """How many times the weights are updated."""
    batch_size: Annotated[int, Field(ge=1, le=MAX_POOL)] = 400
    """The training examples in each step."""
    length_pool: PositiveInt = 1
    """This many batches are drawn together and regrouped by length, which is faster; 1 gives plain random batches."""
    learning_rate: Annotated[Factor, Field(gt=0)] = 0.001
    """The size of the updates at the end of the warm-up, where it is greatest."""
    warmup_steps: Annotated[int, Field(ge=0, le=MAX_STEPS)] = 4000
    """The first steps, over which the learning rate rises from 0."""
    schedule: Literal["inverse_sqrt", "linear"] = "inverse_sqrt"
    """How the learning rate then falls: with the square root of the step (`inverse_sqrt`), or to 0 (`linear`)."""
    adam_beta2: Rate = 0.98
    """How slowly the optimiser Adam forgets the size of earlier gradients."""
    weight_decay: Factor = 0.0
    """How strongly each step shrinks the weights towards 0."""
    max_grad_norm: PositiveFloat = 1.0
    """A gradient that is longer than this is scaled down to it."""
    label_smoothing: Rate = 0.1
    """The share of the right symbol's probability that training spreads over all symbols."""
    precision: Literal["auto", "fp32"] = "auto"
    """`auto` trains with 16-bit numbers (bf16) where the hardware has them; `fp32` never does."""
    evaluations: PositiveInt = 20
    """How many times the model is scored on dev and saved. The best is kept; of equals, the later."""
    beams: Annotated[int, Field(ge=1, le=1000)] = 5
    """How many partial answers the search keeps for each test item."""

    @model_validator(mode="after")
    def _check_pool(self) -> Self:
        if self.batch_size * self.length_pool > MAX_POOL:
            raise ValueError(f"batch_size × length_pool must be at most {MAX_POOL:,}")
        return self
