"""Stem tests: a nonce verb is shown with one stem inside a pattern and another outside it."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, NamedTuple

import yaml
from pydantic import AfterValidator

from lshape_hf.paradigms.cells import parse_cell
from lshape_hf.paradigms.lexicons.notations import NOTATIONS, Notation
from lshape_hf.settings import Settings

DEFAULT_TEST = "nevins-spanish"
"""What `lshape wug` runs unless told otherwise. Stems that come without forms take its endings and frames."""

Cell = Annotated[str, AfterValidator(parse_cell)]


class Frame(NamedTuple):
    """The cells of an item: a source inside the pattern, a source outside it, and the target."""

    inside: Cell
    outside: Cell
    target: Cell


class TestedVerb(NamedTuple):
    l_stem: str
    other_stem: str
    l_share: float


class StemTest(Settings):
    """An entry of `stem_tests.yaml`."""

    name: str
    title: str
    citation: str
    signature: str
    lexicon: str
    pattern: str
    endings: Mapping[Cell, str]
    frames: Sequence[Frame]
    participants: int
    overall: float
    by_cell: Mapping[Cell, tuple[float, float]]
    verbs: Sequence[TestedVerb]

    @property
    def notation(self) -> Notation:
        return NOTATIONS[self.lexicon]


@cache
def stem_tests() -> dict[str, StemTest]:
    entries = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    return {name: StemTest(name=name, **entry) for name, entry in entries.items()}


def default_test() -> StemTest:
    return stem_tests()[DEFAULT_TEST]
