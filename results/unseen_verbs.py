"""Scores runs on the test verbs that are in no dev set, and so played no part in choosing a recipe.

python results/unseen_verbs.py SPLITS.tsv RUN_FOLDER...
"""

import sys
from collections import defaultdict
from pathlib import Path

import pandas as pd

from lshape_hf.reports.folders import find_runs
from lshape_hf.reports.results import load_run
from lshape_hf.scoring.intervals import estimate

if __name__ == "__main__":
    splits = pd.read_csv(sys.argv[1], sep="\t")
    dev = set(splits.query("split == 'dev'")["lemma"])
    groups = defaultdict(dict)
    for folder in sys.argv[2:]:
        (files,) = find_runs(Path(folder)).runs
        verbs = load_run(files).measures["accuracy_ignoring_stress"]
        groups[files.condition, files.system, "all"][files.run] = verbs
        groups[files.condition, files.system, "in no dev set"][files.run] = verbs[~verbs.index.isin(dev)]
    rows = [
        {"condition": condition, "system": system, "which": which} | estimate(runs)._asdict()
        for (condition, system, which), runs in groups.items()
    ]
    pd.DataFrame(rows).to_csv(Path(__file__).with_suffix(".csv"), index=False, float_format="%.4f")
