"""The training paradigms, as pairs of forms for any two cells. Each pair of cells is worked out when first needed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from lshape_hf.models.alphabet import Alphabet
from lshape_hf.models.changes import Change
from lshape_hf.models.exemplars.parts import Parts, parts_between, usual_ending
from lshape_hf.models.exemplars.sounds import Sounds
from lshape_hf.models.stress import Places, bearers_in, letters_of, stress_places, with_stress
from lshape_hf.paradigms.forms import STRESS
from lshape_hf.paradigms.items import Item, paradigms_of, verbs_of

Paradigms = Mapping[str, Mapping[str, str]]


def remembered(items: Sequence[Item]) -> Paradigms:
    """Each verb's forms. A verb that other items inflect otherwise (dived, dove) is kept once more for each way."""
    paradigms = {
        verb: {cell: forms[0] for cell, forms in paradigm.items()} for verb, paradigm in paradigms_of(items).items()
    }
    for verb, item in zip(verbs_of(items), items, strict=True):
        if (target := item.targets[0]) != paradigms[verb][item.target_cell]:
            forms = paradigms.setdefault(f"{verb} ({target})", {item.target_cell: target})
            forms |= {cell: form for form, cell in item.sources}
    return dict(sorted(paradigms.items()))


def stands_for(candidate: str, form: str) -> bool:
    """A candidate that marks no stress stands for all its stressings."""
    return candidate in (form, form.replace(STRESS, ""))


class Word(NamedTuple):
    """A form with one character a segment, and its stress apart."""

    letters: str
    stress: Places
    stress_from_end: Places


class Pairs(NamedTuple):
    """The verbs that have both of two cells, with the letters of each form and the change between them."""

    verbs: list[int]
    sources: list[str]
    targets: list[str]
    changes: list[Parts]


class Lexicon:
    def __init__(self, paradigms: Paradigms, alphabet: Alphabet, sounds: Mapping[str, str], step: int = 1) -> None:
        """With a `step` of -1 every word is held backwards, so that its start is treated as an ending."""
        self._step = step
        self.paradigms, self.alphabet, self.sounds = paradigms, alphabet, Sounds(alphabet.decode, sounds)
        self.names = list(paradigms)
        self.forms: dict[str, dict[int, str]] = defaultdict(dict)
        for verb, paradigm in enumerate(paradigms.values()):
            for cell, form in paradigm.items():
                self.forms[cell][verb] = form
        stressed = (form for forms in self.forms.values() for form in forms.values() if STRESS in form)
        self._bearers = bearers_in(map(alphabet.encode, stressed))
        self.word, self.form = lru_cache(1 << 17)(self._word), lru_cache(1 << 16)(self._form)
        self.pairs = cache(self._pairs)
        self._usual_ending = cache(lambda cell: usual_ending([self.word(f).letters for f in self.forms[cell].values()]))

    def _word(self, form: str) -> Word:
        coded = self.alphabet.encode(form)
        letters = letters_of(coded)[:: self._step]
        if STRESS not in coded:
            return Word(letters, (), ())
        return Word(letters, stress_places(coded, self._bearers), stress_places(coded, self._bearers, True))

    def _form(self, letters: str, stress: Places) -> str:
        return self.alphabet.decode(with_stress(letters[:: self._step], stress, self._bearers))

    def changed(self, source: Word, letters: str, stress: Places | None) -> str:
        """The form with these letters. Without a place of its own, its stress is the source's."""
        return self.form(letters, source.stress if stress is None else stress)

    def change(self, source: str, cell: str, target: str) -> Parts:
        old, new = self.word(source), self.word(target)
        parts = parts_between(old.letters, new.letters, self._usual_ending(cell))
        return parts if old.stress == new.stress else parts._replace(stress=new.stress_from_end)

    def text(self, change: Parts) -> str:
        swaps = [(old[:: self._step], new[:: self._step]) for old, new in change[:3][:: self._step]]
        return self.alphabet.decode(str(Change(*swaps)))

    def _pairs(self, source_cell: str, target_cell: str) -> Pairs:
        sources, targets = self.forms[source_cell], self.forms[target_cell]
        verbs = [verb for verb in sources if verb in targets]
        return Pairs(
            verbs,
            [self.word(sources[verb]).letters for verb in verbs],
            [self.word(targets[verb]).letters for verb in verbs],
            [self.change(sources[verb], source_cell, targets[verb]) for verb in verbs],
        )
