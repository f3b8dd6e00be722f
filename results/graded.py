"""Chooses the constants of `graded` on speakers' data, and measures each experiment with the other language's.

python results/graded.py      writes results/graded.csv
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from lshape_hf.models.graded.inflector import GradedInflector
from lshape_hf.models.graded.judgement import GradedOptions, probabilities, ratings
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.training import Training
from lshape_hf.paradigms.experiments import experiment_lexicon, load_experiment
from lshape_hf.scoring.wug.agreement import Jackknife, correlation

# The Dutch and the Spanish experiments are tests, and must never be added.
LANGUAGES = {
    "English": ["albright-hayes", "sigmorphon-english"],
    "German": ["sigmorphon-german", "german-plurals", "german-plurals-rated"],
}
BOUNDS = {
    "support_weight": (0, 3),
    "typicality_weight": (0, 3),
    "rating_power": (0.1, 3),
    "reliability_weight": (0, 3),
}


class Trial:
    """An experiment with its evidence, which these constants do not affect."""

    def __init__(self, name: str) -> None:
        experiment, lexicon = load_experiment(name), experiment_lexicon(name)
        model = GradedInflector.fit(Training(lexicon, Exposure.of(lexicon), GradedOptions()))
        items = [row.item for row in experiment.rows]
        evidence = model.evidence(items, [item.targets for item in items])
        self._rows = [(one, np.isin(one.forms, item.targets)) for one, item in zip(evidence, items, strict=True)]
        self._judge = probabilities if experiment.task == "production" else ratings
        self.name, self.lemmas = name, np.array([item.lemma for item in items])
        self.human = np.array([row.human for row in experiment.rows])
        groups = np.array([row.group for row in experiment.rows])
        self.groups = {group: groups == group for group in dict.fromkeys(groups.tolist())}

    def scores(self, options: GradedOptions) -> np.ndarray:
        return np.array([self._judge(evidence, options)[asked].sum() for evidence, asked in self._rows])

    def merit(self, options: GradedOptions) -> float:
        """Agreement over all candidates counts as much as the mean agreement within groups."""
        scores = self.scores(options)
        within = [correlation(scores[rows], self.human[rows]) for rows in self.groups.values()]
        return (correlation(scores, self.human) + np.nan_to_num(within).mean()) / 2


def chosen_on(trials: Sequence[Trial]) -> GradedOptions:
    """The search starts from 1 for each constant."""

    def options(values: np.ndarray) -> GradedOptions:
        return GradedOptions(**dict(zip(BOUNDS, values.tolist(), strict=True)))

    def loss(values: np.ndarray) -> float:
        return -sum(trial.merit(options(values)) for trial in trials)

    return options(minimize(loss, np.ones(len(BOUNDS)), bounds=BOUNDS.values(), tol=1e-6).x.round(2))


def measured(trial: Trial, options: GradedOptions, source: str) -> list[dict[str, object]]:
    scores, found = trial.scores(options), []
    for group, rows in {"all": np.full(len(scores), True), **trial.groups}.items():
        agreement = Jackknife.of(scores[rows], trial.human[rows], trial.lemmas[rows]).agreement()
        names = {"experiment": trial.name, "group": group, "chosen_on": source}
        found.append(names | agreement._asdict() | options.model_dump(include=set(BOUNDS)))
    return found


if __name__ == "__main__":
    trials = {language: [Trial(name) for name in names] for language, names in LANGUAGES.items()}
    every, table = [trial for group in trials.values() for trial in group], []
    for source, used in {**trials, "both": every}.items():
        constants = chosen_on(used)
        tested = [trial for trial in every if trial not in used] or every
        table += [row for trial in tested for row in measured(trial, constants, source)]
    pd.DataFrame(table).to_csv(Path(__file__).with_suffix(".csv"), index=False, float_format="%.3f")
