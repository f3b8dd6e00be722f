"""A table whose columns the user names, read as if it had our header."""

from collections.abc import Iterator, Sequence

from lshape_hf.errors import InputError, unknown_name
from lshape_hf.paradigms.cells import tag_likeness
from lshape_hf.paradigms.item_files.entries import missing_marks
from lshape_hf.paradigms.item_files.triples import Triples
from lshape_hf.paradigms.tag_spellings import BY_CATEGORY
from lshape_hf.tables.reader import Row, Sheet, Table, column_key

_NEEDED = frozenset({"lemma", "form", "tags"})
_ABSENT = missing_marks(())


class _FeatureTable(Table):
    """Its `tags` are made of several columns. A value that says little alone keeps its column's name."""

    features: Sequence[str]

    def __iter__(self) -> Iterator[Row]:
        for row in super().__iter__():
            row.values["tags"] = ";".join(
                value if key.upper() not in BY_CATEGORY and tag_likeness(value) == 1 else f"{key}={value}"
                for key in self.features
                if (value := row.values[key]) not in _ABSENT
            )
            yield row


def name_columns(sheet: Sheet, roles: dict[str, str]) -> Triples | None:
    """Put the roles in the sheet's header, and return the table if they say that it has a row a form."""
    names = {role: column_key(name) for role, name in roles.items()}
    parts = [column_key(part) for part in roles.get("tags", "").split("+") if part.strip()]
    if numbered := all(name.replace("+", "").isdecimal() for name in names.values()):
        if not roles.keys() >= _NEEDED:
            raise InputError("--columns by number needs lemma, form and tags", sheet.path)
        index, header = 0, [str(number + 1) for number in range(max(len(fields) for _, fields in sheet.head))]
    else:
        index = sheet.find_header({*names.values(), *parts}) or 0
        header = sheet.head[index][1]
    line, keys = sheet.head[index][0], [*map(column_key, header)]
    if features := parts if len(parts) > 1 and names["tags"] not in keys else []:
        del names["tags"]
    given = [*names.values(), *features]
    for name in given:
        if name not in keys:
            raise unknown_name("column", name, keys, f"{sheet.path}:{line}")
    if len(set(given)) < len(given):
        raise InputError("--columns gives one column two roles", sheet.path)
    new_names = {role: f"unused {role}" for role in roles} | {key: key for key in features}
    new_names |= {name: role for role, name in names.items()}
    header = [new_names.get(key, name) for key, name in zip(keys, header, strict=True)]
    if not numbered:
        sheet.head[index] = line, header
    if features:
        table = _FeatureTable(sheet, line, header, index + (not numbered))
        table.features = features
        table.require(["lemma", "form"])
        return Triples(table)
    return Triples(Table(sheet, line, header, index + (not numbered))) if roles.keys() >= _NEEDED else None
