"""Which verbs go to train, dev and test: drawn from a lexicon, or listed in a file."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from pathlib import Path
from random import Random

from lshape_hf.errors import InputError, unknown_name
from lshape_hf.paradigms.components import connected
from lshape_hf.paradigms.data.conditions import parse_condition
from lshape_hf.paradigms.data.groups import families, forms_of
from lshape_hf.paradigms.data.leaks import twins
from lshape_hf.paradigms.forms import clean_form
from lshape_hf.paradigms.items import Parts
from lshape_hf.paradigms.lexicons.lexicon import Lexicon
from lshape_hf.paradigms.patterns import L_PATTERN
from lshape_hf.paradigms.stems import conjugation_classes
from lshape_hf.tables.reader import located, read_table

MIN_VERBS, MAX_VERBS = 3, 20_000
_DEV_SHARE, _TEST_SHARE = 34 / 332, 66 / 332
_PACKING_ATTEMPTS = 50
_PART_NAMES = {part: part for part in Parts._fields} | {"validation": "dev"}

Split = dict[str, list[str]]
"""Part → its lemmas."""
Stratum = tuple[str, str]
"""A shape and, if classes are matched, a conjugation class."""


def _draw_matched(
    following: list[str], others: list[str], wanted: Sequence[int], classes: Mapping[str, str]
) -> tuple[list[str], list[str]]:
    """Verbs of both shapes with the same mix of classes. A class stops where its other verbs run out."""
    supply = Counter(classes[verb] for verb in others)
    taken: Counter[str] = Counter()
    drawn: list[str] = []
    for verb in following:
        if len(drawn) < wanted[0] and (taken[classes[verb]] + 1) * wanted[1] <= supply[classes[verb]] * wanted[0]:
            taken[classes[verb]] += 1
            drawn.append(verb)
    if len(drawn) < wanted[0]:
        raise InputError(
            f"matching classes needs {wanted[0]} verbs with the pattern, but only {len(drawn)} can be "
            "matched by verbs without it; lower --verbs"
        )
    mix = sorted(taken.elements())
    quotas = Counter(mix[index * wanted[0] // wanted[1]] for index in range(wanted[1]))
    matches = [[verb for verb in others if classes[verb] == name][:quota] for name, quota in quotas.items()]
    return drawn, [verb for verbs in matches for verb in verbs]


def _quotas(
    drawn: Sequence[list[str]], counts: Sequence[dict[str, int]], strata: Mapping[str, Stratum]
) -> dict[str, Counter[Stratum]]:
    """Each part's seats by stratum, cut from an order in which every stretch has about the same mix."""
    quotas: dict[str, Counter[Stratum]] = {part: Counter() for part in Parts._fields}
    for verbs, seats in zip(drawn, counts, strict=True):
        sizes = Counter(strata[verb] for verb in verbs)
        order = sorted(((index + 0.5) / size, name) for name, size in sizes.items() for index in range(size))
        for part, (_, stratum) in zip(Counter(seats).elements(), order, strict=True):
            quotas[part][stratum] += 1
    return quotas


def _pack(
    groups: list[list[str]], strata: Mapping[str, Stratum], quotas: dict[str, Counter[Stratum]], rng: Random
) -> Split | None:
    """Deal whole groups to the parts, the largest first, so that single verbs can fill the quotas exactly."""
    room = {part: quota.copy() for part, quota in quotas.items()}
    split: Split = {part: [] for part in room}
    for group in sorted(groups, key=len, reverse=True):
        needs = Counter(strata[verb] for verb in group)
        if not (open_parts := [part for part in room if needs <= room[part]]):
            return None
        [part] = rng.choices(open_parts, [sum(room[part][name] for name in needs) for part in open_parts])
        room[part] -= needs
        split[part] += group
    return {part: sorted(verbs) for part, verbs in split.items()}


def _usable(lexicon: Lexicon) -> list[str]:
    return [lemma for lemma, paradigm in lexicon.paradigms.items() if len(paradigm) > 2]


def _fewer_verbs(lexicon: Lexicon, verbs: int) -> str:
    return f" --verbs {count}" if (count := len(_usable(lexicon))) < verbs else ""


def _feasible(lexicon: Lexicon, share: float, verbs: int, following: int, others: int) -> str:
    """The options with which a lexicon has verbs enough."""
    if (usable := following + others) < MIN_VERBS:
        return f"training needs {MIN_VERBS} verbs with three cells or more"
    most = max(count for count in range(verbs) if count - others <= round(count * share) <= following)
    natural = f"--condition natural{_fewer_verbs(lexicon, verbs)}"
    if most < MIN_VERBS or (share and not following):
        return f"add {natural}, or change --pattern"
    return f"add --verbs {most}" + ("" if most == usable else f", or {natural}, or change --pattern")


