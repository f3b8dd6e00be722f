"""Putting an experiment to a model, and the result: each candidate's score, and how well they agree with speakers."""

import logging
import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lshape_hf.errors import InputError
from lshape_hf.files import read_versioned, write_json
from lshape_hf.paradigms.experiments.experiment import Experiment, Judgement
from lshape_hf.paradigms.experiments.stem_tests import StemTest
from lshape_hf.paradigms.forms import join_forms
from lshape_hf.paradigms.item_files import item_values
from lshape_hf.paradigms.stems import is_from_lemma
from lshape_hf.scoring.text import signature
from lshape_hf.scoring.wug import wug_test
from lshape_hf.scoring.wug.agreement import METHODS, Jackknife, correlation, group_means, reliability, share_distance
from lshape_hf.scoring.wug.beta_regression import aic
from lshape_hf.scoring.wug.scores import Scores, question_numbers, score_candidates
from lshape_hf.tables.writer import write_table

if TYPE_CHECKING:
    from lshape_hf.models.inflector import Inflector

EXPERIMENT_FORMAT = 1
EXPERIMENTS = "experiments"
"""The folder of a run that has each experiment's rows and summary. They are other people's data, and never pushed."""
_STORED_KEYS = {"experiment", "content", "task", "score", "candidates", "rows", "groups", "published_scores"}

logger = logging.getLogger(__name__)


def _fields(row: Judgement) -> dict[str, Any]:
    """A row in the layout of an experiment's file."""
    if row.fields:
        return {key: text for key, text in row.fields.items() if key.lower() != "model_score"} | {"human": row.human}
    values = item_values(row.item._replace(targets=()))
    if is_from_lemma(row.item):
        del values["source1"], values["tag1"]
    return (
        values
        | {"candidate": join_forms(row.item.targets), "human": row.human}
        | ({"group": row.group} if row.group else {})
    )


@dataclass(frozen=True)
class ExperimentResult:
    experiment: Experiment
    scores: Scores
    summary: dict[str, Any]
    """Ready for JSON; `docs/speakers.md` lists the keys."""

    def require_scores(self) -> None:
        if len(self.scores.obstacles) == len(self.experiment.rows):
            raise InputError(f"the model can read no row of the experiment; {self.scores.obstacles[0]}")

    def write_rows(self, path: Path) -> None:
        """The scores keep all their digits, so that they give the very same correlations."""
        rows = [*map(_fields, self.experiment.rows)]
        lines = ([*row.values(), score] for row, score in zip(rows, self.scores.values.tolist(), strict=True))
        write_table(path, [*rows[0], "model_score"], lines)

    def save(self, run_folder: Path) -> None:
        """All that a report needs, so that it takes neither the model nor the experiment's files."""
        rows = self.experiment.rows
        candidates = {
            "lemma": [row.item.lemma for row in rows],
            "candidate": [join_forms(row.item.targets) for row in rows],
            "group": [row.group for row in rows],
            "human": [row.human for row in rows],
            "model_score": self.scores.values.tolist(),
            "unscored": self.scores.unscored.tolist(),
        }
        published = {name: list(scores) for name, scores in self.experiment.published.items()}
        record = self.summary | {"format": EXPERIMENT_FORMAT, "rows": candidates, "published_scores": published}
        write_json(run_folder / EXPERIMENTS / f"{self.experiment.name}.json", record)


def read_result(run_folder: Path, name: str) -> dict[str, Any]:
    """What `ExperimentResult.save` wrote."""
    record = read_versioned(path := run_folder / EXPERIMENTS / f"{name}.json", EXPERIMENT_FORMAT)
    if not record.keys() >= _STORED_KEYS or {*map(len, record["rows"].values())} != {record["candidates"]}:
        raise InputError("is damaged (rows or keys are missing); restore it, or do the run again", path)
    return record


def _or_none(value: float) -> float | None:
    return None if math.isnan(value) else value


