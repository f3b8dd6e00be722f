"""The lines of a user's experiment, however its table was saved."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import NamedTuple, cast, get_args

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import LEMMA, tag_likeness
from lshape_hf.paradigms.experiments.experiment import Judgement, Task
from lshape_hf.paradigms.form_columns import read_forms
from lshape_hf.paradigms.item_files import table_item
from lshape_hf.paradigms.item_files.entries import missing_marks
from lshape_hf.paradigms.items import Item
from lshape_hf.tables.reader import Row, Sheet, Table, Tally, column_key, located

COLUMNS = {
    "lemma": ("lemma", "lexeme"),
    "target_tag": ("target_tag", "tag", "tags", "cell"),
    "candidate": ("candidate", "form", "target"),
    "human": ("human", "rating", "mean_rating", "share", "proportion"),
    "participant": ("participant", "participant_id", "subject", "subject_id", "speaker", "pid"),
    **{name: (name,) for name in ("source1", "tag1", "source2", "tag2", "group", "task")},
}
"""Each column, and the names that it may go by if the file lacks the first."""
_WITHOUT_HEADER = ("lemma", "candidate", "target_tag", "human")
_FORMS = ("lemma", "source1", "source2", "candidate")
_TASKS = get_args(Task.__value__)
_ABSENT = missing_marks(()) | {"nan", "na", "null", "None", "."}
_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)\s*(%?)", re.IGNORECASE)


class Line(NamedTuple):
    judgement: Judgement
    participant: str

    @property
    def candidate(self) -> Hashable:
        return self.judgement.question, self.judgement.item.targets


def _number(text: str) -> float:
    found = _NUMBER.fullmatch(text.replace("−", "-"))
    if not found or not math.isfinite(value := float(found[1].replace(",", "."))):
        raise InputError(f"the rating or share {text[:40]!r} is not a number")
    return value / 100 if found[2] else value


def _table(path: Path) -> Table:
    """The files of the SIGMORPHON 2021 task have no header."""
    sheet = Sheet(path)
    line, fields = sheet.head[0]
    if len(fields) == len(_WITHOUT_HEADER) and tag_likeness(fields[2]) >= 0.5 and _NUMBER.fullmatch(fields[3]):
        return Table(sheet, line, _WITHOUT_HEADER, start=0)
    return sheet.table([name for names in COLUMNS.values() for name in names])


def _columns(table: Table) -> dict[str, str]:
    """Our name → the key of the file's column."""
    columns = {}
    for ours, names in COLUMNS.items():
        found = [name for name in names if name in table.names]
        if len(found) > 1 and found[0] != ours:
            raise InputError(
                f"both {found[0]!r} and {found[1]!r} could be the column {ours!r}; rename one", table.where
            )
        if found:
            columns[ours] = found[0]
    # Another program's `task` may be any label.
    if "task" in columns and not {*map(column_key, table.sample("task"))} & {*_TASKS}:
        del columns["task"]
    needs = ["candidate", *(["source1", "tag1"] if "source1" in columns else ["lemma"])]
    needs += ["source2", "tag2"] * ("source2" in columns or "tag2" in columns)
    needs += ["human"] * ("task" not in columns)
    table.require(columns.get(name, name) for name in needs)
    return columns


def _item(values: dict[str, str], where: str) -> Item:
    if "source1" not in values:
        if not values["lemma"]:
            raise InputError("the lemma is empty; give it in every row")
        values = values | {"source1": values["lemma"], "tag1": LEMMA}
    if "target_tag" in values and not values["target_tag"]:
        raise InputError("the target's tag is empty")
    item = table_item(values | {"target": values["candidate"]}, {}, where, frozenset({""}))
    if not (item.sources and item.targets):
        raise InputError(f"the {'candidate' if item.sources else 'source'} is empty")
    return item


def _spelled_alike(rows: Sequence[dict[str, str]]) -> None:
    """Give one spelling to forms that people typed with a capital or a period here and without it there."""
    fields = [(row, name) for row in rows for name in _FORMS if name in row]
    counts = Counter(row[name] for row, name in fields)
    # In X-SAMPA and the like, capitals are sounds, and show within words.
    has_case = any(re.search("[a-z][A-Z]", form) for form in counts)
    firsts: dict[str, str] = {}
    spellings = {}
    for form in sorted(counts, key=lambda form: (form.endswith("."), -counts[form], not form.islower())):
        spellings[form] = firsts.setdefault(form.rstrip(".") if has_case else form.rstrip(".").lower(), form)
    for row, name in fields:
        row[name] = spellings[row[name]]


def _task(rows: Sequence[Row]) -> Task | None:
    first = None
    for where, values in rows:
        if "task" in values:
            task = column_key(values["task"])
            if task not in _TASKS or task != (first := first or task):
                raise InputError(f"the task is {task!r}; a file holds one task, of {', '.join(_TASKS)}", where)
            if task == "rating" and "human" not in values:
                raise InputError("ratings need the column 'human'", where)
    return cast(Task | None, first)


def _is_unanswered(values: dict[str, str]) -> bool:
    return values.get("human") in _ABSENT or ("participant" in values and values["candidate"] in missing_marks(()))


def _line(values: dict[str, str], fields: dict[str, str], where: str) -> Line:
    if values.get("participant") == "":
        raise InputError("the participant is empty")
    group = " ".join(values.get("group", "").casefold().split())
    judgement = Judgement(_item(values, where), _number(values.get("human", "1")), group, fields)
    return Line(judgement, values.get("participant", "").casefold())


def read_lines(path: Path) -> tuple[list[Line], Task | None]:
    """The lines that have a response, and the task if the file names it."""
    table, tally = _table(path), Tally()
    ours = {key: name for name, key in _columns(table).items()}
    typed = {}
    for where, values in table:
        if _is_unanswered(fields := {ours.get(key, table.names[key]): text for key, text in values.items()}):
            tally.add("rows with no response, which are skipped", where)
        else:
            typed[where] = fields
    if not typed:
        raise InputError("has no row with a response", path)
    tally.say()
    known = ((where, {name: fields[name] for name in ours.values()}) for where, fields in typed.items())
    rows = [Row(*row) for row in read_forms(known, [name for name in _FORMS if name in ours.values()], path)]
    _spelled_alike([row.values for row in rows])
    lines = []
    for where, values in rows:
        with located(where):
            lines.append(_line(values, typed[where], where))
    return lines, _task(rows)
