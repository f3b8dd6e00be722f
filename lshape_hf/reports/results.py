"""One run's files reduced to what the report needs, so that its items can be dropped at once."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

import pandas as pd

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import gloss, paradigm_order
from lshape_hf.paradigms.forms import STRESS
from lshape_hf.paradigms.item_files import read_items
from lshape_hf.paradigms.patterns import Pattern, parse_pattern
from lshape_hf.paradigms.stems import affixes_of_items
from lshape_hf.reports.folders import RunFiles, read_record
from lshape_hf.runs.folder import METRICS, RECORD
from lshape_hf.scoring.measures import measures_by_verb, overall
from lshape_hf.scoring.published import PUBLISHED_TASK
from lshape_hf.scoring.tally import Tally, first_answers, tally
from lshape_hf.scoring.wug import WUG_RESPONSES, WUG_SUMMARY, follows_order, read_responses, response_ratios
from lshape_hf.tables.reader import read_table

ORDER_AGREEMENT = "wug_order_agreement"
_WUG_ITEM = ["test", "verb", "source1", "tag1", "source2", "tag2", "target_tag"]


@dataclass(frozen=True)
class RunResult:
    files: RunFiles
    tally: Tally
    measures: dict[str, pd.DataFrame]
    """Measure → totals and weights by verb, the wug test's included."""
    record: dict[str, Any]
    metrics: dict[str, Any]
    wug: dict[str, Any]
    comparable: bool
    """Whether this is the published study's task: the L pattern in Spanish IPA."""
    asked: dict[str, int]
    """Digests of the test's `targets` and, if the run has them, of its `sources` and its `wug` items."""

    @property
    def follows_order(self) -> bool:
        return ORDER_AGREEMENT in self.measures and follows_order(overall(self.measures[ORDER_AGREEMENT]))

    def met_the_items_of(self, other: RunResult, wug: bool = False) -> bool:
        kinds = {"wug"} if wug else {"targets", "sources"}
        return all(self.asked[kind] == other.asked[kind] for kind in kinds & self.asked.keys() & other.asked.keys())


Groups = dict[tuple[str, str], list[RunResult]]
"""System and condition → its runs."""


def wug_measure(name: str, test: str = "main", cell: str | None = None) -> str:
    """A column's name, such as `wug_l_stem_rate_1SG.IND` or `wug_swapped_l_share`."""
    return "_".join(["wug", *[test] * (test != "main"), name, *([gloss(cell)] if cell else [])])


def _wug_measures(all_responses: pd.DataFrame) -> dict[str, pd.DataFrame]:
    measures = {}
    for test, responses in all_responses.groupby("test", sort=False):
        ratios = response_ratios(responses)
        by_cell = ratios.groupby([responses["target_tag"], responses["verb"]]).sum()
        sums: dict[str | None, pd.DataFrame] = {None: ratios.groupby(responses["verb"]).sum()}
        sums |= {cell: by_cell.loc[cell] for cell in paradigm_order(set(responses["target_tag"]))}
        for cell, verbs in sums.items():
            for name in ratios.columns.unique(0):
                if (ratio := verbs[name])["weight"].any():
                    measures[wug_measure(name, test, cell)] = ratio
    return measures


def _digest(items: Iterable[Hashable]) -> int:
    """The same for the same items in any order."""
    return hash(frozenset(Counter(items).items()))


def _refuse_changed(path: Path, found: int, counted: int | None, record: str) -> None:
    # The release that wrote the file may have counted rows that are one item now.
    if counted not in (None, found) and counted != len(read_table(path, ())):
        cause = f"has {found:,} items, but {record} counts {counted:,}: it was cut short or edited"
        raise InputError(f"{cause}; restore it, or do the run again", path)


def _read_wug(path: Path, summary: dict[str, Any]) -> pd.DataFrame:
    responses = read_responses(path)
    if "overall" in summary:
        counted = sum(test["overall"]["items"] for test in (summary, *summary["controls"].values()))
        _refuse_changed(path, len(responses), counted, WUG_SUMMARY)
    return responses


def load_run(files: RunFiles, pattern: Pattern | None = None) -> RunResult:
    record, metrics, wug, wug_measures, asked = {}, {}, {}, {}, {}
    if folder := files.folder:
        record, metrics, wug = (read_record(folder / name) for name in (RECORD, METRICS, WUG_SUMMARY))
        if preset := record.get("preset"):  # The folders of a preset's file are the user's business.
            record["preset"] = PureWindowsPath(preset).name
        if wug:
            responses = _read_wug(folder / WUG_RESPONSES, wug)
            wug_measures = _wug_measures(responses)
            asked["wug"] = _digest(responses.filter(_WUG_ITEM).itertuples(index=False))
        if not pattern and (stored := metrics.get("pattern")):
            pattern = parse_pattern(stored)
    items = first_answers(read_items(files.predictions, needs=("target", "prediction")))
    _refuse_changed(files.predictions, len(items), metrics.get("counts", {}).get("items"), METRICS)
    asked["targets"] = _digest(item.targets for item in items)
    if all(item.sources for item in items):
        asked["sources"] = _digest((frozenset(item.sources), item.target_cell, item.targets) for item in items)
    affixes = affixes_of_items(items)
    counted = tally(items, pattern=pattern, affixes=affixes)
    is_ipa = any(STRESS in item.targets[0] for item in items)
    comparable = is_ipa and (affixes.name, str(counted.pattern)) == PUBLISHED_TASK
    measures = measures_by_verb(counted) | wug_measures
    return RunResult(files, counted, measures, record, metrics, wug, comparable, asked)
