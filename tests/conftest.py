import logging
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from lshape_hf import cli
from lshape_hf.paradigms.cells import PRESENT_CELLS
from lshape_hf.paradigms.data import DataSpec
lazy from lshape_hf.runs.training import Run, train

SHARED = Path(__file__).parents[2] / "shared" / "data"
os.environ["LSHAPE_EXPERIMENT_DATA"] = str(SHARED / "human")  # No test downloads an experiment.


@pytest.fixture(scope="session")
def shared():
    """Other people's data, kept beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("the reference data is not beside the checkout")
    return SHARED


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def lshape(monkeypatch, capsys):
    """Run the command line in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["lshape", *map(str, arguments)])
        monkeypatch.setattr(logging.getLogger("lshape_hf"), "handlers", [])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


TINY = {"width": 32, "feedforward": 64, "layers": 1, "heads": 2, "batch_size": 32, "warmup_steps": 10}


@pytest.fixture(scope="session")
def tiny():
    """Recipe options for a network that trains in a second or two."""
    return TINY | {"steps": 12, "evaluations": 3}


@pytest.fixture(scope="session")
def toy_lexicon(tmp_path_factory):
    """Forty made-up verbs in Spanish-like IPA; the first twelve add ɡ to the stem in the L cells."""
    endings = ["o", "es", "e", "ˈemos", "ˈejs", "en", "a", "as", "a", "ˈamos", "ˈajs", "an"]
    stems = [
        f"{onset}ˈ{vowel}{coda}" for coda in "nlst" for onset, vowel in zip("pbtdkfmxɾʃ", "aeiouaeiou", strict=True)
    ]
    rows = [["lemma", *PRESENT_CELLS]]
    for index, stem in enumerate(stems):
        forms = [
            (stem.replace("ˈ", "") if "ˈ" in ending else stem) + "ɡ" * (index < 12 and cell not in range(1, 6)) + ending
            for cell, ending in enumerate(endings)
        ]
        rows.append([stem.replace("ˈ", "") + "ˈeɾ", *forms])
    path = tmp_path_factory.mktemp("lexicon") / "toy.tsv"
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def toy_data(toy_lexicon):
    return DataSpec(lexicon=str(toy_lexicon), condition="30L_70NL", verbs=10)


@pytest.fixture(scope="session")
def demo_model(tmp_path_factory):
    """A small `copy` model, trained on the built-in lexicon until it is mostly right."""

    # Beside the workers' own folders, so that parallel test processes share one.
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if base.name.startswith("popen") else base) / "demo"
    options = TINY | {"steps": 400, "evaluations": 1, "learning_rate": 0.02}
    train(Run(DataSpec(verbs=40, condition="50L_50NL"), "copy", options=options), folder, show_progress=False)
    return folder


@pytest.fixture(autouse=True)
def _only_built_in_learners(monkeypatch):
    monkeypatch.setattr("lshape_hf.models.registry._registered", {})


@pytest.fixture
def trial_options():
    """What a learner needs for the conformance checks, besides its own trial options."""
    table = {feature: [feature] for feature in ("LEMMA", "V", "NEG", "PST")}
    return lambda variant: {"feature_table": table} if variant == "feature-geometric" else {}
