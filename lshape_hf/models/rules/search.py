"""The best minimally general rule for a word, found without listing the rules that do not fit it.

A set of places in training words is the bits of a number, so a context's scope and hits take one `&` each.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, reduce
from operator import and_, or_
from typing import NamedTuple

from lshape_hf.models.exemplars.sounds import Sounds
from lshape_hf.models.rules.confidence import confidence

EDGE = "\n"
_ANYTHING = -1
_NO_FEATURE = 1 << 4096
"""Only a word's edge differs from a letter in this."""
_NAME = 1 << 4095
"""Two letters with the same features differ in this."""


def bits_of(numbers: Iterable[int], size: int) -> int:
    field = bytearray(size // 8 + 1)
    for number in numbers:
        field[number >> 3] |= 1 << (number & 7)
    return int.from_bytes(field, "little")


def _covers(unlikes: list[int]) -> bool:
    """Whether the class of the letters that differ thus from some letter takes in that letter too."""
    return len(unlikes) > 1 and (_ANYTHING in unlikes or not reduce(and_, unlikes))


class Context(NamedTuple):
    """One side of a rule, read outward: shared letters, then any letter of a natural class, then anything."""

    shared: str
    free: int
    """The features in which the class's letters may differ from the word's."""
    places: int


class Match(NamedTuple):
    confidence: float
    hits: int
    scope: int
    left: Context
    right: Context


class Side:
    """What stands on one side of each place, read outward up to the word's edge."""

    def __init__(self, texts: dict[int, str], size: int, sounds: Sounds) -> None:
        self._texts, self._size, self._sounds = texts, size, sounds
        self._column, self._unlike = cache(self._find_column), cache(self._find_unlike)
        self._members = lru_cache(4096)(self._find_members)

    def _find_column(self, depth: int) -> dict[str, int]:
        places = defaultdict(list)
        for place, text in self._texts.items():
            if depth < len(text):
                places[text[depth]].append(place)
        return {letter: bits_of(found, self._size) for letter, found in places.items()}

    def _find_unlike(self, depth: int, letter: str) -> dict[int, int]:
        """The places at this depth, by the features in which their letter differs from this one."""
        found: dict[int, int] = defaultdict(int)
        for other, places in self._column(depth).items():
            if letter == other or EDGE in (letter, other):
                found[0 if letter == other else _ANYTHING] |= places
            else:
                found[self._sounds.features(letter) ^ self._sounds.features(other) or _NAME] |= places
        return found

    def _find_members(self, depth: int, letter: str, free: int) -> int:
        return sum(places for unlike, places in self._unlike(depth, letter).items() if not unlike & ~free)

    def _partings(self, text: str, places: int, hits: int) -> list[tuple[int, int]]:
        """Each depth at which some hits part from `text`, with the places that match up to there; the deepest first."""
        found = []
        for depth, letter in enumerate(text):
            same = places & self._column(depth).get(letter, 0)
            if hits & places & ~same:
                found.append((depth, places))
            if not (places := same) & hits:
                return found[::-1]
        return [(len(text), places), *found[::-1]]

    def contexts(self, text: str, places: int, hits: int, promising: Callable[[int, int], bool]) -> Iterator[Context]:
        """The least general contexts that `text` shares with sets of hits, by branch and bound.

        `promising` is asked whether a context could win that had these hits, and these other places in its scope.
        """
        for depth, matching in self._partings(text, places, hits):
            if depth == len(text):
                yield Context(text, _ANYTHING, matching)
                continue
            letter = text[depth]
            groups = {u: found & matching for u, found in self._unlike(depth, letter).items() if found & matching}
            of_hits = [unlike for unlike, found in groups.items() if found & hits]
            of_misses = sorted((u for u in groups if groups[u] & ~hits), key=lambda u: -(groups[u] & ~hits).bit_count())
            # Each branch has features in which the class must agree with the letter, and some in which it need not.
            branches = [(0, 0)]
            while branches:
                fixed, released = branches.pop()
                if not _covers(kept := [unlike for unlike in of_hits if not unlike & fixed]):
                    continue
                free = reduce(or_, kept)
                scope = matching & self._members(depth, letter, free)
                if not promising(scope & hits, scope & self._members(depth, letter, released)):
                    continue
                yield Context(text[:depth], free, scope)
                if free == _ANYTHING:
                    branches.append((_NO_FEATURE, 0))
                    continue
                # The worst letter left is either shut out by one of its features, or stays for good.
                for unlike in (unlike for unlike in of_misses if not unlike & ~free):
                    while rest := unlike & ~released:
                        branches.append((fixed | (feature := rest & -rest), released))
                        released |= feature

    def is_learned(self, text: str, context: Context, hits: int) -> bool:
        """Whether the hits alone generalise far enough to take in `text`."""
        depth = len(context.shared)
        if depth == len(text):
            return True
        return _covers([unlike for unlike, places in self._unlike(depth, text[depth]).items() if places & hits])

    def symbols(self, context: Context) -> list[str]:
        """The context, read outward. A class has the letters that the words in its scope have there."""
        shared = list(context.shared.replace(EDGE, "#"))
        if context.free == _ANYTHING:
            return shared
        letters = sorted(x for x, found in self._column(len(shared)).items() if found & context.places)
        return [*shared, f"[{''.join(letters).replace(EDGE, '#')}]"]


def places_of(old: str, word: str, at_end: bool) -> list[int]:
    last = len(word) - len(old)
    if at_end:
        return [last] if word.endswith(old) else []
    return [place for place in range(last) if word.startswith(old, place)] if old in word else []


def sides(word: str, place: int, old: str) -> tuple[str, str]:
    return word[:place][::-1] + EDGE, word[place + len(old) :] + EDGE


class Places:
    """Wherever `old` stands in the words: at their ends, or else before them. A word's n-th place is in block n."""

    def __init__(self, words: Sequence[str], old: str, at_end: bool, sounds: Sounds) -> None:
        self._words, self._old, self._at_end = words, old, at_end
        texts = {
            rank * len(words) + number: sides(word, place, old)
            for number, word in enumerate(words)
            if old in word
            for rank, place in enumerate(places_of(old, word, at_end))
        }
        self._size = max(texts) + 1
        self._all, self._first_block = bits_of(texts, self._size), (1 << len(words)) - 1
        self.left, self.right = (Side({n: both[i] for n, both in texts.items()}, self._size, sounds) for i in (0, 1))

    def of(self, uses: Iterable[tuple[int, int]]) -> int:
        """The set of these places, each given by its word's number and its index there."""
        words, old, at_end = self._words, self._old, self._at_end
        return bits_of(
            (places_of(old, words[n], at_end).index(place) * len(words) + n for n, place in uses), self._size
        )

    def words(self, places: int) -> int:
        while rest := places >> len(self._words):
            places = places & self._first_block | rest
        return places

    def best(self, word: str, place: int, hits: int, level: float) -> Match | None:
        """The most confident rule that the `hits` give rise to and that fits the word at this place."""
        before, after = sides(word, place, self._old)
        best, bar = None, 0.0

        def promising(right_for: int, unavoidable: int) -> bool:
            return confidence(right_for.bit_count(), self.words(right_for | unavoidable).bit_count(), level) > bar

        for right in self.right.contexts(after, self._all, hits, lambda right_for, _: promising(right_for, 0)):
            for left in self.left.contexts(before, right.places, hits, promising):
                right_for = left.places & hits
                count, scope = right_for.bit_count(), self.words(left.places).bit_count()
                if (trust := confidence(count, scope, level)) > bar and self.right.is_learned(after, right, right_for):
                    best, bar = Match(trust, count, scope, left, right._replace(places=left.places)), trust
        return best
