"""Studies over item files and tasks, with seeds and sweeps."""

import json
from collections import Counter

import pandas as pd
import pytest

from lshape_hf.errors import InputError
from lshape_hf.paradigms.data import training_parts
from lshape_hf.reports import write_report
from lshape_hf.reports.folders import find_runs
from lshape_hf.runs.grid import Study
from lshape_hf.runs.study import begin_study
from lshape_hf.runs.training import Run, planned_run, train


@pytest.fixture
def study(tmp_path):
    def read(text):
        (tmp_path / "study.yaml").write_text(text)
        return Study.read(tmp_path / "study.yaml")

    return read


def plan(study):
    return [(job.name, job.run.seed) for job in study.jobs()]


def test_seeds_repeat_a_run_on_the_same_data(study, tmp_path):
    files = study("variants: [analogy]\ntrain: words\nseeds: [4, 5]")
    assert plan(files) == [("analogy/all_4", 4), ("analogy/all_5", 5)]
    assert {job.run.data.train for job in files.jobs()} == {str(tmp_path / "words")}
    drawn = study("variants: [analogy]\nconditions: 10L_90NL\nruns: [2_1]\nseeds: 4, 5")
    assert plan(drawn) == [("analogy/10L_90NL_2_1_4", 4), ("analogy/10L_90NL_2_1_5", 5)]
    assert len({job.run.data for job in drawn.jobs()}) == 1


def test_a_tasks_split_has_the_seed_that_the_command_line_gives_it(study):
    tasks = study("variants: [modular]\nruns: [0, 7]")
    assert plan(tasks) == [("modular/english_0", 0), ("modular/english_7", 7)]
    assert [job.run.data.run for job in tasks.jobs()] == ["0", "7"]


def test_shared_options_reach_the_learners_that_have_them(study):
    text = "variants: [vanilla, modular, analogy]\ntask: prefix\nruns: [0]\npreset: quick\n"
    jobs = study(text + "recipe: {steps: 7}\nsweep: {constraints: [3]}").jobs()
    vanilla, modular, analogy = (job.run.recipe() for job in jobs)
    assert (vanilla.steps, vanilla.width, modular.steps, modular.constraints) == (7, 64, 7, 3)
    assert analogy == type(analogy)()


def test_smaller_samples_nest_keep_the_shapes_and_leave_the_test_alone(toy_data):
    data = toy_data.model_copy(update={"verbs": 30, "condition": "30L_70NL"})
    whole, small, large = (training_parts(data.model_copy(update={"train_verbs": n})) for n in (None, 7, 14))
    verbs = [{item.lemma: item.shape for item in parts.train} for parts in (small, large, whole)]
    assert verbs[0].keys() < verbs[1].keys() < verbs[2].keys()
    assert [Counter(shapes.values()) for shapes in verbs[:2]] == [{"L": 2, "NL": 5}, {"L": 4, "NL": 10}]
    assert small[1:] == large[1:] == whole[1:]
    with pytest.raises(InputError, match="train has only 21"):
        training_parts(data.model_copy(update={"train_verbs": 22}))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sweep: {verbs: [20, 30]}", "sweep train_verbs"),
        ("sweep: {dropuot: [0.1]}", "did you mean 'dropout'"),
        ("sweep: {dropout: [0.1, 2]}", "dropout is '2'"),
        ("sweep: {optimizer: [adam, muon]}", "is not a number"),
        ("sweep: {dropout: [0.1, 0.1]}", "0.1 is listed twice"),
        ("sweep: {dropout: [0.1]}\nrecipe: {dropout: 0.2}", "swept, and also set"),
        ("recipe: {stepz: 3}", "did you mean 'steps'"),
        ("seeds: [1]\nseed: 2", "give only one"),
        ("train: a.tsv\nruns: [1_1]", "repeat a run with `seeds`"),
        ("conditions: {small: {train: a.tsv}}\nruns: [1_1]", "repeat a run with `seeds`"),
        ("conditions: {small: {run: 2_1}}", "list `runs`"),
        ("task: english\npattern: N", "--pattern has no effect with --task"),
        ("train: a.tsv\nconditions: [50L_50NL]", "has no effect with --train"),
        ("conditions: {small: {trian: a.tsv}}", "did you mean 'train'"),
    ],
)
def test_faults_are_named(study, text, message):
    with pytest.raises(InputError, match=message):
        study(f"variants: [copy]\n{text}")


