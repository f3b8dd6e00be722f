"""Stem and cell → affixation → phonology → phonology again → segments (Colin Wilson)."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel, initialization
from transformers.utils import ModelOutput

from .configuration_modular_lshape import PAD_ID, PRESENT, SCALE, ModularConfig
from .morphology_modular_lshape import Morphology
from .phonology_modular_lshape import Phonology, aligned_log_likelihood, blend, slot_log_probs

_OUTLIER = -25.0
"""A word whose log-likelihood is below this stops pulling at the constraints. Irregular words end up there."""


@dataclass
class ModularOutput(ModelOutput):
    loss: Tensor | None = None
    log_likelihood: Tensor | None = None
    """Of each word's labels."""
    stages: tuple[Tensor, ...] | None = None
    """Token ids: the affixed form, then the result of each pass. The last is the answer."""
    matches: tuple[Tensor, ...] | None = None
    """For each pass, how well each constraint matches at each column."""


def _widened(tensor: Tensor, width: int) -> Tensor:
    return functional.pad(tensor, (0, 0) * (tensor.dim() - 2) + (0, max(0, width - tensor.shape[1])))


def _trimmed(form: Tensor) -> Tensor:
    """Without the columns at the right that are empty in every word."""
    filled = form.detach().abs().amax((0, 2)) > 0.01
    return form[:, : len(filled) - int(filled.flip(0).byte().argmax())]


def closeness(form: Tensor, table: Tensor) -> Tensor:
    """Minus the squared distance of each column from each token, up to a constant."""
    return 2 * form.tanh() @ table.T - table.square().sum(1)


def _written(slots: Tensor) -> Tensor:
    """The best symbol of each slot that more likely writes than not, closed up."""
    kept = slots[..., PAD_ID].exp() < 0.5
    ids = (slots[..., 1:-1].argmax(2) + 1) * kept
    return ids.gather(1, (~kept).byte().argsort(dim=1, stable=True))[:, : max(1, int(kept.sum(1).max()))]


class ModularForInflection(PreTrainedModel):
    """`input_ids` and `labels` are words between their edge tokens, padded with 0. No width is fixed."""

    config_class = ModularConfig
    accepts_loss_kwargs = False
    table: Tensor

    def __init__(self, config: ModularConfig) -> None:
        super().__init__(config)
        self.morphology, self.phonology = Morphology(config), Phonology(config)
        self.register_buffer("table", torch.tensor(config.table()), persistent=False)
        self.post_init()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        for name, parameter in module.named_parameters(recurse=False):
            reach = 0.5 if name == "sharpness" else 0.1 if module is self.morphology else 1.0
            initialization.uniform_(parameter, -reach, reach)
        if module is self:
            initialization.copy_(self.table, torch.tensor(self.config.table()))

    def forward(
        self,
        input_ids: Tensor,
        cell_ids: Tensor,
        labels: Tensor | None = None,
        new_symbols: Tensor | None = None,
        **kwargs: Any,
    ) -> ModularOutput:
        """`new_symbols` has the vectors of further token ids, for phones that training never showed."""
        table = self.table if new_symbols is None else torch.cat([self.table, new_symbols])
        form = _trimmed(self.morphology(SCALE * table[input_ids], cell_ids))
        stages, matches, likelihoods = [closeness(form, table).argmax(2)], [], []
        for _ in range(self.config.num_passes):
            proposal = self.phonology(form)
            matches.append(proposal.matches)
            if self.phonology.sharpness is None:
                slots = slot_log_probs(proposal, table)
                stages.append(_written(slots))
                if labels is not None:
                    columns = ((form[..., PRESENT] >= 1).flip(1).cumsum(1) > 0).sum(1).clamp(min=1)
                    likelihoods.append(aligned_log_likelihood(slots, columns, labels))
                form = SCALE * table[stages[-1]]
            else:
                reading, writing = 0.5 + self.phonology.sharpness.exp()
                form = _trimmed(blend(proposal, writing))
                stages.append(closeness(form, table).argmax(2))
        if labels is None:
            return ModularOutput(stages=tuple(stages), matches=tuple(matches))
        if self.config.discrete:
            # No gradient crosses a read-out, so each pass is drawn towards the target by a loss of its own.
            log_likelihood = likelihoods[-1]
            loss = -torch.stack(likelihoods).clamp(min=-1e4).logaddexp(form.new_tensor(_OUTLIER)).mean()
        else:
            width = max(form.shape[1], labels.shape[1])
            logits = reading.clamp(max=6) * closeness(_widened(form, width), table)
            log_likelihood = -functional.cross_entropy(logits.mT, _widened(labels, width), reduction="none").sum(1)
            loss = -log_likelihood.mean()
        return ModularOutput(loss, log_likelihood, tuple(stages), tuple(matches))
