"""The accuracy of the learners without a network on real words that they were not trained on.

python results/real_words.py CONLL_FOLDER      writes results/real_words.csv

The folder has the medium training files and the test files of the CoNLL-SIGMORPHON 2017 shared task 1.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

import pandas as pd

from lshape_hf.models.inflector import Exposure
from lshape_hf.models.prediction import with_predictions
from lshape_hf.models.registry import inflector_class
from lshape_hf.models.training import Training
from lshape_hf.paradigms.data import DataSpec, load_parts
from lshape_hf.paradigms.item_files import read_items
from lshape_hf.paradigms.items import Item
from lshape_hf.scoring.accuracy import accuracy

SAMPLE = 2000


def data(folder: Path) -> Iterator[tuple[str, list[Item], list[Item]]]:
    for condition in "10L_90NL", "50L_50NL", "90L_10NL":
        parts = load_parts(DataSpec(condition=condition))
        yield condition, parts.train, Random(0).sample(parts.test, SAMPLE)
        if condition == "10L_90NL":
            l_shaped = [item for item in parts.test if item.shape == "L"]
            yield f"{condition} L verbs", parts.train, Random(0).sample(l_shaped, SAMPLE)
    for train in sorted(folder.glob("*-train-medium")):
        language = train.name.removesuffix("-train-medium")
        yield language, read_items(train), read_items(folder / f"{language}-uncovered-test")


if __name__ == "__main__":
    rows = []
    for name, train, test in data(Path(sys.argv[1])):
        row, exposure = {"data": name}, Exposure.of(train)
        readable = [item for item in test if item.target_cell in exposure.cells]
        for kind in "analogy", "rules", "gcm", "graded":
            learner = inflector_class(kind)
            model = learner.fit(Training(train, exposure, learner.Options()))
            row[kind] = 100 * accuracy(with_predictions(model, readable)) * len(readable) / len(test)
        rows.append(row)
    pd.DataFrame(rows).to_csv(Path(__file__).with_suffix(".csv"), index=False, float_format="%.1f")
