"""`ldl` beside the package discriminative-lexicon-model (Motoki Saito), on the same Spanish verbs.

    pip install --no-deps discriminative-lexicon-model xarray && python benchmarks/ldl_peer.py

The package compiles fastText for word embeddings, which simulated meanings do not need; hence `--no-deps`.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from random import Random
from time import process_time
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from table import HEADER, Row

from lshape_hf.models.inflector import Exposure
from lshape_hf.models.ldl.inflector import LdlInflector
from lshape_hf.models.ldl.maps import production_map, ridge_regression
from lshape_hf.models.ldl.options import LdlOptions
from lshape_hf.models.training import Training
from lshape_hf.paradigms.data import DataSpec, training_parts
from lshape_hf.paradigms.forms import unstressed
from lshape_hf.paradigms.items import Item, paradigms_of

sys.modules["fasttext"] = ModuleType("fasttext")
from discriminative_lexicon_model import ldl, mapping  # noqa: E402

VERBS, ASKED = 100, 70


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = process_time()
    result = work()
    return process_time() - started, result


class Peer:
    """The package's defaults: counts of trigrams, summed random meanings, exact maps and incremental production."""

    def __init__(self, items: Sequence[Item]) -> None:
        paradigms = paradigms_of(items).items()
        rows = [(unstressed(forms[0]), verb, cell) for verb, cells in paradigms for cell, forms in cells.items()]
        table = pd.DataFrame(rows, columns=["word", "verb", "cell"])
        parts = mapping.gen_mmat(table, form="word", sep=";", include_form=False)
        self.vectors = mapping.gen_jmat(parts, LdlOptions().dimensions, seed=0)
        self.model = ldl.LDL()
        meanings = pd.DataFrame(parts.values @ self.vectors.values, index=table["word"])
        self.model.gen_matrices(table["word"].tolist(), meanings, chat=False, shat=False, allmatrices=False)

    def _cell(self, cell: str) -> np.ndarray:
        return np.sum([self.vectors.loc[f"cell:{name}"].values for name in cell.split(";")], 0)

    def _verb(self, item: Item) -> np.ndarray:
        """A known verb's true meaning; for another, what its sources are understood to mean, as in `ldl`."""
        if (name := f"verb:{item.lemma}") in self.vectors.feature:
            return self.vectors.loc[name].values
        meanings, cues = [], self.model.cmat.cues.values
        for form, cell in item.sources:
            trigrams = np.isin(cues, mapping.to_ngram(unstressed(form), gram=3))
            meanings.append(trigrams @ self.model.fmat.values - self._cell(cell))
        return np.mean(meanings, 0)

    def answer(self, item: Item) -> str:
        with redirect_stdout(sys.stderr):
            return self.model.produce(self._verb(item) + self._cell(item.target_cell), word=True).strip("#")


def _least_correlation(ours: np.ndarray, theirs: np.ndarray) -> float:
    return min(np.corrcoef(one, other)[0, 1] for one, other in zip(ours, theirs, strict=True))


def rows() -> Iterator[Row]:
    parts, random = training_parts(DataSpec(verbs=VERBS)), Random(0)
    # One form of each training verb is held out: the package's own task, in which the verb's meaning is known.
    held = {item.lemma: item for item in random.sample(parts.train, len(parts.train))}
    train = [
        item
        for item in parts.train
        if held[item.lemma].target_cell not in (item.target_cell, *(cell for _, cell in item.sources))
    ]
    their_fit, peer = timed(lambda: Peer(train))

    forms, meanings = peer.model.cmat.values.astype(np.float32), peer.model.smat.values
    cues = sparse.csr_array(forms)
    for name, ours, theirs in (
        ("comprehension", forms @ ridge_regression(cues, meanings, 0.01), forms @ peer.model.fmat.values),
        ("production", meanings @ production_map(cues, meanings), meanings @ peer.model.gmat.values),
    ):
        measured = "least correlation of a form's outputs, from the package's matrices"
        yield Row(f"ldl: {name}", measured, _least_correlation(ours, theirs), "", at_least=0.99)

    for task, asked in ("known verbs", [*held.values()]), ("unseen verbs", random.sample(parts.dev, ASKED)):
        our_fit, model = timed(lambda: LdlInflector.fit(Training(train, Exposure.of(train), LdlOptions())))
        our_time, ours = timed(lambda: [found[0].form for found in model.predict(asked)])  # noqa: B023
        their_time, theirs = timed(lambda: [*map(peer.answer, asked)])  # noqa: B023
        ours, theirs = (
            sum(unstressed(form) == unstressed(item.targets[0]) for form, item in zip(each, asked, strict=True))
            for each in (ours, theirs)
        )
        yield Row(f"ldl: {len(asked)} forms of {task}", f"right: {ours}; the package {theirs}", ours - theirs, "", 0)
        ours, theirs = our_fit + our_time, their_fit + their_time
        measured = f"{our_fit:.2f} + {our_time:.2f} s; the package {their_fit:.1f} + {their_time:.1f} s"
        yield Row(f"ldl: fitting, and answering for {task}", measured, theirs / ours, at_least=2)


if __name__ == "__main__":
    print(HEADER)
    for row in rows():
        print(row, flush=True)
