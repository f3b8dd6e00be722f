"""A file's rows as lists of text: TSV, CSV with commas or semicolons, or xlsx. Text may be gzipped."""

import csv
import gzip
import logging
import re
import zlib
from collections import Counter, deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

lazy from openpyxl import load_workbook
lazy from openpyxl.utils.escape import unescape

from lshape_hf.errors import InputError

MAX_LINE_LENGTH = 1 << 17
MAX_LINES = 20_000_000
MAX_BYTES = 2_000_000_000
MAX_EXPANSION, ALWAYS_UNPACKED = 200, 5_000_000
MAX_WORKBOOK_ROWS = 1 << 20
HEAD_ROWS = 50
_UNDECODED = re.compile("[\0\udc80-\udcff]")
_ESCAPED_FORMULA = re.compile(r"'+[=+\-@]")
logger = logging.getLogger(__name__)

type Record = tuple[int, list[str]]
"""A line's number and its fields."""


def file_format(path: Path) -> str:
    """The suffix that says what a file holds: `.csv` for `verbs.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _check_size(path: Path, unpacked: int) -> None:
    if unpacked > MAX_BYTES:
        raise InputError(f"holds more than the limit of {MAX_BYTES // 10**9} GB; split it", path)
    if unpacked > max(ALWAYS_UNPACKED, MAX_EXPANSION * path.stat().st_size):
        cause = f"unpacks to more than the limit of {MAX_EXPANSION} times its size; save it as plain text"
        raise InputError(cause, path)


def read_lines(path: Path) -> Iterator[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        if path.is_file():  # A pipe can be read only once.
            with opener(path, "rb") as raw:
                size = breaks = 0
                while block := raw.read(1 << 20):
                    size, breaks = size + len(block), breaks + max(block.count(b"\n"), block.count(b"\r"))
                    _check_size(path, size)
                    if breaks > MAX_LINES:
                        raise InputError(f"has more than the limit of {MAX_LINES:,} lines; split it", path)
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


def _dialect(lines: list[str]) -> tuple[str, int]:
    """The delimiter that cuts most lines alike, and into how many fields. `csv.Sniffer` goes by single characters."""
    # Semicolons and commas are common within fields, and tabs are not.
    tabbed = [line.count("\t") + 1 for line in lines if "\t" in line]
    if 2 * len(tabbed) > len(lines):
        return "\t", Counter(tabbed).most_common(1)[0][0]

    def regularity(delimiter: str) -> tuple[int, int, int]:
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        [(width, count)] = Counter(len(row) for row in rows if len(row) > 1).most_common(1) or [(1, 0)]
        return 100 * count // max(1, len(rows)), -sum('"' in "".join(row) for row in rows), width

    delimiter = max("\t,;", key=lambda delimiter: regularity(delimiter)[:2])
    return delimiter, regularity(delimiter)[2]


def _quoted_row(line: str, following: Iterator[str], delimiter: str, width: int) -> tuple[list[str] | None, list[str]]:
    """The fields of the row that starts here, or None if its quotation marks quote nothing; and the lines used."""
    used = [line]

    def lines() -> Iterator[str]:
        yield line
        for more in following:
            used.append(more)
            yield more

    try:
        fields = next(csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return None, used
    # Two stray marks would swallow the fields and rows between them.
    are_rows = all(each.count(delimiter) + 1 == width for each in used if each.strip())
    return None if are_rows and any(delimiter in field for field in fields) else fields, used


def _text_records(path: Path) -> Iterator[Record]:
    rest = read_lines(path)
    head: list[str] = []
    filled: list[str] = []
    for line in rest:
        head.append(line)
        if line.strip():
            filled.append(line)
        if len(filled) == HEAD_ROWS:
            break
    try:
        delimiter, width = _dialect(filled)
    except csv.Error as error:
        raise InputError(f"is not a table ({error})", path) from error
    is_csv, number, waiting = file_format(path) == ".csv", 0, deque(head)

    def next_line() -> str:
        return waiting.popleft() if waiting else next(rest, "")

    while line := next_line():
        start = number = number + 1
        fields = line.split(delimiter)
        if '"' in line:
            quoted, used = _quoted_row(line, iter(next_line, ""), delimiter, width)
            if quoted is not None:
                fields, number = quoted, number + len(used) - 1
            elif delimiter == "\t":  # Plain TSV has no quoting, and X-SAMPA marks stress with ".
                waiting.extendleft(reversed(used[1:]))
            else:
                cause = "a quotation mark is out of place; quote the whole field and double the marks within it"
                raise InputError(cause, f"{path}:{start}")
        fields = [field.strip() for field in fields]
        if is_csv and "'" in line:
            fields = [field[1:] if _ESCAPED_FORMULA.match(field) else field for field in fields]
        yield start, fields


def _holds_table(sheet: Any) -> bool:
    """Not so on a cover sheet, whose text stands in one column."""
    rows = sheet.iter_rows(max_row=HEAD_ROWS, values_only=True)
    return sum(len(row) - row.count(None) > 1 for row in rows) > 1


def _cell_text(value: object) -> str:
    if isinstance(value, bool):  # What a spreadsheet makes of the words true and false.
        return str(value).lower()
    return "" if value is None else unescape(str(value)).strip()


def _workbook_records(path: Path) -> Iterator[Record]:
    try:
        with path.open("rb") as file:
            _check_size(path, sum(part.file_size for part in ZipFile(file).infolist()))
            sheets = load_workbook(file, read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()  # Some programs record them wrongly.
            sheet, *others = [*filter(_holds_table, sheets)] or sheets[:1]
            if others:
                unread = ", ".join(repr(other.title) for other in others)
                logger.warning(f"{path}: only the sheet {sheet.title!r} is read, and not {unread}")
            for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
                if number > MAX_WORKBOOK_ROWS:
                    raise InputError(f"has more than the limit of {MAX_WORKBOOK_ROWS:,} rows", path)
                yield number, [*map(_cell_text, values)]
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror or error})", path) from error
    except (BadZipFile, KeyError, SyntaxError, ValueError, zlib.error) as error:
        raise InputError(f"is not a readable xlsx workbook ({error})", path) from error


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def read_records(path: Path) -> Iterator[Record]:
    """The rows that are not empty, with each field stripped."""
    records = _workbook_records(path) if is_workbook(path) else _text_records(path)
    return (record for record in records if any(record[1]))
