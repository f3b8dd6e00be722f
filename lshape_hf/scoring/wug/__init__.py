"""The wug test: given two stems of a verb that does not exist, which one does a model put in a third cell?"""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd
from scipy.special import expit

from lshape_hf.errors import InputError
from lshape_hf.files import write_json
from lshape_hf.paradigms.cells import paradigm_order
from lshape_hf.paradigms.endings import Endings
from lshape_hf.paradigms.experiments.stem_tests import StemTest
from lshape_hf.paradigms.forms import STRESS, unstressed
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.paradigms.patterns import Pattern
from lshape_hf.scoring.frames import write_frame
from lshape_hf.scoring.mistakes import Stemmer
from lshape_hf.scoring.published import PUBLISHED_ENDINGS
from lshape_hf.scoring.tally import stem_rule
from lshape_hf.scoring.text import fingerprint, signature
from lshape_hf.scoring.wug.verbs import NonceVerb, NonceVerbs, Setting, nonce_verbs
from lshape_hf.tables.reader import read_table

if TYPE_CHECKING:
    from lshape_hf.models.inflector import Inflector

WUG_FORMAT = 1
WUG_SUMMARY, WUG_RESPONSES = "wug.json", "wug.tsv"
CONTROLS = ("swapped", "outside")
LEAST_ORDER_AGREEMENT = 0.9
"""Below this, a model's rates say more about the order of the sources than about the pattern."""

logger = logging.getLogger(__name__)


class Trial(NamedTuple):
    """`test` is `main`, or a control: the stems `swapped`, or a target `outside` the pattern."""

    test: str
    verb: str
    item: Item
    l_response: str
    other_response: str


@dataclass(frozen=True)
class WugResult:
    summary: dict[str, Any]
    """Ready for JSON; `docs/measures.md` lists the keys."""
    responses: pd.DataFrame
    """A row an item, with the `prediction`, its `stem` (`L`, `other`, `neither`) and the `forced_choice`."""
    stem_of: Stemmer
    lexicon: str | None
    """The built-in lexicon whose notation the forms are in."""

    def save(self, folder: Path) -> None:
        write_frame(folder / WUG_RESPONSES, self.responses)
        write_json(folder / WUG_SUMMARY, self.summary)


def _stress_rule(setting: Setting, as_published: bool) -> Callable[[str], str]:
    """Nonce forms are stressed as the training forms were, unless the published test is asked for."""
    if as_published or not setting.exposure.stressed:
        return unstressed

    def stressed(form: str) -> str:
        if STRESS in form:
            return form
        if not setting.notation:
            raise InputError(f"the model's forms mark stress, but {form!r} has no {STRESS}; mark it in the stems")
        return setting.notation.add_stress(form)

    return stressed


def trials_of(verb: NonceVerb, pattern: Pattern, stress: Callable[[str], str]) -> Iterator[Trial]:
    """Each of the verb's frames in both orders of its sources, and the two controls."""
    stems = (verb.l_stem, verb.other_stem)
    for inside, outside, target in verb.frames:
        tests = {"main": stems, "swapped": stems[::-1]} if target in pattern.cells else {"outside": stems}
        for test, (l_stem, other_stem) in tests.items():
            sources = (
                Source(stress(verb.form(l_stem, inside)), inside),
                Source(stress(verb.form(other_stem, outside)), outside),
            )
            responses = stress(verb.form(l_stem, target)), stress(verb.form(other_stem, target))
            for ordered in (sources, sources[::-1]):
                yield Trial(test, verb.name, Item(ordered, target, lemma=verb.name), *responses)


def _endings(setting: Setting, verbs: Sequence[NonceVerb], as_published: bool) -> Endings:
    if setting.notation:
        return PUBLISHED_ENDINGS if as_published else setting.notation.endings
    # The verbs' own endings are all that is known of the language, and another class may use them otherwise.
    return Endings({}, anywhere={unstressed(ending) for verb in verbs for ending in verb.endings.values()})


