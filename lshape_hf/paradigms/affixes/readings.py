"""The ways to read a word as a stem and an affix, and the choice among them for a whole paradigm."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import islice, pairwise, product
from typing import NamedTuple

from lshape_hf.paradigms.affixes.words import Words, is_vowel, written

_JOINERS = re.compile("['’=-]")
_MAX_PLACINGS, _MODELS = 16, 3


class Affix(NamedTuple):
    """All that a cell adds to a stem. A circumfix has both a prefix and a suffix."""

    prefix: str = ""
    infixes: tuple[str, ...] = ()
    suffix: str = ""

    def stems(self, word: str) -> list[str]:
        """What is left of a word without this affix: nothing if it lacks it, several if an infix has several places."""
        prefix, infixes, suffix = self
        if not (word.endswith(suffix) and word.startswith(prefix) and len(word) > len(prefix) + len(suffix)):
            return []
        inner = word[len(prefix) : len(word) - len(suffix)]
        return list(islice(_without_infixes(inner, infixes), _MAX_PLACINGS)) if infixes else [inner]

    def __str__(self) -> str:
        """As in the Leipzig glossing rules: `-st`, `ge-…-t`, `<um>`."""
        parts = [self.prefix and f"{self.prefix}-", *(f"<{infix}>" for infix in self.infixes)]
        return written("…".join(filter(None, [*parts, self.suffix and f"-{self.suffix}"]))) or "∅"


def _without_infixes(word: str, infixes: tuple[str, ...]) -> Iterator[str]:
    if not infixes:
        yield word
        return
    at = word.find(infixes[0])
    while at >= 0:
        for rest in _without_infixes(word[at + len(infixes[0]) :], infixes[1:]):
            if at or rest:
                yield word[:at] + rest
        at = word.find(infixes[0], at + 1)


def affixes_around(word: str, stem: str) -> Iterator[Affix]:
    """What a word has besides a stem: at each place that holds the stem whole, or else around its letters."""
    starts = [at for at in range(len(word) + 1) if word.startswith(stem, at)]
    for at in starts:
        yield Affix(word[:at], (), word[at + len(stem) :])
    if not starts:
        blocks = SequenceMatcher(None, stem, word, False).get_matching_blocks()[:-1]
        spans = [(block.b, block.b + block.size) for block in blocks]
        if sum(block.size for block in blocks) < len(stem):
            spans = _scattered(word, stem)
        if spans:
            gaps = (word[end:start] for (_, end), (start, _) in pairwise(spans))
            yield Affix(word[: spans[0][0]], tuple(filter(None, gaps)), word[spans[-1][1] :])


def holds(word: str, stem: str) -> bool:
    """Whether a word has a stem's letters in their order."""
    return not stem or bool(_scattered(word, stem))


def _scattered(word: str, stem: str) -> list[tuple[int, int]]:
    spans = [(0, 0)]
    for letter in stem:
        if (at := word.find(letter, spans[-1][1])) < 0:
            return []
        spans.append((at, at + 1))
    return spans[1:]


class Reading(NamedTuple):
    word: str
    stem: str
    affix: Affix | None
    """None if no affix of the cell fits the word."""


Inventory = Mapping[str, Sequence[Affix]]
"""Cell → its affixes, the commonest first."""


def readings(word: str, affixes: Collection[Affix]) -> dict[str, Affix]:
    """Stem → the affix that leaves it."""
    found: dict[str, Affix] = {}
    for affix in affixes:
        if word.endswith(affix.suffix):
            for stem in affix.stems(word):
                found.setdefault(stem, affix)
    return found


def glued_readings(word: str, affixes: Collection[Affix]) -> dict[str, Affix]:
    """Also those where a vowel joins the stem to an affix that has none on that side (arbeit-e-st)."""
    found = readings(word, affixes)
    for stem, affix in [*found.items()]:
        prefix, _, suffix = affix
        if len(stem) > 1 and is_vowel(stem[-1]) and not (suffix and is_vowel(suffix[0])):
            found.setdefault(stem[:-1], affix._replace(suffix=stem[-1] + suffix))
        if len(stem) > 1 and is_vowel(stem[0]) and prefix and not is_vowel(prefix[-1]):
            found.setdefault(stem[1:], affix._replace(prefix=prefix + stem[0]))
    return found


def fused_readings(word: str, affixes: Collection[Affix]) -> dict[str, Affix]:
    """Also those where stem and affix share a letter (hält for hält-t), or a clitic is joined on (m'assec)."""
    found: dict[str, Affix] = {}
    for part in dict.fromkeys([word, *_JOINERS.split(word)]):
        for stem, affix in readings(part, affixes).items():
            for whole in (stem, stem + affix.suffix[:1], affix.prefix[-1:] + stem):
                found.setdefault(whole, affix)
    return found


def most_like(stems: Sequence[str], models: Collection[str]) -> str:
    if len(stems) == 1 or not models:
        return stems[0]
    return max(stems, key=lambda stem: max(SequenceMatcher(None, stem, model, False).ratio() for model in models))


def fewest_stems(words: Words, inventory: Inventory) -> dict[str, Reading]:
    """Read a lexeme's words so that few stems serve them all. A word that no affix fits is its own stem."""
    options: dict[str, Mapping[str, Affix | None]] = {
        cell: readings(word, inventory[cell]) or {word: None} for cell, word in words.items()
    }
    everywhere = set.intersection(*map(set, options.values())) if options else set()
    chosen = [*everywhere] if len(everywhere) == 1 else []
    unread = {} if chosen else options
    while unread:
        served: dict[str, list[str]] = defaultdict(list)
        for cell, found in unread.items():
            for stem in found:
                served[stem].append(cell)
        reach = {stem: (len({words[cell] for cell in cells}), len(cells)) for stem, cells in served.items()}
        furthest = max(reach.values())
        # Stems that do not compete for a word are all taken in one round. Of rivals, the one most like the first wins.
        for stem in [stem for stem in reach if reach[stem] == furthest]:
            if all(cell in unread for cell in served[stem]):
                rivals = [rival for rival in options[served[stem][0]] if served[rival] == served[stem]]
                chosen.append(most_like(rivals, chosen[:_MODELS]))
                unread = {cell: found for cell, found in unread.items() if chosen[-1] not in found}
    return {
        cell: next(Reading(words[cell], stem, affix) for stem, affix in found.items() if stem in chosen)
        for cell, found in options.items()
    }


def without_needless_stems(read: dict[str, Reading], inventory: Inventory) -> dict[str, Reading]:
    """Drop each stem whose words can all be read, if loosely, with the lexeme's other stems."""
    cells_of: dict[str, list[str]] = defaultdict(list)
    for cell, reading in read.items():
        cells_of[reading.stem].append(cell)
    if len(cells_of) == 1:
        return read
    for loosely, stem in product((glued_readings, fused_readings), sorted(cells_of, key=lambda s: len(cells_of[s]))):
        others = {}
        for cell in cells_of.get(stem, ()):
            found = loosely(read[cell].word, inventory[cell])
            if (other := next((other for other in found if other != stem and other in cells_of), None)) is None:
                break
            others[cell] = Reading(read[cell].word, other, found[other])
        else:
            cells_of.pop(stem, None)
            for cell, reading in others.items():
                cells_of[reading.stem].append(cell)
            read = read | others
    return read
