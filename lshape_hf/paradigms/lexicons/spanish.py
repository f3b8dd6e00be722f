"""Spanish spelling to IPA, in the notation of Kakolu Ramarao, Tang and Baer-Henney.

The stress mark stands right before its vowel; `c` and `z` are `s`; `ll` and `y` are `ʃ`; only `rr` is `r`.
We depart from them in writing `x` before front vowels too, where they have the allophone `ç`.
"""

import re
from collections.abc import Collection

from lshape_hf.paradigms.cells import PRESENT_CELLS
from lshape_hf.paradigms.endings import Endings
from lshape_hf.paradigms.forms import STRESS, unstressed

_ENDINGS = (
    *("o oj oy", "as es ás", "a e á", "amos emos imos ímos", "ajs ejs ais eis is áis éis ís", "an en án"),
    *("a e é", "as es és", "a e é", "amos emos", "ajs ejs ais eis áis éis", "an en én"),
)
_BY_CELL = dict(zip(PRESENT_CELLS, map(str.split, _ENDINGS), strict=True))
SPANISH_ENDINGS = Endings(_BY_CELL, name="spanish", class_cell=PRESENT_CELLS[3])
"""The present tense, in IPA and in spelling. 1PL shows the class: 2PL endings vary more, but only in transcription."""

SPANISH_SOUNDS = frozenset("aeioujwbdɡptkfsxçʃʧmnɲlɾrˈθβðɣʝʎɟʤʒŋz ")

_VOWEL = "[aeiouáéíóú]"
_RULES = [
    (re.compile(letters), sounds)
    for letters, sounds in (
        ("^x", "s"),
        ("x", "ks"),
        ("j|g(?=[eiéí])", "x"),
        ("gu(?=[eiéí])|g", "ɡ"),
        ("ü", "w"),
        ("ch", "ʧ"),
        ("qu", "k"),
        ("z|c(?=[eiéí])", "s"),
        ("[cq]", "k"),
        ("v", "b"),
        ("ñ", "ɲ"),
        (f"ll|y(?={_VOWEL})", "ʃ"),
        ("y", "j"),
        ("r", "ɾ"),
        ("ɾɾ", "r"),
        ("h", ""),
        ("i(?=[aeouáéóú])", "j"),
        ("u(?=[aeioáéíó])", "w"),
        ("(?<=[aeoáéó])i", "j"),
        ("(?<=[aeoáéó])u", "w"),
    )
]
_ACCENTS = str.maketrans({accented: STRESS + plain for accented, plain in zip("áéíóú", "aeiou", strict=True)})
_STRESSED = re.compile("[ˈ'’]")
_ONLY_IPA = re.compile("[ˈ'’ɡʧʃɾɲʝʎθβðɣ]")
_ONLY_SPELLING = re.compile("[cghqvyzñáéíóúü]|ll|rr")
_UNLIKELY_SPELLING = re.compile("[kw]|^x|^[^aeiou]+j|[ptfm]j|j(?![aeiou])")


def add_stress(ipa: str) -> str:
    """Stress the last vowel but one of a word that ends in a vowel, `n` or `s`, and otherwise the last.

    A final falling diphthong takes the stress. A form that has a stress mark is left alone.

    >>> add_stress("busas"), add_stress("poneɾ"), add_stress("ponɡajs")
    ('bˈusas', 'ponˈeɾ', 'ponɡˈajs')
    """
    vowels = [match.start() for match in re.finditer("[aeiou]", ipa)]
    if not vowels or _STRESSED.search(ipa):
        return ipa
    position = vowels[-2] if len(vowels) > 1 and re.search("[aeiou][ns]?$", ipa) else vowels[-1]
    return ipa[:position] + STRESS + ipa[position:]


def transcribe(spelling: str) -> str:
    """The IPA of a Spanish word.

    >>> transcribe("conozco"), transcribe("averigüéis")
    ('konˈosko', 'abeɾiɡwˈejs')
    """
    sounds = spelling.lower()
    for letters, replacement in _RULES:
        sounds = letters.sub(replacement, sounds)
    return add_stress(sounds.translate(_ACCENTS))


def transcribe_part(spelling: str, before: str = "") -> str:
    """The IPA of a form, or of a stem `before` a vowel, with a stress mark only for a written accent."""
    ipa = transcribe(spelling + before)
    ipa = ipa if re.search("[áéíóú]", spelling.lower()) else unstressed(ipa)
    return ipa.removesuffix(before)


def are_spelled(words: Collection[str]) -> bool:
    """Whether nonce words, which are IPA by default, are all in spelling: none has a sign of IPA, nor an `x`."""
    return not any(_ONLY_IPA.search(word) or "x" in word for word in words) and (
        any(map(_ONLY_SPELLING.search, words)) or not any(map(_UNLIKELY_SPELLING.search, words))
    )


def read_spanish(forms: Collection[str]) -> list[str]:
    """IPA for forms in either notation. A word that could be both (`tejo`) is spelling, unless the rest are IPA."""

    def read(word: str) -> str:
        is_ipa = _ONLY_IPA.search(word) or (_UNLIKELY_SPELLING.search(word) and not _ONLY_SPELLING.search(word))
        return add_stress(word) if is_ipa else transcribe(word)

    text = " ".join(form for form in forms if STRESS not in form)
    are_ipa = _ONLY_IPA.search(text) and not _ONLY_SPELLING.search(text)
    return [" ".join(map(read, (add_stress(form) if are_ipa else form).split())) for form in forms]