def stem_chosen(response: str, l_response: str, other_response: str, cell: str, stem_of: Stemmer) -> str:
    """`L`, `other` or `neither`. Stress does not matter, nor does the ending's conjugation class."""
    for reduce in (unstressed, lambda form: stem_of(form, cell)):
        for choice, expected in (("L", l_response), ("other", other_response)):
            if reduce(response) == reduce(expected):
                return choice
    return "neither"


def _respond(inflector: Inflector, trials: Sequence[Trial], stem_of: Stemmer) -> pd.DataFrame:
    items = [trial.item for trial in trials]
    l_scores = other_scores = [float("nan")] * len(items)
    if inflector.can_score:
        l_scores = inflector.score(items, [trial.l_response for trial in trials])
        other_scores = inflector.score(items, [trial.other_response for trial in trials])
    rows = []
    for (test, verb, item, *expected), answers, l_score, other_score in zip(
        trials, inflector.predict(items), l_scores, other_scores, strict=True
    ):
        (source1, tag1), (source2, tag2) = item.sources
        rows.append(
            {
                **{"test": test, "verb": verb, "source1": source1, "tag1": tag1, "source2": source2, "tag2": tag2},
                **{"target_tag": item.target_cell, "l_response": expected[0], "other_response": expected[1]},
                "prediction": answers[0].form,
                "stem": stem_chosen(answers[0].form, expected[0], expected[1], item.target_cell, stem_of),
                # Not a number when the model can produce neither form, and then left out of the means.
                "forced_choice": float(expit(float(l_score) - float(other_score))),
            }
        )
    return pd.DataFrame(rows)


def read_responses(path: Path) -> pd.DataFrame:
    """A saved `wug.tsv`."""
    rows = read_table(path, ("test", "verb", "target_tag", "stem", "forced_choice"))
    responses = pd.DataFrame([row.values for row in rows])
    return responses.assign(forced_choice=pd.to_numeric(responses["forced_choice"], errors="coerce"))


def _same_in_both_orders(responses: pd.DataFrame) -> pd.Series:
    first, second = (responses[f"source{place}"] + " " + responses[f"tag{place}"] for place in (1, 2))
    pair = [first.where(first < second, second), second.where(first < second, first)]
    return responses.groupby(["test", "verb", "target_tag", *pair])["prediction"].transform("nunique") == 1


def follows_order(agreement: float | None) -> bool:
    return agreement is not None and agreement < LEAST_ORDER_AGREEMENT


def response_ratios(responses: pd.DataFrame) -> pd.DataFrame:
    """What each response adds to the `total` and the `weight` of each measure, which is their ratio."""
    stem, forced = responses["stem"], responses["forced_choice"]
    ratios = {
        "l_stem_rate": (stem == "L", 1),
        "other_stem_rate": (stem == "other", 1),
        "neither_rate": (stem == "neither", 1),
        "l_share": (stem == "L", stem != "neither"),
        "forced_choice": (forced.fillna(0), forced.notna()),
    }
    if {"source1", "tag1", "source2", "tag2", "prediction"} <= {*responses}:
        ratios["order_agreement"] = (_same_in_both_orders(responses), 1)
    columns = {
        (name, part): values
        for name, pair in ratios.items()
        for part, values in zip(("total", "weight"), pair, strict=True)
    }
    return pd.DataFrame(columns).astype(float)


def _shares(responses: pd.DataFrame) -> dict[str, float | None]:
    sums = response_ratios(responses).sum()
    return {
        name: float(sums[name, "total"] / sums[name, "weight"]) if sums[name, "weight"] else None
        for name in sums.index.unique(0)
    } | {"items": len(responses)}


def _summarise(responses: pd.DataFrame) -> dict[str, Any]:
    """Measure → cell → value, and `overall` → measure → value. `order_agreement` is one figure for all cells."""
    cells = responses["target_tag"]
    by_cell = {cell: _shares(responses[cells == cell]) for cell in paradigm_order(set(cells))}
    pooled = _shares(responses)
    agreement = pooled.pop("order_agreement")
    summary = {name: {cell: shares[name] for cell, shares in by_cell.items()} for name in pooled}
    return summary | {"overall": pooled, "order_agreement": agreement}


