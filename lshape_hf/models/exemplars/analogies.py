"""A training word as the reason for an answer."""

from typing import NamedTuple, Self

from lshape_hf.models.exemplars.lexicon import Lexicon
from lshape_hf.paradigms.items import Source


class Neighbour(NamedTuple):
    """As its `source` is to its `target`, so `given` is to the answer."""

    verb: str
    given: Source
    source: str
    target: str
    change: str
    share: float
    """Of the weight of all training words."""

    @classmethod
    def of(cls, lexicon: Lexicon, verb: int, given: Source, target_cell: str, share: float) -> Self:
        source, target = lexicon.forms[given.cell][verb], lexicon.forms[target_cell][verb]
        change = lexicon.text(lexicon.change(source, given.cell, target))
        return cls(lexicon.names[verb], given, source, target, change, share)

    def line(self, answer: str) -> str:
        return f"{self.share:6.1%}  {self.source} : {self.target} = {self.given.form} : {answer}  ({self.change})"