def draw_split(
    lexicon: Lexicon,
    condition: str,
    number: int,
    verbs: int,
    group_relatives: bool = False,
    match_classes: bool = False,
) -> Split:
    """Lemma split `number`: every part has the condition's share, and no two parts share a form."""
    pattern, share = lexicon.pattern, parse_condition(condition, lexicon.pattern.name)
    if not lexicon.shows_shapes and (share is not None or pattern != L_PATTERN):
        cause = f"{lexicon.lacking}; rename the cells, or give your own as --pattern"
        if not lexicon.lacking:
            cause = f"has no stems by which to find a pattern: {lexicon.affixes.misfit}; give them in a column 'stem'"
        advice = f"to train without a pattern, add --condition natural{_fewer_verbs(lexicon, verbs)}"
        raise InputError(f"{cause}; {advice}", lexicon.name)
    labels = pattern.label(True), pattern.label(False)
    usable = _usable(lexicon)
    rng = Random(f"{share} {number}")
    rng.shuffle(usable)
    pools = [[lemma for lemma in usable if lexicon.shapes[lemma] == label] for label in labels]

    sizes = {"train": 0, "dev": max(1, round(verbs * _DEV_SHARE)), "test": round(verbs * _TEST_SHARE)}
    sizes["train"] = verbs - sum(sizes.values())
    if share is None:
        share = len(pools[0]) / max(1, len(usable))
    # Rounding the running totals keeps both the parts and their sum as near the share as can be.
    totals = [round(total * share) for total in (verbs, verbs - sizes["train"], sizes["test"], 0)]
    with_pattern = {part: more - fewer for part, (more, fewer) in zip(sizes, pairwise(totals), strict=True)}
    counts = with_pattern, {part: size - with_pattern[part] for part, size in sizes.items()}
    wanted = [sum(count.values()) for count in counts]
    for label, pool, needed in zip(labels, pools, wanted, strict=True):
        if needed > len(pool):
            cause = f"{condition} with {verbs} verbs needs {needed} {label} verbs, but there are {len(pool)}"
            raise InputError(f"{cause}; {_feasible(lexicon, share, verbs, *map(len, pools))}", lexicon.name)

    classes: dict[str, str] = {}
    drawn = pools[0][: wanted[0]], pools[1][: wanted[1]]
    if match_classes:
        if not all(wanted):
            raise InputError(f"{condition} has verbs of one shape only, so there are no classes to match")
        classes = conjugation_classes(lexicon.paradigms, lexicon.affixes)
        with located(lexicon.name):
            drawn = _draw_matched(pools[0], pools[1], wanted, classes)
    related = families(lexicon.paradigms) if group_relatives else []
    family = {verb: index for index, members in enumerate(related) for verb in members}
    paradigms = {verb: lexicon.paradigms[verb] for verb in chain(*drawn)}
    groups = connected(
        {
            verb: [*forms_of(paradigms[verb]), *(family.get(one, (one,)) for one in (verb, *same))]
            for verb, same in twins(paradigms).items()
        }
    )
    # Large families may leave no way to give every part the same classes; then only the whole is matched.
    for by_class in (classes, {}):
        strata = {verb: (lexicon.shapes[verb], by_class.get(verb, "")) for verb in chain(*drawn)}
        quotas = _quotas(drawn, counts, strata)
        for _ in range(_PACKING_ATTEMPTS):
            if split := _pack(groups, strata, quotas, rng):
                return split
    largest = max(groups, key=len)
    cause = f"{len(largest)} verbs ({', '.join(largest[:3])}…) share forms or roots and must stay in one part"
    raise InputError(f"cannot be cut into parts of {'/'.join(map(str, sizes.values()))}: {cause}", lexicon.name)


def read_splits(path: Path, lexicon: Lexicon) -> dict[tuple[str, str], Split]:
    """Condition and lemma split → the verbs that the file lists, each once a part, in the file's order."""
    splits: dict[tuple[str, str], dict[str, dict[str, None]]] = {}
    for where, values in read_table(path, ["condition", "run", "split", "lemma"]):
        with located(where):
            if not values["condition"]:
                raise InputError("the condition is empty; fill it in on every row")
            if not (run := re.fullmatch(r"0*(\d+)(\.0+)?", values["run"])):
                raise InputError(f"the run is {values['run']!r}; give the number of the lemma split on every row")
            if (part := _PART_NAMES.get(values["split"].lower())) is None:
                raise unknown_name("split", values["split"], Parts._fields)
            if (lemma := clean_form(values["lemma"])) not in lexicon.paradigms:
                raise InputError(f"the lemma {lemma!r} is not in the lexicon {lexicon.name}")
        name = values["condition"].upper(), run[1]
        splits.setdefault(name, {part: {} for part in Parts._fields})[part][lemma] = None
    return {name: {part: list(lemmas) for part, lemmas in split.items()} for name, split in splits.items()}
