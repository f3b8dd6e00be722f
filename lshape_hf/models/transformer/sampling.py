"""How often each training item is drawn."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.transformer.alignment import StemAligner
from lshape_hf.models.transformer.recipe import Recipe
from lshape_hf.paradigms.cells import gloss, resolve_cell
from lshape_hf.paradigms.forms import clean_form
from lshape_hf.paradigms.items import Item, verbs_of
from lshape_hf.paradigms.lexicons import read_typed_forms
from lshape_hf.scoring.frequencies import frequencies_of


def _frequencies(given: Mapping[str, float], names: Sequence[str], option: str) -> np.ndarray:
    if missing := sorted(set(names) - set(given)):
        examples = ", ".join(map(gloss, missing[:3]))
        raise InputError(f"{option} lacks {len(missing)} of the training data's, such as {examples}")
    return np.array([given[name] for name in names])


def _share_within(weights: np.ndarray, groups: Sequence[str]) -> np.ndarray:
    index = np.unique(groups, return_inverse=True)[1]
    totals = np.bincount(index, weights)[index]
    return weights / np.where(totals > 0, totals, 1)


def item_weights(items: Sequence[Item], recipe: Recipe, exposure: Exposure) -> np.ndarray | None:
    """Each item's probability, or None if all are alike: first a shape is drawn, then a verb, then a target cell."""
    if not (recipe.balance_shapes or recipe.verb_frequencies or recipe.cell_frequencies or recipe.token_frequencies):
        return None
    verbs = verbs_of(items)
    weights = np.ones(len(items))
    if recipe.cell_frequencies:
        by_cell = {resolve_cell(tag, exposure.cells): count for tag, count in recipe.cell_frequencies.items()}
        weights = _share_within(
            weights, [f"{verb}\t{item.target_cell}" for verb, item in zip(verbs, items, strict=True)]
        )
        weights *= _frequencies(by_cell, [item.target_cell for item in items], "cell_frequencies")
    weights = _share_within(weights, verbs)
    if recipe.verb_frequencies:
        # Verbs that are spelled differently but sound alike are one verb here.
        by_verb: dict[str, float] = defaultdict(float)
        for lemma, count in recipe.verb_frequencies.items():
            by_verb[read_typed_forms([clean_form(lemma)], exposure.lexicon)[0]] += count
        weights *= _frequencies(by_verb, verbs, "verb_frequencies")
    if recipe.token_frequencies:
        if (tokens := frequencies_of(items)) is None:
            raise InputError("token_frequencies needs data with frequencies; in a table, name them with --columns")
        weights = np.array(tokens)
    if recipe.balance_shapes:
        shapes = [item.shape for item in items]
        if not all(shapes):
            raise InputError("balance_shapes needs every item's shape", items[shapes.index("")].where)
        weights = _share_within(weights, shapes)
    if not weights.any():
        raise InputError("the frequencies of all training items are zero")
    return weights / weights.sum()


def rarity_weights(items: Sequence[Item], aligner: StemAligner, strength: float) -> np.ndarray:
    """Each item's probability, higher if its sources inflect in a rare way; at strength 1 all ways are equally likely.

    The target plays no part, so for given sources each answer stays as likely as it is in the data.
    """
    kinds = [aligner.kind(item.sources) for item in items]
    counts = Counter(kinds)
    weights = np.array([counts[kind] for kind in kinds], float) ** -strength
    return weights / weights.sum()


def drawn_shapes(items: Sequence[Item], weights: Iterable[float] | None) -> dict[str, float] | None:
    """Each shape's share of the draws in training; None if all items are equally likely."""
    if weights is None:
        return None
    shares: dict[str, float] = {}
    for item, weight in zip(items, weights, strict=True):
        shares[item.shape] = shares.get(item.shape, 0) + float(weight)
    return {shape: round(share, 4) for shape, share in shares.items() if shape}
