"""Tables as people save them: a header somewhere near the top, and rows under it."""

import logging
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from lshape_hf.errors import InputError
from lshape_hf.tables.records import HEAD_ROWS, is_workbook, read_records
from lshape_hf.tables.records import file_format as file_format

logger = logging.getLogger(__name__)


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


def _header_keys(fields: Sequence[str]) -> list[str]:
    return "\n".join(map(column_key, fields)).lstrip("\ufeff").rstrip("\n").split("\n")


class Tally:
    """Counts what a reader drops, merges or reinterprets, to say each kind once, with its first place."""

    def __init__(self) -> None:
        self._found: dict[str, tuple[str, int]] = {}

    def add(self, what: str, where: str) -> None:
        first, count = self._found.get(what, (where, 0))
        self._found[what] = first, count + 1

    def say(self) -> None:
        for what, (first, count) in self._found.items():
            logger.info(f"{first}: {what}: {count:,}")


class Sheet:
    """A file's filled rows, read once. The first few are held in `head`, to tell the layout from."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.rest = read_records(path)
        self.head = list(islice(self.rest, HEAD_ROWS))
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
        self._has_header = start > 0 and sheet.head[start - 1][0] == line
        self._header = _header_keys(sheet.head[start - 1][1] if self._has_header else header)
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

    def _check_title(self) -> None:
        """Sorting a table can carry its header down among the rows, which would then pass for a title."""
        above = self.sheet.head[: self.start - 1]
        below = self.sheet.head[self.start :]
        # Two filled fields may be a label and its value.
        least = max(3, min((sum(map(bool, fields)) for _, fields in below), default=len(self.names)))
        rows = [line for line, fields in above if sum(map(bool, fields)) >= least]
        if rows:
            cause = f"a row stands above the header, which is on line {self.sheet.head[self.start - 1][0]}"
            raise InputError(f"{cause}; move the header to the top", f"{self.sheet.path}:{rows[0]}")
        if above:
            logger.info(f"{self.where}: rows above the header, which are taken for a title: {len(above)}")

    def require(self, columns: Iterable[str]) -> None:
        if missing := [column for column in columns if column not in self.names]:
            found = ", ".join(islice(self.names.values(), 20))[:300]
            raise InputError(f"the column {missing[0]!r} is missing; the header has {found}", self.where)

    def sample(self, column: str) -> list[str]:
        """A column's first few values that are not empty."""
        position = self._positions[column]
        rows = self.sheet.head[self.start :]
        return [fields[position] for _, fields in rows if position < len(fields) and fields[position]]

    def __iter__(self) -> Iterator[Row]:
        sheet, positions = self.sheet, self._positions.items()
        if self.start == len(sheet.head) < HEAD_ROWS:
            raise InputError("has a header and no rows", self.where)
        if self._has_header:
            self._check_title()
        width, path = max(self._positions.values()) + 1, str(sheet.path)
        names, tally = {*self._header} - {""}, Tally()
        for number, fields in chain(sheet.head[self.start :], sheet.rest):
            where = f"{path}:{number}"
            # Files joined with `cat` repeat their header.
            if len(fields) > 1 and (column_key(fields[0]) in names or column_key(fields[1]) in names):
                keys = _header_keys(fields)
                if keys == self._header:
                    tally.add("repeated headers, which are skipped", where)
                    continue
                if 3 * len(names.intersection(keys)) > 2 * len(names):
                    cause = "a second header has other columns, or another order; give the rows one header"
                    raise InputError(cause, where)
            if len(fields) != width:
                if is_workbook(sheet.path):
                    fields += [""] * (width - len(fields))
                if len(fields) < width or any(fields[width:]):
                    raise InputError(f"expected {width} columns, found {len(fields)}", where)
            yield Row(where, {key: fields[position] for key, position in positions})
        tally.say()


def read_table(path: str | Path, needs: Collection[str]) -> list[Row]:
    """The rows of a table whose header has the columns `needs`, in any letter case. Every value is text."""
    table = Sheet(Path(path)).table(needs)
    table.require(needs)
    return list(table)
