"""What speakers did with invented words: a row for each candidate form, with their rating or its share of answers."""

import hashlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from lshape_hf.paradigms.experiments.stem_tests import StemTest
from lshape_hf.paradigms.items import Item

type Task = Literal["rating", "choice", "production"]
"""Speakers rated each candidate, chose among an item's candidates, or gave a form of their own."""


class Judgement(NamedTuple):
    item: Item
    """Its `targets` are the candidate: one form, or several that count as one answer (brale/bräle)."""
    human: float
    group: str = ""
    fields: Mapping[str, str] = frozendict()
    """The row as the user wrote it, if it comes from a file of theirs."""

    @property
    def question(self) -> Hashable:
        """The same for the candidates that compete."""
        return self.item.sources, self.item.target_cell


class Response(NamedTuple):
    participant: str
    row: int
    """The candidate's place in the experiment's rows."""
    value: float
    """A rating, or 1 if the participant gave this candidate and 0 if not."""


@dataclass(frozen=True)
class Experiment:
    name: str
    task: Task
    rows: Sequence[Judgement]
    responses: Sequence[Response] = ()
    published: Mapping[str, Sequence[float]] = frozendict()
    """A published model's name → its score for each row."""
    top_rating: float | None = None
    """The end of a scale that starts at 0, if the experiment's authors compare models by beta regression."""
    stem_test: StemTest | None = None
    """If speakers chose between stems. Then a row is a verb, and `human` its share of L stems over all frames."""
    citation: str = ""

    @cached_property
    def digest(self) -> str:
        """The same for the same rows, however their file was saved."""
        rows = [(row.question, row.item.targets, float(row.human), row.group) for row in self.rows]
        return hashlib.sha256(repr((self.task, rows)).encode()).hexdigest()[:8]
