"""Tables as people save them: TSV, CSV with commas or semicolons, or xlsx; text may be gzipped."""

import csv
import gzip
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

lazy from openpyxl import load_workbook

from lshape_hf.errors import InputError

MAX_LINE_LENGTH = 1 << 17
_HEAD_ROWS = 50
_UNDECODED = re.compile("[\0\udc80-\udcff]")
_ESCAPED_FORMULA = re.compile(r"'+[=+\-@]")

Record = tuple[int, list[str]]
"""A line's number and its fields."""


class Row(NamedTuple):
    where: str
    values: dict[str, str]
    """By `column_key`."""


@contextmanager
def located(where: object) -> Iterator[None]:
    """Say where an InputError from the block arose."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error), where) from error


def column_key(name: str) -> str:
    """`Target Tag` is the column `target_tag`."""
    return "_".join(name.lower().split())


def file_format(path: Path) -> str:
    """The suffix that says what a file holds: `.csv` for `verbs.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_lines(path: Path) -> Iterator[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH + 1), ""), start=1):
                if _UNDECODED.search(line):
                    cause = "is not UTF-8 text; save it as UTF-8 (in Excel, as 'CSV UTF-8' or .xlsx)"
                    raise InputError(cause, f"{path}:{number}")
                if len(line) > MAX_LINE_LENGTH:
                    cause = f"the line is longer than the limit of {MAX_LINE_LENGTH:,} characters"
                    raise InputError(cause, f"{path}:{number}")
                yield line
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot be read ({getattr(error, 'strerror', None) or error})", path) from error


def _delimiter(lines: list[str]) -> str:
    """The one that cuts most lines alike. `csv.Sniffer` would take the semicolons of tags."""

    def regularity(delimiter: str) -> tuple[float, int]:
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(widths.values(), default=0) / len(rows), -sum('"' in "".join(row) for row in rows)

    # A short row must not hand a tab-separated file to the semicolons of its tags.
    if all("\t" in line.strip() for line in lines[:2]):
        return "\t"
    return max("\t,;", key=regularity)


def _text_records(path: Path) -> Iterator[Record]:
    lines = read_lines(path)
    head = list(islice(lines, _HEAD_ROWS))
    is_csv, number = file_format(path) == ".csv", 1
    try:
        delimiter = _delimiter([line for line in head if line.strip()])
        reader = csv.reader(chain(head, lines), delimiter=delimiter, skipinitialspace=True, strict=True)
        for fields in reader:
            fields = [field.strip() for field in fields]
            if is_csv:
                fields = [field[1:] if _ESCAPED_FORMULA.match(field) else field for field in fields]
            yield number, fields
            number = reader.line_num + 1
    except csv.Error as error:
        cause = "a quotation mark is out of place; quote the whole field and double the marks within it"
        raise InputError(cause, f"{path}:{number}") from error


def _holds_table(sheet: Any) -> bool:
    """Not so on a cover sheet, whose text stands in one column."""
    rows = sheet.iter_rows(max_row=_HEAD_ROWS, values_only=True)
    return sum(len(row) - row.count(None) > 1 for row in rows) > 1


def _workbook_records(path: Path) -> Iterator[Record]:
    try:
        with path.open("rb") as file:
            sheets = load_workbook(file, read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()  # Some programs record them wrongly.
            sheet = next(filter(_holds_table, sheets), sheets[0])
            for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
                yield number, ["" if value is None else str(value).strip() for value in values]
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror or error})", path) from error
    except (BadZipFile, KeyError, SyntaxError, ValueError, zlib.error) as error:
        raise InputError(f"is not a readable xlsx workbook ({error})", path) from error


class Sheet:
    """A file's filled rows, read once. The first few are held in `head`, to tell the layout from."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_workbook = path.suffix.lower() == ".xlsx"
        records = _workbook_records(path) if self.is_workbook else _text_records(path)
        self.rest = (record for record in records if any(record[1]))
        self.head = list(islice(self.rest, _HEAD_ROWS))
        if not self.head:
            raise InputError("is empty", path)

    def find_header(self, names: Collection[str]) -> int | None:
        """The index in `head` of the first row that has the most of these column names, if any has one."""
        found = [len(set(map(column_key, fields)).intersection(names)) for _, fields in self.head]
        return found.index(max(found)) if any(found) else None

    def table(self, names: Collection[str]) -> Table:
        """The table under the header that has these names; what stands above that is a title."""
        index = self.find_header(names) or 0
        return Table(self, *self.head[index], start=index + 1)


class Table:
    def __init__(self, sheet: Sheet, line: int, header: Sequence[str], start: int) -> None:
        self.sheet, self.start, self.where = sheet, start, f"{sheet.path}:{line}"
        self.names: dict[str, str] = {}
        """Each column's key → its name as the file spells it."""
        self._positions: dict[str, int] = {}
        filled = {index for _, fields in sheet.head[start:] for index, field in enumerate(fields) if field}
        for position, name in enumerate(header):
            if name or position in filled:
                name = unicodedata.normalize("NFC", name) or f"column{position + 1}"
                if column_key(name) in self.names:
                    raise InputError(f"two columns are named {name!r}", self.where)
                self.names[column_key(name)], self._positions[column_key(name)] = name, position

    def require(self, columns: Iterable[str]) -> None:
        if missing := [column for column in columns if column not in self.names]:
            found = ", ".join(islice(self.names.values(), 20))[:300]
            raise InputError(f"the column {missing[0]!r} is missing; the header has {found}", self.where)

    def __iter__(self) -> Iterator[Row]:
        sheet, positions = self.sheet, self._positions.items()
        if self.start == len(sheet.head) < _HEAD_ROWS:
            raise InputError("has a header and no rows", self.where)
        width, path = max(self._positions.values()) + 1, str(sheet.path)
        for number, fields in chain(sheet.head[self.start :], sheet.rest):
            where = f"{path}:{number}"
            if len(fields) != width:
                if sheet.is_workbook:
                    fields += [""] * (width - len(fields))
                if len(fields) < width or any(fields[width:]):
                    raise InputError(f"expected {width} columns, found {len(fields)}", where)
            yield Row(where, {key: fields[position] for key, position in positions})


def read_table(path: str | Path, needs: Collection[str]) -> list[Row]:
    """The rows of a table whose header has the columns `needs`, in any letter case. Every value is text."""
    table = Sheet(Path(path)).table(needs)
    table.require(needs)
    return list(table)
