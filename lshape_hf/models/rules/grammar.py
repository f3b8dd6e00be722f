"""The rules from one cell to another."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from lshape_hf.models.changes import Swap
from lshape_hf.models.exemplars.lexicon import Pairs
from lshape_hf.models.exemplars.parts import KEPT, shared_length
from lshape_hf.models.exemplars.sounds import Sounds
from lshape_hf.models.rules.search import Match, Places, places_of
from lshape_hf.models.stress import Places as StressPlaces


class Change(NamedTuple):
    old: str
    new: str
    at_end: bool = True
    stress: StressPlaces | None = None


class Use(NamedTuple):
    """A change at one place in a word, with the best rule for it there."""

    change: Change
    place: int
    match: Match


class Rules:
    """The rules for one part of the word. Each training word has one change, at one place."""

    def __init__(self, words: Sequence[str], changes: Sequence[tuple[Change, int]], sounds: Sounds, step: int) -> None:
        """With a `step` of -1, the words and changes are written backwards."""
        self._uses: dict[Change, list[tuple[int, int]]] = defaultdict(list)
        for number, (change, place) in enumerate(changes):
            self._uses[change].append((number, place))
        self.places = cache(lambda old, at_end: Places(words, old, at_end, sounds))
        self.hits = cache(lambda change: self.places(change.old, change.at_end).of(self._uses[change]))
        self._words, self._step = words, step

    def uses(self, word: str, level: float) -> Iterator[Use]:
        for change, uses in self._uses.items():
            # One word makes a rule for itself alone.
            if change.old in word and (len(uses) > 1 or self._words[uses[0][0]] == word):
                for place in places_of(change.old, word, change.at_end):
                    if match := self.places(change.old, change.at_end).best(word, place, self.hits(change), level):
                        yield Use(change, place, match)

    def right_for(self, use: Use) -> list[int]:
        """The numbers of the words that are a rule's hits."""
        change = use.change
        words = self.places(change.old, change.at_end).words(use.match.left.places & self.hits(change))
        return [number for number, _ in self._uses[change] if words >> number & 1]

    def text(self, use: Use) -> str:
        """Such as `ɪ → ʌ / [lɹ] _ ŋ #`: a class is in brackets, and `#` is the word's edge."""
        places = self.places(use.change.old, use.change.at_end)
        left, right = places.left.symbols(use.match.left), places.right.symbols(use.match.right)
        old, new = (part[:: self._step] or "∅" for part in use.change[:2])
        return f"{old} → {new} / {' '.join([*left[::-1], '_', *right][:: self._step])}"


class Derivation(NamedTuple):
    letters: str
    confidence: float
    use: Use
    start: Use | None


class Grammar:
    """A change is one stretch of the word, as in Albright and Hayes. A new start has rules of its own."""

    def __init__(self, pairs: Pairs, sounds: Sounds) -> None:
        changes, starts = [], []
        for source, target, parts in zip(pairs.sources, pairs.targets, pairs.changes, strict=True):
            old_start, new_start = parts.start
            target = old_start + target[len(new_start) :]
            before = shared_length(source, target)
            after = shared_length(source[before:][::-1], target[before:][::-1])
            old, new = source[before : len(source) - after], target[before : len(target) - after]
            changes.append((Change(old, new, not after, parts.stress), before))
            starts.append((Change(old_start[::-1], new_start[::-1]), len(source) - len(old_start)))
        self.rules = Rules(pairs.sources, changes, sounds, 1)
        # Read backwards, a start is an ending.
        self.starts = Rules([source[::-1] for source in pairs.sources], starts, sounds, -1)
        self._by_frequency = [swap for swap, _ in Counter(parts.start for parts in pairs.changes).most_common()]

    def _starts(self, word: str, level: float) -> list[tuple[Swap, Use | None]]:
        """Where no rule says how the word starts, it takes the commonest start that it can."""
        possible = [swap for swap in self._by_frequency if word.startswith(swap[0])] or [KEPT]
        uses = [] if possible == [KEPT] else self.starts.uses(word[::-1], level)
        ruled: list[tuple[Swap, Use | None]] = [((use.change.old[::-1], use.change.new[::-1]), use) for use in uses]
        return ruled or [(possible[0], None)]

    def derivations(self, word: str, level: float) -> Iterator[Derivation]:
        starts = self._starts(word, level)
        for use in self.rules.uses(word, level):
            changed = word[: use.place] + use.change.new + word[use.place + len(use.change.old) :]
            for (old, new), start in starts:
                if len(old) <= use.place:
                    trust = use.match.confidence * (start.match.confidence if start else 1)
                    yield Derivation(new + changed[len(old) :], trust, use, start)
