"""Lexicon files: a row a verb and a column a cell, or triples."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import features_of, parse_cell, tag_likeness
from lshape_hf.paradigms.form_columns import read_forms
from lshape_hf.paradigms.forms import clean_form
from lshape_hf.paradigms.item_files.entries import missing_marks, read_entry
from lshape_hf.paradigms.item_files.triples import LEMMA_NAMES, as_triples
from lshape_hf.paradigms.items import Paradigm
from lshape_hf.paradigms.lexicons import BUILT_IN
from lshape_hf.paradigms.lexicons.lexicon import Lexicon
from lshape_hf.paradigms.patterns import L_PATTERN, Pattern
from lshape_hf.tables.reader import Sheet, Table, Tally, located

logger = logging.getLogger(__name__)
_NOTES = re.compile(
    r"(gloss|note|comment|translation|meaning|source|class|pos|id|aux|def|stem|root|column)(e?s)?[\d._]*"
)
_NUMBER = re.compile(r"[-+]?[\d.,]+%?")
_ABSENT = missing_marks(())


class _Entry(NamedTuple):
    """What one row says of a verb."""

    where: str
    lemma: str
    shape: str
    paradigm: Paradigm


def _may_hold_forms(table: Table, key: str) -> bool:
    values = [value for value in table.sample(key) if value not in _ABSENT]
    return not (_NOTES.fullmatch(key) or (values and all(map(_NUMBER.fullmatch, values))))


def _cell_columns(table: Table) -> dict[str, str]:
    """Column → cell. Beside columns named by bundles of features, those with no known name are notes."""
    others = {key: name for key, name in table.names.items() if key not in (*LEMMA_NAMES, "shape")}
    with located(table.where):
        cells = {key: parse_cell(name) for key, name in others.items() if _may_hold_forms(table, key)}
        counts = Counter(feature for cell in cells.values() for feature in features_of(cell))
        # Cells share their features, which tells one with unknown names from a note such as log.freq.
        tags = {
            key: cell
            for key, cell in cells.items()
            if tag_likeness(others[key]) >= 0.5 or any(counts[feature] > 1 for feature in features_of(cell))
        }
        if any(";" in cell for cell in tags.values()):
            cells = tags
        if not cells:
            raise InputError("the header names no cell, such as 1SG.IND")
        if twice := [cell for cell, count in Counter(cells.values()).items() if count > 1]:
            raise InputError(f"two columns name the cell {twice[0]}")
    if notes := [name for key, name in others.items() if key not in cells]:
        logger.info(f"{table.where}: not read, since they name no cell: {', '.join(notes)}")
    return cells


def _entry(where: str, values: dict[str, str], lemma: str, texts: dict[str, str], missing: frozenset[str]) -> _Entry:
    try:
        if not (lemma := clean_form(lemma)):
            raise InputError("the lemma is empty")
        paradigm = {
            parse_cell(tag): forms for tag, text in texts.items() if (forms := read_entry(text, lemma, missing))
        }
    except InputError as error:
        raise InputError(str(error), where) from error
    return _Entry(where, lemma, values.get("shape", ""), paradigm)


def _entries(path: Path) -> Iterator[_Entry]:
    sheet = Sheet(path)
    if triples := as_triples(sheet):
        for where, values in read_forms(triples, ["form"], path):
            yield _entry(where, values, values["lemma"], {values["tags"]: values.get("form", "")}, triples.missing)
        return
    table = sheet.table(LEMMA_NAMES)
    lemma = next(filter(table.names.__contains__, LEMMA_NAMES), "lemma")
    table.require([lemma])
    cells = _cell_columns(table)
    missing = missing_marks(text for key in cells for text in table.sample(key))
    for where, values in read_forms(table, [*cells], path):
        yield _entry(where, values, values[lemma], {cell: values[key] for key, cell in cells.items()}, missing)


def _is_another_verb(row: Paradigm, earlier: Paradigm) -> bool:
    """A whole paradigm that contradicts the earlier one is a homonym's; a few cells are further valid forms."""
    is_whole = len(row) > max(1, len(earlier) // 2)
    return is_whole and any(cell in earlier and set(forms).isdisjoint(earlier[cell]) for cell, forms in row.items())


def read_lexicon(path: Path, pattern: Pattern) -> Lexicon:
    """The column `shape` speaks of L, so other patterns ignore it."""
    if not path.exists():
        raise InputError(f"is neither a file nor a built-in lexicon ({', '.join(BUILT_IN)})", path)
    paradigms: dict[str, Paradigm] = {}
    labels: dict[str, str] = {}
    homonyms: Counter[str] = Counter()
    seen: dict[object, str] = {}
    tally = Tally()
    for where, lemma, shape, row in _entries(path):
        if _is_another_verb(row, paradigms.get(lemma, {})):
            if (key := (lemma, *row.items())) not in seen:
                homonyms[lemma] += 1
                seen[key] = f"{lemma} ({homonyms[lemma] + 1})"
                tally.add("homonyms, kept apart as 'lemma (2)' (write one verb's valid forms as a/b)", where)
            lemma = seen[key]
        paradigm = paradigms.setdefault(lemma, {})
        for cell, forms in row.items():
            earlier = paradigm.get(cell, ())
            paradigm[cell] = tuple(dict.fromkeys(earlier + forms)) if earlier else forms
            if earlier:
                is_new = paradigm[cell] != earlier
                tally.add("entries that add a valid form" if is_new else "repeated entries, which count once", where)
        if pattern == L_PATTERN and shape not in _ABSENT:
            if (label := shape.upper()) not in ("L", "NL"):
                raise InputError(f"the shape {shape!r} is not L or NL", where)
            if labels.setdefault(lemma, label) != label:
                raise InputError(f"{lemma!r} is labelled both L and NL", where)
    if not any(paradigms.values()):
        raise InputError("has no forms", path)
    tally.say()
    lexicon = Lexicon(str(path), paradigms, pattern, labels)
    if lexicon.missing_cells:
        logger.info(f"{path}: missing cells, which yield no item: {lexicon.missing_cells:,}")
    if lexicon.lacking:
        logger.warning(f"{path}: {lexicon.lacking}")
    return lexicon