def _distance(rates: Mapping[str, float | None], test: StemTest) -> float | None:
    """The mean gap over the tested cells between a rate and the middle of the speakers' range."""
    gaps = [
        abs(rate - (low + high) / 2)
        for cell, (low, high) in test.by_cell.items()
        if (rate := rates.get(cell)) is not None
    ]
    return sum(gaps) / len(gaps) if len(gaps) == len(test.by_cell) else None


def _speakers(main: Mapping[str, Any], test: StemTest) -> dict[str, Any]:
    return {
        "participants": test.participants,
        "overall": test.overall,
        "l_stem_rate_range": {cell: list(bounds) for cell, bounds in test.by_cell.items()},
        "distance": {name: _distance(main[name], test) for name in ("l_stem_rate", "l_share")},
    }


def _readable(inflector: Inflector, trials: Sequence[Trial]) -> tuple[list[Trial], dict[str, str]]:
    """The trials of the verbs that the model can read in full, and for each other verb the reason."""
    unreadable: dict[str, str] = {}
    for trial, obstacle in zip(trials, inflector.obstacles(trial.item for trial in trials), strict=True):
        if obstacle:
            unreadable.setdefault(trial.verb, obstacle)
    return [trial for trial in trials if trial.verb not in unreadable], unreadable


class UnreadableVerbsError(InputError):
    """Not one of the nonce verbs can be put to the model."""


def wug_test(
    inflector: Inflector, as_published: bool = False, verbs: NonceVerbs = None, test: StemTest | None = None
) -> WugResult:
    """Put nonce verbs to a model.

    `verbs` is a file, or Spanish stems as (L stem, other stem) pairs such as `[("bus", "but")]`; by default
    the 15 of Nevins, Rodrigues and Tang (2015). `as_published` leaves the forms unstressed, as the paper did.
    A `test` is run whatever language the model seems to have learned.
    """
    setting = Setting.of(inflector.exposure, test)
    chosen = nonce_verbs(verbs, inflector.exposure, test)
    pattern, stress = setting.pattern, _stress_rule(setting, as_published)
    trials, unreadable = _readable(inflector, [t for verb in chosen for t in trials_of(verb, pattern, stress)])
    if not trials:
        raise UnreadableVerbsError(f"the model can read none of the nonce verbs: {next(iter(unreadable.values()))}")
    endings = _endings(setting, chosen, as_published)
    responses = _respond(inflector, trials, endings.stem)
    tests = {name: _summarise(rows) for name, rows in responses.groupby("test")}
    settings = {
        "verbs": setting.test.signature if verbs is None else f"own-{fingerprint(trials)}",
        "stress": "unmarked" if stress is unstressed else "marked",
        "stems": stem_rule(endings) if endings.by_cell or endings is PUBLISHED_ENDINGS else "any-own-ending",
        "pattern": pattern,
    }
    summary = {
        "format": WUG_FORMAT,
        **tests["main"],
        "controls": {control: tests[control] for control in CONTROLS if control in tests},
        "verbs": len(chosen) - len(unreadable),
        "unreadable_verbs": unreadable,
        "speakers": _speakers(tests["main"], setting.test) if verbs is None else None,
        "pattern": str(pattern),
        "signature": signature(settings),
    }
    return WugResult(summary, responses, endings.stem, setting.notation.lexicon if setting.notation else None)


def suitable_wug(inflector: Inflector, nonce_file: Path | str | None = None) -> WugResult | None:
    """A training run's test. Without a file, there is one only if the built-in verbs suit the model."""
    if nonce_file is None and Setting.of(inflector.exposure).obstacle():
        return None
    try:
        return wug_test(inflector, verbs=nonce_file)
    except UnreadableVerbsError as error:
        if nonce_file is not None:
            raise
        logger.info("No wug test: %s", error)
        return None
