"""A table whose columns the user names, read as if it had our header."""

from lshape_hf.errors import InputError, unknown_name
from lshape_hf.paradigms.item_files.triples import Triples
from lshape_hf.tables.reader import Sheet, Table, column_key

_NEEDED = ("lemma", "form", "tags")


def name_columns(sheet: Sheet, roles: dict[str, str]) -> Triples | None:
    """Put the roles in the sheet's header. If that makes it a table with a row a form, return that."""
    names = {role: column_key(name) for role, name in roles.items()}
    parts = [column_key(part) for part in roles.get("tags", "").split("+") if part.strip()]
    wanted = {*names.values(), *parts}
    if (index := sheet.find_header(wanted)) is None or all(map(str.isdecimal, wanted)):
        index = sheet.find_header(_NEEDED) or 0
    line, header = sheet.head[index]
    if numbered := all(name.isdecimal() for name in wanted if "+" not in name):
        header = [str(number) for number in range(1, max(len(fields) for _, fields in sheet.head) + 1)]
    keys, where = [*map(column_key, header)], f"{sheet.path}:{line}"
    features = parts if len(parts) > 1 and names["tags"] not in keys else []
    if features:
        del names["tags"]
    for name in (*names.values(), *features):
        if name not in keys:
            raise unknown_name("column", name, keys, where)
    if len(by_name := {name: role for role, name in names.items()}) < len(names):
        raise InputError("--columns gives one column two roles", where)
    # A column that only happens to have a role's name makes way.
    header = [
        by_name.get(key) or (f"{name} (unused)" if key in roles else name)
        for key, name in zip(keys, header, strict=True)
    ]
    if numbered and not roles.keys() >= set(_NEEDED):
        raise InputError("--columns by number needs lemma, form and tags", where)
    if not numbered:
        sheet.head[index] = line, header
    if not roles.keys() >= set(_NEEDED) and not features:
        return None
    table = Table(sheet, line, header, 0 if numbered else index + 1)
    table.require(["lemma", "form"])
    return Triples(table, features)
