"""What a segment is. Every learner splits forms here, and a tokenizer saves `SEGMENT` to know one by."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

Segments = tuple[str, ...]
Splitter = Callable[[str], Segments]

TIE, TIE_BELOW = "\u0361", "\u035c"
TONES = "˥˦˧˨˩꜈꜉꜊꜋꜌꜍꜎꜏꜐꜑꜒꜓꜔꜕꜖⁰¹²³⁴⁵⁶⁷⁸⁹"
VOWELS = "aeiouyæøœɐɑɒɔɘəɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏᵻᵿαεηιουωаеиоуыэюяіє"
"""Of IPA, Greek and Cyrillic, without their accents."""
NASAL_ONSETS = "ᵐᶬⁿᶯᶮᵑᶰ"

# Diacritics, the nukta and kana voicing. Other scripts' vowel signs are segments of their own.
_MARK = (
    r"[\u0300-\u035b\u035d-\u0360\u0362-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f"
    r"\u093c\u09bc\u0a3c\u0abc\u0b3c\u0cbc\u3099\u309a]"
)
_RAISED = r"ʰ-ʸˀˁˠ-ˤ\u1d2c-\u1d6a\u1d78\u1d9b-\u1dbfⁱⁿ\ua7f8\ua7f9\uab5c-\uab5f\U00010780-\U000107ba"
_AFTER_ONLY = ":ːˑ˒-˗˞ˬ˭"
_LETTER = rf"[^\W\d_\u02b0-\u02ff{_RAISED}{TONES}]"
_VOWEL = f"[{VOWELS}{VOWELS[:9].upper()}]"


def _modified(host: str, modifiers: str, onsets: str) -> str:
    """A letter and what follows it, up to any of `onsets` before a consonant, which belongs to that consonant."""
    return f"{host}(?:{_MARK}|(?![{onsets}][{_RAISED}]{{0,3}}(?!{_VOWEL}){_LETTER})[{modifiers}])*"


_AFTER_VOWEL = _modified(_VOWEL, _RAISED + _AFTER_ONLY, NASAL_ONSETS + "ˀʰʱ")
_AFTER_CONSONANT = _modified(_LETTER, _RAISED + _AFTER_ONLY + "ʼ", NASAL_ONSETS)
_SOUND = f"(?:[{_RAISED}]{_MARK}*)*(?:{_AFTER_VOWEL}|{_AFTER_CONSONANT})"
_TIED = f"[{TIE}{TIE_BELOW}]{_MARK}*"
SEGMENT = re.compile(rf"{_SOUND}(?:{_TIED}(?:{_SOUND}|\d)?)*|[{TONES}]+|(?s:.)(?:{_MARK}|[{TIE}{TIE_BELOW}])*")
"""Matches decomposed text. Checkpoints carry it, so it keeps to the syntax of Python 3.10."""


@lru_cache(maxsize=1 << 16)
def segments(form: str) -> Segments:
    """Split a form. Canonical decomposition also opens syllable blocks, such as Hangul's, into letters.

    >>> segments("t͡ʃʰˈaːⁿdu˧˥")
    ('t͡ʃʰ', 'ˈ', 'aː', 'ⁿd', 'u', '˧˥')
    """
    return tuple(unicodedata.normalize("NFC", found) for found in SEGMENT.findall(unicodedata.normalize("NFD", form)))


@lru_cache(maxsize=1 << 16)
def marked_letters(form: str) -> Segments:
    """The segments of checkpoints in format 1: each character with its combining marks."""
    letters: list[str] = []
    for character in unicodedata.normalize("NFD", form):
        if letters and unicodedata.category(character).startswith("M"):
            letters[-1] += character
        else:
            letters.append(character)
    return tuple(unicodedata.normalize("NFC", letter) for letter in letters)


def join_segments(parts: Iterable[str]) -> str:
    return unicodedata.normalize("NFC", "".join(parts))


def untied(form: str) -> str:
    return unicodedata.normalize("NFC", form.replace(TIE, "").replace(TIE_BELOW, ""))


@lru_cache(maxsize=1 << 12)
def tied(token: str) -> str:
    """One segment that is written with several letters, such as `tʃ` or `aɪ`, with tie bars to keep it one."""
    parts = list(segments(token))
    for index in range(1, len(parts)):
        if _is_alphabetic(parts[index - 1]) and (_is_alphabetic(parts[index]) or parts[index].isdecimal()):
            parts[index - 1] += TIE
    return join_segments(parts)


def _is_alphabetic(segment: str) -> bool:
    return any(unicodedata.category(letter) in ("Ll", "Lu") or letter in "ʔǀǁǂǃ" for letter in segment)


@lru_cache(maxsize=1 << 16)
def _spelling_key(segment: str) -> tuple[str, str]:
    """The same for spellings of a segment that differ in tie bars or in the order of the marks after it."""
    bare = unicodedata.normalize("NFD", untied(segment))
    end = max((found.end() for found in re.finditer(rf"{_LETTER}|\d", bare)), default=len(bare))
    return bare[:end], "".join(sorted(bare[end:]))


class KnownSegments:
    """The segments of a file or a model, by which to read a form that is typed without its tie bars."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._known: set[str] = set()
        self._by_key: dict[tuple[str, str], str] = {}
        self._longest = 1
        self.add(known)

    def add(self, more: Iterable[str]) -> None:
        for segment in sorted(set(more) - self._known):
            self._known.add(segment)
            self._by_key.setdefault(_spelling_key(segment), segment)
            self._longest = max(self._longest, len(segments(untied(segment))))

    def respell(self, form: str, joins: bool = True) -> str:
        """The form with its segments written as they are known. With `joins`, several may make one, longest first."""
        longest = self._longest if joins else 1
        if not self._known or (longest == 1 and self._known.issuperset(segments(form))):
            return form
        parts, found, start = segments(form), [], 0
        while start < len(parts):
            for end in range(min(start + longest, len(parts)), start, -1):
                text = "".join(parts[start:end])
                if known := text if text in self._known else self._by_key.get(_spelling_key(text)):
                    break
            found.append(known or text)
            start = end
        return join_segments(found)
