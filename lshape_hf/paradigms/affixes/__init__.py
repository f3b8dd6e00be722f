"""Stems and affixes, found by aligning each lexeme's forms. Nothing here knows a language, or assumes suffixes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, cached_property

from lshape_hf.paradigms.affixes.classes import analyses, inventory_of, sample, usual_size
from lshape_hf.paradigms.affixes.readings import (
    Affix,
    Inventory,
    Reading,
    affixes_around,
    fewest_stems,
    fused_readings,
    most_like,
    readings,
    without_needless_stems,
)
from lshape_hf.paradigms.affixes.words import Words, function_words, inflected_words, letters
from lshape_hf.paradigms.items import Paradigm

MIN_FIT = 0.75
_MIN_FORMS = 3

Reader = Callable[[str, str], Reading]
"""Form and cell → its reading, as a form of one lexeme."""
Given = Mapping[tuple[str, str], str]
"""Form and cell → the stem that a user gave it."""


class Affixes:
    """An analysis of a lexicon: each cell's affixes, by which any form can be read."""

    name = class_cell = ""
    """A fixed table has a name, and may say which cell tells the conjugation classes apart."""
    misfit = ""
    """Why the stems are not to be trusted, if they are not."""

    def __init__(self, inventory: Inventory, function: Collection[str] = (), given: Given = frozendict()) -> None:
        self.inventory, self.given, self._function = inventory, given, function

    def read(self, paradigm: Paradigm) -> dict[str, Reading]:
        words = inflected_words(paradigm, self._function)
        own = {cell: self.given.get((forms[0], cell)) for cell, forms in paradigm.items()} if self.given else {}
        given = {cell: _as_given(words[cell], paradigm[cell][0], stem) for cell, stem in own.items() if stem}
        return self._read(words) | given

    def _read(self, words: Words) -> dict[str, Reading]:
        known = {cell: word for cell, word in words.items() if cell in self.inventory}
        read = without_needless_stems(fewest_stems(known, self.inventory), self.inventory)
        if len(known) == len(words):
            return read
        # A cell too rare to have known affixes has any of the lexeme's stems that its word holds.
        stems = sorted({reading.stem for reading in read.values()}, key=lambda stem: (-len(stem), stem))
        return {
            cell: read.get(cell) or Reading(word, next((stem for stem in stems if stem in word), word), None)
            for cell, word in words.items()
        }

    def stems(self, paradigm: Paradigm) -> dict[str, str]:
        return {cell: reading.stem for cell, reading in self.read(paradigm).items()}

    def reader(self, paradigm: Paradigm) -> Reader:
        """Reads any form, such as a prediction, with one of the lexeme's own stems if its affix allows that."""
        own = self.read(paradigm)

        @cache
        def read(form: str, cell: str) -> Reading:
            if cell in own and paradigm[cell][0] == form:
                return own[cell]
            word = inflected_words(paradigm | {cell: (form,)}, self._function)[cell]
            if given := self.given.get((form, cell)):
                return _as_given(word, form, given)
            affixes = self.inventory.get(cell, ())
            stems = list(dict.fromkeys(own[other].stem for other in (cell, *own) if other in own))
            strict = readings(word, affixes)
            for found in (strict, fused_readings(word, affixes)):
                if stem := next(filter(found.__contains__, stems), None):
                    return Reading(word, stem, found[stem])
            stem = most_like([*strict] or [word], stems)
            return Reading(word, stem, strict.get(stem))

        return read

    @cached_property
    def _parts(self) -> tuple[set[object], ...]:
        affixes = {Affix(), *(affix for affixes in self.inventory.values() for affix in affixes)}
        return tuple(map(set, zip(*affixes, strict=True)))

    def known_affix(self, word: str, stem: str) -> Affix | None:
        """What a word has besides a stem, if that is nothing or is made of any cells' affixes."""
        around = affixes_around(word, stem)
        return next((affix for affix in around if all(map(set.__contains__, self._parts, affix, strict=True))), None)


def _as_given(word: str, form: str, stem: str) -> Reading:
    """Words before a stem, such as clitics, are no part of it. It may lie outside what we took for the word."""
    stem = letters(stem).rpartition(" ")[2]
    around = ((text, affix) for text in (word, *letters(form).split()) for affix in affixes_around(text, stem))
    word, affix = next(around, (word, None))
    return Reading(word, stem, affix)


def _misfit(affixes: Affixes, lexemes: Collection[Words]) -> str:
    usual, cells = usual_size(lexemes), len(set().union(*lexemes))
    if usual < max(2, min(_MIN_FORMS, cells)):
        return f"most lexemes have no more than {usual} form{'s' * (usual != 1)}, too few to tell stems from affixes"
    fitting = total = 0
    for words in sample(lexemes):
        read = affixes._read(words).values()
        served = Counter(stem for stem, _ in {(reading.stem, reading.word) for reading in read})
        # With two words, an alternation leaves no stem that recurs.
        fitting += sum(reading.affix is not None and served[reading.stem] > 1 for reading in read)
        total += len(read)
    if fitting >= MIN_FIT * total > 0:
        return ""
    return (
        f"only {fitting / max(1, total):.0%} of the forms divide into a recurring affix and a stem that another form "
        f"shares; {MIN_FIT:.0%} are needed"
    )


def learn_affixes(paradigms: Iterable[Paradigm], given: Given = frozendict()) -> Affixes:
    """Stems that are `given` override ours, and what they leave of their forms comes first among the affixes."""
    paradigms = [paradigm for paradigm in paradigms if paradigm]
    function = function_words(paradigms)
    counts: dict[str, Counter[Affix]] = defaultdict(Counter)
    lexemes, is_all_given = [], bool(given)
    for paradigm in paradigms:
        lexemes.append(words := inflected_words(paradigm, function))
        for cell, (form, *_) in paradigm.items() if given else ():
            if (stem := given.get((form, cell))) is None:
                is_all_given = False
            elif affix := _as_given(words[cell], form, stem).affix:
                counts[cell][affix] += 1
    implied = {cell: [affix for affix, _ in found.most_common()] for cell, found in counts.items()}
    if is_all_given:
        return Affixes(implied, function, given)
    tried = []
    for learned in map(inventory_of, analyses(lexemes)):
        inventory = {cell: [*dict.fromkeys([*implied.get(cell, ()), *found])] for cell, found in learned.items()}
        tried.append(affixes := Affixes(implied | inventory, function, given))
        affixes.misfit = _misfit(affixes, lexemes)
        if not affixes.misfit:
            return affixes
    return tried[0]
