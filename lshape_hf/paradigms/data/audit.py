"""What in a run's data could give the answers away, or teach wrong ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import exp, lgamma, log

from lshape_hf.paradigms.cells import LEMMA
from lshape_hf.paradigms.data import DataSpec, lexicon_parts, load_parts
from lshape_hf.paradigms.data.annotations import ANNOTATED, annotated_forms
from lshape_hf.paradigms.data.groups import families, forms_of
from lshape_hf.paradigms.data.leaks import (
    check_alignment,
    leak_units,
    lemmas_recur_by_design,
    name_verbs,
    parts_of_verbs,
    verbs_in_two_parts,
)
from lshape_hf.paradigms.items import Item, Paradigm, Parts, paradigms_of
from lshape_hf.paradigms.stems import affixes_of_items, conjugation_classes, pattern_of_items, shapes_shown

_EXAMPLES = 3

Places = dict[str, list[str]]
"""Verb → the parts that have it."""


@dataclass(frozen=True)
class UsualOrder:
    """How far a source's place gives away its cell."""

    share: float
    """Of the two-source items, those in the commoner order of their pair of cells."""
    by_chance: float
    """What random orders would give. It is above a half, and the more so the fewer items a pair has."""


@dataclass(frozen=True)
class PartAudit:
    items: int
    verbs: int
    foreign_targets: int
    foreign_examples: list[str]
    misaligned: bool
    usual_order: UsualOrder | None


@dataclass(frozen=True)
class Audit:
    parts: dict[str, PartAudit]
    leaks: Places
    """Verbs or, in lemma → form data, items."""
    recurring_lemmas: Places
    """In lemma → form data, where they are no leak."""
    shared_forms: dict[str, Places]
    relatives: list[Places]
    contradicted_shapes: dict[str, str]
    """Verb → the label that its forms contradict."""
    classes_by_shape: dict[str, dict[str, int]]
    missing_cells: int
    annotated_forms: list[str]

    def lines(self) -> Iterator[str]:
        yield f"{'part':<6}{'verbs':>8}{'items':>10}{'foreign targets':>18}"
        for name, part in self.parts.items():
            yield f"{name:<6}{part.verbs:>8,}{part.items:>10,}{part.foreign_targets:>18,}"
        yield ""
        for name, part in self.parts.items():
            if part.foreign_targets:
                verdict = "MISALIGNED, so training refuses it" if part.misaligned else "stray or suppletive"
                yield from _finding(
                    f"Foreign targets in {name}, {verdict}", part.foreign_examples, part.foreign_targets
                )
        yield from _finding(
            f"{'Items' if self.recurring_lemmas else 'Verbs'} in two parts (leaks)", _listed(self.leaks)
        )
        if self.recurring_lemmas:
            yield from _finding("Lemmas in two parts (usual in lemma → form data)", _listed(self.recurring_lemmas))
        shared = [f"{form}: {', '.join(_listed(verbs))}" for form, verbs in self.shared_forms.items()]
        yield from _finding("Forms that verbs in different parts share", shared)
        related = [", ".join(_listed(family)[:6]) for family in self.relatives]
        yield from _finding("Families of prefixed relatives across parts", related)
        labels = [f"{verb} is labelled {label}" for verb, label in self.contradicted_shapes.items()]
        yield from _finding("Shape labels that the forms contradict", labels)
        if self.annotated_forms:
            yield from _finding(ANNOTATED.capitalize(), self.annotated_forms)
        orders = [
            f"  {name:<6}{order.share:.0%} (by chance {order.by_chance:.0%})"
            for name, part in self.parts.items()
            if (order := part.usual_order)
        ]
        if orders:
            yield from ("Items whose sources are in the commoner order of their two cells:", *orders)
        yield f"Missing cells: {self.missing_cells:,}"
        if self.classes_by_shape:
            yield "Verbs by shape and conjugation class:"
        for shape, classes in self.classes_by_shape.items():
            yield f"  {shape:<3} {', '.join(f'{name} {count:,}' for name, count in classes.items())}"


def _listed(places: Places) -> list[str]:
    return [f"{verb} ({' and '.join(parts)})" for verb, parts in places.items()]


def _finding(title: str, examples: list[str], count: int | None = None) -> Iterator[str]:
    yield f"{title}: {count or len(examples):,}"
    yield from (f"  {example}" for example in examples[:_EXAMPLES])


