"""Time `rules`, `gcm` and `graded` on Albright and Hayes's 4,253 English verbs, beside TiMBL (Debian's `timbl`).

Times are CPU seconds. Each includes learning, since these learners do their work when they are first asked.
"""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import process_time

from interfaces import lshape
from table import HEADER, Row

from lshape_hf.models.changes import change_between
from lshape_hf.models.inflector import Exposure, Inflector
from lshape_hf.models.registry import inflector_class
from lshape_hf.models.training import Training
from lshape_hf.paradigms.experiments import experiment_lexicon, load_experiment
from lshape_hf.paradigms.items import Item
from lshape_hf.paradigms.segmentation import segments

EXPERIMENT, CANDIDATES, SLOTS, REPEATS = "albright-hayes", 1000, 8, 3
TIMBL = {
    "every word weighted by its edit distance": ["-mL", "-w0", "-k1000", "-dED:2.5"],
    f"its default, the nearest by the last {SLOTS} segments": [],
}


def prefixed(item: Item, prefix: str) -> Item:
    sources = tuple(source._replace(form=prefix + source.form) for source in item.sources)
    return item._replace(sources=sources, targets=(prefix + item.targets[0],), lemma=prefix + item.lemma)


def fitted(kind: str, lexicon: list[Item]) -> Inflector:
    learner = inflector_class(kind)
    return learner.fit(Training(lexicon, Exposure.of(lexicon), learner.Options()))


def _seconds(kind: str, lexicon: list[Item], asked: Sequence[Item]) -> float:
    started = process_time()
    fitted(kind, lexicon).rate(asked, [item.targets[0] for item in asked])
    return process_time() - started


def our_seconds(kind: str, lexicon: list[Item], asked: Sequence[Item]) -> float:
    """In a new process, so that no cache is warm."""
    with ProcessPoolExecutor(1, initializer=inflector_class, initargs=(kind,)) as pool:
        return pool.submit(_seconds, kind, lexicon, asked).result()


def child_seconds(*command: object) -> float:
    def spent() -> float:
        return os.times().children_user + os.times().children_system

    before = spent()
    subprocess.run([*map(str, command)], check=True, capture_output=True)
    return spent() - before


def timbl_seconds(options: list[str], lexicon: Sequence[Item], asked: Sequence[Item], folder: Path) -> float:
    """It is given a byte for each segment, and each word's change as its class. Neither step is timed."""
    codes: dict[str, str] = {}
    classes: dict[object, int] = {}
    for name, items in ("train", lexicon), ("test", asked):
        with (folder / name).open("w") as file:
            for (source, *_), _, (target, *_), *_ in items:
                word = "".join(codes.setdefault(one, chr(ord("0") + len(codes))) for one in segments(source.form))
                columns = [word] if options else word.rjust(SLOTS, "-")[-SLOTS:]
                print(*columns, classes.setdefault(change_between(source.form, target), len(classes)), file=file)
    return child_seconds("timbl", "-FColumns", "-f", folder / "train", "-t", folder / "test", *options)


def rows(folder: Path) -> Iterator[Row]:
    lexicon, nonce = experiment_lexicon(EXPERIMENT), [row.item for row in load_experiment(EXPERIMENT).rows]
    small = min(our_seconds("rules", lexicon, nonce) for _ in range(REPEATS))
    yield Row("`rules` learns the verbs and rates the 131 nonce forms", "", small, " s", at_most=5)
    prefixes = ["", *map("".join, product("bdg", "iuæ"))]
    large = our_seconds("rules", [prefixed(item, prefix) for prefix in prefixes for item in lexicon], nonce)
    yield Row("the same with ten times the verbs", f"{large:.1f} s", large / small, at_most=15)
    cost = lshape("train", "--variant", "rules", "--experiment", EXPERIMENT, "--out", folder / "rules")
    yield Row("its peak memory in `lshape train --experiment`", "", cost.kilobytes / 1024, " MB", at_most=500)
    command = sys.executable, "-m", "lshape_hf", "inflect", folder / "rules", "LEMMA=splɪŋ", "--to", "V;PST"
    yield Row(
        "`lshape inflect` with `rules`", "", min(child_seconds(*command) for _ in range(REPEATS)), " s", at_most=0.5
    )

    # Each candidate has a stem of its own, which is the most work.
    asked = [prefixed(item, "s") for item in Random(0).sample(lexicon, CANDIDATES)]
    ours = {kind: min(our_seconds(kind, lexicon, asked) for _ in range(REPEATS)) for kind in ("gcm", "graded")}
    for kind, seconds in ours.items():
        yield Row(f"`{kind}` learns the verbs and rates {CANDIDATES:,} candidates", "", seconds, " s", at_most=5)
    for name, options in TIMBL.items():
        theirs = min(timbl_seconds(options, lexicon, asked, folder) for _ in range(REPEATS))
        for kind, seconds in ours.items():
            yield Row(f"`{kind}` beside TiMBL: {name}", f"TiMBL {theirs:.2f} s", theirs / seconds, at_least=2)


if __name__ == "__main__":
    print(HEADER)
    with TemporaryDirectory() as scratch:
        for row in rows(Path(scratch)):
            print(row, flush=True)
