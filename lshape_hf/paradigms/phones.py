"""IPA forms as phones, and phones as bundles of binary features, from PanPhon (Mortensen and others)."""

import csv
import gzip
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

from lshape_hf.errors import InputError
from lshape_hf.paradigms.forms import STRESS_MARKS, clean_form, describe_symbol
from lshape_hf.paradigms.items import Item
from lshape_hf.paradigms.segmentation import NASAL_ONSETS, TIE, TIE_BELOW, TONES, marked_letters, segments
from lshape_hf.tables.reader import read_table

Phones = tuple[str, ...]
Bundle = frozenset[str]
"""The features that are plus. All others are minus, also those that PanPhon leaves at zero."""

# Marks that PanPhon does not know, and the feature that each adds. U+0348 is Korean's tenseness.
_MARKS = {"ˈ": "stress", "ˌ": "secondary", "\u0348": "cg"}
_OTHER_FEATURES = ("stress", "secondary")
_TYPED_FOR = {":": "ː", "'": "ˈ", "’": "ʼ", "?": "ʔ", "!": "ǃ"}
# Spellings that it lacks, symbols that it confuses, and classes that it draws unusually.
OVERRIDES = {
    "g": "ɡ",
    "ʧ": "t͡ʃ",
    "ʤ": "d͡ʒ",
    "ʦ": "t͡s",
    "ʣ": "d͡z",
    "ɚ": "ə +cor",
    "ɝ": "ə +cor +tense",
    "ɜ": "ɜ +lo",
    "ɐ": "ɐ +lo -tense",
    "a": "a -back -tense",
    "ɾ": "ɾ -cont",
    "h": "h -son +sg",
    "f": "f -strid",
    "v": "v -strid",
}


def _grouped(parts: Iterable[str], continues: Callable[[str, str], bool]) -> Phones:
    found: list[str] = []
    for part in parts:
        if found and (found[-1][-1] in STRESS_MARKS or continues(found[-1], part)):
            found[-1] += part
        else:
            found.append(part)
    return tuple(found)


@lru_cache(maxsize=1 << 16)
def phones(form: str) -> Phones:
    """A form's segments, where a stress mark is a feature of the one that follows it.

    >>> phones("t͡ɕʰˈaːda")
    ('t͡ɕʰ', 'ˈaː', 'd', 'a')
    """
    return _grouped(segments(form), lambda *_: False)


@lru_cache(maxsize=1 << 16)
def format_1_phones(form: str) -> Phones:
    """In checkpoints of format 1, every modifier and tone letter goes with what precedes it."""

    def continues(phone: str, letter: str) -> bool:
        is_modifier = letter not in STRESS_MARKS and unicodedata.category(letter[0]) in ("Lm", "Sk")
        return is_modifier or phone.endswith((TIE, TIE_BELOW))

    return _grouped(marked_letters(form), continues)


@cache
def _panphon() -> tuple[list[str], dict[str, list[str]]]:
    with gzip.open(Path(__file__).with_name("panphon") / "ipa_all.csv.gz", "rt", encoding="utf-8") as file:
        (_, *names), *rows = csv.reader(file)
    return names, {unicodedata.normalize("NFD", row[0]): row for row in rows}


@lru_cache(maxsize=1 << 12)
def _known(symbol: str) -> Bundle | None:
    names, rows = _panphon()
    row = rows.get(unicodedata.normalize("NFD", symbol))
    return None if row is None else frozenset(n for n, value in zip(names, row[1:], strict=True) if value == "+")


def _described(description: str) -> Bundle | None:
    """The features of `ə +cor -back`: those of a PanPhon symbol, if one leads, with the changes that follow."""
    words, bundle = description.split(), frozenset[str]()
    if words and words[0][0] not in "+-":
        if (base := _known(words.pop(0))) is None:
            return None
        bundle = base
    if not all(word[0] in "+-" and word[1:].isidentifier() for word in words):
        return None
    return bundle.union(w[1:] for w in words if w[0] == "+").difference(w[1:] for w in words if w[0] == "-")


def bundle_of(phone: str, overrides: Mapping[str, str]) -> Bundle | None:
    """A phone's features, or None if nothing gives them."""
    table = {**OVERRIDES, **overrides}
    if phone in table:
        return _described(table[phone])
    for mark, feature in _MARKS.items():
        if mark in phone:
            rest = bundle_of(phone.replace(mark, ""), overrides)
            return None if rest is None else rest | {feature}
    if TIE_BELOW in phone:  # PanPhon knows only the tie above.
        return bundle_of(phone.replace(TIE_BELOW, TIE), overrides)
    if phone and phone[0] in TONES:
        return frozenset(["tone", *(f"tone{place}_{_name(level)}" for place, level in enumerate(phone, start=1))])
    listed = _listed(phone, table)
    return _composed(phone, overrides) if listed is None else listed


