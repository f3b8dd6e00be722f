"""Items to show a model at work, none of them taken from its data."""

from itertools import chain

from lshape_hf.models.inflector import Exposure, Inflector
from lshape_hf.paradigms.cells import LEMMA, parse_cell
from lshape_hf.paradigms.forms import STRESS_MARKS, join_segments
from lshape_hf.paradigms.items import Item, Source

_SOURCE_CELLS = parse_cell("1SG.IND"), parse_cell("2SG.IND")
_FIRST_TARGET = parse_cell("2SG.SBJV")
_VERBS = {
    "spanish": [("pˈonɡo", "pˈones"), ("kˈanto", "kˈantas"), ("bˈuso", "bˈutes")],
    "italian": [("vengo", "vieni"), ("canto", "canti")],
    "portuguese": [("digo", "dizes"), ("canto", "cantas")],
}


def _known_verbs(exposure: Exposure) -> list[Item]:
    verbs = _VERBS.get(exposure.notation.lexicon if exposure.notation else exposure.lexicon or "", [])
    targets = sorted((cell for cell in exposure.cells if cell not in _SOURCE_CELLS), key=_FIRST_TARGET.__ne__)
    return [Item(tuple(map(Source, forms, _SOURCE_CELLS, strict=True)), cell) for forms in verbs for cell in targets]


def _made_up_verb(exposure: Exposure, first: str) -> list[Item]:
    letters = [symbol for symbol in exposure.symbols if symbol[0].isalpha() and symbol not in STRESS_MARKS]
    form = join_segments((letters or exposure.symbols)[:3])
    cells, count = sorted(exposure.cells, key=first.__ne__), exposure.source_counts[0]
    return [Item(tuple(Source(form, cell) for cell in cells[:count]), target) for target in cells[count:][:10]]


def example_items(inflector: Inflector) -> list[Item]:
    """Common verbs if the language is one that we know, or else a string of the model's symbols."""
    exposure = inflector.exposure
    # A modular network inflects the forms of one cell only.
    made_up = (_made_up_verb(exposure, first) for first in (LEMMA, *exposure.cells))
    for items in chain([_known_verbs(exposure)], made_up):
        if readable := [item for item, obstacle in zip(items, inflector.obstacles(items), strict=True) if not obstacle]:
            return readable
    return []
