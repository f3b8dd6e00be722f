"""From a study file with experiments to its report, on a made-up experiment that stands in the catalogue."""

import csv
import json
import shutil
from itertools import product

import pytest
from scipy import stats

from lshape_hf.errors import InputError
from lshape_hf.hub.contents import gather
from lshape_hf.paradigms import experiments
from lshape_hf.paradigms.experiments import published
from lshape_hf.runs.grid import Study

STEMS = [" ".join(sounds) for sounds in product("bdkmpst", "aiu", "lnk")]
NONCE = [f"{start} {vowel} {end}" for start, vowel, end in product(("s t", "k l"), "aiu", "nk")]


def past(stem):
    return stem.replace("i", "a") if stem.endswith("i n") else f"{stem} d"


@pytest.fixture
def catalogued(tmp_path, monkeypatch):
    """`albright-hayes`, with made-up files."""
    rows = ["lemma_ipa\tpast_ipa\tpast_type2\tmean_rating\tRule-based model predicted\tAnalogical model predicted"]
    for place, stem in enumerate(NONCE):
        is_island = stem.endswith("i n")
        rows.append(f"{stem}\t{stem} d\tRegulars\t{6.5 - 3 * is_island - place / 10}\t{6 - 2 * is_island}\t{place}")
        changed = stem.replace("a", "u").replace("i", "a") if "u" not in stem else stem.replace("u", "i")
        rows.append(f"{stem}\t{changed}\tIrregulars\t{2.125 + 4 * is_island + place / 20}\t{2 + 3 * is_island}\t1")
    (tmp_path / "Wug_ipa.tsv").write_text("\n".join(rows))
    (tmp_path / "CELEXFull_unimorph.tsv").write_text("".join(f"{stem}\t{past(stem)}\tV;PST\n" for stem in STEMS))
    monkeypatch.setattr(published, "fetch", lambda file: tmp_path / file.name)
    monkeypatch.setattr(experiments, "_built_in", experiments._built_in.__wrapped__)
    monkeypatch.chdir(tmp_path)


def table(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def test_train_report_and_push(catalogued, lshape, tmp_path):
    (tmp_path / "<b>mine.csv").write_text("lemma,candidate,human\nstin,stan,6\nstin,stind,3\nkluk,klukd,7\n")
    common = ["--experiment", "albright-hayes", "--experiment", "<b>mine.csv"]
    trained = lshape("train", "--variant", "analogy", *common, "--out", "runs/analogy")
    assert trained.status == 0 and "published rules: Pearson" in trained.out, trained.err
    assert lshape("train", "--variant", "ldl", *common, "--out", "runs/ldl").status == 0
    assert json.loads((tmp_path / "runs/analogy/run.json").read_text())["parts"]["train"]["items"] == len(STEMS)
    asked = json.loads(lshape("wug", "runs/analogy", "--experiment", "albright-hayes", "--json").out)
    assert "other experiments" in lshape("train", "--variant", "analogy", *common[:2], "--out", "runs/analogy").err

    sent = gather(tmp_path / "runs/analogy", "me/model", with_training_forms=True).files
    content = b"".join(file if isinstance(file, bytes) else file.read_bytes() for file in sent.values())
    assert b"klin" in (tmp_path / "runs/analogy/experiments/albright-hayes.json").read_bytes()
    assert not [text for text in (b"klin", b"2.125", b"<b>mine") if text in content]

    # The report needs neither the experiment's files nor the models.
    for name in "Wug_ipa.tsv", "runs/analogy/lshape.json", "runs/ldl/lshape.json":
        (tmp_path / name).unlink()
    outcome = lshape("report", "runs", "--out", "report")
    assert outcome.status == 0, outcome.err
    rows = {
        (r["system"], r["group"]): r for r in table(tmp_path / "report/speakers.csv") if "mine" not in r["experiment"]
    }
    assert float(rows["analogy", ""]["pearson"]) == pytest.approx(asked["pearson"], abs=1e-6)
    assert float(rows["floor (group means)", ""]["pearson"]) == pytest.approx(asked["floor"], abs=1e-6)
    assert {system for system, group in rows if group == "irregular"} == {"analogy", "ldl", *asked["published"]}
    candidates = [row for row in table(tmp_path / "report/speakers_candidates.csv") if row["system"] == "analogy"][-24:]
    scores, human = ([float(row[key]) for row in candidates] for key in ("model_score", "human"))
    assert [float(row["gap"]) for row in candidates] == pytest.approx(
        stats.zscore(scores, ddof=1) - stats.zscore(human, ddof=1), abs=1e-4
    )
    tested = [row for row in table(tmp_path / "report/speakers_differences.csv") if not row["group"]]
    assert len(tested) == 10 and all(float(row["p_holm"]) >= float(row["p"]) for row in tested)
    page = (tmp_path / "report/index.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;mine" in page and "<b>" not in page and page.count("<img") == 3

    shutil.copy("runs/ldl/metrics.json", "runs/ldl/experiments/albright-hayes.json")
    assert "is damaged" in lshape("report", "runs", "--out", "report").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--experiment", "albright-hayes", "--lexicon", "italian"], "has its own lexicon"),
        (["--experiment", "albright-hayes", "--experiment", "german-plurals"], "different lexicons"),
        (["--experiment", "albright-hayes", "--experiment", "nevins-spanish"], "does not teach"),
        (["--experiment", "albright-hayes", "--experiment", "albright-hayes"], "list it once"),
    ],
)
def test_what_cannot_work_is_refused_before_training(catalogued, lshape, tmp_path, arguments, message):
    outcome = lshape("train", "--variant", "analogy", *arguments, "--out", "model")
    assert outcome.status == 2 and message in outcome.err
    assert not (tmp_path / "model/run.json").exists()


@pytest.mark.parametrize(
    ("keys", "runs"),
    [
        (
            "experiments: [albright-hayes, mine.csv, german-plurals-rated, german-plurals]",
            {
                "albright-hayes_1": ("albright-hayes", "mine.csv"),
                "german-plurals_1": ("german-plurals-rated", "german-plurals"),
            },
        ),
        (
            "train: a.tsv\nseeds: [7]\nexperiments: [albright-hayes, mine.csv]",
            {"all_7": ("mine.csv",), "albright-hayes_7": ("albright-hayes",)},
        ),
        (
            "conditions: [natural]\nruns: ['2_1']\nexperiments: [sigmorphon-dutch, nevins-spanish]",
            {"natural_2_1": ("nevins-spanish",), "sigmorphon-dutch_1": ("sigmorphon-dutch",)},
        ),
    ],
)
def test_a_study_gives_each_experiment_its_lexicon(tmp_path, keys, runs):
    (tmp_path / "study.yaml").write_text(f"variants: [analogy]\n{keys}\n")
    jobs = Study.read(tmp_path / "study.yaml").jobs()
    beside = {"mine.csv": str(tmp_path / "mine.csv")}
    runs = {name: tuple(beside.get(one, one) for one in experiments) for name, experiments in runs.items()}
    assert {job.name.removeprefix("analogy/"): job.run.experiments for job in jobs} == runs
    assert jobs[-1].run.data.experiment == jobs[-1].condition


def test_runs_are_for_a_studys_own_data(tmp_path):
    (tmp_path / "study.yaml").write_text("variants: [analogy]\nruns: all\nexperiments: [albright-hayes]\n")
    with pytest.raises(InputError, match="repeat a run with `seeds`"):
        Study.read(tmp_path / "study.yaml")
