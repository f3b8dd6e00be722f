"""Where a Paralex package keeps its tables: where its JSON says or, in a folder without one, under the usual names."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from lshape_hf.errors import InputError
from lshape_hf.files import read_json
from lshape_hf.tables.reader import Row, Sheet, Table

_TABLES = ("forms", "cells", "features-values", "lexemes", "sounds", "frequencies")
_FILE_NAME = re.compile(rf"(?:.*[-_. ])?({'|'.join(_TABLES)}|features)\.[ct]sv(?:\.gz)?", re.IGNORECASE)


class _Resource(BaseModel):
    name: str = ""
    path: str | list[str] = []
    extrapaths: list[str] = []


class _Descriptor(BaseModel):
    """Its `basepath` is left unread: it names a folder on its author's computer."""

    resources: list[_Resource]


def is_package(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".json"


def _listed_files(descriptor: Path) -> dict[str, list[str]]:
    try:
        resources = _Descriptor.model_validate(read_json(descriptor)).resources
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"][:3])) or "resources"
        raise InputError(f"is no Paralex package: its {place!r} is missing or malformed", descriptor) from error
    return {
        each.name: [*([each.path] if isinstance(each.path, str) else each.path), *each.extrapaths] for each in resources
    }


def _only(found: list[Path], what: str, advice: str) -> Path:
    if len(found) > 1:
        raise InputError(
            f"has several {what} ({', '.join(path.name for path in found[:4])}); {advice}", found[0].parent
        )
    return found[0]


def _files_in(folder: Path) -> dict[str, list[str]]:
    descriptors = {}
    for path in sorted(folder.glob("[!.]*.json")):
        # Other JSON files may lie there, but a damaged package is no reason to guess.
        with suppress(*() if path.name.endswith("package.json") else (InputError,)):
            if "forms" in (files := _listed_files(path)):
                descriptors[path] = files
    if descriptors:
        return descriptors[_only([*descriptors], "packages", "give one as --lexicon")]
    named: dict[str, list[Path]] = {}
    for path in sorted(folder.glob("[!.]*")):
        if match := _FILE_NAME.fullmatch(path.name):
            named.setdefault(next(name for name in _TABLES if name.startswith(match[1].lower())), []).append(path)
    return {name: [_only(paths, f"{name} tables", "add the package's JSON").name] for name, paths in named.items()}


class Package:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._folder, self._files = (path, _files_in(path)) if path.is_dir() else (path.parent, _listed_files(path))
        if not self._files.get("forms"):
            raise InputError("is no Paralex package: it has no forms table, such as forms.csv", path)

    def _inside(self, name: str) -> Path:
        path = self._folder / name
        if "://" in name or "\0" in name or not path.resolve().is_relative_to(self._folder.resolve()):
            raise InputError(f"names {name!r}, which is outside the package; copy the table into its folder", self.path)
        return path

    def tables(self, name: str, needs: Collection[str]) -> Iterator[Table]:
        """A table may be absent or empty, or come in several files."""
        for file in self._files.get(name, ()):
            table = Sheet(self._inside(file)).table(needs)
            table.require(needs)
            if table.start < len(table.sheet.head):
                yield table

    def rows(self, name: str, *needs: str) -> Iterator[Row]:
        for table in self.tables(name, needs):
            yield from table
