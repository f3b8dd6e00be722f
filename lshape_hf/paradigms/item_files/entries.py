"""An entry is what one field of a table says of a cell: a form, several valid ones, or that there is none."""

import re
from collections.abc import Iterable, Sequence

from lshape_hf.errors import InputError
from lshape_hf.paradigms.forms import clean_form, join_forms, split_forms

_BLANKS = frozenset(sign * count for sign in "-‐‑‒–—―−_.…?*" for count in range(4))
# #N/A as spreadsheets in other languages write it.
_NOT_AVAILABLE = frozenset({"#N/A", "#NV", "#N/D", "#N/B", "#N/V", "#I/T", "#Н/Д", "#SAKNAS!", "#PUUTTUU!", "#YOK"})
_SIGNS = _BLANKS | _NOT_AVAILABLE | {"#DEF#", "#MISSING#", "<NA>", "NaN", "n/a", "n.a.", "\\N"}
_CAPITALS = frozenset({"NA", "N/A", "NULL"})
_FAILED_FORMULA = re.compile(r"#[¡¿]?[A-ZÀ-ÞА-Я/0]{3,}[!?]|#{3,}|Err:\d+")


def missing_marks(sample: Iterable[str]) -> frozenset[str]:
    """What stands for a missing form in a file with these entries. Among words in capitals, NA is a word."""
    words = [text for text in sample if text not in _SIGNS | _CAPITALS]
    return _SIGNS if 2 * sum(map(str.isupper, words)) > len(words) else _SIGNS | _CAPITALS


def read_entry(text: str, source: str, missing: frozenset[str]) -> tuple[str, ...]:
    """The valid forms. If their lemma or source has a slash (km/h), so may they, and only ` / ` parts them."""
    if text in missing and text != source:
        return ()
    if _FAILED_FORMULA.fullmatch(text):
        raise InputError(f"{text} is a spreadsheet's error, not a form; format the column as text and type it again")
    if "/" in source and "\\" not in text:
        return tuple(dict.fromkeys(filter(None, map(clean_form, [text] if " / " in source else text.split(" / ")))))
    return split_forms(text)


def write_entry(forms: Sequence[str], source: str) -> str:
    return " / ".join(join_forms([form]) for form in forms) if "/" in source else join_forms(forms)
