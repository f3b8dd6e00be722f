"""Reduces finished runs to the counts in results/replication/, from which docs/replication.md has its tables.

    python results/replication_runs.py STUDY...

A STUDY is a study's folder, named as its file in training/ is. Runs that already have rows are skipped.
"""

import hashlib
import json
import sys
from pathlib import Path
from statistics import fmean

import pandas as pd

from lshape_hf.models.loading import load
from lshape_hf.paradigms.cells import gloss
from lshape_hf.paradigms.data.pairs.english import regular_form
from lshape_hf.paradigms.item_files import read_items
from lshape_hf.scoring.measures import measures_by_verb, overall
from lshape_hf.scoring.shape import shape_scores
from lshape_hf.scoring.tally import tally
from lshape_hf.scoring.wug import wug_test

FOLDER = Path(__file__).with_name("replication")
KEYS = ["study", "system", "condition", "run"]


def _label(verb: str) -> str:
    """The intervals need to know which verbs runs share. The verbs themselves are the authors' data."""
    return hashlib.sha256(verb.encode()).hexdigest()[:8]


def real_verbs(folder: Path) -> dict[str, pd.DataFrame]:
    """Accuracy, stems and the cells' scores as the paper defines them, and our contrast."""
    items, record = read_items(folder / "predictions.tsv"), json.loads((folder / "run.json").read_text())
    published = tally(items, as_published=True)
    verbs = published.counts.groupby(["verb", "group"])[["items", "right", "stem_right"]].sum().reset_index("group")
    verbs["contrast"] = measures_by_verb(tally(items))["contrast"]["total"]
    measures = measures_by_verb(published)
    run = {
        **{name: record[name] for name in ("seed", "parameters", "best_step", "dev_accuracy")},
        **{name: overall(measures[name]) for name in ("accuracy", "l_accuracy", "nl_accuracy")},
        **{gloss(cell): score for cell, score in shape_scores(published.counts, published.pattern).items()},
    }
    return {"verbs": verbs.rename(index=_label).reset_index(), "runs": pd.DataFrame([run])}


def nonce_counts(responses: pd.DataFrame) -> pd.DataFrame:
    """For each verb, the responses with either stem, by target and by which stem came first. Each is out of two."""
    main = responses[responses["test"] == "main"]
    target = main["target_tag"].str.contains("SBJV").map({True: "sbjv", False: "1sg"})
    first = (main["tag1"].map(gloss) == "2SG.IND").map({True: "other_first", False: "l_first"})
    chosen = pd.DataFrame({"l": main["stem"] == "L", "other": main["stem"] == "other"})
    counts = chosen.groupby([main["verb"], target + "_" + first]).sum().unstack()
    return counts.set_axis([f"{frame}_{stem}" for stem, frame in counts.columns], axis=1).reset_index()


def nonce_verbs(folder: Path) -> pd.DataFrame:
    model = load(folder)
    by_stress = {"marked": wug_test(model), "unmarked": wug_test(model, as_published=True)}
    counts = {stress: nonce_counts(result.responses) for stress, result in by_stress.items()}
    return pd.concat(counts, names=["stress"]).reset_index("stress")


def modular(folder: Path) -> pd.DataFrame:
    """`regularised` is the share of irregular English pairs that get the regular form."""
    metrics = json.loads((folder / "metrics.json").read_text())
    row = {name: metrics[name] for name in ("train_accuracy", "accuracy")}
    row["affixes"] = "; ".join("".join(affix.string) for affix in load(folder).affixes().values())
    if folder.name.startswith("english-all"):
        row["regularised"] = fmean(
            item.prediction == regular_form(item.sources[0].form, item.target_cell)
            for item in read_items(folder / "predictions.tsv")
            if item.extra["regular"] == "no"
        )
    return pd.DataFrame([row])


def _stored(name: str) -> pd.DataFrame:
    path = FOLDER / f"{name}.csv"
    return (
        pd.read_csv(path, index_col=KEYS, dtype={"run": str, "verb": str})
        if path.exists()
        else pd.DataFrame(columns=KEYS).set_index(KEYS)
    )


def store(key: tuple[str, ...], tables: dict[str, pd.DataFrame]) -> None:
    for name, rows in tables.items():
        both = pd.concat([_stored(name), pd.concat({key: rows}, names=KEYS).droplevel(-1)])
        both.sort_index(kind="stable").to_csv(FOLDER / f"{name}.csv", float_format="%.4f")


def collect(study: Path) -> None:
    for folder in (metrics.parent for metrics in study.glob("runs/*/*/metrics.json")):
        record = json.loads((folder / "run.json").read_text())
        run, is_modular = record["data"]["run"], record["variant"] == "modular"
        key = study.name, folder.parent.name, folder.name.removesuffix(f"_{run}"), run
        if key not in _stored("wilson" if is_modular else "runs").index:
            store(key, {"wilson": modular(folder)} if is_modular else {"wug": nonce_verbs(folder)} | real_verbs(folder))


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        collect(Path(argument))
