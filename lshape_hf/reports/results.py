"""One run's files reduced to what the report needs, so that its items can be dropped at once."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from lshape_hf.paradigms.cells import gloss, paradigm_order
from lshape_hf.paradigms.forms import STRESS
from lshape_hf.paradigms.item_files import read_items
from lshape_hf.paradigms.lexicons.spanish import SPANISH_ENDINGS
from lshape_hf.paradigms.patterns import L_PATTERN, Pattern, parse_pattern
from lshape_hf.paradigms.stems import endings_of_items
from lshape_hf.reports.folders import RunFiles, read_record
from lshape_hf.runs.folder import METRICS, RECORD
from lshape_hf.scoring.measures import measures_by_verb
from lshape_hf.scoring.tally import Tally, tally
from lshape_hf.scoring.wug import WUG_RESPONSES, WUG_SUMMARY, read_responses, response_ratios


@dataclass(frozen=True)
class RunResult:
    files: RunFiles
    tally: Tally
    measures: dict[str, pd.DataFrame]
    """Measure → totals and weights by verb, the wug test's included."""
    record: dict[str, Any]
    wug: dict[str, Any]
    comparable: bool
    """Whether this is the published study's task: the L pattern in Spanish IPA."""


def wug_measure(name: str, test: str = "main", cell: str | None = None) -> str:
    """A column's name, such as `wug_l_stem_rate_1SG.IND` or `wug_swapped_l_share`."""
    return "_".join(["wug", *[test] * (test != "main"), name, *([gloss(cell)] if cell else [])])


def _wug_measures(path: Path) -> dict[str, pd.DataFrame]:
    measures = {}
    for test, responses in read_responses(path).groupby("test", sort=False):
        ratios = response_ratios(responses)
        by_cell = ratios.groupby([responses["target_tag"], responses["verb"]]).sum()
        sums: dict[str | None, pd.DataFrame] = {None: ratios.groupby(responses["verb"]).sum()}
        sums |= {cell: by_cell.loc[cell] for cell in paradigm_order(set(responses["target_tag"]))}
        for cell, verbs in sums.items():
            for name in ratios.columns.unique(0):
                if (ratio := verbs[name])["weight"].any():
                    measures[wug_measure(name, test, cell)] = ratio
    return measures


def load_run(files: RunFiles, pattern: Pattern | None = None) -> RunResult:
    record, wug, wug_measures = {}, {}, {}
    if folder := files.folder:
        record, wug = read_record(folder / RECORD), read_record(folder / WUG_SUMMARY)
        wug_measures = _wug_measures(folder / WUG_RESPONSES) if wug else {}
        if not pattern and (stored := read_record(folder / METRICS).get("pattern")):
            pattern = parse_pattern(stored)
    items = read_items(files.predictions, needs=("target", "prediction"))
    endings = endings_of_items(items)
    counted = tally(items, pattern=pattern, endings=endings)
    is_ipa = any(STRESS in item.targets[0] for item in items)
    comparable = is_ipa and endings is SPANISH_ENDINGS and counted.pattern == L_PATTERN
    return RunResult(files, counted, measures_by_verb(counted) | wug_measures, record, wug, comparable)
