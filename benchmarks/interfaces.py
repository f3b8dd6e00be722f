"""The commands and Python calls, timed as users meet them, with start-up included."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import repeat
from typing import NamedTuple

from table import Row

import lshape_hf
from lshape_hf.paradigms.item_files import read_items

# A child inherits its parent's peak memory, so this small process stands between us and the command.
_MEASURER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    kilobytes: int


def lshape(*arguments: object, cores: int | None = None, folder: Path | None = None) -> Cost:
    """With a `folder` that has a copy of the package, that copy runs."""
    command = [sys.executable, "-S", "-c", _MEASURER, sys.executable, "-m", "lshape_hf", *map(str, arguments)]
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    started = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, preexec_fn=lambda: os.sched_setaffinity(0, allowed)
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Cost(time.perf_counter() - started, int(done.stdout))


def _seconds(work: str, note: str, *arguments: object, at_most: float | None = None) -> Row:
    seconds = median(lshape(*arguments).seconds for _ in range(3 if at_most else 1))
    return Row(f"`lshape {work}`", note, seconds, " s", at_most=at_most)


def study(folder: Path) -> Iterator[Row]:
    """Leaves a finished study in `folder / "2"`."""
    (file := folder / "study.yaml").write_text(
        "variants: [feature-invariant]\nconditions: [10L_90NL]\nruns: [1_1, 1_2]\n"
    )
    pairs = []
    for _ in range(3):  # In turns, since a shared machine's speed drifts by more than the margin to the target.
        for jobs in "12":
            shutil.rmtree(folder / jobs, ignore_errors=True)
        pairs.append(
            [
                lshape("study", file, "--out", folder / str(jobs), "--jobs", jobs, "--no-report", cores=jobs).seconds
                for jobs in (1, 2)
            ]
        )
    measured = "one core and two: " + "; ".join(f"{one:.0f} and {two:.0f} s" for one, two in pairs)
    yield Row("study of two `quick` runs", measured, median(one / two for one, two in pairs), at_least=1.8)


def commands(study_folder: Path) -> Iterator[Row]:
    model = study_folder / "runs/feature-invariant/10L_90NL_1_1"
    yield _seconds("--help", "", "--help", at_most=0.5)
    yield _seconds("score", "43,560 rows", "score", model / "predictions.tsv", at_most=3)
    inflector, forms = lshape_hf.load(model), {"1SG.IND": "pˈonɡo", "2SG.IND": "pˈones"}
    seconds = median(repeat(lambda: inflector.inflect(forms, to="2SG.SBJV"), number=1, repeat=50))
    yield Row("`inflect` on a loaded model", "one cell", 1000 * seconds, " ms", at_most=20)
    yield _seconds("wug", "", "wug", model)
    with TemporaryDirectory() as name:
        scratch = Path(name)
        runs = len([*study_folder.glob("runs/*/*")])
        yield _seconds("report", f"{runs} runs", "report", study_folder, "--out", scratch / "report")
        yield _seconds("train --variant analogy", "", "train", "--variant", "analogy", "--out", scratch / "analogy")
        header, *rows = (model / "predictions.tsv").read_text(encoding="utf-8").splitlines(keepends=True)
        unreadable = inflector.obstacles(read_items(model / "predictions.tsv"))
        rows = [row for row, obstacle in zip(rows, unreadable, strict=True) if not obstacle]
        files = [scratch / "small.tsv", scratch / "large.tsv"]
        for file, count in zip(files, (10_000, 100_000), strict=True):
            file.write_text(header + "".join(islice(cycle(rows), count)), encoding="utf-8")
        for work, sizes, pair in (
            ("predict", "10,000 and 100,000 items", [("predict", model, file) for file in files]),
            ("score", "10,000 and 100,000 items", [("score", file) for file in files]),
            ("data audit", "100 and 1,000 verbs", [("data", "audit", "--verbs", count) for count in (100, 1000)]),
        ):
            small, large = (lshape(*arguments) for arguments in pair)
            measured = f"{sizes}: {small.seconds:.1f} and {large.seconds:.1f} s"
            yield Row(f"`lshape {work}`, ten times the input", measured, large.seconds / small.seconds, at_most=11)
            if work == "predict":
                measured = f"{small.kilobytes >> 10} and {large.kilobytes >> 10} MB"
                yield Row("its peak memory", measured, large.kilobytes / small.kilobytes, at_most=1.2)
