"""Packages in the Paralex standard (Beniamine and others, https://www.paralex-standard.org), version 2.3 or earlier."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from sys import intern
from typing import NamedTuple

from lshape_hf.errors import InputError
from lshape_hf.paradigms.form_columns import read_forms
from lshape_hf.paradigms.forms import clean_form
from lshape_hf.paradigms.item_files.entries import missing_marks, read_entry
from lshape_hf.paradigms.lexicons.contents import Contents, Entry, gather
from lshape_hf.paradigms.lexicons.options import Notation
from lshape_hf.paradigms.lexicons.paralex.cells import package_cells, word_class
from lshape_hf.paradigms.lexicons.paralex.frequencies import Frequencies
from lshape_hf.paradigms.lexicons.paralex.package import Package
from lshape_hf.tables.reader import Row, Table, Tally

logger = logging.getLogger(__name__)
FORM_COLUMNS: dict[Notation, str] = {"phonetic": "phon_form", "spelled": "orth_form"}
_ABSENT = missing_marks(())


class _Form(NamedTuple):
    where: str
    lexeme: str
    cell: str
    word_class: str
    forms: tuple[str, ...]
    frequency: float | None


def form_column(table: Table, forms: Notation | None) -> str:
    """The column of the forms asked for. By default that is the sounds, unless only the spelling is filled in."""
    present = [column for column in FORM_COLUMNS.values() if column in table.names]
    if not present:
        raise InputError("has no column phon_form or orth_form", table.where)
    if forms and FORM_COLUMNS[forms] not in present:
        raise InputError(f"has no {forms} forms (no column {FORM_COLUMNS[forms]}); leave out --forms", table.where)
    filled = (column for column in present if not _ABSENT.issuperset(table.sample(column)))
    return FORM_COLUMNS[forms] if forms else next(filled, present[0])


def _filled(rows: Iterable[Row], column: str, tally: Tally) -> Iterator[Row]:
    for row in rows:
        if not row.values["lexeme"]:
            tally.add("forms without a lexeme, which are skipped", row.where)
        elif (text := row.values.get(column, "")) in _ABSENT:
            tally.add("defective cells" if text == "#DEF#" else f"rows whose {column} is missing", row.where)
        else:
            yield row


def _forms(package: Package, forms: Notation | None, frequencies: Frequencies) -> Iterator[_Form]:
    if not (tables := [*package.tables("forms", ("lexeme", "cell"))]):
        return
    column, tally = form_column(tables[0], forms), Tally()
    if not forms and column == "phon_form" and "orth_form" in tables[0].names:
        logger.info(f"{package.path}: the phonetic forms are read; --forms spelled reads the others")
    for where, row in read_forms(_filled(chain(*tables), column, tally), [column], package.path):
        if row.get("defectiveness_tag"):
            tally.add("forms with a defectiveness_tag, which are kept since they are given", where)
        try:
            valid = read_entry(row[column], row["lexeme"], _ABSENT)
        except InputError as error:
            raise InputError(str(error), where) from error
        its_class, frequency = word_class(row.get("pos", "")), frequencies.of_form(row, where)
        yield _Form(where, intern(row["lexeme"]), intern(row["cell"]), its_class, valid, frequency)
    tally.say()


def _lemmas(identifiers: Iterable[str], lexemes: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """A lexeme goes by its label, since identifiers may be mere numbers. Homonyms add their identifiers."""
    labels = {each: clean_form(lexemes.get(each, {}).get("label") or each) for each in identifiers}
    uses = Counter(labels.values())
    return {each: label if uses[label] == 1 else f"{label} ({each})" for each, label in labels.items()}


def read_package(package: Package, forms: Notation | None) -> Contents:
    lexemes = {row["lexeme_id"]: row for _, row in package.rows("lexemes", "lexeme_id")}
    classes = {identifier: word_class(row["pos"]) for identifier, row in lexemes.items() if "pos" in row}
    frequencies = Frequencies(package)
    found = [
        form if form.word_class else form._replace(word_class=classes.get(form.lexeme, ""))
        for form in _forms(package, forms, frequencies)
    ]
    # Of a cell's several forms, the first is the one that is learned.
    found.sort(key=lambda form: -(form.frequency or 0))
    lemmas = _lemmas({form.lexeme for form in found}, lexemes)
    cells = package_cells(package, {(form.cell, form.word_class): form.where for form in reversed(found)})
    contents = gather(
        Entry(form.where, lemmas[form.lexeme], {cells[form.cell, form.word_class]: form.forms}, "", form.frequency)
        for form in found
    )
    if any(classes.values()):
        contents.classes = {lemma: frozenset({classes.get(each, "")} - {""}) for each, lemma in lemmas.items()}
    if not contents.frequencies:
        filled: dict[str, dict[str, str]] = {lexeme: {} for lexeme in lemmas}
        for form in found:
            filled[form.lexeme][form.cell] = cells[form.cell, form.word_class]
        for lexeme, its_cells in filled.items():
            if tokens := frequencies.of_cells(lexeme, its_cells):
                contents.frequencies[lemmas[lexeme]] = {its_cells[cell]: count for cell, count in tokens.items()}
    return contents
