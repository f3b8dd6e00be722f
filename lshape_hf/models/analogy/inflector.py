"""Analogy: training verbs that are like the sources vote for what their own change would give."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from math import inf, log
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from lshape_hf.models.accounts import CardFacts, CardText, Explanation
from lshape_hf.models.alphabet import Alphabet
from lshape_hf.models.analogy.edges import CHANGE_FINDERS
from lshape_hf.models.changes import Change
from lshape_hf.models.inflector import Exposure, Hypothesis, Inflector
from lshape_hf.models.options import Options
from lshape_hf.models.stored import read_options, read_stored, write_stored
from lshape_hf.models.stress import Places, bearers_in, letters_of, stress_places, with_stress
from lshape_hf.models.training import Training, timed_fit
from lshape_hf.paradigms.affixes.edges import changing_edge
from lshape_hf.paradigms.forms import STRESS
from lshape_hf.paradigms.items import Item, Source, paradigms_of

VERBS_FILE = "analogy.json"
# These bound the work for one item, however many verbs there are.
MAX_VOTERS, MAX_COMPARED_LETTERS = 512, 16
_CACHED = 4096
_Weight = Annotated[float, Field(ge=0, le=20)]  # More would overflow.


class AnalogyOptions(Options):
    """Log-weights of a vote. The defaults were checked on dev verbs."""

    letter_weight: _Weight = 0.7
    """For each letter at the edge that a training verb shares with one of two sources."""
    relation_weight: _Weight = 4.0
    """For two sources that differ from one another just as the training verb's forms do."""
    lone_letter_weight: _Weight = 6.0
    """For each letter shared with a single source. It is high, or the commonest change would win after any sound."""
    edge: Literal["auto", "end", "start", "both"] = "auto"
    """Where words change. With `end`, only their ends are compared. `auto` takes it from the training items."""


class Precedent(NamedTuple):
    """A training verb behind an answer: as its `source` is to its `target`, so `given` is to the answer."""

    verb: str
    given: Source
    source: str
    target: str
    change: str
    share: float
    """Of all the votes, for any answer."""

    def line(self, answer: str) -> str:
        analogy = f"{self.source} : {self.target} = {self.given.form} : {answer}"
        return f"{self.share:6.1%}  {analogy}  ({self.verb}; {self.change})"


class _Rule(NamedTuple):
    change: Change
    stress: Places | None
    """None if the stress stays where it was."""


class _Pairs(NamedTuple):
    """The verbs that have both of two cells, in order of the first from its changing edge, and the rule of each."""

    verbs: np.ndarray
    rhymes: list[str]
    rule_numbers: np.ndarray
    rules: list[_Rule]


class _Ballot(NamedTuple):
    """What the verbs nearest to one source make of it: an index into `forms` each, None for no answer."""

    verbs: np.ndarray
    choices: np.ndarray
    forms: list[str | None]


def _tail(letters: str, step: int, filler: int) -> list[int]:
    codes = [*map(ord, letters[::step][:MAX_COMPARED_LETTERS])]
    return codes + [filler] * (MAX_COMPARED_LETTERS + 1 - len(codes))


