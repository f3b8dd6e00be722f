"""A user's experiment: a table with a row for each candidate, or for each participant's response to one."""

import logging
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path
from statistics import fmean

from lshape_hf.errors import InputError
from lshape_hf.paradigms.experiments.experiment import Experiment, Judgement, Response, Task
from lshape_hf.paradigms.experiments.lines import COLUMNS, Line, read_lines
from lshape_hf.paradigms.items import verbs_of

MAX_GROUPS = 100
_ROUNDING = 0.0051
"""How far a share that was given to two decimals may be off."""

logger = logging.getLogger(__name__)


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


def _task_of_responses(lines: Sequence[Line]) -> Task:
    """A 1 marks the form that a participant gave. If the others have a 0, they were offered too."""
    values = {line.judgement.human for line in lines}
    if values == {1}:
        return "production"
    given = Counter((line.participant, line.judgement.question) for line in lines if line.judgement.human)
    asked = {(line.participant, line.judgement.question) for line in lines}
    is_one_each = values == {0, 1} and len(lines) >= 1.5 * len(asked) and max(given.values()) == 1
    return "rating" if not is_one_each else "choice" if len(given) == len(asked) else "production"


def _ratings(lines: Sequence[Line], places: dict[Hashable, int]) -> list[Response]:
    return [Response(line.participant, places[line.candidate], line.judgement.human) for line in lines]


def _answers(lines: Sequence[Line], places: dict[Hashable, int]) -> list[Response]:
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


def _of_responses(name: str, lines: Sequence[Line], task: Task | None) -> Experiment:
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
    kept = COLUMNS.keys() - {"participant"}
    rows = [
        row._replace(human=fmean(values[place]), fields={key: row.fields[key] for key in row.fields if key in kept})
        for place, row in enumerate(firsts.values())
    ]
    return Experiment(name, task, rows, responses if lines[0].participant else ())


def _with_lemmas(lines: Sequence[Line]) -> list[Line]:
    """Intervals are over lemmas, so items that name none are given their verb."""
    lemmas = verbs_of(line.judgement.item for line in lines)
    return [
        Line(row._replace(item=row.item._replace(lemma=lemma)), participant)
        for (row, participant), lemma in zip(lines, lemmas, strict=True)
    ]


def read_experiment(path: Path) -> Experiment:
    lines, task = read_lines(path)
    if len(groups := {line.judgement.group for line in lines}) > MAX_GROUPS:
        raise InputError(f"has {len(groups):,} groups; the limit is {MAX_GROUPS}", path)
    name, lines = Path(path.name.removesuffix(".gz")).stem, _with_lemmas(lines)
    if not lines[0].participant:
        repeats = len(lines) - len({line.candidate for line in lines})
        if 4 * repeats <= len(lines):
            return _of_means(name, [line.judgement for line in lines], task)
        logger.info(f"{path}: rows that repeat a candidate, read as more people's responses: {repeats:,}")
    return _of_responses(name, lines, task)
