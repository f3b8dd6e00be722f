"""From the scores that runs stored to tidy tables: agreement, paired tests and every candidate's scores."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from lshape_hf.reports.folders import RunFiles, read_record
from lshape_hf.runs.folder import METRICS
from lshape_hf.scoring.intervals import holm
from lshape_hf.scoring.wug.agreement import Jackknife, group_means
from lshape_hf.scoring.wug.experiments import read_result

FLOOR = "floor (group means)"
ALL = ""
"""Stands for all the candidates where a group is named."""

type Stored = Mapping[str, Any]


@dataclass(frozen=True)
class Comparison:
    """One experiment, with the stored results of each system's runs."""

    name: str
    runs: Mapping[str, Sequence[Stored]]
    origins: Mapping[str, tuple[str, str]] = frozendict()
    """The system and the condition that each key of `runs` stands for."""

    @cached_property
    def facts(self) -> Stored:
        """Any run's record, for what is true of the experiment itself."""
        return next(iter(self.runs.values()))[0]

    @cached_property
    def rows(self) -> pd.DataFrame:
        return pd.DataFrame(self.facts["rows"])[["lemma", "candidate", "group", "human"]]

    @cached_property
    def scores(self) -> dict[str, np.ndarray]:
        """System → runs × candidates. The published models and the floor come after the learners."""
        ours = {system: [run["rows"]["model_score"] for run in runs] for system, runs in self.runs.items()}
        floor = {FLOOR: group_means(self.rows["human"], self.rows["group"])} if self.facts["groups"] else {}
        return {name: np.atleast_2d(runs) for name, runs in (ours | self.facts["published_scores"] | floor).items()}

    def members(self, group: str) -> np.ndarray:
        return ((self.rows["group"] == group) | (group == ALL)).to_numpy()

    def jackknife(self, system: str, group: str, method: Any = "pearson") -> Jackknife:
        rows = self.rows[members := self.members(group)]
        return Jackknife.of(self.scores[system][:, members], rows["human"], rows["lemma"], method)

    @cached_property
    def pearson(self) -> dict[str, dict[str, Jackknife]]:
        """By group and system. Within a group the floor says nothing."""
        return {
            group: {system: self.jackknife(system, group) for system in self.scores if group == ALL or system != FLOOR}
            for group in dict.fromkeys([ALL, *self.facts["groups"]])
        }

    def _agreement(self, system: str, group: str) -> dict[str, Any]:
        members, facts = self.members(group), self.facts if group == ALL else self.facts["groups"][group]
        row: dict[str, Any] = {"experiment": self.name, "system": system, "group": group}
        row |= {"runs": len(self.scores[system]), "candidates": members.sum()}
        spearman = self.jackknife(system, group, "spearman")
        for method, found in ("pearson", self.pearson[group][system]), ("spearman", spearman):
            row |= dict(zip((method, f"{method}_low", f"{method}_high"), found.agreement(), strict=True))
        if runs := self.runs.get(system):
            unscored = np.mean([np.array(run["rows"]["unscored"])[members].sum() for run in runs])
            row |= {"unscored": unscored, "score": runs[0]["score"]}
        if group == ALL:
            records = runs or [self.facts["published"].get(system, {})]
            row |= {
                key: pd.Series([run.get(key) for run in records], dtype=float).mean() for key in ("aic", "distance")
            }
        return row | {"reliability": facts["reliability"], "ceiling": facts["ceiling"]}

    @cached_property
    def agreement(self) -> pd.DataFrame:
        rows = [self._agreement(system, group) for group, systems in self.pearson.items() for system in systems]
        return pd.DataFrame(rows).astype({"reliability": float, "ceiling": float})

    def _differences(self, group: str) -> Iterator[dict[str, Any]]:
        pairs = [
            ({"first": first, "second": second}, *one.less(other))
            for (first, one), (second, other) in combinations(self.pearson[group].items(), 2)
        ]
        tested = [pair for pair in pairs if not np.isnan(pair[2])]
        for (names, (value, low, high), p), corrected in zip(tested, holm([pair[2] for pair in tested]), strict=True):
            found = {"difference": value, "low": low, "high": high, "p": p, "p_holm": corrected}
            yield {"experiment": self.name, "group": group} | names | found

    @cached_property
    def differences(self) -> pd.DataFrame:
        return pd.DataFrame([row for group in self.pearson for row in self._differences(group)])

    def candidates(self, system: str) -> pd.DataFrame:
        """`gap` is how much more the model likes a candidate than the speakers do, each in standard deviations."""
        table = self.rows.assign(model_score=self.scores[system].mean(axis=0))
        sides = table[["model_score", "human"]]
        standard = (sides - sides.mean()) / sides.std()
        return table.assign(gap=standard["model_score"] - standard["human"])


def _stored(files: RunFiles) -> list[Stored]:
    if not (folder := files.folder):
        return []
    return [read_result(folder, name) for name in read_record(folder / METRICS).get("experiments", ())]


def compare_with_speakers(runs: Iterable[RunFiles]) -> list[Comparison]:
    """A system that met an experiment under several conditions is a system for each."""
    found: defaultdict[tuple[str, str], dict[tuple[str, str], list[Stored]]] = defaultdict(dict)
    for files in runs:
        for record in _stored(files):
            found[record["experiment"], record["content"]].setdefault(files[:2], []).append(record)
    versions, comparisons = Counter(name for name, _ in found), []
    for (name, content), systems in sorted(found.items(), key=lambda entry: entry[0]):
        is_one_condition = len({condition for _, condition in systems}) == 1
        named = {key[0] if is_one_condition else "{} ({})".format(*key): records for key, records in systems.items()}
        origins = dict(zip(named, systems, strict=True))
        comparisons.append(Comparison(name if versions[name] == 1 else f"{name} ({content})", named, origins))
    return comparisons


def speaker_tables(comparisons: Sequence[Comparison]) -> dict[str, pd.DataFrame]:
    if not comparisons:
        return {}
    candidates = {(one.name, system): one.candidates(system) for one in comparisons for system in one.runs}
    tables = {
        "speakers": pd.concat(one.agreement for one in comparisons),
        "speakers_differences": pd.concat(one.differences for one in comparisons),
        "speakers_candidates": pd.concat(candidates, names=["experiment", "system"]).reset_index(level=[0, 1]),
    }
    return {name: table for name, table in tables.items() if len(table)}
