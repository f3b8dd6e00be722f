"""Tables with a row a form: UniMorph, SIGMORPHON, a Paralex forms table, or a column a feature."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import agreement_order, parse_cell, tag_likeness
from lshape_hf.paradigms.item_files.entries import missing_marks
from lshape_hf.paradigms.tag_spellings import BY_CATEGORY
from lshape_hf.tables.reader import Row, Sheet, Table, column_key, located

logger = logging.getLogger(__name__)
LEMMA_NAMES = ("lemma", "lexeme")
_FORM_NAMES = ("form", "phon_form", "orth_form", "inflected_form", "inflected", "word_form", "wordform", "word")
_TAG_NAMES = ("tags", "tag", "features", "feats", "msd", "cell")
_ORDER = "put the lemma first, or add a header that names the columns lemma, form and tags"
_ABSENT = missing_marks(())


class Triples:
    """A table whose rows have `lemma`, `tags` and, unless the answers are withheld, `form`."""

    def __init__(self, table: Table, features: Sequence[str] = ()) -> None:
        self.table, self._features = table, features
        self.has_forms = "form" in table.names
        self.missing = missing_marks(table.sample("form") if self.has_forms else ())
        self.own_columns = ("lemma", "form", "tags", *features)

    def __iter__(self) -> Iterator[Row]:
        seen: set[str] = set()
        spellings: dict[str, str] = {}
        for row in self.table:
            if self._features:
                given = [(key, row.values[key]) for key in self._features if row.values[key] not in _ABSENT]
                row.values["tags"] = ",".join(f"{key}={value}" for key, value in given)
            if (tag := row.values["tags"]) not in seen:
                seen.add(tag)
                with located(row.where):
                    _refuse_merged_roles(tag, spellings)
            yield row


def _refuse_merged_roles(tag: str, spellings: dict[str, str]) -> None:
    """`V;1SG;3PL` and `V;3SG;1PL` have the same features. `spellings` has the first tag of each such cell."""
    if (order := agreement_order(tag)) and agreement_order(
        other := spellings.setdefault(parse_cell(tag), tag)
    ) != order:
        cause = f"the tags {other!r} and {tag!r} differ only in order, so they would be one cell"
        raise InputError(f"{cause}; name each role, as in V;NOM(1,SG);ACC(3,PL)")


def _holds_tags(values: Sequence[str]) -> bool:
    return fmean([*map(tag_likeness, values)] or [0]) >= 0.5


def _under_header(sheet: Sheet, index: int) -> Triples:
    line, header = sheet.head[index]
    keys = [*map(column_key, header)]
    lemma, form, tags = (
        next(filter(keys.__contains__, names), None) for names in (LEMMA_NAMES, _FORM_NAMES, _TAG_NAMES)
    )
    table = Table(sheet, line, header, index + 1)
    others = [key for key in table.names if key not in (lemma, form, tags, "shape", *_FORM_NAMES)]
    features = []
    if not tags:
        named = [key for key in others if key.replace("_", "").upper() in BY_CATEGORY]
        tagged = [key for key in others if _holds_tags([v for v in table.sample(key) if v not in _ABSENT])]
        features = [key for key in others if key in named or key in tagged]
        if not features:
            raise InputError("no column holds tags; name it 'tags', or name a column for each feature", table.where)
        if len(features) == 1 and not named:
            tags = features.pop()
    if form == "phon_form" and "orth_form" in keys:
        form = form if table.sample(form) else "orth_form"
        logger.info(f"{table.where}: the forms are those of {form}; to read another column, name it 'form'")
    form = form or next((key for key in others if "form" in key and not key.endswith("id")), None)
    names = {lemma: "lemma", form: "form", tags: "tags"}
    header = [names.get(key, name) for key, name in zip(keys, header, strict=True)]
    return Triples(Table(sheet, line, header, index + 1), features)


def _tag_score(text: str) -> float:
    """Names that we do not know still look a little like tags if they have capitals or dots."""
    return tag_likeness(text) or 0.1 * bool(re.fullmatch(r"[A-Z][A-Z\d]*|\w+(\.\w*[^\W\d]\w*)+", text))


def _are_swapped(lemmas: list[str], forms: list[str], tags: list[str]) -> bool:
    """Whether it is the forms that recur, with one tag after another, as only lemmas do."""
    rows = {row for row in zip(lemmas, forms, tags, strict=True) if row[1] not in _ABSENT}
    is_paradigm = len({(form, tag) for _, form, tag in rows}) > 0.8 * len(rows)
    return is_paradigm and len({row[0] for row in rows}) >= max(6, 2 * len({row[1] for row in rows}))


def _without_header(sheet: Sheet) -> Triples | None:
    """The lemma comes first, then form and tags in either order. Any further columns pass through."""
    rows = [fields + [""] * 3 for _, fields in sheet.head]
    filled = Counter(i for row in rows for i, field in enumerate(row) if field and not field.isdigit())
    first = min((position for position, count in filled.items() if 2 * count >= len(rows)), default=0)
    columns = {i: [row[i] if i < len(row) else "" for row in rows] for i in range(first, first + 3)}
    scores = {i: fmean(map(_tag_score, values)) for i, values in columns.items()}
    # Where both look alike, as syllables with dots and unknown tags do, the tags are those that recur.
    tags = max((first + 2, first + 1), key=lambda i: (scores[i], -len(set(columns[i]))))
    form = first + 1 if tags == first + 2 else first + 2
    if scores[first] >= max(0.5, scores[tags]):
        raise InputError(f"the first column holds tags; {_ORDER}", sheet.path)
    if 2 * sum(map(bool, map(_tag_score, columns[tags]))) < len(rows):
        return None
    if _are_swapped(columns[first], columns[form], columns[tags]):
        raise InputError(f"the first column seems to hold the forms, not the lemmas; {_ORDER}", sheet.path)
    recurring = {tag for tag, count in Counter(columns[tags]).items() if tag and count > 1}
    start = next(
        (i for i, tag in enumerate(columns[tags]) if columns[first][i] and (_tag_score(tag) or tag in recurring)), 0
    )
    if start:
        logger.info(f"{sheet.path}: what stands above line {sheet.head[start][0]} is taken for a title")
    names = {first: "lemma", tags: "tags"} | ({form: "form"} if any(columns[form][start:]) or form < tags else {})
    width = max(
        *names, *(i for row in rows[start:] for i, field in enumerate(row) if field and 2 * filled[i] >= len(rows))
    )
    return Triples(Table(sheet, sheet.head[start][0], [names.get(i, "") for i in range(width + 1)], start))


def _is_tag(field: str) -> bool:
    """Beyond doubt: `pass` and `past` are words too."""
    return field not in _ABSENT and (field.isupper() or not field.isalpha()) and tag_likeness(field) >= 0.5


def as_triples(sheet: Sheet) -> Triples | None:
    """The sheet as triples, if that is its layout."""
    rows = [fields for _, fields in sheet.head]
    for index, fields in enumerate(rows):
        keys = set(map(column_key, fields)) - {""}
        has_lemma = len(keys) > 1 and not keys.isdisjoint(LEMMA_NAMES)
        names_cells = sum(_is_tag(field) and not field.isalpha() for field in fields) > 1
        if has_lemma and keys.intersection((*_FORM_NAMES, *_TAG_NAMES)) and not names_cells:
            return _under_header(sheet, index)
        # A header stands over rows without tags, unlike the English noun `lemma`.
        if has_lemma or names_cells:
            tagged = sum(any(map(_is_tag, row)) for row in rows if row is not fields)
            return _without_header(sheet) if 2 * tagged > len(rows) - 1 else None
    return _without_header(sheet)