def test_the_report_draws_a_sweep_and_the_wug_test_through_training(study, tiny, tmp_path):
    text = "variants: [vanilla, analogy]\nconditions: [50L_50NL]\nruns: [1_1]\nverbs: 10\n"
    text += f"recipe: {tiny | {'beams': 1}}\n"
    swept, out = study(text + "sweep: {train_verbs: [7, 4]}"), tmp_path / "out"
    for job in begin_study(swept, out):
        train(job.run, out / "runs" / job.name, show_progress=False)
    page = write_report(out)
    curve = pd.read_csv(page.with_name("sweep.csv")).query("system == 'analogy' and measure == 'accuracy'")
    stored = [out / f"runs/analogy/50L_50NL+train_verbs-{count}_1_1/metrics.json" for count in (4, 7)]
    assert curve[["condition", "value"]].to_numpy().tolist() == [["50L_50NL", 4], ["50L_50NL", 7]]
    assert curve["mean"].tolist() == pytest.approx(
        [json.loads(path.read_text())["accuracy"] for path in stored], abs=1e-4
    )
    steps = pd.read_csv(page.with_name("training.csv")).groupby("measure")["step"].unique()
    assert sorted(steps["dev_accuracy"]) == sorted(steps["wug_l_stem_rate"]) == [4, 8, 12]
    assert all(f"{name}.pdf" in page.read_text() for name in ("sweep", "sweep_wug", "training"))


def test_a_finished_study_is_known_at_once_and_any_change_is_still_found(study, lshape, tmp_path, monkeypatch):
    rows = [f"{stem}\t{stem}ek\tN;PL\n" for stem in ("mi", "sul", "pat", "kol", "tam")]
    for name, lines in ("train", rows[:3]), ("test", rows[3:]):
        (tmp_path / name).write_text("".join(lines))
    grid, out = study("variants: [analogy]\ntrain: train\ntest: test"), tmp_path / "out"
    (job,) = begin_study(grid, out)
    train(job.run, out / "runs" / job.name)
    command, page = ("study", tmp_path / "study.yaml", "--out", out), out / "report/index.html"
    assert lshape(*command).status == 0
    page.write_text("kept")
    with monkeypatch.context() as patch:
        patch.setattr("lshape_hf.runs.study.RunData", None)
        assert lshape(*command).out.endswith(f"{page}\n") and page.read_text() == "kept"
    predictions = out / "runs" / job.name / "predictions.tsv"
    predictions.write_text(predictions.read_text().replace("kolek", "kolik", 1))
    assert lshape(*command).status == 0 and page.read_text() != "kept"
    (tmp_path / "train").write_text("".join(rows[:3]).replace("pat", "pot"))
    assert "other data items" in lshape(*command).err


def test_a_condition_with_options_keeps_the_share_that_its_name_gives(study):
    text = "variants: [analogy]\nruns: [1_1]\nconditions:\n  50L_50NL: {verbs: 20}\n  natural: {verbs: 30}\n"
    jobs = study(text + "  few: {verbs: 10}\n  90L_10NL: {train: a.tsv}").jobs()
    assert [job.run.data.condition for job in jobs[:3]] == ["50L_50NL", "natural", "10L_90NL"]
    assert jobs[3].run.data.train


@pytest.mark.parametrize("variants", ["[mine.py:Mine]", "analogy, mine.py:Mine", "{mine.py:Mine: {name: Mine}}"])
@pytest.mark.parametrize("experiments", ["[nevins-spanish, mine.csv]", "nevins-spanish, mine.csv"])
def test_files_are_found_beside_the_study_file(study, tmp_path, variants, experiments):
    source = "from lshape_hf import Inflector\nclass Mine(Inflector):\n    fit = answer = classmethod(print)\n"
    (tmp_path / "mine.py").write_text(source)
    run = study(f"variants: {variants}\nexperiments: {experiments}").jobs()[-1].run
    assert (run.variant, run.experiments) == (f"{tmp_path}/mine.py:Mine", ("nevins-spanish", f"{tmp_path}/mine.csv"))


