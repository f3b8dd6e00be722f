"""Korean verbs: stems and classes from KoParadigm (Kyubyong Park), pronounced by ko-pron (Andriy Koretskyy).

The endings are ours, since KoParadigm's conjugator gets several classes wrong.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import partial

lazy from ko_pron import romanise
lazy from openpyxl import load_workbook

from lshape_hf.paradigms.data.pairs.extras import data_file, installed
from lshape_hf.paradigms.data.pairs.verb import Verb

INFORMAL, DECLARATIVE, CONDITIONAL = "V;INFM", "V;DECL", "V;COND"
# Longer stems are nearly all nouns with 하, 되, 거리 or 대, which would leave little to learn.
MAX_SYLLABLES = 2

_letters = partial(unicodedata.normalize, "NFD")
_VOWEL = "[ᅡ-ᅵ]"
# KoParadigm's classes → how the stem must end, and what stands there in the informal and before 면.
# \1 is that ending and \2 its first letter. The first row that fits counts, and the irregular ones come first.
_CLASSES: list[tuple[tuple[int, ...], str, str, str]] = [
    ((3, 9), "ᅡ", "ᅢ", "ᅡ"),
    ((4,), "ᅩ", "ᅪ", "ᅩ"),
    ((5,), "ᅥ", "ᅢ", "ᅥ"),
    ((6, 13), "ᅳ", "ᅳ러", "ᅳ"),
    ((8, 37), "[ᅡᅥ]ᇂ", "ᅢ", r"\2"),
    ((38,), "ᅣᇂ", "ᅤ", "ᅣ"),
    ((39,), "ᅥᇂ", "ᅦ", "ᅥ"),
    ((40,), "ᅧᇂ", "ᅨ", "ᅧ"),
    ((11, 29), "ᅳ", "ᅡ", "ᅳ"),
    ((12, 30), "[ᅳᅮ]", "ᅥ", r"\1"),
    ((19,), "ᆮ", "ᆯ아", "ᆯ으"),
    ((20,), "ᆮ", "ᆯ어", "ᆯ으"),
    ((21, 34), "ᆸ", "와", "우"),
    ((22, 35), "ᆸ", "워", "우"),
    ((23, 36), "ᆺ", "아", "으"),
    ((24,), "ᆺ", "어", "으"),
    ((25, 45), f"(?<={_VOWEL})르", "ᆯ라", "르"),
    ((26, 46), f"(?<={_VOWEL})르", "ᆯ러", "르"),
    ((27, 28, 33, 42, 43), "[ᅡᅥᅧ]", r"\1", r"\1"),
]
_FIRST_REGULAR = len(_CLASSES)
_CLASSES += [
    ((15, 31), "ᆯ", "ᆯ아", "ᆯ"),
    ((16, 41), "ᆯ", "ᆯ어", "ᆯ"),
    ((17, 32), "[ᆨ-ᇂ]", r"\1아", r"\1으"),
    ((1, 7, 18, 44), "[ᆨ-ᇂ]", r"\1어", r"\1으"),
    ((27, 42), "ᅩ", "ᅩ아", "ᅩ"),
    ((28, 33, 43), _VOWEL, r"\1어", r"\1"),
]
# The informal hides a final h, and the loss of a cluster's liquid depends on a segment two places away.
_HIDDEN = re.compile(_letters("([ᇂᆭᆶᆰᆱᆵ]|밟)$"))
# ko-pron does not know that these tense a verb's ending.
_TENSING = tuple("ᆫᆬᆷᆱᆲᆴ")
# From its narrow transcription to a broad one that keeps voicing and the two liquids.
_BROADER = [
    ("[\u0320\u031e\u0339\u031aʷ]", ""),
    ("(?<!\u0361)[sɕʃ](\u0348?)ʰ?", r"s\1"),
    ("k[çx]", "kʰ"),
    ("[çxɸʝɣβɦ]", "h"),
    ("[ɭʎ]", "l"),
    ("ɲ", "n"),
    ("ɥ", "w"),
    ("y", "wi"),
    ("ø", "we"),
    ("ɰ", ""),
]


def _pronounced(letters: str) -> str:
    said = romanise(unicodedata.normalize("NFC", letters), "ipa").partition("]")[0]
    for narrow, broad in _BROADER:
        said = re.sub(narrow, broad, said)
    return said


def conjugate(stem: str, verb_class: int) -> Verb | None:
    """None for the copulas, and for a stem that does not fit the class that it is listed in."""
    letters = _letters(stem)
    for index, (classes, ending, informal, conditional) in enumerate(_CLASSES):
        pattern = re.compile(f"(?=({_letters(ending)})$)(?=(.)).*")
        if verb_class in classes and pattern.search(letters):
            forms = {
                DECLARATIVE: _pronounced(stem + ("따" if letters.endswith(_TENSING) else "다")),
                CONDITIONAL: _pronounced(pattern.sub(conditional, letters) + "면"),
            }
            is_regular = index >= _FIRST_REGULAR and not _HIDDEN.search(letters)
            return Verb(f"{stem}다", _pronounced(pattern.sub(informal, letters)), forms, [] if is_regular else [*forms])
    return None


def verbs() -> Iterator[Verb]:
    installed("ko-pron")
    with data_file("koparadigm", "koparadigm.xlsx").open("rb") as file:
        rows = load_workbook(file, read_only=True)["Verbs"].iter_rows(min_row=2, values_only=True)
        short = [(stem, int(number)) for _, stem, number in rows if re.fullmatch(f"[가-힣]{{1,{MAX_SYLLABLES}}}", stem)]
    return filter(None, (conjugate(stem, number) for stem, number in short))
