"""Which affixes and which pattern apply to a lexicon or to a set of items, and the shapes that follow."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import log

from lshape_hf.errors import InputError
from lshape_hf.paradigms.affixes import Affixes, Given, learn_affixes
from lshape_hf.paradigms.affixes.automatic import Automatic, automatic_alternations
from lshape_hf.paradigms.affixes.readings import Affix, holds
from lshape_hf.paradigms.affixes.words import letters
from lshape_hf.paradigms.cells import LEMMA
from lshape_hf.paradigms.endings import Endings
from lshape_hf.paradigms.forms import clean_form, unstressed
from lshape_hf.paradigms.items import Item, Paradigm, paradigms_of, verbs_of
from lshape_hf.paradigms.lexicons.languages import LANGUAGES
from lshape_hf.paradigms.patterns import L_PATTERN, Pattern, parse_pattern
from lshape_hf.tables.reader import column_key, located

UNKNOWN_STEM = "?"
"""In `target_stem`. A few test verbs may by luck fit an analysis that their whole lexicon refutes."""
_MIN_FITTING_SHARE = 0.8


def affixes_for(paradigms: Iterable[Paradigm], given: Given = frozendict()) -> Affixes:
    """A known language's table if, a few faulty forms apart, every cell's forms fit it; else learned affixes."""
    paradigms = list(paradigms)

    def fits(table: Endings, cell: str) -> bool:
        forms = [unstressed(paradigm[cell][0]) for paradigm in paradigms if cell in paradigm]
        endings = tuple(table.by_cell.get(cell, ()))
        return sum(form.endswith(endings) for form in forms) >= _MIN_FITTING_SHARE * len(forms)

    tables = (table for language in LANGUAGES.values() if (table := language.endings) and table.name and not given)
    fitting = (table for table in tables if all(fits(table, cell) for cell in set().union(*paradigms)))
    return next(fitting, None) or learn_affixes(paradigms, given)


def _checked_stem(stem: str, form: str, where: str) -> str:
    """A stem that a user gave. An infix may interrupt it."""
    stem = clean_form(stem)
    if not holds(letters(form), letters(stem)):
        raise InputError(f"the form {form!r} does not hold its stem {stem!r}", where)
    return stem


def stems_in_row(stems: Sequence[str], row: Paradigm, where: str) -> dict[tuple[str, str], str]:
    """Give each form of a lexicon's row the longest of its stems that the form holds, by preference in one piece."""
    given = {}
    for cell, forms in row.items():
        for form in forms:
            held = [stem for stem in stems if holds(letters(form), letters(stem))]
            if held:
                given[form, cell] = max(held, key=lambda stem: (letters(stem) in letters(form), len(stem)))
    if row and not given:
        raise InputError(f"no form of this row holds its stem {stems[0]!r}", where)
    return given


def _column(items: Sequence[Item], key: str) -> str | None:
    return next((name for name in items[0].extra if column_key(name) == key), None) if items else None


def _given_stems(items: Sequence[Item]) -> Given:
    given: dict[tuple[str, str], str] = {}
    if column := _column(items, "target_stem"):
        for item in items:
            if item.targets and (stem := item.extra.get(column)) and (item.targets[0], item.target_cell) not in given:
                given[item.targets[0], item.target_cell] = _checked_stem(stem, item.targets[0], item.where)
    return given


def affixes_of_items(items: Iterable[Item]) -> Affixes:
    """Those that the column `target_stem` implies or, without it, those of the items' paradigms."""
    items = list(items)
    if (column := _column(items, "target_stem")) and any(item.extra.get(column) == UNKNOWN_STEM for item in items):
        unknown = Affixes({})
        unknown.misfit = f"the stems are marked as unknown ({UNKNOWN_STEM}), as in a lexicon that no analysis fits"
        return unknown
    if not (given := _given_stems(items)):
        return affixes_for(paradigms_of(items).values())
    paradigms = paradigms_of(items)
    nameless: list[Paradigm] = [{cell: (form,)} for form, cell in given] if paradigms.pop("", None) else []
    affixes = learn_affixes([*paradigms.values(), *nameless], given)
    if all((item.targets[0], item.target_cell) in given for item in items if item.targets):
        affixes.misfit = ""
    return affixes


