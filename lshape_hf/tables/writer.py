"""Writing tables, whole or not at all, so that a spreadsheet runs none of their text."""

import csv
import gzip
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import TextIO

lazy from openpyxl import Workbook
lazy from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

from lshape_hf.errors import InputError
from lshape_hf.publishing import staged
from lshape_hf.tables.reader import file_format

_FORMULA = re.compile(r"\s*'*[=+\-@]")
_NUMBER = re.compile(r"[+-](\d+\.?\d*(e[+-]?\d+)?|inf)", re.IGNORECASE)
_WORKBOOK_ROWS = 1 << 20

Rows = Iterable[Sequence[object]]


def as_text(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run. Our readers take it off again."""
    is_formula = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value


def _write_text(stream: TextIO, rows: Rows, is_csv: bool) -> None:
    writer = csv.writer(stream, delimiter="," if is_csv else "\t", lineterminator="\n")
    writer.writerows((map(as_text, row) for row in rows) if is_csv else rows)


def _write_workbook(path: Path, rows: Rows) -> None:
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def typed(value: object) -> object:
        if not isinstance(value, str):
            return value
        if ILLEGAL_CHARACTERS_RE.search(value):
            raise InputError(f"a workbook cannot hold the control character in {value!r}; use .tsv", path.name)
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"
        return cell

    try:
        for number, row in enumerate(rows):
            if number == _WORKBOOK_ROWS:
                raise InputError(f"a workbook holds at most {_WORKBOOK_ROWS:,} rows; use .tsv", path.name)
            sheet.append([*map(typed, row)])
    finally:
        workbook.save(path)  # Nothing else releases the temporary file of a write-only sheet.


def write_table(destination: str | Path | TextIO, columns: Sequence[str], rows: Rows) -> None:
    """Write `.csv` or `.xlsx` for spreadsheets, and otherwise plain TSV; `.gz` compresses text."""
    rows = chain([columns], rows)
    if not isinstance(destination, str | Path):
        _write_text(destination, rows, is_csv=False)
        return
    path = Path(destination)
    with staged(path) as draft:
        if path.suffix.lower() == ".xlsx":
            _write_workbook(draft, rows)
            return
        binary = gzip.GzipFile(draft, "wb", 6, mtime=0) if path.suffix.lower() == ".gz" else draft.open("wb")
        with io.TextIOWrapper(binary, encoding="utf-8", newline="") as stream:
            _write_text(stream, rows, is_csv=file_format(path) == ".csv")
