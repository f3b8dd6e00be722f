"""A user's experiment: a table with a row for each candidate, or for each participant's response to one."""

import logging
import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, get_args

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import LEMMA, tag_likeness
from lshape_hf.paradigms.experiments.experiment import Experiment, Judgement, Response, Task
from lshape_hf.paradigms.form_columns import read_forms
from lshape_hf.paradigms.item_files import table_item
from lshape_hf.paradigms.item_files.entries import missing_marks
from lshape_hf.paradigms.items import Item, verbs_of
from lshape_hf.tables.reader import Sheet, Table, Tally, column_key, located

MAX_GROUPS = 100
_NAMES = {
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
_ROUNDING = 0.0051
"""How far a share that was given to two decimals may be off."""

logger = logging.getLogger(__name__)


class _Line(NamedTuple):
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
    return sheet.table([name for names in _NAMES.values() for name in names])


def _columns(table: Table) -> dict[str, str]:
    """Our name → the key of the file's column."""
    columns = {}
    for ours, names in _NAMES.items():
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
    needs += ["human"] * ("task" not in columns or "participant" not in columns)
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


def _lines(path: Path, tasks: set[str]) -> Iterator[_Line]:
    """Adds to `tasks` what the rows name."""
    table = _table(path)
    columns, tally = _columns(table), Tally()
    ours = {key: name for name, key in columns.items()}
    typed = list(table)
    named = ((where, {name: values[key] for name, key in columns.items()}) for where, values in typed)
    for (where, values), row in zip(
        read_forms(named, [*filter(columns.__contains__, _FORMS)], path), typed, strict=True
    ):
        if values.get("human", "1") in _ABSENT or (
            "participant" in values and values["candidate"] in missing_marks(())
        ):
            tally.add("rows with no response, which are skipped", where)
            continue
        with located(where):
            if values.get("participant") == "":
                raise InputError("the participant is empty")
            if "task" in values:
                tasks.add(task := column_key(values["task"]))
                if task not in _TASKS or len(tasks) > 1:
                    raise InputError(f"the task is {task!r}; a file holds one task, of {', '.join(_TASKS)}")
            if "human" not in values and tasks == {"rating"}:
                raise InputError("ratings need the column 'human'")
            fields = {ours.get(key, table.names[key]): text for key, text in row.values.items()}
            group = " ".join(values.get("group", "").casefold().split())
            judgement = Judgement(_item(values, where), _number(values.get("human", "1")), group, fields)
        yield _Line(judgement, values.get("participant", "").casefold())
    tally.say()


def _task_of_means(rows: Sequence[Judgement]) -> Task:
    """Shares are told from ratings by their sums: no item's candidates come to more than 1."""
    items = defaultdict(list)
    for row in rows:
        items[row.question].append(row.human)
    slacks = [(1 - sum(shares)) / len(shares) for shares in items.values()]
    if len(rows) < 1.5 * len(items) or min(slacks) < -_ROUNDING or min(row.human for row in rows) < 0:
        return "rating"
    return "choice" if max(slacks) <= _ROUNDING and min(map(len, items.values())) > 1 else "production"


def _of_means(name: str, rows: list[Judgement], task: Task | None) -> Experiment:
    totals: defaultdict[Hashable, float] = defaultdict(float)
    for row in rows:
        totals[row.question] += row.human
    are_percent = len(rows) > len(totals) and all(abs(total - 100) <= 1.5 for total in totals.values())
    if task != "rating" and (are_percent or (task and max(row.human for row in rows) > 1)):
        rows = [row._replace(human=row.human / (totals[row.question] or 1)) for row in rows]
    return Experiment(name, task or _task_of_means(rows), rows)


def _task_of_responses(lines: Sequence[_Line]) -> Task:
    """A 1 marks the form that a participant gave. If the others have a 0, they were offered too."""
    values = {line.judgement.human for line in lines}
    if values == {1}:
        return "production"
    given = Counter((line.participant, line.judgement.question) for line in lines if line.judgement.human)
    asked = {(line.participant, line.judgement.question) for line in lines}
    is_one_each = values == {0, 1} and len(lines) >= 1.5 * len(asked) and max(given.values()) == 1
    return "rating" if not is_one_each else "choice" if len(given) == len(asked) else "production"


def _ratings(lines: Sequence[_Line], places: dict[Hashable, int]) -> list[Response]:
    return [Response(line.participant, places[line.candidate], line.judgement.human) for line in lines]


def _answers(lines: Sequence[_Line], places: dict[Hashable, int]) -> list[Response]:
    """Whoever met an item has a value for each of its candidates, whether or not the file lists those not given."""
    candidates: defaultdict[Hashable, set[int]] = defaultdict(set)
    given: defaultdict[tuple[str, Hashable], defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
    for line in lines:
        candidates[line.judgement.question].add(places[line.candidate])
        given[line.participant, line.judgement.question][places[line.candidate]] += line.judgement.human
    return [
        Response(participant, place, counts.get(place, 0) / total)
        for (participant, question), counts in given.items()
        for total in [max(sum(counts.values()), 1)]
        for place in sorted(candidates[question])
    ]


def _of_responses(name: str, lines: Sequence[_Line], task: Task | None) -> Experiment:
    task = task or _task_of_responses(lines)
    firsts: dict[Hashable, Judgement] = {}
    for line in lines:
        if firsts.setdefault(line.candidate, line.judgement).group != line.judgement.group:
            cause = "this candidate has another group above; `group` classes the candidates, not the participants"
            raise InputError(cause, line.judgement.item.where)
    places = {candidate: place for place, candidate in enumerate(firsts)}
    responses = (_ratings if task == "rating" else _answers)(lines, places)
    values = defaultdict(list)
    for response in responses:
        values[response.row].append(response.value)
    # Other columns may be about the participant, so they do not belong to a mean.
    kept = _NAMES.keys() - {"participant"}
    rows = [
        row._replace(human=fmean(values[place]), fields={key: row.fields[key] for key in row.fields if key in kept})
        for place, row in enumerate(firsts.values())
    ]
    return Experiment(name, task, rows, responses if lines[0].participant else ())


def read_experiment(path: Path) -> Experiment:
    tasks: set = set()
    lines = list(_lines(path, tasks))
    if not lines:
        raise InputError("has no row with a response", path)
    if len(groups := {line.judgement.group for line in lines}) > MAX_GROUPS:
        raise InputError(f"has {len(groups):,} groups; the limit is {MAX_GROUPS}", path)
    lines = [
        line._replace(judgement=line.judgement._replace(item=line.judgement.item._replace(lemma=lemma)))
        for line, lemma in zip(lines, verbs_of(line.judgement.item for line in lines), strict=True)
    ]
    name, task = Path(path.name.removesuffix(".gz")).stem, next(iter(tasks), None)
    repeats = len(lines) - len({line.candidate for line in lines})
    if lines[0].participant or (task in (None, "rating") and 4 * repeats > len(lines)):
        if not lines[0].participant:
            logger.info(
                f"{path}: rows that repeat a candidate, read as more people's ratings and averaged: {repeats:,}"
            )
        return _of_responses(name, lines, task if lines[0].participant else "rating")
    return _of_means(name, [line.judgement for line in lines], task)
