"""A form is an NFC string; a segment is one letter with its combining marks."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from lshape_hf.errors import InputError

STRESS = "ˈ"
STRESS_MARKS = "ˈˌ"
MAX_FORM_LENGTH = 200
_ONE_FORM = re.compile(r"(?:\\.|[^/])+")


def clean_form(text: str) -> str:
    """NFC with single spaces. Attention is quadratic in length, so a pasted paragraph is refused."""
    form = " ".join(unicodedata.normalize("NFC", text).split())
    if len(form) > MAX_FORM_LENGTH:
        raise InputError(f"the form {form[:20]!r}… has {len(form)} characters; the limit is {MAX_FORM_LENGTH}")
    return form


@lru_cache(maxsize=1 << 16)
def segments(form: str) -> tuple[str, ...]:
    """Split a form. Canonical decomposition also opens syllable blocks, such as Hangul's, into letters."""
    letters: list[str] = []
    for character in unicodedata.normalize("NFD", form):
        if letters and unicodedata.category(character).startswith("M"):
            letters[-1] += character
        else:
            letters.append(character)
    return tuple(unicodedata.normalize("NFC", letter) for letter in letters)


def join_segments(parts: Iterable[str]) -> str:
    return unicodedata.normalize("NFC", "".join(parts))


def unstressed(form: str) -> str:
    return form.replace("ˈ", "").replace("ˌ", "")


def shared_start(forms: Sequence[str]) -> str:
    first, last = min(forms, default=""), max(forms, default="")
    for index, letter in enumerate(first):
        if letter != last[index]:
            return first[:index]
    return first


def describe_symbol(symbol: str) -> str:
    """A symbol with its code points, since look-alikes are the usual trouble: `'ɡ' (U+0261)`."""
    return f"{symbol!r} ({' '.join(f'U+{ord(character):04X}' for character in symbol)})"


@lru_cache(maxsize=1 << 16)
def split_forms(text: str) -> tuple[str, ...]:
    r"""The valid forms in one cell of a table: `devo/debbo`. A slash within a form is written `\/`."""
    parts = [re.sub(r"\\([\\/])", r"\1", part) for part in _ONE_FORM.findall(text)]
    return tuple(dict.fromkeys(filter(None, map(clean_form, parts))))


def forms_of_entry(text: str, lemma: str) -> tuple[str, ...]:
    """As `split_forms`, but a dash is a missing form, and a lemma with a slash (km/h) has it in its forms too."""
    if text in ("-", "--", "–", "—"):
        return ()
    return (clean_form(text),) if text and "/" in lemma else split_forms(text)


def join_forms(forms: Iterable[str]) -> str:
    return "/".join(form.replace("\\", "\\\\").replace("/", "\\/") for form in forms)
