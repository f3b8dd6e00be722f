"""Reading items from tables, UniMorph triples and the authors' `.src` files, and writing them as tables."""

import logging
import pickle
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import batched, chain
from pathlib import Path
from typing import Literal, TextIO

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import LEMMA, parse_cell
from lshape_hf.paradigms.forms import clean_form, forms_of_entry, join_forms, split_forms
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.paradigms.source_lines import read_source_lines
from lshape_hf.paradigms.table_writer import write_table
from lshape_hf.paradigms.tables import Sheet, Table, column_key, file_format
from lshape_hf.paradigms.triples import as_triples

Need = Literal["sources", "target", "prediction"]
COLUMNS = ("lemma", "shape", "source1", "tag1", "source2", "tag2", "target_tag", "target", "prediction")
_NEEDED = {"sources": ("source1", "tag1", "target_tag"), "target": ("target",), "prediction": ("prediction",)}
_ROWS_IN_MEMORY = 10_000

logger = logging.getLogger(__name__)
_form = lru_cache(maxsize=1 << 16)(clean_form)


@lru_cache(maxsize=1 << 16)
def _source(form: str, tag: str) -> Source:
    if not form:
        raise InputError(f"the source with the tag {tag!r} is empty")
    return Source(clean_form(form), parse_cell(tag))


def table_item(values: dict[str, str], extra: dict[str, str], where: str) -> Item:
    get = values.get
    sources: tuple[Source, ...] = ()
    for form, tag in ((get("source1", ""), get("tag1", "")), (get("source2", ""), get("tag2", ""))):
        if form or tag:
            sources += (_source(form, tag),)
    return Item(
        sources,
        parse_cell(values["target_tag"]) if get("target_tag") else "",
        split_forms(get("target", "")),
        _form(get("lemma", "")),
        get("shape", "").upper(),
        _form(values["prediction"]) if "prediction" in values else None,
        extra,
        where,
    )


def _triple_item(values: dict[str, str], extra: dict[str, str], where: str) -> Item:
    if not values["lemma"]:
        raise InputError("the lemma is empty")
    source, targets = _source(values["lemma"], LEMMA), forms_of_entry(values.get("form", ""), values["lemma"])
    return Item((source,), parse_cell(values["tags"]), targets, source.form, extra=extra, where=where)


def _items(
    table: Table,
    own_columns: Collection[str],
    item_of: Callable[[dict[str, str], dict[str, str], str], Item],
    needs: Collection[Need],
) -> Iterator[Item]:
    others = [(key, name) for key, name in table.names.items() if key not in own_columns]
    missing = 0
    for where, values in table:
        try:
            item = item_of(values, {name: values[key] for key, name in others}, where)
        except InputError as error:
            raise InputError(str(error), where) from error
        if "sources" in needs and not (item.sources and item.target_cell):
            raise InputError("the target's tag is empty" if item.sources else "the source is empty", where)
        if "target" in needs and not item.targets and values.get("form"):
            missing += 1
            continue
        if "target" in needs and not item.targets:
            raise InputError("the target is empty", where)
        yield item
    if missing:
        logger.info(f"{table.where}: missing forms, which yield no item: {missing:,}")


def iter_items(path: str | Path, *, needs: Sequence[Need] = ("sources",)) -> Iterator[Item]:
    """A file's items, in order, in constant memory. A file that lacks one of `needs` is refused."""
    path = Path(path)
    if file_format(path) == ".src":
        if "prediction" in needs:
            raise InputError("a .src file has no predictions; `lshape predict` adds them", path)
        return read_source_lines(path, needs_targets="target" in needs)
    sheet = Sheet(path)
    header = sheet.find_header(COLUMNS[2:])
    # In a list of English verbs, `target` may be a lemma.
    is_certain = header is not None and len({*map(column_key, sheet.head[header][1])} & {*COLUMNS[2:]}) > 1
    if not is_certain and (triples := as_triples(sheet)):
        if "prediction" in needs:
            raise InputError("the column 'prediction' is missing; `lshape predict` adds it", triples.where)
        return _items(triples, ("lemma", "form", "tags"), _triple_item, needs)
    table = sheet.table(COLUMNS)
    table.require(column for need in needs for column in _NEEDED[need])
    for form, tag in (("source1", "tag1"), ("source2", "tag2")):
        if form in table.names or tag in table.names:
            table.require([form, tag])
    return _items(table, COLUMNS, table_item, needs)


def read_items(path: str | Path, *, needs: Sequence[Need] = ("sources",)) -> list[Item]:
    return list(iter_items(path, needs=needs))


def item_values(item: Item) -> dict[str, str]:
    """An item as a row of a table. It has only the columns that the item fills."""
    values = {"lemma": item.lemma, "shape": item.shape}
    for number, (form, cell) in enumerate(item.sources, start=1):
        values[f"source{number}"], values[f"tag{number}"] = form, cell
    values["target_tag"], values["target"] = item.target_cell, join_forms(item.targets)
    values = {column: value for column, value in values.items() if value}
    if item.prediction is not None:
        values["prediction"] = item.prediction
    return values | dict(item.extra)


def _in_table_order(names: Collection[str]) -> list[str]:
    return [name for name in COLUMNS if name in names] + [name for name in names if name not in COLUMNS]


def item_columns(items: Iterable[Item]) -> dict[str, list[str]]:
    rows = [*map(item_values, items)]
    names = _in_table_order(dict.fromkeys(chain.from_iterable(rows)))
    return {name: [row.get(name, "") for row in rows] for name in names}


def write_items(destination: str | Path | TextIO, items: Iterable[Item]) -> None:
    """Write items in order, with their extra columns, in the format that the file's suffix names."""
    # The header depends on every item, so rows wait on disk; nor does a stream get half of a faulty input.
    with tempfile.TemporaryFile() as spool:
        batches = 0
        seen: dict[str, str] = {}
        for batch in batched(map(item_values, items), _ROWS_IN_MEMORY, strict=False):
            for row in batch:
                seen |= row
            pickle.dump(batch, spool)
            batches += 1
        spool.seek(0)
        columns = _in_table_order(seen)
        spooled = chain.from_iterable(pickle.load(spool) for _ in range(batches))
        write_table(destination, columns, ([row.get(name, "") for name in columns] for row in spooled))
