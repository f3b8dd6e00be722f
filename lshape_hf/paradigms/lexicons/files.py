"""Lexicon files: a row a verb and a column a cell, or triples."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from shlex import quote

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import features_of, parse_cell, tag_likeness
from lshape_hf.paradigms.form_columns import read_forms
from lshape_hf.paradigms.forms import clean_form
from lshape_hf.paradigms.item_files.entries import missing_marks, read_entry
from lshape_hf.paradigms.item_files.triples import LEMMA_NAMES, as_triples
from lshape_hf.paradigms.lexicons.contents import Contents, Entry, gather
from lshape_hf.paradigms.lexicons.named_columns import name_columns
from lshape_hf.paradigms.lexicons.options import LexiconOptions, column_roles
from lshape_hf.paradigms.lexicons.paralex import FORM_COLUMNS, form_column
from lshape_hf.tables.numbers import dots_may_group, read_frequency
from lshape_hf.tables.reader import Row, Sheet, Table, located

logger = logging.getLogger(__name__)
_NOTES = re.compile(
    r"(gloss|note|comment|translation|meaning|source|class|pos|id|aux|def|stem|root|column)(e?s)?[\d._]*"
)
_NUMBER = re.compile(r"[-+]?[\d.,]+%?")
_ABSENT = missing_marks(())
_NOTED = ("shape", "frequency")
_NAME_THEM = "name the columns, as in --columns lemma=Verb,form=Word,tags=Cell"
_lemma = lru_cache(maxsize=1 << 16)(clean_form)

type Rows = Iterable[Row]
type Entries = Iterator[Entry]


def _may_hold_forms(table: Table, key: str) -> bool:
    values = [value for value in table.sample(key) if value not in _ABSENT]
    return not (_NOTES.fullmatch(key) or (values and all(map(_NUMBER.fullmatch, values))))


def _cell_columns(table: Table) -> dict[str, str]:
    """Column → cell. Beside columns named by bundles of features, those with no known name are notes."""
    others = {key: name for key, name in table.names.items() if key not in (*LEMMA_NAMES, *_NOTED)}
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
            raise InputError(f"the header names no cell, such as 1SG.IND; for a row a form, {_NAME_THEM}")
        if twice := [cell for cell, count in Counter(cells.values()).items() if count > 1]:
            raise InputError(f"two columns name the cell {twice[0]}")
    if notes := [name for key, name in others.items() if key not in cells]:
        logger.info(f"{table.where}: not read, since they name no cell: {', '.join(notes)}")
    return cells


def _entries(table: Table, rows: Rows, lemma: str, cells: dict[str, str] | None, reads: Collection[str]) -> Entries:
    """`cells` gives each column's cell; without it, each row names its own."""
    columns = [*(cells or ["form"])]
    missing = missing_marks(text for key in columns if key in table.names for text in table.sample(key))
    refuse_dots = "frequency" in reads and dots_may_group(table.sample("frequency"))
    for where, values in read_forms(rows, columns, table.sheet.path):
        try:
            if not (name := _lemma(values[lemma])):
                raise InputError("the lemma is empty")
            paradigm = {
                cells[key] if cells else parse_cell(values["tags"]): forms
                for key in columns
                if (forms := read_entry(values.get(key, ""), name, missing))
            }
        except InputError as error:
            raise InputError(str(error), where) from error
        stems = read_entry(values.get("stem", ""), name, missing) if "stem" in reads else ()
        shape, count = (values[key] if key in reads and values[key] not in _ABSENT else "" for key in _NOTED)
        yield Entry(where, name, paradigm, shape, read_frequency(count, where, refuse_dots) if count else None, stems)


def read_file(path: Path, options: LexiconOptions, reads_shapes: bool) -> Contents:
    sheet, roles = Sheet(path), column_roles(options.columns) if options.columns else {}
    if options.forms:
        if "form" in roles:
            raise InputError("--forms has no effect with --columns form=…; give only one")
        if sheet.find_header(FORM_COLUMNS.values()) is None:
            raise InputError("has no phon_form and orth_form to choose between; leave out --forms", path)
        roles["form"] = form_column(sheet.table(FORM_COLUMNS.values()), options.forms)
    triples = (name_columns(sheet, roles) if roles else None) or as_triples(sheet)
    table = triples.table if triples else sheet.table(LEMMA_NAMES)
    lemma = next(filter(table.names.__contains__, LEMMA_NAMES), "lemma")
    try:
        table.require([lemma])
    except InputError as error:
        raise InputError(f"{error}; {_NAME_THEM}") from error
    # Unasked, a frequency would add a column to the items, and runs that were stored without it would not resume.
    if "frequency" not in roles and (counted := [name for key, name in table.names.items() if "freq" in key]):
        logger.info(f"{table.where}: to use the frequencies, add --columns {quote(f'frequency={counted[0]}')}")
    reads = {"frequency"}.intersection(roles) | {"shape"}.intersection(table.names if reads_shapes else ())
    # Beside whole paradigms, a column of stems is mostly a note of the citation stem.
    if "stem" in roles or (triples and "stem" in table.names):
        reads.add("stem")
    return gather(_entries(table, triples or table, lemma, None if triples else _cell_columns(table), reads))
