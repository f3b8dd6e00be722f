from itertools import combinations

import pytest

from lshape_hf.paradigms.cells import PRESENT_CELLS
from lshape_hf.paradigms.items import Item, Source

VERBS = {
    ("poner", "L"): "pˈonɡo pˈones pˈone ponˈemos ponˈejs pˈonen pˈonɡa pˈonɡas pˈonɡa ponɡˈamos ponɡˈajs pˈonɡan",
    (
        "salir",
        "L",
    ): "sˈalɡo sˈales sˈale salˈimos salˈis sˈalen sˈalɡa sˈalɡas sˈalɡa salɡˈamos salɡˈajs sˈalɡan",
    # L in spelling only.
    ("vencer", "L"): "bˈenso bˈenses bˈense bensˈemos bensˈejs bˈensen "
    "bˈensa bˈensas bˈensa bensˈamos bensˈajs bˈensan",
    ("mirar", "NL"): "mˈiɾo mˈiɾas mˈiɾa miɾˈamos miɾˈajs mˈiɾan mˈiɾe mˈiɾes mˈiɾe miɾˈemos miɾˈejs mˈiɾen",
}


@pytest.fixture(scope="session")
def spanish_items():
    """All 660 items of four verbs, answered rightly."""
    items = []
    for (lemma, shape), forms in VERBS.items():
        paradigm = list(map(Source, forms.split(), PRESENT_CELLS, strict=True))
        for sources in combinations(paradigm, 2):
            items += [
                Item(sources, cell, (form,), lemma, shape, form)
                for form, cell in paradigm
                if (form, cell) not in sources
            ]
    return items
