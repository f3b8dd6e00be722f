"""The sets of cells that have a stem to themselves, ranked by the lexemes that show them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import comb, exp, lgamma, log, log1p
from typing import NamedTuple

from lshape_hf.errors import InputError
from lshape_hf.paradigms.affixes.readings import holds
from lshape_hf.paradigms.affixes.words import letters, written
from lshape_hf.paradigms.cells import features_of
from lshape_hf.paradigms.forms import difference
from lshape_hf.paradigms.lexicons.lexicon import Lexicon
from lshape_hf.paradigms.morphomes.names import FeatureSystem
from lshape_hf.paradigms.patterns import Pattern, pattern_of

_SIGNIFICANCE = 0.005
_MAX_WHOLE_SETS, _EXAMPLES = 300, 3

Cells = frozenset[str]


@dataclass(frozen=True)
class SharedStem:
    rank: int
    name: str
    cells: list[str]
    pattern: str | None
    """The built-in pattern that has just these cells, of those over which it is defined."""
    kind: str
    """`natural class` or `morphome`."""
    is_default: bool
    """Whether these cells have the lexemes' ordinary stem, and are only what the other sets leave."""
    variant_of: int | None
    """The rank of a better supported set from which this one differs in a single cell."""
    verbs: int
    alternations: int
    commonest_alternations: dict[str, int]
    example: str
    examples: list[str]
    """Lemmas, each with another alternation if there are several."""


class Discovery(NamedTuple):
    shared_stems: list[SharedStem]
    chance_sets: list[tuple[list[str], int]]
    """The sets that too few lexemes show, with their numbers."""


class _Case(NamedTuple):
    """One lexeme's stem in a set of cells."""

    lemma: str
    stem: str
    alternation: str
    is_default: bool


def _default_stem(lexicon: Lexicon, lemma: str, cells_of: Mapping[str, list[str]], usual_letters: set[str]) -> str:
    """The stem of the lemma or, if that says nothing, one with no rare letter, no addition, and the most cells."""
    paradigm, cited = lexicon.paradigms[lemma], letters(lemma)
    own_cells = [cell for cell, forms in paradigm.items() if forms[0] == lemma]
    # A lemma in the first person may well lie inside a pattern.
    is_neutral = cited in cells_of or not own_cells
    is_neutral |= any({"1", "2", "3"}.isdisjoint(features_of(cell)) for cell in own_cells)

    def ordinariness(stem: str) -> tuple[int, ...]:
        extends = any(holds(stem, other) for other in cells_of if len(other) < len(stem))
        is_cited = is_neutral and stem in cited and len(cells_of[stem]) > 1
        return is_cited, usual_letters.issuperset(stem), not extends, len(cells_of[stem])

    return max(cells_of, key=ordinariness)


def _cases(lexicon: Lexicon) -> dict[tuple[Cells, Cells], list[_Case]]:
    """By the cells that have the stem, and all the cells that the lexeme has."""
    alternating, usual_letters = {}, set[str]()
    for lemma in lexicon.paradigms:
        cells_of = defaultdict(list)
        for cell, stem in lexicon.stems(lemma).items():
            cells_of[stem].append(cell)
        if len(cells_of) > 1:
            alternating[lemma] = cells_of
        else:
            usual_letters.update(*cells_of)
    cases = defaultdict(list)
    layouts: dict[Cells, Cells] = {}
    for lemma, cells_of in alternating.items():
        layout = frozenset(lexicon.paradigms[lemma])
        layout = layouts.setdefault(layout, layout)
        default = _default_stem(lexicon, lemma, cells_of, usual_letters)
        runner_up = max((stem for stem in cells_of if stem != default), key=lambda stem: len(cells_of[stem]))
        for stem, cells in cells_of.items():
            if len(cells) > 1:
                change = " ~ ".join(difference(*map(written, (runner_up if stem == default else default, stem))))
                cases[frozenset(cells), layout].append(_Case(lemma, written(stem), change, stem == default))
    return cases


def _completed(cases: Mapping[tuple[Cells, Cells], list[_Case]]) -> dict[Cells, list[_Case]]:
    """A lexeme with missing cells counts for the best supported set that agrees with it in the cells that it has."""
    exact: Counter[Cells] = Counter()
    for (cells, layout), found in cases.items():
        exact[cells] += len(found) * len(layout)
    whole = [cells for cells, _ in exact.most_common(_MAX_WHOLE_SETS)]
    agreeing = {
        (cells, layout): {cells: None} | {other: None for other in whole if cells < other and other & layout == cells}
        for cells, layout in cases
    }
    support: Counter[Cells] = Counter()
    for key, sets in agreeing.items():
        support.update(dict.fromkeys(sets, len(cases[key])))
    completed: dict[Cells, list[_Case]] = defaultdict(list)
    for key, sets in agreeing.items():
        completed[max(sets, key=support.__getitem__)] += cases[key]
    return completed