class AnalogyInflector(Inflector):
    """An exemplar model in which training verbs that are like the sources vote for their own change."""

    kind = "analogy"
    Options = AnalogyOptions
    files = (VERBS_FILE,)
    seconds_needed = classmethod(timed_fit)

    def __init__(self, paradigms: Mapping[str, Mapping[str, str]], exposure: Exposure, options: AnalogyOptions) -> None:
        super().__init__(exposure)
        self.paradigms, self.options = paradigms, options
        # Models that were stored without an edge compare ends.
        edge = "end" if options.edge == "auto" else options.edge
        self._change, self._inwards = CHANGE_FINDERS[edge], 1 if edge == "start" else -1
        self._steps = (-1,) if edge == "end" else (-1, 1)
        self._names = list(paradigms)
        self._forms: dict[str, dict[int, str]] = defaultdict(dict)
        for verb, paradigm in enumerate(paradigms.values()):
            for cell, form in paradigm.items():
                self._forms[cell][verb] = form
        self._alphabet = Alphabet(exposure)
        encode = self._alphabet.encode
        self._bearers = bearers_in(encode(form) for forms in self._forms.values() for form in forms.values())
        self._parsed = lru_cache(1 << 16)(self._parse)
        self._pairs, self._tails = cache(self._find_pairs), cache(self._find_tails)
        self._relations = cache(self._find_relations)
        self._ballot, self._weights = lru_cache(_CACHED)(self._poll), lru_cache(_CACHED)(self._weigh)
        self._likeness = lru_cache(_CACHED)(self._compare)

    @classmethod
    def fit(cls, training: Training) -> Self:
        """Remember each verb's forms; of a cell's variants, the first."""
        paradigms = {
            verb: {cell: forms[0] for cell, forms in paradigm.items()}
            for verb, paradigm in sorted(paradigms_of(training.items).items())
        }
        options = training.options
        if options.edge == "auto":
            options = options.model_copy(update={"edge": changing_edge(training.items)})
        return cls(paradigms, training.exposure, options)

    def _parse(self, form: str) -> tuple[str, Places, Places]:
        form = self._alphabet.encode(form)
        return letters_of(form), stress_places(form, self._bearers), stress_places(form, self._bearers, True)

    def _rule(self, source: str, target: str) -> _Rule:
        (old, before, _), (new, after, from_end) = self._parsed(source), self._parsed(target)
        return _Rule(self._change(old, new), None if before == after else from_end)

    def _find_pairs(self, source_cell: str, target_cell: str) -> _Pairs:
        sources, targets = self._forms[source_cell], self._forms[target_cell]
        rhymes = sorted((self._parsed(sources[verb])[0][:: self._inwards], verb) for verb in sources.keys() & targets)
        rules: dict[_Rule, int] = {}
        numbers = [rules.setdefault(self._rule(sources[v], targets[v]), len(rules)) for _, v in rhymes]
        verbs = np.array([verb for _, verb in rhymes], np.int32)
        return _Pairs(verbs, [rhyme for rhyme, _ in rhymes], np.array(numbers, np.int32), list(rules))

    def _find_tails(self, cell: str, step: int) -> np.ndarray:
        """The letters (verb, letter) of each verb's form, from its end or its start; -1 where there are none."""
        tails = np.full((len(self._names), MAX_COMPARED_LETTERS + 1), -1, np.int32)
        for verb, form in self._forms[cell].items():
            tails[verb] = _tail(self._parsed(form)[0], step, -1)
        return tails

    def _find_relations(self, cell: str, other_cell: str) -> tuple[dict[Change, int], np.ndarray]:
        """The changes between two cells, numbered, and each verb's number; -1 if it lacks a form."""
        pairs = self._pairs(cell, other_cell)
        changes: dict[Change, int] = {}
        of_rule = np.array([changes.setdefault(change, len(changes)) for change, _ in pairs.rules], np.int32)
        of_verb = np.full(len(self._names), -1, np.int32)
        of_verb[pairs.verbs] = of_rule[pairs.rule_numbers]
        return changes, of_verb

    def _poll(self, source: Source, target_cell: str) -> _Ballot:
        pairs = self._pairs(source.cell, target_cell)
        letters, stress, _ = self._parsed(source.form)
        nearest = bisect_left(pairs.rhymes, letters[:: self._inwards])
        first = max(0, min(nearest - MAX_VOTERS // 2, len(pairs.verbs) - MAX_VOTERS))
        numbers, choices = np.unique(pairs.rule_numbers[first : first + MAX_VOTERS], return_inverse=True)
        forms = []
        for number in numbers.tolist():
            change, moved = pairs.rules[number]
            changed = change.apply(letters)
            places = stress if moved is None else moved
            forms.append(changed and self._alphabet.decode(with_stress(changed, places, self._bearers)))
        return _Ballot(pairs.verbs[first : first + MAX_VOTERS], choices, forms)

    def _compare(self, source: Source, voters: bytes) -> np.ndarray:
        """How many letters each voter shares with a source at the edges that are compared."""
        rows, letters = np.frombuffer(voters, np.int32), self._parsed(source.form)[0]
        shared = [(self._tails(source.cell, step)[rows] == _tail(letters, step, -2)).argmin(1) for step in self._steps]
        # Two edges together count for no more than one can, which keeps the weights finite.
        return np.minimum(np.add.reduce(shared), MAX_COMPARED_LETTERS)

    def _weigh(self, sources: tuple[Source, ...], voters: bytes) -> np.ndarray:
        """The voters come as bytes, so that target cells with the same voters share the result."""
        weight = self.options.lone_letter_weight if len(sources) == 1 else self.options.letter_weight
        likeness = weight * np.add.reduce([self._likeness(source, voters) for source in sources])
        if len(sources) == 2:
            (first, cell), (second, other_cell) = sorted(sources, key=itemgetter(1))
            changes, of_verb = self._relations(cell, other_cell)
            relation = changes.get(self._change(self._parsed(first)[0], self._parsed(second)[0]), -2)
            likeness += self.options.relation_weight * (of_verb[np.frombuffer(voters, np.int32)] == relation)
        return np.exp(likeness)

    def _shares(self, item: Item) -> dict[str, float]:
        """Each answer's share of the votes. If no verb's change applies, the first source is copied."""
        votes: dict[str, float] = {}
        sources = tuple(sorted(item.sources))
        for source in sources:
            verbs, choices, forms = self._ballot(source, item.target_cell)
            totals = np.bincount(choices, self._weights(sources, verbs.tobytes())).tolist()
            for form, total in zip(forms, totals, strict=True):
                if form:
                    votes[form] = votes.get(form, 0.0) + total
        cast = sum(votes.values())
        return {form: total / cast for form, total in votes.items()} or {item.sources[0].form: 1.0}

    def predict(self, items: Sequence[Item], beams: int = 5, nbest: int = 1) -> list[list[Hypothesis]]:
        """There is no search, so `beams` has no effect."""
        ranked = (sorted(self._shares(item).items(), key=itemgetter(1), reverse=True) for item in items)
        return [[Hypothesis(form, log(share)) for form, share in answers[:nbest]] for answers in ranked]

    def score(self, items: Sequence[Item], candidates: Sequence[str]) -> list[float]:
        """A candidate that marks no stress gets the votes for all its stressings."""
        shares = (
            sum(share for form, share in self._shares(item).items() if candidate in (form, form.replace(STRESS, "")))
            for item, candidate in zip(items, candidates, strict=True)
        )
        return [log(share) if share else -inf for share in shares]

    def _precedents(self, item: Item, answer: str, probability: float) -> list[Precedent]:
        sources, found = tuple(sorted(item.sources)), []
        for given in sources:
            verbs, choices, forms = self._ballot(given, item.target_cell)
            weights = self._weights(sources, verbs.tobytes())
            for verb, choice, weight in zip(verbs.tolist(), choices.tolist(), weights.tolist(), strict=True):
                if forms[choice] == answer:
                    source, target = self._forms[given.cell][verb], self._forms[item.target_cell][verb]
                    change = self._alphabet.decode(str(self._rule(source, target).change))
                    found.append(Precedent(self._names[verb], given, source, target, change, weight))
        total = sum(precedent.share for precedent in found)
        found.sort(key=lambda precedent: -precedent.share)
        return [precedent._replace(share=probability * precedent.share / total) for precedent in found]

    def explanations(self, item: Item, answers: int) -> list[Explanation]:
        ranked = sorted(self._shares(item).items(), key=itemgetter(1), reverse=True)[:answers]
        return [Explanation(form, share, self._precedents(item, form, share)) for form, share in ranked]

    def to_folder(self, folder: Path) -> None:
        write_stored(folder / VERBS_FILE, self.paradigms, self.options)

    @classmethod
    def from_folder(cls, folder: Path, exposure: Exposure) -> Self:
        path = folder / VERBS_FILE
        return cls(read_stored(path, dict[str, dict[str, str]]), exposure, read_options(path, AnalogyOptions))

    def card_text(self, facts: CardFacts) -> CardText:
        return CardText(["The model is in the manner of Nosofsky's (1986) generalised context model."])
