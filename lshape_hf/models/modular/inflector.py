"""The modular network behind the common protocol."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from math import inf, log
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple, Self

lazy import numpy as np
lazy import torch

from lshape_hf.errors import InputError, unknown_name
from lshape_hf.models.accounts import CardFacts, CardText
from lshape_hf.models.inflector import Exposure, Hypothesis, Inflector
from lshape_hf.models.modular.recipe import ModularRecipe
from lshape_hf.models.networks import load_network, network_files, padded, quiet_progress
from lshape_hf.models.prediction import with_predictions
from lshape_hf.models.training import Training, timed_fit
from lshape_hf.paradigms.forms import describe_symbol, join_segments
from lshape_hf.paradigms.items import Item
from lshape_hf.paradigms.phones import Bundle, Inventory, Phones, bundle_of, format_1_phones, no_features, phones
lazy from lshape_hf.models.modular.edits import Aligner
lazy from lshape_hf.models.modular.listing import Listing
lazy from lshape_hf.models.modular.network import ModularConfig, ModularForInflection
lazy from lshape_hf.models.modular.network.configuration_modular_lshape import END_ID, FIRST_SYMBOL_ID, START_ID
lazy from lshape_hf.models.modular.network.modeling_modular_lshape import ModularOutput, closeness
lazy from lshape_hf.models.modular.rules import BOUNDARY, NOTHING, Rule, run_rules
lazy from lshape_hf.models.modular.training import fit_modular
lazy from lshape_hf.scoring.accuracy import accuracy

LISTED_SHARE = 0.99
"""The probability of a listed form. The network's answers share the rest."""
_BATCH = 256


class Affix(NamedTuple):
    string: Phones
    place: str


def stem_of(item: Item) -> Phones:
    return phones(item.sources[0].form)