def _expected_majority(tosses: int) -> float:
    """How often a fair coin shows its commoner side, by de Moivre's formula for the mean deviation."""
    half = tosses // 2
    middle = exp(lgamma(2 * half + 1) - 2 * lgamma(half + 1) - 2 * half * log(2))
    return tosses * (1 + middle) / 2


def usual_order(items: Iterable[Item]) -> UsualOrder | None:
    orders: dict[frozenset[str], Counter[str]] = defaultdict(Counter)
    for item in items:
        if len(pair := frozenset(source.cell for source in item.sources)) == 2:
            orders[pair][item.sources[0].cell] += 1
    if not (total := sum(firsts.total() for firsts in orders.values())):
        return None
    return UsualOrder(
        sum(max(firsts.values()) for firsts in orders.values()) / total,
        sum(_expected_majority(firsts.total()) for firsts in orders.values()) / total,
    )


def _audit_part(items: list[Item], verbs: list[str]) -> PartAudit:
    foreign, is_misaligned = check_alignment(items, verbs)
    examples = [f"{item.where}: {item.targets[0]} for {item.sources[0].form}" for item in foreign[:_EXAMPLES]]
    return PartAudit(len(items), len(set(verbs)), len(foreign), examples, is_misaligned, usual_order(items))


def _across_parts(group: Iterable[str], places: Places) -> Places:
    """The group's verbs with their parts, if two of them are apart."""
    present = {verb: places[verb] for verb in group if verb in places}
    return present if len(present) > 1 and len(set().union(*present.values())) > 1 else {}


def _shared_forms(paradigms: dict[str, Paradigm], places: Places) -> dict[str, Places]:
    owners = defaultdict(list)
    for verb, paradigm in paradigms.items():
        for form in forms_of(paradigm):
            owners[form].append(verb)
    return {form: apart for form, verbs in owners.items() if (apart := _across_parts(verbs, places))}


def audit(spec: DataSpec, parts: Parts | None = None) -> Audit:
    """Audit the data as given, before `on_leak` applies. `parts` may be at hand from `load_parts`."""
    lexicon = spec.load_lexicon() if spec.is_drawn else None
    parts = parts or (lexicon_parts(spec, lexicon) if lexicon else load_parts(spec))
    named = name_verbs(parts)
    audits = {part: _audit_part(items, named[part]) for part, items in parts._asdict().items()}
    places = parts_of_verbs(named)
    # A misaligned file's targets say nothing of its verbs.
    items = [
        item._replace(lemma=verb, targets=() if audits[part].misaligned else item.targets)
        for part, its_items in parts._asdict().items()
        for verb, item in zip(named[part], its_items, strict=True)
    ]
    paradigms = {verb: lexicon.paradigms[verb] for verb in places} if lexicon else paradigms_of(items)
    affixes = lexicon.affixes if lexicon else affixes_of_items(items)
    from_lemmas = lemmas_recur_by_design(parts)

    kin: dict[str, Paradigm] = {verb: {LEMMA: (verb,)} for verb in places} if from_lemmas else paradigms
    related = families(lexicon.paradigms if lexicon else kin)
    labels = sorted({(item.lemma, item.shape) for item in items if item.shape})
    shown = shapes_shown(paradigms, affixes, pattern_of_items(items))
    if lexicon:  # A label that the whole lexicon bears out stands: it shows spelling rules that a few verbs cannot.
        shown = {verb: shape for verb, shape in shown.items() if shape == lexicon.shape_by_stems(verb)}
    classes = conjugation_classes(paradigms, affixes)
    by_shape: dict[str, Counter[str]] = defaultdict(Counter)
    for verb, label in labels:
        by_shape[label][classes[verb]] += 1
    cells = lexicon.cells if lexicon else set().union(*paradigms.values())
    return Audit(
        parts=audits,
        leaks=verbs_in_two_parts(leak_units(parts, named)[1]),
        recurring_lemmas=verbs_in_two_parts(named) if from_lemmas else {},
        shared_forms=_shared_forms(paradigms, places),
        relatives=[apart for family in related if (apart := _across_parts(family, places))],
        contradicted_shapes={verb: label for verb, label in labels if shown.get(verb, label) != label},
        classes_by_shape={shape: dict(by_shape[shape].most_common()) for shape in sorted(by_shape)},
        missing_cells=0 if from_lemmas else sum(len(cells) - len(forms) for forms in paradigms.values()),
        annotated_forms=annotated_forms(item for its_items in parts for item in its_items),
    )
