"""One pass of phonology: a bank of constraints, each matching windows of three columns and favouring changes."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_modular_lshape import FIRST_FEATURE, PRESENT, ModularConfig

DELETE, BEFORE, AFTER, MODIFY = range(4)
"""The columns of `strength`. From MODIFY on there is one for each row of a form."""
THRESHOLD = 2.0
"""A pattern cares about a feature where its weight is beyond this, either way."""
_NO_PHONE = 0.1
_TINY = 1e-12


class Proposal(NamedTuple):
    """What the constraints favour at each column."""

    form: Tensor
    gates: Tensor
    """(word, column, change), as logits."""
    modified: Tensor
    """(word, column, feature): what a changed feature becomes."""
    inserted: Tensor
    """(word, column, side, feature)"""
    matches: Tensor
    """(word, column, constraint)"""


def _signs(form: Tensor, slope: float = 5) -> tuple[Tensor, Tensor]:
    """How surely each feature is plus, and minus."""
    return (slope * (form - 1)).sigmoid(), (-slope * (form + 1)).sigmoid()


class Phonology(nn.Module):
    def __init__(self, config: ModularConfig) -> None:
        super().__init__()
        count, rows = config.num_constraints, FIRST_FEATURE + len(config.features or ())
        self.pattern = nn.Parameter(torch.empty(count, 3, rows))
        self.strength = nn.Parameter(torch.empty(count, MODIFY + rows))
        self.target = nn.Parameter(torch.empty(count, 3, rows))
        """Its rows are for insertion before, insertion after and modification."""
        self.faithfulness = nn.Parameter(torch.empty(2 + rows))
        # The published model makes a constraint choose one kind of change, and learns how sharply it reads and writes.
        self.kind = None if config.discrete else nn.Parameter(torch.empty(count, 4))
        self.sharpness = None if config.discrete else nn.Parameter(torch.empty(2))

    def demands(self) -> Tensor:
        """(constraint, window column, feature as plus and then as minus): what a mismatch costs."""
        return functional.softplus(torch.cat([self.pattern, -self.pattern], 2) - THRESHOLD, beta=2)

    def strengths(self) -> Tensor:
        if self.kind is None:
            return self.strength
        kinds = torch.arange(self.strength.shape[1], device=self.strength.device).clamp(max=MODIFY)
        return self.strength * self.kind.softmax(1)[:, kinds]

    def forward(self, form: Tensor) -> Proposal:
        padded = functional.pad(form, (0, 0, 1, 1))
        lacking = 1 - torch.cat(_signs(padded), 2)
        miss = lacking.unfold(1, 3, 1).mT.flatten(2) @ self.demands().flatten(1).T
        absent = functional.softplus(5 * (1 - padded[..., PRESENT])).unfold(1, 3, 1).sum(2, keepdim=True)
        # The floor keeps denormal numbers, which are slow, out of the products.
        matches = (-(miss + absent).clamp(max=30)).exp()
        strengths, resistance = self.strengths(), self.faithfulness.exp()
        gates = matches @ strengths - torch.cat([resistance[:2], resistance[1:]])
        favour = strengths.relu()
        modified = matches @ (favour[:, MODIFY:] * self.target[:, 2])
        inserted = matches @ (favour[:, BEFORE:MODIFY, None] * self.target[:, :2]).flatten(1)
        return Proposal(form, gates, modified, inserted.unflatten(2, (2, -1)), matches)


def _in_slots(itself: Tensor, inserted: Tensor) -> Tensor:
    """Each column yields three slots: one inserted before it, itself, and one inserted after."""
    return torch.stack([inserted[:, :, 0], itself, inserted[:, :, 1]], 2).flatten(1, 2)


def blend(proposal: Proposal, sharpness: Tensor) -> Tensor:
    """As published: a soft write pointer advances by each slot's mass. The result is as wide as it needs to be."""
    form, gates = proposal.form, proposal.gates.sigmoid()
    vectors = _in_slots(form + gates[..., MODIFY:] * (proposal.modified - form), proposal.inserted)
    mass = _in_slots(1 - gates[..., DELETE], gates[..., BEFORE:MODIFY])
    ends = mass.cumsum(1)
    columns = torch.arange(int(ends.nan_to_num().max().ceil()) + 1, device=form.device)
    attention = (-sharpness * ((ends - mass)[..., None] - columns).square()).clamp(min=-30).softmax(2)
    return (mass[..., None] * attention).mT @ vectors


def slot_log_probs(proposal: Proposal, table: Tensor) -> Tensor:
    """(word, slot, token id): what each slot writes, taking gates as independent choices.

    Padding stands for nothing, and one further id for a bundle of features that is no phone.
    """
    form, gates = proposal.form, proposal.gates
    plus, minus = _signs(form, slope=12)  # The matcher's slope would leak probability from the edges' zeros.
    change, keep = gates[..., MODIFY:].sigmoid(), (-gates[..., MODIFY:]).sigmoid()
    raised = proposal.modified.sigmoid()
    values = [keep * plus + change * raised, keep * minus + change * (1 - raised), keep * (1 - plus - minus).relu()]
    has_value = torch.cat([table > 0, table < 0, table == 0], 1)[1:].to(form.dtype)
    itself = (torch.cat(values, 2) + _TINY).log() @ has_value.T
    inserted = proposal.inserted @ table[1:].T / 2
    inserted = inserted - 1e4 * (table[1:, FIRST_FEATURE] == 0)  # A word edge is never inserted.
    # Feature bundles that are no phone keep some weight, or a constraint could lean on gaps in the inventory.
    no_phone = (_NO_PHONE * (1 - itself.clamp(min=-30).exp().sum(2, keepdim=True)).clamp(min=1e-6)).log()
    symbols = _in_slots(torch.cat([itself, no_phone], 2), functional.pad(inserted, (0, 1), value=-1e4)).log_softmax(2)
    written = _in_slots(-gates[..., DELETE], gates[..., BEFORE:MODIFY])
    written = written.masked_fill((form[..., PRESENT] < 1).repeat_interleave(3, 1), -1e4)[..., None]
    return torch.cat([functional.logsigmoid(-written), functional.logsigmoid(written) + symbols], 2)


def aligned_log_likelihood(slots: Tensor, columns: Tensor, labels: Tensor) -> Tensor:
    """The log-probability that the slots of each word's first `columns` write its labels, over all alignments.

    This is CTC, once a compulsory blank after each slot stops it from merging a doubled symbol.
    """
    blank = functional.pad(slots.new_zeros(1), (0, slots.shape[2] - 1), value=-1e4).expand_as(slots)
    frames = torch.stack([slots, blank], 2).flatten(1, 2).transpose(0, 1)
    lengths = (labels > 0).sum(1)
    # An impossible word would make the gradients NaN, so it is left out and marked afterwards.
    loss = functional.ctc_loss(frames, labels, 6 * columns, lengths, reduction="none", zero_infinity=True)
    return (-loss).masked_fill(lengths > 3 * columns, -torch.inf)