def _name(mark: str) -> str:
    name = unicodedata.name(mark, "").removeprefix("MODIFIER LETTER ").removeprefix("COMBINING ")
    return re.sub(r"\W", "_", name.removeprefix("SUPERSCRIPT ").removesuffix(" TONE BAR").lower())


def _composed(phone: str, overrides: Mapping[str, str]) -> Bundle | None:
    """Features for what PanPhon does not list whole: any two letters tied, and modifiers in any place and order."""
    first, tie, rest = phone.partition(TIE)
    if tie:
        start, end = bundle_of(first, overrides), bundle_of(rest, overrides)
        return None if start is None or end is None else start | {"tied", *(f"then_{name}" for name in end - start)}
    marks = unicodedata.normalize("NFD", phone)
    place = next((i for i, mark in enumerate(marks) if unicodedata.category(mark) in ("Ll", "Lu", "Lo")), None)
    if place is None or len(marks) == 1 or ":" in marks or (plain := bundle_of(marks[place], overrides)) is None:
        return None
    added = {"prenasal" if mark in NASAL_ONSETS else f"pre_{_name(mark)}" for mark in marks[:place]}
    removed: set[str] = set()
    for mark in marks[place + 1 :]:
        marked = _listed(marks[place] + mark, {**OVERRIDES, **overrides})
        if marked is None or marked == plain:
            added.add(_MARKS.get(mark) or _name(mark))
        else:
            added, removed = added | (marked - plain), removed | (plain - marked)
    return (plain - removed) | added


def _listed(phone: str, table: Mapping[str, str]) -> Bundle | None:
    base = max((symbol for symbol in table if phone.startswith(symbol)), key=len, default=None)
    if base is None or (plain := _described(table[base])) is None:
        return _known(phone)
    # The modifiers do to an overridden symbol what they do in PanPhon to it, or to the one it is described by.
    for host in base, table[base].split()[0]:
        if (bare := _known(host)) is not None and (marked := _known(host + phone[len(base) :])) is not None:
            return (marked | (plain - bare)) - (bare - plain)
    return _known(phone)


def read_overrides(path: str) -> dict[str, str]:
    """A user's table with the columns `symbol` and `features`."""
    overrides = {}
    for where, row in read_table(path, ["symbol", "features"]):
        symbol = clean_form(row["symbol"])
        if len(phones(symbol)) != 1:
            raise InputError(f"{symbol!r} is not one symbol; join two letters with a tie bar, as in t͡s", where)
        if not row["features"] or _described(row["features"]) is None:
            raise InputError(f"{row['features']!r} should be a PanPhon symbol or changes, such as 'ə +cor'", where)
        overrides[symbol] = row["features"]
    return overrides


def no_features(phone: str, form: str) -> str:
    if typed := [character for character in phone if character in _TYPED_FOR]:
        advice = f"write {describe_symbol(_TYPED_FOR[typed[0]])}"
    elif unicodedata.category(phone[0])[0] in "PZ":
        advice = "write the phones alone, without spaces, brackets or boundaries"
    else:
        advice = "write IPA"
    return f"the symbol {describe_symbol(phone)} of {form!r} has no features; {advice}, or train with --features"


@dataclass(frozen=True)
class Inventory:
    """A language's phones, no two with the same features."""

    features: list[str]
    bundles: dict[str, Bundle]
    twins: dict[str, str]
    """Each phone that needed a feature of its own, with the one that it would have been confused with."""

    @classmethod
    def of(cls, items: Iterable[Item], overrides: Mapping[str, str]) -> Self:
        """Of two phones that PanPhon confuses, one gets a feature of its own."""
        found: dict[str, Bundle] = {}
        for form, where in ((form, item.where) for item in items for form in (item.sources[0].form, item.targets[0])):
            for phone in phones(form):
                if phone not in found:
                    if (bundle := bundle_of(phone, overrides)) is None:
                        raise InputError(no_features(phone, form), where)
                    found[phone] = bundle
        owners: dict[Bundle, str] = {}
        twins = {}
        for phone, bundle in sorted(found.items()):
            if bundle in owners:
                twins[phone] = owners[bundle]
                bundle |= {f"is_{phone}"}
            owners[bundle] = phone
        standard = [*_panphon()[0], *_OTHER_FEATURES]
        added = sorted(frozenset[str]().union(*owners).difference(standard))
        return cls([*standard, *added], {phone: bundle for bundle, phone in owners.items()}, twins)
