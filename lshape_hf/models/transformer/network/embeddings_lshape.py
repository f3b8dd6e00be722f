"""How tokens become vectors. The variants differ here and nowhere else."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_lshape import FIRST_TAG_ID, PAD_ID, SEPARATOR_ID, LShapeConfig

DISTANCES_FROM_END = 16
"""Segments farther than this from their form's end share one embedding."""


class Embeddings(nn.Module):
    sinusoids: Tensor
    tag_features: Tensor

    def __init__(self, config: LShapeConfig) -> None:
        super().__init__()
        self.config = config
        width = config.hidden_size
        self.marks = nn.Embedding(FIRST_TAG_ID, width)
        # The end token, the segments, and one row that all unseen segments share.
        self.segments = nn.Embedding(1 + config.num_segments + config.pointer, width)
        self.tags = nn.Embedding(len(config.tag_features[0]) if config.tag_features else config.num_tags, width)
        if config.tag_position == "fixed":
            self.token_types = nn.Embedding(2, width)
        if config.bind_segments:
            self.own_cell = nn.Linear(width, width, bias=False)
            self.wanted_cell = nn.Linear(width, width, bias=False)
            self.target_mark = nn.Embedding(1, width)
        if config.positions_from_end:
            self.from_end = nn.Embedding(DISTANCES_FROM_END + 1, width)
        for name, table in self.derived_tables().items():
            self.register_buffer(name, table, persistent=False)

    def derived_tables(self) -> dict[str, Tensor]:
        config = self.config
        frequencies = config.position_base ** -(torch.arange(0, config.hidden_size, 2) / config.hidden_size)
        angles = torch.arange(config.max_position_embeddings)[:, None] * frequencies
        return {
            "sinusoids": torch.cat([angles.sin(), angles.cos()], dim=1),
            "tag_features": torch.tensor(config.tag_features or [], dtype=torch.float32),
        }

    @torch.no_grad()
    def resize_segments(self, count: int) -> None:
        """New segments start as the mean row, whose score as an output is never the highest."""
        old, known = self.segments.weight, 1 + self.config.num_segments
        new = old[:known].mean(0).expand(max(0, 1 + count - known), -1)
        table = torch.cat([old[: min(known, 1 + count)], new, old[known:]])
        self.segments = nn.Embedding.from_pretrained(table, freeze=not old.requires_grad)

    def _tokens(self, ids: Tensor) -> Tensor:
        tags = self.tag_features @ self.tags.weight if self.config.tag_features else self.tags.weight
        table = torch.cat([self.marks.weight, tags, self.segments.weight]) * self.config.hidden_size**0.5
        return functional.embedding(ids.clamp(max=len(table) - 1), table)

    def source(self, ids: Tensor) -> tuple[Tensor, Tensor | None]:
        """The source's vectors (batch, length, width) and, under binding, the target cell's (batch, 1, width)."""
        config = self.config
        if ids.shape[1] >= config.max_position_embeddings:
            raise ValueError(f"a line has {ids.shape[1]} tokens; the limit is {config.max_position_embeddings - 1}")
        is_tag = (ids >= FIRST_TAG_ID) & (ids < config.eos_token_id)
        is_segment = ids > config.eos_token_id
        is_separator = ids == SEPARATOR_ID
        fixed = config.tag_position == "fixed"
        counted = (ids != PAD_ID) & ~is_tag if fixed else ids != PAD_ID
        positions = counted.cumsum(1)
        states = tokens = self._tokens(ids)
        target_cell = None

        if config.bind_segments or config.positions_from_end:
            # A field is a form with its tag, or the target tag alone, which comes last.
            fields = is_separator.cumsum(1) - is_separator.long()
            same_field = fields[:, :, None] == fields[:, None, :]
        if config.positions_from_end:
            from_end = (same_field & is_segment[:, None]).triu().sum(-1) * is_segment
            states = states + self.from_end(from_end.clamp(max=DISTANCES_FROM_END))
        if config.bind_segments:
            positions = (same_field & counted[:, None]).tril().sum(-1)
            tags_of_field = (same_field & is_tag[:, None]).to(tokens.dtype)
            cells = tags_of_field @ tokens / tags_of_field.sum(-1, keepdim=True).clamp(min=1).sqrt()
            target_cell = cells[:, -1:]
            in_target_field = (fields == fields[:, -1:])[..., None]
            states = states + self.own_cell(cells) + self.wanted_cell(target_cell)
            states = states + in_target_field * self.target_mark.weight

        if fixed:
            states = states + self.token_types(is_tag.long())
        return states + functional.embedding(positions * counted, self.sinusoids), target_cell

    def target(self, ids: Tensor, offset: int, target_cell: Tensor | None) -> Tensor:
        states = self._tokens(ids) + self.sinusoids[offset : offset + ids.shape[1]]
        return states if target_cell is None else states + target_cell