def test_the_amount_of_data_names_no_data(study):
    (job,) = study("variants: [analogy]\nexperiments: [albright-hayes]\ntrain_verbs: 50").jobs()
    assert (job.run.data.experiment, job.run.data.train_verbs) == ("albright-hayes", 50)
    data = study("variants: [modular]\ntrain_verbs: 50").jobs()[0].run.data
    assert (data.task, data.train_verbs) == ("english", 50)
    assert planned_run("modular", {"size": "minimal"}, None, 0, {}).data.task == "english"


@pytest.fixture
def finished(study, lshape, tmp_path):
    """The outcome of `lshape study`, once its runs are done in this process."""
    rows = [f"{stem}\t{stem}ek\tN;PL\n" for stem in ("mi", "sul", "pat", "kol", "tam")]
    for name, lines in ("train", rows[:3]), ("test", rows[3:]):
        (tmp_path / name).write_text("".join(lines))

    def run(text):
        for job in begin_study(study(text), out := tmp_path / "out"):
            train(job.run, out / "runs" / job.name)
        return lshape("study", tmp_path / "study.yaml", "--out", out)

    return run


def test_the_report_keeps_conditions_apart_and_shows_no_folder(finished, tmp_path):
    (tmp_path / "my.yaml").write_text("{}")
    conditions = "{size_1: {test: test}, size_2: {test: test}, untested: {on_leak: drop}}"
    assert finished(f"variants: [analogy]\npreset: my.yaml\ntrain: train\nconditions: {conditions}").status == 0
    report = tmp_path / "out/report"
    assert pd.read_csv(report / "runs.csv")["condition"].tolist() == ["size_1", "size_2"]
    assert "analogy/untested_1 (no test items)" in (report / "index.html").read_text()
    assert not [path.name for path in report.iterdir() if bytes(tmp_path) in path.read_bytes()]


def test_a_study_without_test_items_has_no_report(finished, lshape, tmp_path):
    status, out, _ = finished("variants: [analogy]\ntrain: train")
    assert status == 0 and "There is no report" in out
    assert "no run has test items" in lshape("report", tmp_path / "out").err


def test_each_pattern_of_a_study_has_its_page(finished, toy_lexicon, tmp_path, monkeypatch):
    monkeypatch.setattr("lshape_hf.reports.report.write_figures", lambda *arguments: {})
    text = f"variants: [analogy]\nlexicon: {toy_lexicon}\nverbs: 6\nruns: [1_1]\n"
    status, out, _ = finished(text + "conditions: {el: {condition: natural}, en: {condition: natural, pattern: N}}")
    assert status == 0 and "NL" in out and "NN" in out
    for place, condition, link in ("", "el", "pattern-2/index.html"), ("pattern-2", "en", "../index.html"):
        assert pd.read_csv(tmp_path / "out/report" / place / "runs.csv")["condition"].tolist() == [condition]
        assert f'href="{link}"' in (tmp_path / "out/report" / place / "index.html").read_text()


def test_training_folders_of_other_data_are_other_systems(toy_data, tmp_path):
    for name, changes in {"a": {}, "b": {"run": "2_1"}, "c": {"run": "3_1", "train_verbs": 2}}.items():
        train(Run(toy_data.model_copy(update={"verbs": 6} | changes), "analogy"), tmp_path / name)
        systems = [run.system for run in find_runs(tmp_path).runs]
        assert systems == {"a": ["analogy"], "b": ["analogy"] * 2, "c": ["a", "b", "c"]}[name]


def test_the_report_draws_agreement_with_speakers_against_a_sweep(finished, tmp_path):
    rows = [f"{stem},{stem}ek,0.{5 + len(stem)}\n{stem},{stem},0.1\n" for stem in ("a", "lu", "tol", "ni", "mat")]
    (tmp_path / "rated.csv").write_text("lemma,candidate,human\n" + "".join(rows))
    text = "variants: [analogy]\ntrain: train\ndev: test\nexperiments: [rated.csv]\nsweep: {train_verbs: [3, 1]}"
    assert finished(text).status == 0
    curve = pd.read_csv(tmp_path / "out/report/speakers_sweep.csv")
    stored = [tmp_path / f"out/runs/analogy/all+train_verbs-{count}_1/metrics.json" for count in (1, 3)]
    expected = [json.loads(path.read_text())["experiments"]["rated"]["pearson"] for path in stored]
    assert curve["value"].tolist() == [1, 3] and curve["mean"].tolist() == pytest.approx(expected, abs=1e-4)
    assert "speakers_sweep.pdf" in (tmp_path / "out/report/index.html").read_text()