def pattern_of_items(items: Iterable[Item]) -> Pattern:
    """The pattern that the column `pattern` names; without it, L."""
    items = list(items)
    column = _column(items, "pattern")
    places = {item.extra.get(column, ""): item.where for item in reversed(items)} if column else {}
    patterns = set()
    for text, where in places.items():
        with located(where):
            patterns.add(parse_pattern(text) if text else L_PATTERN)
            if len(patterns) > 1:
                raise InputError("the column 'pattern' names several patterns; give each its own file")
    return patterns.pop() if patterns else L_PATTERN


def is_from_lemma(item: Item) -> bool:
    return bool(item.sources) and item.sources[0].cell == LEMMA


def paradigms_shown(items: Sequence[Item], verbs: Sequence[str]) -> dict[str, Paradigm]:
    """As `paradigms_of`, but sources count before targets, which may come from a misaligned file."""
    paradigms: dict[str, Paradigm] = {verb: {} for verb in verbs}
    for verb, item in zip(verbs, items, strict=True):
        paradigm = paradigms[verb]
        for form, cell in item.sources:
            paradigm[cell] = (form,)
        if item.targets:
            paradigm.setdefault(item.target_cell, item.targets)
    return paradigms


def shapes_shown(paradigms: dict[str, Paradigm], affixes: Affixes, pattern: Pattern) -> dict[str, str]:
    """The shape of each verb whose forms settle it: one with cells unseen may yet break the pattern."""
    cells = set(filter(pattern.covers, set().union(*paradigms.values())))
    if affixes.misfit or cells.isdisjoint(pattern.cells):
        return {}
    read = {verb: affixes.read(paradigm) for verb, paradigm in paradigms.items()}
    # The published study labels by a table's stems as they stand.
    automatic = Automatic({}, {}) if affixes.name else automatic_alternations(read)
    shapes = {}
    for verb, paradigm in paradigms.items():
        follows, shown = pattern.is_followed_by(automatic.stems(verb, read[verb])), cells.intersection(paradigm)
        straddles = 0 < len(pattern.cells & shown) < len(shown)
        if straddles and (not follows or shown == cells):
            shapes[verb] = pattern.label(follows)
    return shapes


def with_shapes(items: Sequence[Item], pattern: Pattern | None) -> list[Item]:
    """Label the unlabelled items by their verbs' paradigms, and all of them if `pattern` is not theirs."""
    own = pattern_of_items(items)
    pattern = pattern or own
    relabel = pattern != own
    if not relabel and all(item.shape or is_from_lemma(item) for item in items):
        return list(items)
    verbs = verbs_of(items)
    paradigms = paradigms_shown(items, verbs)
    affixes = affixes_of_items(items) if _column(items, "target_stem") else affixes_for(paradigms.values())
    shapes = shapes_shown(paradigms, affixes, pattern)
    column = {_column(items, "pattern") or "pattern": str(pattern)}
    return [
        item._replace(shape=shapes.get(verb, ""), extra={**item.extra, **column})
        if relabel
        else item._replace(shape=item.shape or shapes.get(verb, ""))
        for verb, item in zip(verbs, items, strict=True)
    ]


def conjugation_classes(paradigms: dict[str, Paradigm], affixes: Affixes) -> dict[str, str]:
    """Each verb's affix in the cell whose affixes vary most, such as `-amos`; `?` if it lacks one."""
    by_cell: dict[str, dict[str, Affix]] = defaultdict(dict)
    for verb, paradigm in paradigms.items():
        for cell, (_, _, affix) in affixes.read(paradigm).items():
            if affix and any(affix):
                by_cell[cell][verb] = affix

    def information(cell: str) -> float:
        counts = Counter(by_cell[cell].values())
        return sum(count * log(counts.total() / count) for count in counts.values())

    classes = by_cell[affixes.class_cell or max(sorted(by_cell), key=information, default="")]
    return {verb: str(classes.get(verb, "?")) for verb in paradigms}
