"""The modular network's tables in docs/results.md. Runs that results/modular.csv already has are skipped.

OMP_NUM_THREADS=1 python results/modular.py [LEARNER ...]
"""

import sys
import time
from itertools import product
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from lshape_hf import load
from lshape_hf.files import staged
from lshape_hf.models.prediction import with_predictions
from lshape_hf.paradigms.data import DataSpec
from lshape_hf.paradigms.data.pairs import made_up
from lshape_hf.paradigms.data.pairs.english import regular_form
from lshape_hf.paradigms.data.pairs.tasks import SIZES, export_parts, task_parts
from lshape_hf.runs.modular import ModularRun, train_modular
from lshape_hf.runs.training import Run, train

TABLE = Path(__file__).with_suffix(".csv")
KEY = ["learner", "task", "size", "seed"]
LANGUAGES = ("english", "korean")
COPY_STEPS = 600
# On 34 pairs the published 15 epochs are only 30 updates.
PAPER_OPTIONS = {"paper": {}, "paper-120": {"epochs": 120}}
PLAN = {
    "modular": [*product(range(10), LANGUAGES, SIZES), *product(range(10), made_up.LANGUAGES, ["regular"])],
    "analogy": [*product(range(10), LANGUAGES, SIZES)],
    **{learner: [*product(range(10), LANGUAGES, ["minimal"])] for learner in PAPER_OPTIONS},
    "copy": [*product(range(10), LANGUAGES, SIZES)],
}


def baseline(learner: str, task: str, size: str, seed: int, folder: Path) -> list[dict[str, Any]]:
    export_parts(task_parts(task, size, seed), folder)
    files = DataSpec(**{part: str(folder / f"{part}.tsv") for part in ("train", "dev", "test")}, on_leak="keep")
    options = {"steps": COPY_STEPS} if learner == "copy" else {}
    started = time.process_time()
    metrics = train(Run(files, learner, seed=seed, options=options), folder / "model", show_progress=False)
    return [{"learner": learner, "accuracy": metrics["accuracy"], "cpu_seconds": time.process_time() - started}]


def modular(learner: str, task: str, size: str, seed: int, folder: Path) -> list[dict[str, Any]]:
    """The listing is added to a finished network, so one run of All gives the figures with it and without."""
    preset = "paper" if learner in PAPER_OPTIONS else "default"
    options = {"allomorphy": size == "all", **PAPER_OPTIONS.get(learner, {})}
    run = ModularRun(task, size, preset=preset, seed=seed, options=options)
    parts, started = run.parts(), time.process_time()
    metrics = train_modular(run, folder)
    seconds, model = time.process_time() - started, load(folder)
    irregular = [item for item in parts.test if item.extra["regular"] == "no"]

    def scores() -> dict[str, float]:
        named = {"train_accuracy": parts.train, "accuracy": parts.test, "irregular_accuracy": irregular}
        return {
            name: fmean(item.prediction in item.targets for item in with_predictions(model, items))
            for name, items in named.items()
            if items
        }

    rows = [{"learner": "allomorphy", **scores(), "listed": len(model.listing.entries)}] if size == "all" else []
    model.set_listing(type(model.listing)([]))
    row = {"learner": learner, **scores(), "rules": metrics["rules"], "agreement": metrics["rule_agreement"]}
    if task == "english" and irregular:
        row["regularised"] = fmean(
            item.prediction == regular_form(item.sources[0].form, item.target_cell)
            for item in with_predictions(model, irregular)
        )
    row["affixes"] = "; ".join(f"{''.join(string)} {place}" for string, place in model.affixes().values())
    return [row | {"cpu_seconds": seconds}, *rows]


def main(learners: list[str]) -> None:
    rows = pd.read_csv(TABLE).to_dict("records") if TABLE.exists() else []
    for learner in learners:
        for seed, task, size in PLAN[learner]:
            if any([row[name] for name in KEY] == [learner, task, size, seed] for row in rows):
                continue
            with TemporaryDirectory() as folder:
                measure = baseline if learner in ("analogy", "copy") else modular
                found = measure(learner, task, size, seed, Path(folder))
            rows += [{"task": task, "size": size, "seed": seed} | row for row in found]
            with staged(TABLE) as draft:
                pd.DataFrame(rows).set_index(KEY).sort_index().to_csv(draft, float_format="%.4g")
    table = pd.DataFrame(rows).set_index(KEY).select_dtypes("number").stack().dropna().rename_axis([*KEY, "measure"])
    summary = table.groupby([*KEY[:3], "measure"]).agg(["count", "mean", "std", "min", "max"])
    print(summary.round(4).to_string())


if __name__ == "__main__":
    main(sys.argv[1:] or list(PLAN))
