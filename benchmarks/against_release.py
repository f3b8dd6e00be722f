"""Today's commands beside those of 0.2.0, whose code is taken from git and run with the same libraries."""

import subprocess
import sys
import tarfile
from collections.abc import Iterator
from io import BytesIO
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from interfaces import Cost, lshape
from table import Row

from lshape_hf.files import read_json

RELEASE = "7bf21b0"
ROOT = Path(__file__).parents[1]
FORMS = "1SG.IND=pongo", "2SG.IND=pones"


class Releases:
    """Each runs in a folder of its own, which holds its code, its ready models and what it trains."""

    def __init__(self, scratch: Path) -> None:
        self.folders = [scratch / "released", scratch / "current"]
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(self.folders[0], filter="data")
        self.folders[1].mkdir()
        for name in "lshape_hf", "model_cards", "training":
            (self.folders[1] / name).symlink_to(ROOT.resolve() / name)
        packages = [folder / "lshape_hf" for folder in self.folders]
        subprocess.run([sys.executable, "-m", "compileall", "-q", *packages], check=True)

    def run(self, *arguments: object) -> list[Cost]:
        return [lshape(*arguments, cores=1, folder=folder) for folder in self.folders]

    def row(self, work: str, *arguments: object, repeats: int = 1, **target: float) -> Row:
        """In turns, since a shared machine's speed drifts. `at_most` is in seconds, and `at_least` a ratio."""
        old, new = (
            median(cost.seconds for cost in costs)
            for costs in zip(*(self.run(*arguments) for _ in range(repeats)), strict=True)
        )
        measured = f"0.2.0 {old:.3g} s; now {new:.3g} s"
        return (
            Row(work, measured, new, " s", **target)
            if "at_most" in target
            else Row(work, measured, old / new, **target)
        )


def commands(scratch: Path) -> Iterator[Row]:
    both = Releases(scratch)
    yield both.row("`lshape inflect` with a network", "inflect", "model_cards/copy", *FORMS, repeats=3, at_least=2)
    for folder in both.folders:
        (folder / "study.yaml").write_text("variants: [analogy, ldl]\nconditions: [10L_90NL]\nruns: [1_1]\n")
    both.run(*(study := ("study", "study.yaml", "--out", "study")))
    yield both.row("a finished study started again", *study, at_most=2)
    analogy = "study/runs/analogy/10L_90NL_1_1"
    yield both.row("`lshape inflect` with `analogy`", "inflect", analogy, *FORMS, repeats=5, at_most=0.5)
    lshape("train", "--variant=rules", "--out=rules", folder=both.folders[1])
    seconds = median(lshape("inflect", "rules", *FORMS, cores=1, folder=both.folders[1]).seconds for _ in range(5))
    yield Row("`lshape inflect` with `rules`", "", seconds, " s", at_most=0.5)
    header, *rows = (ROOT / "model_cards/copy/examples.tsv").read_text(encoding="utf-8").splitlines(keepends=True)
    (items := scratch / "items.tsv").write_text(header + "".join(islice(cycle(rows), 1000)), encoding="utf-8")
    one = lshape("predict", "model_cards/copy", items, folder=both.folders[1]).kilobytes
    old, new = (cost.kilobytes for cost in both.run("predict", "model_cards/copy", items, "--beams=100", "--nbest=100"))
    measured = f"0.2.0 {old >> 10} MB; now {new >> 10} MB; one answer {one >> 10} MB"
    yield Row("memory of `predict --nbest 100`, beside one answer", measured, new / one, at_most=1.2)


def training(scratch: Path) -> Iterator[Row]:
    both = Releases(scratch)
    large = "--verbs=5000", "--condition=natural"
    yield both.row("`ldl` on 5,000 verbs", "train", "--variant=ldl", *large, "--out=ldl", at_most=15)
    yield both.row("the study of `make run`", "study", "training/demo.yaml", "--out=demo", at_least=2)
    runs = [folder / "demo/runs/copy/10L_90NL_1_1" for folder in both.folders]
    old, new = (read_json(run / "run.json")["training_seconds"] for run in runs)
    right = " and ".join(f"{read_json(run / 'metrics.json')['accuracy_ignoring_stress']:.1%}" for run in runs)
    yield Row("training its `copy`", f"0.2.0 {old:.3g} s; now {new:.3g} s; {right} right", old / new, at_least=2)
