"""The minimal generalisation learner."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Annotated, NamedTuple

from pydantic import Field

from lshape_hf.models.accounts import CardFacts, CardText
from lshape_hf.models.exemplars.inflector import ExemplarInflector, normalised, values_for
from lshape_hf.models.exemplars.lexicon import Paradigms
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.options import Options
from lshape_hf.models.rules.grammar import Derivation, Grammar, Rules, Use
from lshape_hf.paradigms.items import Item, Source

_EXAMPLES = 5


class RulesOptions(Options):
    alpha: Annotated[float, Field(ge=0.5, le=0.99)] = 0.55
    """The level of the confidence limit. The higher it is, the less a rule with few words is trusted."""


class Rule(NamedTuple):
    """A rule that turns `given` into an answer. It fits `scope` training words, and is right for `hits` of them."""

    rule: str
    given: Source
    confidence: float
    hits: int
    scope: int
    examples: list[str]

    def line(self, answer: str) -> str:
        record = f"right for {self.hits:,} of {self.scope:,}: {', '.join(self.examples)}"
        return f"{self.confidence:.3f}  {self.rule}  (from {self.given.form}; {record})"


class RulesInflector(ExemplarInflector):
    """Minimal generalisation: an answer is as good as the most reliable rule that gives it."""

    kind = "rules"
    Options = RulesOptions
    files = ("rules.json",)
    rating = "confidence of the best rule"

    def __init__(self, paradigms: Paradigms, exposure: Exposure, options: RulesOptions) -> None:
        super().__init__(paradigms, exposure, options)
        self._grammar = cache(lambda *cells: Grammar(self.lexicon.pairs(*cells), self.lexicon.sounds))
        self._derivations = lru_cache(4096)(self._derive)

    def _derive(self, source: Source, target_cell: str) -> dict[str, Derivation]:
        """The best derivation of each form."""
        word = self.lexicon.word(source.form)
        found = self._grammar(source.cell, target_cell).derivations(word.letters, self.options.alpha)
        return {
            self.lexicon.changed(word, one.letters, one.use.change.stress): one
            for one in sorted(found, key=lambda one: one.confidence)
            if one.letters
        }

    def confidences(self, item: Item) -> dict[str, float]:
        best: dict[str, float] = {}
        for source in sorted(item.sources):
            for form, derivation in self._derivations(source, item.target_cell).items():
                best[form] = max(best.get(form, 0.0), derivation.confidence)
        return best

    def distributions(self, items: Sequence[Item]) -> Iterator[dict[str, float]]:
        return (normalised(self.confidences(item), item) for item in items)

    def rate(self, items: Sequence[Item], candidates: Sequence[str]) -> list[float]:
        found = map(values_for, candidates, map(self.confidences, items), strict=True)
        return [max(values, default=0.0) for values in found]

    def _rule(self, rules: Rules, use: Use, given: Source, target_cell: str) -> Rule:
        lexicon, match = self.lexicon, use.match
        verbs = [lexicon.pairs(given.cell, target_cell).verbs[number] for number in rules.right_for(use)[:_EXAMPLES]]
        examples = [f"{lexicon.forms[given.cell][verb]} → {lexicon.forms[target_cell][verb]}" for verb in verbs]
        return Rule(
            lexicon.alphabet.decode(rules.text(use)), given, match.confidence, match.hits, match.scope, examples
        )

    def precedents(self, item: Item, answer: str) -> list[Rule]:
        found = []
        for given in sorted(item.sources):
            if derivation := self._derivations(given, item.target_cell).get(answer):
                grammar = self._grammar(given.cell, item.target_cell)
                uses = (grammar.rules, derivation.use), (grammar.starts, derivation.start)
                rules = [self._rule(rules, use, given, item.target_cell) for rules, use in uses if use]
                found.append((derivation.confidence, rules))
        return [rule for _, rules in sorted(found, reverse=True) for rule in rules]

    def card_text(self, facts: CardFacts) -> CardText:
        return CardText(["The model is Albright and Hayes's (2003) minimal generalisation learner."])