def _is_beyond_chance(count: int, draws: int, sets: int) -> bool:
    """Whether, of `draws` sets drawn at random from so many, hardly any would be drawn `count` times."""
    if count * sets <= draws or sets == 1:
        return False
    ways = lgamma(draws + 1) - lgamma(count + 1) - lgamma(draws - count + 1)
    rate = exp(-log(sets))
    exactly = ways - count * log(sets) + (draws - count) * log1p(-rate)
    # The binomial tail falls at least as fast as its first two terms do.
    tail = exactly - log1p(-(draws - count) * rate / ((count + 1) * (1 - rate)))
    return tail + log(sets) < log(_SIGNIFICANCE)


def _examples(cases: Iterable[_Case], counts: Counter[str]) -> list[_Case]:
    by_alternation = defaultdict(list)
    # In the order of the listed alternations, ties too, since the first example is printed beside the first of them.
    ranks = {alternation: rank for rank, (alternation, _) in enumerate(counts.most_common())}
    for case in sorted(cases, key=lambda case: (ranks[case.alternation], len(case.lemma), case.lemma)):
        by_alternation[case.alternation].append(case)
    places = [(place, case) for found in by_alternation.values() for place, case in enumerate(found[:_EXAMPLES])]
    return [case for _, case in sorted(places, key=lambda pair: pair[0])[:_EXAMPLES]]


def discover(lexicon: Lexicon) -> Discovery:
    """By lexemes, of which a variant's count half, and then by alternations. Sets with the default stem come last."""
    if lexicon.affixes.misfit:
        return Discovery([], [])
    system, sets = FeatureSystem(lexicon.cells), _completed(_cases(lexicon))
    named = {cells for cells in sets if system.named_pattern(cells)}
    everything = frozenset(lexicon.cells)

    def is_default(cells: Cells) -> bool:
        votes = sum(case.is_default for case in sets[cells])
        return cells not in named and (everything - cells in named or 2 * votes > len(sets[cells]))

    def order(cells: Cells) -> tuple[bool, int, int, list[str]]:
        return is_default(cells), -len(sets[cells]), -len({case.alternation for case in sets[cells]}), sorted(cells)

    found, clear = Discovery([], []), []
    draws = Counter[tuple[int, bool]]()
    for cells, cases in sets.items():
        draws[len(cells), is_default(cells)] += len(cases)
    for cells in sorted(sets, key=order):
        count, kind = len(sets[cells]), (len(cells), is_default(cells))
        if _is_beyond_chance(count, draws[kind], comb(len(everything), len(cells))) or (cells in named and count > 1):
            clear.append(cells)
            draws[kind] -= count  # Only the other sets show how often lexemes agree by accident.
        else:
            found.chance_sets.append(([cell for cell in lexicon.cells if cell in cells], count))
    head_of: dict[Cells, Cells] = {}
    for place, cells in enumerate(clear):
        heads = (head for head in clear[:place] if len(head ^ cells) == 1 and head not in head_of)
        if not (cells in named or is_default(cells)) and (head := next(heads, None)):
            head_of[cells] = head
    clear.sort(key=lambda cells: (is_default(cells), -len(sets[cells]) / (2 if cells in head_of else 1)))
    for cells in clear:
        cases, head = sets[cells], head_of.get(cells)
        counts = Counter(sorted(case.alternation for case in cases))
        examples, pattern = _examples(cases, counts), system.named_pattern(cells)
        shared = SharedStem(
            rank=len(found.shared_stems) + 1,
            name=system.name(cells),
            cells=[cell for cell in lexicon.cells if cell in cells],
            pattern=pattern.name if pattern else None,
            kind="natural class" if system.is_natural_class(cells) else "morphome",
            is_default=is_default(cells),
            variant_of=clear.index(head) + 1 if head else None,
            verbs=len(cases),
            alternations=len(counts),
            commonest_alternations=dict(counts.most_common(10)),
            example=f"{examples[0].lemma}: {examples[0].stem}-",
            examples=[case.lemma for case in examples],
        )
        found.shared_stems.append(shared)
    return found


def find_pattern(lexicon: Lexicon, text: str) -> Pattern:
    """The set that `lshape data describe` lists under a rank or a name."""
    if misfit := lexicon.affixes.misfit:
        raise InputError(f"has no pattern {text!r}, since its stems are unknown: {misfit}", lexicon.name)
    sets, wanted = discover(lexicon).shared_stems, text.upper().split()
    for shared in sets:
        if wanted in ([str(shared.rank)], shared.name.upper().split()):
            return pattern_of(frozenset(shared.cells))
    cause = f"the pattern {text!r} is not L, U, N, cells joined by + (such as 1SG.IND+3PL.IND), or the rank or name"
    raise InputError(f"{cause} of one of the {len(sets)} sets that `lshape data describe` finds", lexicon.name)
