"""A pattern (a morphome) is a set of cells that share a stem which the other cells lack."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import PRESENT_CELLS, paradigm_order, parse_cell
from lshape_hf.paradigms.tag_spellings import COMPOUND

_ONE_CELL = re.compile(rf"(?:\b(?:{COMPOUND})\b|[^+])+", re.IGNORECASE)


@dataclass(frozen=True)
class Pattern:
    name: str
    cells: frozenset[str]
    domain: frozenset[str] | None = None
    """The cells over which it is defined, if not all. The others count neither for it nor against it."""

    def covers(self, cell: str) -> bool:
        return self.domain is None or cell in self.domain

    def label(self, follows: bool) -> str:
        """A verb's shape: `L` or `NL`, `U` or `NU`, and so on."""
        return self.name if follows else f"N{self.name}"

    def is_followed_by(self, stems: Mapping[str, str]) -> bool:
        """Whether a verb (cell → stem) keeps its stems inside the pattern apart from those outside."""
        inside = {stem for cell, stem in stems.items() if cell in self.cells}
        outside = {stem for cell, stem in stems.items() if cell not in self.cells and self.covers(cell)}
        return bool(inside and outside) and inside.isdisjoint(outside)

    def __str__(self) -> str:
        """The text that `parse_pattern` reads back."""
        return self.name if self.name in PATTERNS else join_cells(paradigm_order(self.cells))


def join_cells(tags: Iterable[str]) -> str:
    """Cells as a pattern names them. Spaces tell the plus signs between cells from any within one."""
    tags = list(tags)
    return (" + " if any("+" in tag for tag in tags) else "+").join(tags)


def _pattern(name: str, glosses: str) -> Pattern:
    return Pattern(name, frozenset(map(parse_cell, glosses.split())), frozenset(PRESENT_CELLS))


L_PATTERN = _pattern("L", "1SG.IND 1SG.SBJV 2SG.SBJV 3SG.SBJV 1PL.SBJV 2PL.SBJV 3PL.SBJV")
PATTERNS = {
    "L": L_PATTERN,
    "U": _pattern("U", "1SG.IND 3PL.IND 1SG.SBJV 2SG.SBJV 3SG.SBJV 3PL.SBJV"),
    "N": _pattern("N", "1SG.IND 2SG.IND 3SG.IND 3PL.IND 1SG.SBJV 2SG.SBJV 3SG.SBJV 3PL.SBJV"),
}


def needs_lexicon(text: str) -> bool:
    """Whether text can only be the rank or the name of a set of cells that was found in a lexicon."""
    return text.strip().upper() not in PATTERNS and (" OR " in text.upper() or len(_tags(text)) < 2)


def _tags(text: str) -> list[str]:
    return [tag for tag in (text.split(" + ") if " + " in text else _ONE_CELL.findall(text)) if tag.strip()]


def parse_pattern(text: str) -> Pattern:
    """`L`, `U`, `N`, or a user's own cells joined by `+`, whose verbs are labelled `P` and `NP`."""
    if (name := text.strip().upper()) in PATTERNS:
        return PATTERNS[name]
    cells = frozenset(map(parse_cell, _tags(text)))
    if len(cells) < 2:
        raise InputError(f"the pattern {text!r} is not L, U, N or cells joined by +, such as 1SG.IND+3PL.IND")
    return pattern_of(cells)


def pattern_of(cells: frozenset[str]) -> Pattern:
    return next((known for known in PATTERNS.values() if known.cells == cells), Pattern("P", cells))