class ModularInflector(Inflector):
    """Wilson's network, with one module that learns affixes and one that learns phonological rules."""

    kind = "modular"
    Options = ModularRecipe
    trial_options = frozendict(steps=5, attempts=2, constraints=4)
    usual_data = frozendict(task="english")
    preload = ("lshape_hf.models.modular.training",)
    files = network_files(Path(__file__).with_name("network"))
    seconds_needed = classmethod(timed_fit)
    reads_features = True

    def __init__(self, model: ModularForInflection, exposure: Exposure) -> None:
        super().__init__(exposure)
        self.model = model
        self.phones = phones if exposure.format > 1 else format_1_phones
        self.ids = {phone: index for index, phone in enumerate(model.config.symbols, start=FIRST_SYMBOL_ID)}
        self.bundles: dict[str, Bundle] = {phone: frozenset(plus) for phone, plus in model.config.symbols.items()}
        """Of the model's own phones, and of the new ones that it has been asked about."""
        self.align = Aligner(self.bundles)
        self.set_listing(Listing.parse(model.config.listing or [], self.phones))

    @classmethod
    def untrained(cls, exposure: Exposure, items: Sequence[Item], overrides: Mapping[str, str], **options: Any) -> Self:
        """A new model for the phones and cells of these items; `options` are `ModularConfig`'s."""
        inventory = Inventory.of(items, overrides)
        config = ModularConfig(
            features=inventory.features,
            symbols={phone: sorted(bundle) for phone, bundle in inventory.bundles.items()},
            base_cell=items[0].sources[0].cell,
            cells=sorted({item.target_cell for item in items}),
            feature_overrides=dict(overrides),
            **options,
        )
        return cls(ModularForInflection(config), exposure)

    @classmethod
    def usual_preset(cls, items: Sequence[Item]) -> str:
        return "default"

    @classmethod
    def fit(cls, training: Training) -> Self:
        return fit_modular(training, cls)

    def own_metrics(self, train: Sequence[Item], test: Sequence[Item]) -> dict[str, Any]:
        metrics = {"train_accuracy": accuracy(with_predictions(self, train)), "rules": len(self.rules())}
        if readable := [item for item, obstacle in zip(test, self.obstacles(test), strict=True) if not obstacle]:
            right = sum(form in item.targets for item, form in zip(readable, self.network_forms(readable), strict=True))
            metrics |= {"network_accuracy": right / len(test), "rule_agreement": self.rule_agreement(readable)}
        return metrics

    def card_text(self, facts: CardFacts) -> CardText:
        return CardText(["The model is after Colin Wilson's modular network of morphology and phonology."])

    def set_listing(self, listing: Listing) -> None:
        self.listing, self.model.config.listing = listing, listing.stored() or None
        self.stores_training_forms = bool(listing.entries)

    def form_obstacle(self, form: str) -> str | None:
        """A phone that training never showed is read by its features, if they tell it from the word's and model's."""
        owners = {self.bundles[phone]: phone for phone in self.ids}
        for phone in self.phones(form):
            if phone not in self.bundles:
                if (bundle := bundle_of(phone, self.model.config.feature_overrides or {})) is None:
                    return no_features(phone, form)
                self.bundles[phone] = bundle.intersection(self.model.config.features)
            if (twin := owners.setdefault(self.bundles[phone], phone)) != phone:
                return (
                    f"the new symbol {describe_symbol(phone)} of {form!r} has the features of {describe_symbol(twin)}"
                )
        return None

    def obstacles(self, items: Iterable[Item]) -> list[str | None]:
        items, config = list(items), self.model.config

        def misfit(item: Item) -> str | None:
            if (cell := item.sources[0].cell) != config.base_cell:
                return f"the model inflects forms of {config.base_cell}, not of {cell}"
            return None if item.target_cell in config.cells else f"the model has no affix for {item.target_cell}"

        return [found or misfit(item) for item, found in zip(items, super().obstacles(items), strict=True)]

    def inflect(self, forms: Mapping[str, str], to: str | None = None) -> Any:
        """The whole paradigm is the cells that have an affix."""
        one = super().inflect
        return one(forms, to) if to else {cell: one(forms, cell) for cell in self.model.config.cells}

    def encode(self, words: Sequence[Phones], new: Phones = ()) -> torch.Tensor:
        """Token ids between the word edges. The phones `new` take the ids after the model's own."""
        ids = self.ids | {phone: index for index, phone in enumerate(new, start=FIRST_SYMBOL_ID + len(self.ids))}
        return padded([[START_ID, *map(ids.__getitem__, word), END_ID] for word in words]).to(self.model.device)

    def _decode(self, ids: torch.Tensor, new: Phones = ()) -> list[Phones]:
        """Cut at the first end of word. Stray edges and padding stand for nothing."""
        symbols = ["", "", "", *self.ids, *new]
        rows = (takewhile(END_ID.__ne__, row) for row in ids.tolist())
        return [tuple(symbols[index] for index in row if index >= FIRST_SYMBOL_ID) for row in rows]

    def inputs(self, items: Sequence[Item], targets: Sequence[Phones] | None, new: Phones = ()) -> dict[str, Any]:
        """The arguments of the network."""
        config, device = self.model.config, self.model.device
        batch = {
            "input_ids": self.encode([self.phones(item.sources[0].form) for item in items], new),
            "cell_ids": torch.tensor([config.cells.index(item.target_cell) for item in items], device=device),
        }
        if targets:
            batch["labels"] = self.encode(targets, new)
        if new:
            batch["new_symbols"] = torch.tensor([config.column(self.bundles[phone]) for phone in new], device=device)
        return batch

    def _outputs(
        self, items: Sequence[Item], targets: Sequence[Phones] | None = None
    ) -> Iterator[tuple[list[int], Phones, ModularOutput]]:
        """Words with the same new phones run together, so that no answer depends on the other items."""
        groups: dict[tuple[Phones, int], list[int]] = defaultdict(list)
        for index, item in enumerate(items):
            stem = self.phones(item.sources[0].form)
            new = {*stem, *(targets[index] if targets else ())}.difference(self.ids)
            groups[tuple(sorted(new)), len(stem) // 4].append(index)
        for (new_phones, _), members in groups.items():
            self._require_features(new_phones)
            for start in range(0, len(members), _BATCH):
                indices = members[start : start + _BATCH]
                batch = self.inputs([items[i] for i in indices], targets and [targets[i] for i in indices], new_phones)
                with torch.no_grad():
                    output = self.model(**batch)
                yield indices, new_phones, output

    def derive(self, items: Sequence[Item]) -> list[tuple[Phones, ...]]:
        """For each item, the network's affixed form and the result of each pass. The listing has no part in it."""
        found: list[tuple[Phones, ...]] = [()] * len(items)
        for indices, new, output in self._outputs(items):
            for index, *stages in zip(indices, *(self._decode(ids, new) for ids in output.stages or ()), strict=True):
                found[index] = tuple(stages)
        return found

    def matches(self, items: Sequence[Item]) -> torch.Tensor:
        """(item, constraint): how well the constraint matches at best, at any column in any pass."""
        found = torch.zeros(len(items), self.model.config.num_constraints)
        for indices, _, output in self._outputs(items):
            found[indices] = torch.cat(output["matches"], 1).amax(1).cpu()
        return found

    def network_forms(self, items: Sequence[Item]) -> list[str]:
        return [join_segments(stages[-1]) for stages in self.derive(items)]

    def affixes(self) -> dict[str, Affix]:
        """Each cell's likeliest place and length, and the phones nearest to its columns."""
        morphology, found = self.model.morphology, {}
        for index, cell in enumerate(self.model.config.cells):
            columns = morphology.affix[index, : morphology.length[index].argmax()]
            string = self._decode(closeness(columns, self.model.table).argmax(1)[None])[0]
            found[cell] = Affix(string, morphology.places[morphology.place[index].argmax()].name)
        return found

    def rules(self) -> list[Rule]:
        return [*map(Rule.parse, self.model.config.rules or ())]

    def _phones_of(self, rules: Sequence[Rule]) -> list[str]:
        """Those that the rules name. A misspelt feature is refused, as it would silently count as minus."""
        terms, features = [term for rule in rules for term in rule.terms()], self.model.config.features
        for name in (feature[1:] for term in terms if not isinstance(term, str) for feature in term):
            if name not in features:
                raise unknown_name("feature", name, features)
        return [term for term in terms if isinstance(term, str) and term not in (BOUNDARY, NOTHING)]

    def _require_features(self, symbols: Iterable[str]) -> None:
        for phone in sorted(set(symbols).difference(self.ids)):
            if self.phones(phone) != (phone,):
                raise InputError(f"{phone!r} is not one phone; put spaces between phones")
            if obstacle := self.form_obstacle(phone):
                raise InputError(obstacle)

    def by_rules(self, affixed: Sequence[Phones], rules: Sequence[Rule] | None = None) -> list[list[Phones]]:
        """Each affixed form, and what each rule in turn makes of it. The network's phonology has no part in it."""
        rules = self.rules() if rules is None else rules
        named = self._phones_of(rules)
        self._require_features({phone for word in affixed for phone in word}.union(named))
        own = {phone: self.bundles[phone] for phone in (*self.ids, *named)}
        return [run_rules(rules, word, own | {phone: self.bundles[phone] for phone in word}) for word in affixed]

    def rule_agreement(self, items: Sequence[Item], rules: Sequence[Rule] | None = None) -> float:
        """The share of items to which the printed rules, or these, give the network's answer."""
        self.require_readable(items)
        derivations = self.derive(items)
        steps = self.by_rules([stages[0] for stages in derivations], rules)
        return fmean(stages[-1] == own[-1] for stages, own in zip(derivations, steps, strict=True))

    def predict(self, items: Sequence[Item], beams: int = 5, nbest: int = 1) -> list[list[Hypothesis]]:
        """There is no search. The only second answer is the network's, where a listed form comes first."""
        answers = [
            list(dict.fromkeys([self.listing.form(item) or form, form]))[:nbest]
            for item, form in zip(items, self.network_forms(items), strict=True)
        ]
        asked = [item for item, forms in zip(items, answers, strict=True) for _ in forms]
        scores = iter(self.score(asked, [form for forms in answers for form in forms]))
        return [[Hypothesis(form, next(scores)) for form in forms] for forms in answers]

    def score(self, items: Sequence[Item], candidates: Sequence[str]) -> list[float]:
        scores = [-inf] * len(items)
        known = [
            index
            for index, form in enumerate(candidates)
            if self.ids.keys() >= {*self.phones(form)} or not self.form_obstacle(form)
        ]
        for positions, _, output in self._outputs(
            [items[i] for i in known], [self.phones(candidates[i]) for i in known]
        ):
            for position, score in zip(positions, output["log_likelihood"].tolist(), strict=True):
                scores[known[position]] = min(score, 0.0)
        for index, (item, candidate) in enumerate(zip(items, candidates, strict=True)):
            if listed := self.listing.form(item):
                share = log(LISTED_SHARE) if candidate == listed else -inf
                scores[index] = float(np.logaddexp(share, log(1 - LISTED_SHARE) + scores[index]))
        return scores

    @quiet_progress()
    def to_folder(self, folder: Path) -> None:
        self.model.save_pretrained(folder)

    @classmethod
    def from_folder(cls, folder: Path, exposure: Exposure) -> Self:
        model = load_network(ModularForInflection, folder)
        try:
            inflector = cls(model, exposure)
            inflector.by_rules([])
        except ValueError as error:
            raise InputError(f"is damaged ({str(error).splitlines()[0]})", folder / "config.json") from error
        return inflector
