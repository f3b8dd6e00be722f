"""A form is an NFC string, with single spaces and no invisible characters. All forms pass through `clean_form`."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile

from lshape_hf.errors import InputError
from lshape_hf.paradigms.segmentation import VOWELS
from lshape_hf.paradigms.segmentation import join_segments as join_segments
from lshape_hf.paradigms.segmentation import segments as segments

STRESS = "ˈ"
STRESS_MARKS = "ˈˌ"
MAX_FORM_LENGTH = 200
INVISIBLE = (
    "\u00ad\u061c\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2061\u2062\u2063\u2064"
    "\u2066\u2067\u2068\u2069\ufe0e\ufe0f\ufeff"
)
"""Hints on line breaks, direction and display. U+200C and U+200D stay: Persian and others spell with them."""
_WITHOUT_INVISIBLE = str.maketrans("", "", INVISIBLE)
_ACCENTED_VOWEL = re.compile(f"([{VOWELS}][\u0302-\u036f]*)[\u0300\u0301]", re.IGNORECASE)
_ONE_FORM = re.compile(r"(?:\\.|[^/])+")


def normalised(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_WITHOUT_INVISIBLE))
    return " ".join(text.split())


def clean_form(text: str) -> str:
    """Attention is quadratic in length, so a pasted paragraph is refused."""
    form = normalised(text)
    if len(form) > MAX_FORM_LENGTH:
        raise InputError(f"the form {form[:20]!r}… has {len(form)} characters; the limit is {MAX_FORM_LENGTH}")
    return form


def unstressed(form: str) -> str:
    return form.replace("ˈ", "").replace("ˌ", "")


@lru_cache(maxsize=1 << 16)
def ignoring_stress(form: str) -> str:
    """Also without an acute or grave on a vowel. For comparing answers only: elsewhere an accent may be spelling."""
    return unicodedata.normalize("NFC", _ACCENTED_VOWEL.sub(r"\1", unicodedata.normalize("NFD", unstressed(form))))


def shared_start(forms: Sequence[str]) -> str:
    first, last = min(forms, default=""), max(forms, default="")
    for index, letter in enumerate(first):
        if letter != last[index]:
            return first[:index]
    return first


def difference(one: str, other: str) -> tuple[str, str]:
    """What is left of each without the segments that both begin and end with; `∅` for nothing."""
    rests = [segments(one), segments(other)]
    for _ in ("start", "end"):
        shared = len([*takewhile(lambda pair: pair[0] == pair[1], zip(*rests, strict=False))])
        rests = [rest[shared:][::-1] for rest in rests]
    return join_segments(rests[0]) or "∅", join_segments(rests[1]) or "∅"


def describe_symbol(symbol: str) -> str:
    """A symbol with its code points, since look-alikes are the usual trouble: `'ɡ' (U+0261)`."""
    return f"{symbol!r} ({' '.join(f'U+{ord(character):04X}' for character in symbol)})"


@lru_cache(maxsize=1 << 16)
def split_forms(text: str) -> tuple[str, ...]:
    r"""The valid forms in one cell of a table: `devo/debbo`. A slash within a form is written `\/`."""
    parts = [re.sub(r"\\([\\/])", r"\1", part) for part in _ONE_FORM.findall(text)]
    return tuple(dict.fromkeys(filter(None, map(clean_form, parts))))


def join_forms(forms: Iterable[str]) -> str:
    return "/".join(form.replace("\\", "\\\\").replace("/", "\\/") for form in forms)
