"""The inflected word within a form, without the auxiliaries, clitics and particles around it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache

from lshape_hf.paradigms.forms import unstressed
from lshape_hf.paradigms.items import Paradigm
from lshape_hf.paradigms.segmentation import VOWELS

Words = Mapping[str, str]
"""Cell → a lexeme's inflected word there."""

_SYLLABLE_BLOCKS = re.compile("[가-힣]+")
_FUNCTION_SHARE, _FUNCTION_LEXEMES = 0.05, 3


def letters(form: str) -> str:
    """A form as it is aligned: without stress, and with syllable blocks opened, since an affix may begin within one."""
    if form.isascii():
        return form
    return _SYLLABLE_BLOCKS.sub(lambda blocks: unicodedata.normalize("NFD", blocks[0]), unstressed(form))


def written(text: str) -> str:
    return unicodedata.normalize("NFC", text)


@cache
def plain_letter(letter: str) -> str:
    return unicodedata.normalize("NFD", letter)[:1].lower()


@cache
def is_vowel(letter: str) -> bool:
    name = unicodedata.name(letter, "")
    return plain_letter(letter) in VOWELS + "ı" or "VOWEL" in name or "JUNGSEONG" in name


def function_words(paradigms: Collection[Paradigm]) -> frozenset[str]:
    """The words that stand beside those of many lexemes."""
    counts = Counter(
        word
        for paradigm in paradigms
        for word in {word for forms in paradigm.values() if " " in forms[0] for word in letters(forms[0]).split()}
    )
    needed = max(_FUNCTION_LEXEMES, _FUNCTION_SHARE * len(paradigms))
    return frozenset(word for word, count in counts.items() if count >= needed)


def _without(word: str, particles: Iterable[str]) -> str:
    for particle in particles:
        if len(word) > len(particle) + 1:
            if word.lower().startswith(particle):
                return word[len(particle) :]
            if word.lower().endswith(particle):
                return word[: -len(particle)]
    return word


def inflected_words(paradigm: Paradigm, function: Collection[str] = ()) -> dict[str, str]:
    """Of several words, the inflected one keeps the least varied company.

    >>> inflected_words({"1": ("binde an",), "2": ("bindest an",), "3": ("band an",), "PTCP": ("angebunden",)})
    {'1': 'binde', '2': 'bindest', '3': 'band', 'PTCP': 'gebunden'}
    """
    words = {cell: letters(forms[0]) for cell, forms in paradigm.items()}
    phrases = {form: form.split() for form in words.values() if " " in form}
    if not phrases:
        return words
    company: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for phrase in phrases.values():
        for word in phrase:
            company[word].add(tuple(other for other in phrase if other != word))
    heads = {
        form: min(phrase, key=lambda word: (word in function, len(company[word]), -len(word)))
        for form, phrase in phrases.items()
    }
    # A word that stands beside most forms is the lexeme's own, and may be joined to the others.
    beside = Counter(word.lower() for form, phrase in phrases.items() for word in phrase if word != heads[form])
    particles = [word for word, count in beside.items() if 2 * count > len(phrases)]
    words = {cell: heads.get(form, form) for cell, form in words.items()}
    for particle in particles:
        # Where every word begins so, that is the stem's own start (angle an).
        if not all(word != _without(word, [particle]) for word in words.values()):
            words = {
                cell: word if word in heads.values() else _without(word, [particle]) for cell, word in words.items()
            }
    return words