def _agreement(experiment: Experiment, scores: np.ndarray, group: str | None = None) -> dict[str, Any]:
    places = [place for place, row in enumerate(experiment.rows) if group in (None, row.group)]
    human, lemmas = zip(*((experiment.rows[p].human, experiment.rows[p].item.lemma) for p in places), strict=True)
    found: dict[str, Any] = {"candidates": len(places)}
    for method in METHODS:
        value, *interval = Jackknife.of(scores[places], human, lemmas, method).agreement()
        found |= {method: _or_none(value), f"{method}_interval": None if math.isnan(interval[0]) else interval}
    reliable = reliability(experiment, group)
    return found | {"reliability": _or_none(reliable), "ceiling": _or_none(math.sqrt(reliable))}


def _summarise(experiment: Experiment, scores: Scores) -> dict[str, Any]:
    rows = experiment.rows
    human, groups = np.array([row.human for row in rows]), [row.group for row in rows]
    lemmas, has_groups = [row.item.lemma for row in rows], len({*groups}) > 1

    def aic_of(values: Any) -> float | None:
        return _or_none(aic(human / experiment.top_rating, values, lemmas)) if experiment.top_rating else None

    are_shares = experiment.task != "rating" and not experiment.stem_test
    return {
        "experiment": experiment.name,
        "task": experiment.task,
        "score": scores.meaning,
        **_agreement(experiment, scores.values),
        "unscored": int(scores.unscored.sum()),
        "unreadable": len(scores.obstacles),
        "lemmas": len({*lemmas}),
        "floor": _or_none(correlation(group_means(human, groups), human)) if has_groups else None,
        "distance": share_distance(scores.values, human, question_numbers(experiment)) if are_shares else None,
        "aic": aic_of(scores.values),
        "groups": {name: _agreement(experiment, scores.values, name) for name in dict.fromkeys(groups) if has_groups},
        "published": {
            name: {method: correlation(values, human, method) for method in METHODS} | {"aic": aic_of(values)}
            for name, values in experiment.published.items()
        },
        "citation": experiment.citation or None,
        "content": experiment.digest,
        "signature": signature({"experiment": experiment.name, "rows": experiment.digest, "score": scores.meaning}),
    }


def _run_stem_test(
    inflector: Inflector, experiment: Experiment, test: StemTest, as_published: bool
) -> ExperimentResult:
    """A verb's score is the model's forced choice of the L stem, averaged over the frames that speakers saw."""
    result = wug_test(inflector, as_published, test=test)
    main = result.responses[result.responses["test"] == "main"]
    verbs = [row.item.lemma for row in experiment.rows]
    # Where it scores neither form, its answer is its choice.
    chosen = main["forced_choice"].fillna(main["stem"].map({"L": 1.0, "other": 0.0}))
    choices = chosen.fillna(0.5).groupby(main["verb"]).mean().reindex(verbs, fill_value=0.5)
    unscored = chosen.groupby(main["verb"]).count().reindex(verbs, fill_value=0) == 0
    obstacles = list(result.summary["unreadable_verbs"].values())
    scores = Scores(choices.to_numpy(), unscored.to_numpy(), "probability in a forced choice", obstacles)
    return ExperimentResult(experiment, scores, _summarise(experiment, scores) | result.summary)


def run_experiment(inflector: Inflector, experiment: Experiment, as_published: bool = False) -> ExperimentResult:
    if experiment.stem_test:
        return _run_stem_test(inflector, experiment, experiment.stem_test, as_published)
    if as_published:
        raise InputError(f"--as-published has no effect on {experiment.name}")
    scores = score_candidates(inflector, experiment)
    if scores.obstacles:
        count = f"{len(scores.obstacles):,} of {len(experiment.rows):,}"
        logger.warning(
            f"candidates that the model cannot read, which get its lowest score: {count} ({scores.obstacles[0]})"
        )
    return ExperimentResult(experiment, scores, _summarise(experiment, scores))
