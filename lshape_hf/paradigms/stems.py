"""Which endings and which pattern apply to a lexicon or to a set of items, and the shapes that follow."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import log

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import LEMMA
from lshape_hf.paradigms.endings import Endings
from lshape_hf.paradigms.forms import clean_form, unstressed
from lshape_hf.paradigms.items import Item, Paradigm, paradigms_of, verbs_of
from lshape_hf.paradigms.lexicons.languages import LANGUAGES
from lshape_hf.paradigms.patterns import L_PATTERN, Pattern, parse_pattern
from lshape_hf.tables.reader import column_key, located

_MIN_FITTING_SHARE = 0.8


def endings_for(paradigms: Iterable[Paradigm]) -> Endings:
    """A known language's table if, a few faulty forms apart, every cell's forms fit it; else learned endings."""
    paradigms = list(paradigms)

    def fits(table: Endings, cell: str) -> bool:
        forms = [unstressed(paradigm[cell][0]) for paradigm in paradigms if cell in paradigm]
        endings = tuple(table.by_cell.get(cell, ()))
        return sum(form.endswith(endings) for form in forms) >= _MIN_FITTING_SHARE * len(forms)

    tables = filter(None, (language.endings for language in LANGUAGES.values()))
    fitting = (table for table in tables if all(fits(table, cell) for cell in set().union(*paradigms)))
    return next(fitting, None) or Endings.learn(paradigms)


def _column(items: Sequence[Item], key: str) -> str | None:
    return next((name for name in items[0].extra if column_key(name) == key), None) if items else None


def endings_of_items(items: Iterable[Item]) -> Endings:
    """The endings that the column `target_stem` implies or, without it, those of the items' paradigms."""
    items = list(items)
    if (column := _column(items, "target_stem")) is None:
        return endings_for(paradigms_of(items).values())
    by_cell: dict[str, set[str]] = {}
    for item in items:
        if item.targets and column in item.extra:
            form, stem = unstressed(item.targets[0]), unstressed(clean_form(item.extra[column]))
            if not form.startswith(stem):
                raise InputError(f"the target {form!r} does not begin with its stem {stem!r}", item.where)
            by_cell.setdefault(item.target_cell, set()).add(form.removeprefix(stem))
    return Endings(by_cell)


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


def shapes_shown(paradigms: dict[str, Paradigm], endings: Endings, pattern: Pattern) -> dict[str, str]:
    """The shape of each verb whose forms settle it: one with cells unseen may yet break the pattern."""
    cells = set().union(*paradigms.values())
    shapes = {}
    for verb, paradigm in paradigms.items():
        follows = pattern.is_followed_by(endings.stems(paradigm))
        straddles = 0 < len(pattern.cells.intersection(paradigm)) < len(paradigm)
        if straddles and (not follows or len(paradigm) == len(cells)):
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
    endings = endings_of_items(items) if _column(items, "target_stem") else endings_for(paradigms.values())
    shapes = shapes_shown(paradigms, endings, pattern)
    column = {_column(items, "pattern") or "pattern": str(pattern)}
    return [
        item._replace(shape=shapes.get(verb, ""), extra={**item.extra, **column})
        if relabel
        else item._replace(shape=item.shape or shapes.get(verb, ""))
        for verb, item in zip(verbs, items, strict=True)
    ]


def conjugation_classes(paradigms: dict[str, Paradigm], endings: Endings) -> dict[str, str]:
    """Each verb's ending in the cell whose endings vary most, such as `-amos`; `?` if it lacks one."""

    def by_ending(cell: str) -> dict[str, str]:
        forms = {verb: unstressed(forms[cell][0]) for verb, forms in paradigms.items() if cell in forms}
        found = {verb: form.removeprefix(endings.stem(form, cell)) for verb, form in forms.items()}
        return {verb: f"-{ending}" for verb, ending in found.items() if ending}

    def information(cell: str) -> float:
        counts = Counter(by_ending(cell).values())
        return sum(count * log(counts.total() / count) for count in counts.values())

    cells = [endings.class_cell] if endings.class_cell else sorted(endings.by_cell)
    classes = by_ending(max(cells, key=information, default=""))
    return {verb: classes.get(verb, "?") for verb in paradigms}
