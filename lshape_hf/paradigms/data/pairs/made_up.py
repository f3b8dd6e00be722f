"""Made-up languages whose true analysis is known, to check what a learner finds."""

import re
from collections.abc import Callable, Iterator
from random import Random

from lshape_hf.paradigms.data.pairs.verb import Verb

_VERBS = 2000
_ONSETS = [*"ptkbdɡsmnl", *"ptkbdɡsmnl", "pl", "kl", "bl", "st", "sp"]
_VOWELS = "aeiou"


def _assimilated(form: str) -> str:
    form = re.sub("n(?=[kɡ])", "ŋ", re.sub("n(?=[pbm])", "m", form))
    return re.sub("(?<=[ptks])d", "t", form)


LANGUAGES: dict[str, dict[str, Callable[[str], str]]] = {
    "prefix": {"V;PST": lambda stem: f"ku{stem}", "V;FUT": lambda stem: f"sal{stem}"},
    "infix": {
        "V;PST": lambda stem: re.sub(f"(?=[{_VOWELS}])", "um", stem, count=1),
        "V;FUT": lambda stem: re.sub(f"([{_VOWELS}])([^{_VOWELS}]*)$", r"\1li\2", stem),
    },
    "assimilation": {"V;NEG": lambda stem: _assimilated(f"in{stem}"), "V;PST": lambda stem: _assimilated(f"{stem}da")},
}


def verbs(language: str) -> Iterator[Verb]:
    """Stems of two or three syllables; some start with a vowel or a cluster, and most end in a consonant."""
    random = Random(0)
    for _ in range(_VERBS):
        onsets = [random.choice(_ONSETS + [""] * 6), *random.choices(_ONSETS, k=random.randint(1, 2))]
        stem = "".join(onset + random.choice(_VOWELS) for onset in onsets) + random.choice([*"ptksnl", "", ""])
        yield Verb(stem, stem, {cell: inflect(stem) for cell, inflect in LANGUAGES[language].items()}, [])
