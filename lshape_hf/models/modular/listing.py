"""Listed allomorphs and exceptions: what the lexicon supplies where affixation and phonology give the wrong form."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple, Self

from pydantic import TypeAdapter

from lshape_hf.models.changes import Change, change_between
from lshape_hf.paradigms.forms import join_segments
from lshape_hf.paradigms.items import Item
from lshape_hf.paradigms.phones import Phones, phones
from lshape_hf.paradigms.segmentation import Splitter

# Against 1 for listing a word. An allomorph must therefore save two words; a tie goes to the longer ending.
_ALLOMORPH_COST, _PER_PHONE = 1.5, -0.01
_MAX_ENDING = 8
# Shorter stems end too many unrelated words: eat, greet.
_MIN_EXTENDED = 3


class Entry(NamedTuple):
    """The stems with an ending take a change; with None they return to the network."""

    cell: str
    ending: str
    change: Change | None
    whole: bool = False
    """It is an exception, and `ending` is a stem."""
    extends: bool = True
    """It also holds for longer stems: stand, understand."""


class Listing:
    def __init__(self, entries: Iterable[Entry], split: Splitter = phones) -> None:
        self.entries, self._split = list(entries), split
        self._index = {(entry.cell, split(entry.ending), entry.whole): entry for entry in self.entries}

    @classmethod
    def parse(cls, stored: list[dict[str, Any]], split: Splitter = phones) -> Self:
        return cls(TypeAdapter(list[Entry]).validate_python(stored), split)

    def stored(self) -> list[dict[str, Any]]:
        return [entry._asdict() for entry in self.entries]

    def entry(self, item: Item) -> Entry | None:
        """The entry with the longest ending that fits."""
        stem = self._split(item.sources[0].form)
        for start in range(len(stem) if self.entries else 0):
            for whole in (True, False):
                entry = self._index.get((item.target_cell, stem[start:], whole))
                if entry and (entry.extends or not start):
                    return entry
        return None

    def form(self, item: Item) -> str | None:
        """None if it is left to the network."""
        entry = self.entry(item)
        if not (entry and entry.change):
            return None
        base = item.sources[0].form
        # An exception changes only the listed stem: forget keeps its start, whatever happens to get's.
        kept = len(base) - len(entry.ending) if entry.whole else 0
        changed = entry.change.apply(base[kept:])
        return changed and base[:kept] + changed


class _Word(NamedTuple):
    stem: Phones
    right: frozenset[Change | None]
    """The changes that give its target, and None if the network does."""


def _allomorphs(cell: str, words: list[_Word]) -> list[Entry]:
    """The entries that minimise their own cost plus the words still wrong, over the tree of stem endings."""
    under: dict[Phones, list[_Word]] = defaultdict(list)
    branches: dict[Phones, dict[Phones, None]] = defaultdict(dict)
    for word in words:
        under[()].append(word)
        for length in range(1, min(len(word.stem), _MAX_ENDING) + 1):
            under[word.stem[-length:]].append(word)
            branches[word.stem[-length:][1:]][word.stem[-length:]] = None

    @cache
    def below(ending: Phones, change: Change | None) -> tuple[float, tuple[Entry, ...]]:
        ended = [word for word in under[ending] if len(ending) in (len(word.stem), _MAX_ENDING)]
        parts = [best(longer, change) for longer in branches[ending]]
        wrong = sum(change not in word.right for word in ended)
        return wrong + sum(cost for cost, _ in parts), tuple(entry for _, entries in parts for entry in entries)

    @cache
    def best(ending: Phones, inherited: Change | None) -> tuple[float, tuple[Entry, ...]]:
        saved = Counter(c for word in under[ending] if inherited not in word.right for c in sorted(word.right, key=str))
        if not saved:
            return 0.0, ()
        options = [below(ending, inherited)]
        for change, _ in saved.most_common(3):
            cost, entries = below(ending, change)
            entry = Entry(cell, join_segments(ending), change)
            options.append((cost + _ALLOMORPH_COST + _PER_PHONE * len(ending), (entry, *entries)))
        return min(options, key=lambda option: option[0])

    return list(below((), None)[1])


def fit_listing(items: Sequence[Item], answers: Sequence[str]) -> Listing:
    """From the training items and the network's answers to them."""
    by_cell = defaultdict(list)
    for item, answer in zip(items, answers, strict=True):
        by_cell[item.target_cell].append((item, answer))
    entries: list[Entry] = []
    for cell, pairs in by_cell.items():
        needed = [change_between(item.sources[0].form, item.targets[0]) for item, _ in pairs]
        missed = Counter(c for c, (item, answer) in zip(needed, pairs, strict=True) if answer not in item.targets)
        words = [
            _Word(
                phones(item.sources[0].form),
                frozenset([change] * (change in missed) + [None] * (answer in item.targets)),
            )
            for change, (item, answer) in zip(needed, pairs, strict=True)
        ]
        general = Listing(_allomorphs(cell, words))
        exceptions: dict[str, Entry] = {}
        for change, (item, answer) in zip(needed, pairs, strict=True):
            if (general.form(item) or answer) not in item.targets:
                base = item.sources[0].form
                exception = Entry(cell, base, change, whole=True)
                alone = Listing([exception])
                longer = [other for other, _ in pairs if other.sources[0].form.endswith(base)]
                safe = all(alone.form(other) in (None, *other.targets) for other in longer)
                exceptions.setdefault(base, exception._replace(extends=safe and len(phones(base)) >= _MIN_EXTENDED))
        entries += [*general.entries, *exceptions.values()]
    return Listing(entries)
