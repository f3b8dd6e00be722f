"""What the page's tables are made of."""

from collections.abc import Sequence
from typing import NamedTuple


class Entry(NamedTuple):
    text: str
    notes: Sequence[str] = ()
    marked: bool = False


class Table(NamedTuple):
    """The first `names` columns name the row."""

    header: Sequence[str]
    rows: Sequence[Sequence[Entry]]
    names: int = 2


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
