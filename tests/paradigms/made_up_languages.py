"""Made-up languages in which a pattern may be planted."""

from random import Random
from typing import NamedTuple

from lshape_hf.paradigms.cells import parse_cell

CELLS = [
    parse_cell(f"V;{tense};{person};{number}")
    for tense in ("PRS", "PST")
    for number in ("SG", "PL")
    for person in "123"
]
CONSONANTS, VOWELS = "ptkbdgmnslr", "aeiou"
PLACINGS = {
    "suffixing": lambda stem, one, other: stem + one,
    "prefixing": lambda stem, one, other: one + stem,
    "infixing": lambda stem, one, other: stem[0] + one + stem[1:],
    "late infixing": lambda stem, one, other: stem[:-2] + one + stem[-2:],
    "circumfixing": lambda stem, one, other: one + stem + other,
    "infixing and suffixing": lambda stem, one, other: stem[0] + one + stem[1:] + other,
}


def _another(letter, kind, random):
    return random.choice(kind.replace(letter, ""))


CHANGES = {
    "last letter": lambda stem, random: stem[:-1] + _another(stem[-1], CONSONANTS, random),
    "first letter": lambda stem, random: _another(stem[0], CONSONANTS, random) + stem[1:],
    "ablaut": lambda stem, random: stem[:-2] + _another(stem[-2], VOWELS, random) + stem[-1],
    "first vowel": lambda stem, random: stem[0] + _another(stem[1], VOWELS, random) + stem[2:],
    "added at the end": lambda stem, random: stem + "g",
    "added at the start": lambda stem, random: "z" + stem,
}


class Language(NamedTuple):
    paradigms: dict
    cells: frozenset
    planted: set


def made_up(placing, change="ablaut", seed=0, size=120, planted=30, classes=1, missing=0.0, irregular=0):
    """`irregular` lexemes change their stem in random cells of their own."""
    random = Random(f"{placing} {change} {seed}")
    shapes = [*(c + v for c in CONSONANTS for v in VOWELS), *(v + c for c in CONSONANTS for v in VOWELS), *VOWELS]
    affixes = [list(zip(random.sample(shapes, 12), random.choices(shapes, k=12), strict=True)) for _ in range(classes)]
    cells, stems = frozenset(random.sample(CELLS, random.randint(2, 8))), {}
    while len(stems) < size:
        stems["".join(random.choice(kind) for kind in [CONSONANTS, VOWELS] * random.randint(2, 3) + [CONSONANTS])] = 0
    paradigms = {}
    for index, stem in enumerate(stems):
        inside = cells if index < planted else random.sample(CELLS, 5) if index >= size - irregular else ()
        other = CHANGES[change](stem, random)
        paradigms[stem] = {
            cell: (PLACINGS[placing](other if cell in inside else stem, *affix),)
            for cell, affix in zip(CELLS, affixes[index % classes], strict=True)
            if cell in cells or random.random() >= missing
        }
    return Language(paradigms, cells, set(list(stems)[:planted]))
