"""Stress on a tier of its own, so that a mark that moves does not hide what two forms share."""

import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from lshape_hf.paradigms.forms import STRESS

Places = tuple[int, ...]
"""For each mark, which of a form's stress-bearing letters it precedes; negative from the end."""


def letters_of(form: str) -> str:
    """Without primary stress, and decomposed, so that the parts of a syllable block stand alone."""
    return unicodedata.normalize("NFD", form).replace(STRESS, "")


def bearers_in(forms: Iterable[str]) -> str:
    """The letters that a stress mark ever precedes."""
    pairs = (pair for form in forms for pair in pairwise(unicodedata.normalize("NFD", form)))
    return "".join(sorted({letter for mark, letter in pairs if mark == STRESS} - {STRESS}))


def stress_places(form: str, bearers: str, from_end: bool = False) -> Places:
    places, count = [], 0
    for letter in unicodedata.normalize("NFD", form):
        if letter == STRESS:
            places.append(count)
        count += letter in bearers
    return tuple(place - count * from_end for place in places)


def with_stress(letters: str, places: Places, bearers: str) -> str:
    """The form again. A place beyond the word moves to the nearest that it has."""
    if places and (slots := [index for index, letter in enumerate(letters) if letter in bearers]):
        chosen = {slots[max(-len(slots), min(place, len(slots) - 1))] for place in places}
        for index in sorted(chosen, reverse=True):
            letters = letters[:index] + STRESS + letters[index:]
    return unicodedata.normalize("NFC", letters)
