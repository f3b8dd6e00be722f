"""Starting values from the training pairs: the likeliest affixes, and a constraint for each change that is left."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import torch

from lshape_hf.errors import InputError
from lshape_hf.models.modular.alternants import counterexamples, neighbour_rates
from lshape_hf.models.modular.inflector import Affix, ModularInflector, stem_of
from lshape_hf.models.modular.network.configuration_modular_lshape import (
    EDGE,
    FIRST_FEATURE,
    FIRST_SYMBOL_ID,
    PRESENT,
    SCALE,
)
from lshape_hf.models.modular.network.phonology_modular_lshape import AFTER, BEFORE, DELETE, MODIFY, THRESHOLD
from lshape_hf.paradigms.items import Item
from lshape_hf.paradigms.phones import Phones, phones

_STRINGS_A_PLACE, _FIRST_SAMPLE, _SHORTLIST, _SAMPLE = 3, 24, 8, 300
# Against a little under 1 for a change that phonology has to make.
_COUNTEREXAMPLE = 6.0
_CERTAIN = 20.0
# A seeded constraint that matches halfway outweighs faithfulness. A spare one starts without effect.
_FAITHFULNESS, _SEEDED, _SPARE, _TARGET = 8.0, 20.0, 0.5, 0.3


def likely_affixes(inflector: ModularInflector, training: Sequence[Item], cell: str) -> list[Affix]:
    """A cell's affixes in order of how little they leave for phonology to do, with the basic alternant first."""
    items = [item for item in training if item.target_cell == cell]
    items = Random(0).sample(items, min(len(items), _SAMPLE))
    morphology, longest = inflector.model.morphology, inflector.model.config.max_affix_length
    pairs = [(stem_of(item), phones(item.targets[0])) for item in items]
    starts, ends = morphology.spans(inflector.model.table[inflector.encode([stem for stem, _ in pairs])])
    cuts: dict[str, list[tuple[Phones, Phones, Phones]]] = {}
    # By what they give, so that of two places that never differ here the plainer stays.
    candidates: dict[tuple[Phones, ...], Affix] = {}
    for place, place_starts, place_ends in zip(morphology.places, starts.T.tolist(), ends.T.tolist(), strict=True):
        words = cuts[place.name] = [
            (stem[: start - 1], stem[end - 1 :], target)
            for (stem, target), start, end in zip(pairs, place_starts, place_ends, strict=True)
        ]
        added = Counter(target[len(head) : max(0, len(target) - len(tail))] for head, tail, target in words)
        for string, _ in added.most_common(_STRINGS_A_PLACE):
            candidates.setdefault(tuple(head + string + tail for head, tail, _ in words), Affix(string, place.name))

    def cost(affix: Affix, words: int = _SAMPLE) -> float:
        edits = [
            inflector.align(head + affix.string + tail, target)[0] for head, tail, target in cuts[affix.place][:words]
        ]
        return sum(edits) / len(edits) + 0.01 * len(affix.string)

    ranked = sorted(sorted(candidates.values(), key=lambda affix: cost(affix, _FIRST_SAMPLE))[:_SHORTLIST], key=cost)
    rates = neighbour_rates([phones(item.targets[0]) for item in training])

    def doubt(affix: Affix) -> float:
        return cost(affix) + _COUNTEREXAMPLE * counterexamples(affix.string, cuts[affix.place], inflector.align, rates)

    first = ranked[0]
    basic = min((a for a in ranked if a.place == first.place and len(a.string) == len(first.string)), key=doubt)
    ranked.sort(key=lambda affix: affix != basic)
    if (needed := len(ranked[0].string)) > longest:
        cause = f"the affix of {cell} has {needed} phones, and the limit is {longest}"
        raise InputError(f"{cause}; pass --set affix_length={needed}", items[0].where)
    return [affix for affix in ranked if len(affix.string) <= longest]


