"""Reading items from tables, triples and the authors' `.src` files, and writing them as tables."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import batched, chain
from pathlib import Path
from typing import Literal, TextIO

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import LEMMA, parse_cell
from lshape_hf.paradigms.form_columns import point_out_near_lemmas, read_forms
from lshape_hf.paradigms.forms import clean_form
from lshape_hf.paradigms.item_files.entries import missing_marks, read_entry, write_entry
from lshape_hf.paradigms.item_files.source_lines import read_source_lines
from lshape_hf.paradigms.item_files.triples import as_triples
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.tables.reader import Sheet, Table, Tally, column_key
from lshape_hf.tables.records import file_format
from lshape_hf.tables.writer import write_table

Need = Literal["sources", "target", "prediction"]
COLUMNS = ("lemma", "shape", "source1", "tag1", "source2", "tag2", "target_tag", "target", "prediction")
_FORM_COLUMNS = ("source1", "source2", "target", "prediction", "target_stem")
_NEEDED = {"sources": ("source1", "tag1", "target_tag"), "target": ("target",), "prediction": ("prediction",)}
_ROWS_IN_MEMORY = 10_000
_MISSING = missing_marks(())

_form = lru_cache(maxsize=1 << 16)(clean_form)


@lru_cache(maxsize=1 << 16)
def _source(form: str, tag: str) -> Source:
    return Source(clean_form(form), parse_cell(tag))


def table_item(values: dict[str, str], extra: dict[str, str], where: str, missing: frozenset[str] = _MISSING) -> Item:
    get = values.get
    sources: tuple[Source, ...] = ()
    for form, tag in ((get("source1", ""), get("tag1", "")), (get("source2", ""), get("tag2", ""))):
        if form not in missing:
            sources += (_source(form, tag),)
        elif tag not in missing:
            raise InputError(f"the source with the tag {tag!r} is {f'missing ({form})' if form else 'empty'}")
    lemma, shape = get("lemma", ""), get("shape", "")
    return Item(
        sources,
        parse_cell(values["target_tag"]) if get("target_tag") else "",
        read_entry(get("target", ""), sources[0].form if sources else lemma, missing),
        "" if lemma in missing else _form(lemma),
        "" if shape in _MISSING else shape.upper(),
        _form(values["prediction"]) if "prediction" in values else None,
        extra,
        where,
    )


def _triple_item(values: dict[str, str], extra: dict[str, str], where: str, missing: frozenset[str]) -> Item:
    if not values["lemma"]:
        raise InputError("the lemma is empty")
    source = _source(values["lemma"], LEMMA)
    targets = read_entry(values.get("form", ""), source.form, missing)
    return Item((source,), parse_cell(values["tags"]), targets, source.form, extra=extra, where=where)


def _items(
    table: Table,
    rows: Iterable[tuple[str, dict[str, str]]],
    own_columns: Collection[str],
    item_of: Callable[[dict[str, str], dict[str, str], str], Item],
    needs: Collection[Need],
) -> Iterator[Item]:
    others = [(key, name) for key, name in table.names.items() if key not in own_columns]
    tally, any_kept, where = Tally(), False, table.where
    for where, values in rows:
        try:
            item = item_of(values, {name: values[key] for key, name in others}, where)
        except InputError as error:
            raise InputError(str(error), where) from error
        if "sources" in needs and not (item.sources and item.target_cell):
            raise InputError("the target's tag is empty" if item.sources else "the source is empty", where)
        if "target" in needs and not item.targets:
            tally.add("missing forms, which yield no item", where)
        else:
            any_kept = True
            yield item
    if not any_kept:
        raise InputError("the target is empty or missing, here and in every other row", where)
    tally.say()


def iter_items(path: str | Path, *, needs: Sequence[Need] = ("sources",)) -> Iterator[Item]:
    """A file's items, one a row, in constant memory. A file that lacks one of `needs` is refused."""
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
            raise InputError("the column 'prediction' is missing; `lshape predict` adds it", triples.table.where)
        rows = read_forms(triples, ("lemma", "form"), path)
        return _items(triples.table, rows, triples.own_columns, partial(_triple_item, missing=triples.missing), needs)
    table = sheet.table(COLUMNS)
    table.require(column for need in needs for column in _NEEDED[need])
    for form, tag in (("source1", "tag1"), ("source2", "tag2")):
        if form in table.names or tag in table.names:
            table.require([form, tag])
    missing = missing_marks(text for key in _FORM_COLUMNS if key in table.names for text in table.sample(key))
    return _items(table, read_forms(table, _FORM_COLUMNS, path), COLUMNS, partial(table_item, missing=missing), needs)


def _merged(items: Iterable[Item], keep_repeats: bool) -> list[Item]:
    """One item for the rows that ask the same question, with the valid forms of them all."""
    merged: dict[object, Item] = {}
    repeats: Counter[object] = Counter()
    tally = Tally()
    for number, item in enumerate(items):
        # Without sources, rows that look alike may be different questions. Other columns tell whose answer a row is.
        answer = None if item.prediction is None else (item.prediction, *item.extra.values())
        key: object = (
            (item.sources, item.target_cell, item.lemma, answer) if item.sources and item.target_cell else number
        )
        if keep_repeats:
            repeats[key, item.targets] += 1
            if (repeat := repeats[key, item.targets]) > 1:
                tally.add("repeated rows, which are each trained on", item.where)
                key = (key, repeat)
        if (first := merged.setdefault(key, item)) is item:
            continue
        if further := tuple(form for form in item.targets if form not in first.targets):
            merged[key] = first._replace(targets=first.targets + further)
            tally.add("rows that add a valid form to an earlier item", item.where)
        else:
            tally.add("repeated rows, which count once", item.where)
    tally.say()
    point_out_near_lemmas((item.lemma, item.where) for item in merged.values())
    return list(merged.values())


def read_items(path: str | Path, *, needs: Sequence[Need] = ("sources",), keep_repeats: bool = False) -> list[Item]:
    """As `iter_items`, but where targets are needed, the rows of one item are merged.

    `keep_repeats` is for training data, in which a row may be repeated to make it more frequent.
    """
    items = iter_items(path, needs=needs)
    return _merged(items, keep_repeats) if "target" in needs else list(items)


def item_values(item: Item) -> dict[str, str]:
    """An item as a row of a table. It has only the columns that the item fills."""
    values = {"lemma": item.lemma, "shape": item.shape}
    for number, (form, cell) in enumerate(item.sources, start=1):
        values[f"source{number}"], values[f"tag{number}"] = form, cell
    values["target_tag"] = item.target_cell
    values["target"] = write_entry(item.targets, item.sources[0].form if item.sources else item.lemma)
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
