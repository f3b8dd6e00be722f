"""Ordered rewrite rules, `A → B / C _ D`, as text and as something that runs."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

from lshape_hf.errors import InputError
from lshape_hf.paradigms.phones import Bundle, Phones

BOUNDARY, NOTHING = "#", "∅"
Term = str | tuple[str, ...]
"""A phone, BOUNDARY or NOTHING; or a class of phones, as signed features."""
_TERM = re.compile(r"\[[^\]]*\]|\S+")
_RULE = re.compile(r"(.+?) → (.+?)(?: /(.*?) _(?: (.*))?)?")


def term_text(term: Term) -> str:
    return term if isinstance(term, str) else f"[{' '.join(term)}]"


def fits(term: Term, symbol: str, bundles: Mapping[str, Bundle]) -> bool:
    if isinstance(term, str):
        return term == symbol
    return symbol in bundles and all((sign == "+") == (name in bundles[symbol]) for sign, name in map(_signed, term))


def _signed(feature: str) -> tuple[str, str]:
    return feature[0], feature[1:]


def changed(phone: str, change: Term, bundles: Mapping[str, Bundle]) -> str:
    """A change of features that would give no phone of the language does not apply."""
    if isinstance(change, str):
        return change
    signed = [*map(_signed, change)]
    bundle = bundles[phone].difference(name for _, name in signed).union(n for sign, n in signed if sign == "+")
    if bundle == bundles[phone]:
        return phone
    return next((other for other, features in bundles.items() if features == bundle), phone)


class Rule(NamedTuple):
    focus: Term
    change: Term
    left: tuple[Term, ...] = ()
    right: tuple[Term, ...] = ()

    def __str__(self) -> str:
        context = ["/", *map(term_text, self.left), "_", *map(term_text, self.right)] if self.left or self.right else []
        return " ".join([term_text(self.focus), "→", term_text(self.change), *context])

    @classmethod
    def parse(cls, text: str) -> Self:
        """The inverse of `str`."""
        parts = _RULE.fullmatch(" ".join(unicodedata.normalize("NFC", text).split()))
        found = [_TERM.findall(part or "") for part in parts.groups()] if parts else [[], []]
        terms = [tuple(tuple(term[1:-1].split()) if term[0] == "[" else term for term in part) for part in found]
        features = [feature for part in terms for term in part if not isinstance(term, str) for feature in term]
        if len(terms[0]) != 1 or len(terms[1]) != 1 or not all(feature[0] in "+-" for feature in features):
            raise InputError(f"{text!r} should look like '[-son] → [-voi] / [-voi] _ #'")
        if terms[0] == (NOTHING,) and not isinstance(terms[1][0], str):
            raise InputError(f"{text!r} should insert a phone, not features")
        return cls(terms[0][0], terms[1][0], terms[2], terms[3])

    def terms(self) -> tuple[Term, ...]:
        return (self.focus, self.change, *self.left, *self.right)

    def apply(self, word: Phones, bundles: Mapping[str, Bundle]) -> Phones:
        """At all places at once, each judged in the word as it was."""
        marked, inserts = (BOUNDARY, *word, BOUNDARY), self.focus == NOTHING
        terms = (*self.left, *([] if inserts else [self.focus]), *self.right)
        result = []
        for position, symbol in enumerate(marked[1:], start=1):
            start = position - len(self.left)
            applies = 0 <= start <= len(marked) - len(terms) and all(
                fits(term, marked[start + offset], bundles) for offset, term in enumerate(terms)
            )
            if applies and inserts:
                result.append(str(self.change))
            if symbol != BOUNDARY:
                result.append(changed(symbol, self.change, bundles) if applies and not inserts else symbol)
        return tuple(symbol for symbol in result if symbol != NOTHING)


def run_rules(rules: Iterable[Rule], word: Phones, bundles: Mapping[str, Bundle]) -> list[Phones]:
    """The word, and what each rule in turn makes of it."""
    steps = [word]
    for rule in rules:
        steps.append(rule.apply(steps[-1], bundles))
    return steps
