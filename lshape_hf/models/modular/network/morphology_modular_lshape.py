"""Affixation. Wilson's read and write pointers are replaced by their expectation over places and lengths."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_modular_lshape import EDGE, FIRST_FEATURE, PRESENT, ModularConfig


class Place(NamedTuple):
    """The affix stands for the columns `start` to `end`, counted from the first or last landmark of a kind."""

    name: str
    last: bool
    kind: str
    start: int
    end: int


PLACES = [
    Place("suffix", True, "segment", 1, 1),
    Place("prefix", False, "segment", 0, 0),
    *(
        Place(f"{side} the {'last' if last else 'first'} {kind}", last, kind, offset, offset)
        for kind in ("vowel", "consonant")
        for last in (False, True)
        for offset, side in enumerate(("before", "after"))
    ),
    Place("after the first segment", False, "segment", 1, 1),
    Place("before the last segment", True, "segment", 0, 0),
    Place("in place of the last segment", True, "segment", 0, 1),
    Place("in place of the last two segments", True, "segment", -1, 1),
    Place("in place of the last three segments", True, "segment", -2, 1),
    Place("in place of the first segment", False, "segment", 0, 1),
    Place("in place of the first two segments", False, "segment", 0, 2),
    Place("in place of the last vowel", True, "vowel", 0, 1),
    Place("in place of the first vowel", False, "vowel", 0, 1),
]
_KINDS = ("segment", "vowel", "consonant")


class Morphology(nn.Module):
    """Each cell owns an affix matrix, a softmax over its length and a softmax over places."""

    def __init__(self, config: ModularConfig) -> None:
        super().__init__()
        cells, features = len(config.cells or ()), config.features or []
        self.places = [place for place in PLACES if config.replacing_places or place.start == place.end]
        self.syllabic = FIRST_FEATURE + features.index("syl")
        self.affix = nn.Parameter(torch.empty(cells, config.max_affix_length, FIRST_FEATURE + len(features)))
        self.length = nn.Parameter(torch.empty(cells, config.max_affix_length + 1))
        self.place = nn.Parameter(torch.empty(cells, len(self.places)))

    def spans(self, stem: Tensor) -> tuple[Tensor, Tensor]:
        """Where each place starts and ends (word, place). A word without the landmark uses its edge segment."""
        segment = (stem[..., PRESENT] > 0) & (stem[..., EDGE] == 0)
        vowel = stem[..., self.syllabic] > 0
        marks = torch.stack([segment, vowel, segment & ~vowel], 1)
        marks = torch.where(marks.any(2, keepdim=True), marks, segment[:, None]).byte()
        landmarks = torch.cat([marks.argmax(2), stem.shape[1] - 1 - marks.flip(2).argmax(2)], 1)
        table = [(len(_KINDS) * p.last + _KINDS.index(p.kind), p.start, p.end) for p in self.places]
        which, start, end = torch.tensor(table, device=stem.device).T
        return (landmarks[:, which] + start).clamp(min=1), (landmarks[:, which] + end).minimum(segment.sum(1, True) + 1)

    def forward(self, stem: Tensor, cell_ids: Tensor) -> Tensor:
        """(word, column, feature) → the same, wider by the longest affix."""
        place, length = self.place[cell_ids].softmax(1), self.length[cell_ids].softmax(1)
        start, end = self.spans(stem)
        longest = self.affix.shape[1]
        stem = functional.pad(stem, (0, 0, 0, longest))
        columns = torch.arange(stem.shape[1], device=stem.device)
        is_head = columns < start[..., None]
        head = (place[..., None] * is_head).sum(1)[..., None] * stem
        # What follows the place closes up to it, and then moves right by the affix's length.
        read = (columns + (end - start)[..., None]).clamp(max=len(columns) - 1)
        reading = stem.new_zeros(len(stem), len(columns), len(columns))
        reading = reading.scatter_add(2, read.mT, (place[..., None] * ~is_head).mT)
        lag = columns[:, None] - columns
        shift = functional.pad(length, (0, 2 * len(columns)))[:, lag]
        pivot = stem.new_zeros(len(stem), 2 * len(columns)).scatter_add(1, start, place)
        reached = length.flip(1).cumsum(1).flip(1)[:, 1:]
        affix = pivot[:, lag[:, :longest]] @ (reached[..., None] * self.affix[cell_ids])
        return head + affix + shift @ reading @ stem