@torch.no_grad()
def set_affixes(inflector: ModularInflector, affixes: Sequence[Affix]) -> None:
    """One for each cell, in the configuration's order."""
    morphology = inflector.model.morphology
    for parameter in morphology.parameters():
        parameter.zero_()
    for cell, (string, place) in enumerate(affixes):
        morphology.affix[cell, : len(string)] = SCALE * inflector.model.table[inflector.encode([string])[0, 1:-1]]
        morphology.length[cell, len(string)] = _CERTAIN
        morphology.place[cell, [known.name for known in morphology.places].index(place)] = _CERTAIN


class _Change(NamedTuple):
    cell: str
    inserted: str = ""
    raised: frozenset[str] = frozenset()
    lowered: frozenset[str] = frozenset()
    """With none of the three, it is a deletion."""


def _changes(
    inflector: ModularInflector, items: Sequence[Item], affixed: Sequence[Phones]
) -> dict[_Change, list[tuple[int, int]]]:
    """Each change with the words and columns where it is needed."""
    found, bundles = defaultdict(list), inflector.bundles
    for word, (item, form) in enumerate(zip(items, affixed, strict=True)):
        for position, old, new in inflector.align(form, phones(item.targets[0]))[1]:
            change = _Change(item.target_cell, "" if old else new)
            if old and new:
                change = change._replace(raised=bundles[new] - bundles[old], lowered=bundles[old] - bundles[new])
            found[change].append((word, position + 1))
    return found


@torch.no_grad()
def seed_constraints(inflector: ModularInflector, items: Sequence[Item], random: Random) -> None:
    """The commonest changes get a constraint each, which weakly demands all that the change's windows share.

    Training has to find which of those features matter. Constraints left over start from a few windows of a change.
    """
    phonology, table = inflector.model.phonology, inflector.model.table
    features = inflector.model.config.features
    affixed = [stages[0] for stages in inflector.derive(items)]
    windows = torch.nn.functional.pad(inflector.encode(affixed), (1, 1)).unfold(1, 3, 1)
    attested, counts = windows[(windows > 0).all(2)].unique(dim=0, return_counts=True)
    # A feature on which all phones agree says nothing.
    informative = (table[FIRST_SYMBOL_ID:] != table[FIRST_SYMBOL_ID]).any(0)
    informative[EDGE] = True

    def context(sites: list[tuple[int, int]], shift: int) -> tuple[float, torch.Tensor]:
        """What the windows share, and how many windows of the data have it."""
        words, columns = torch.tensor(sites).T
        vectors = table[windows[words, columns + shift]]
        shared = vectors[0] * (vectors == vectors[0]).all(0) * informative
        fitting = (table[attested] * shared).sum((1, 2)) == shared.abs().sum()
        return (float(counts[fitting].sum()) if vectors[..., PRESENT].all() else torch.inf), shared

    changes = sorted(_changes(inflector, items, affixed).items(), key=lambda pair: -len(pair[1]))
    phonology.faithfulness.fill_(_FAITHFULNESS).log_()
    phonology.strength.zero_()
    phonology.target.zero_()
    phonology.pattern.zero_()
    for index in range(len(phonology.pattern) if changes else 0):
        strength = _SEEDED
        if index < len(changes):
            change, sites = changes[index]
        else:
            change, sites = random.choices(changes, [len(sites) ** 0.5 for _, sites in changes])[0]
            sites, strength = random.choices(sites, k=2), _SPARE
        spread, shared = context(sites, 0)
        if change.inserted:
            other_spread, other = context(sites, -1)
            side, shared = (AFTER, other) if other_spread < spread else (BEFORE, shared)
            phonology.strength[index, side] = strength
            phonology.target[index, side - BEFORE] = _TARGET * table[inflector.ids[change.inserted]]
        elif not (change.raised or change.lowered):
            phonology.strength[index, DELETE] = strength
        for name in change.raised | change.lowered:
            row = FIRST_FEATURE + features.index(name)
            phonology.strength[index, MODIFY + row] = strength
            phonology.target[index, 2, row] = _TARGET * (1 if name in change.raised else -1)
        phonology.pattern[index] = THRESHOLD * shared
