import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import pytest
import yaml

from lshape_hf.errors import InputError
from lshape_hf.runs.grid import Study
from lshape_hf.runs.study import pending_jobs

TRAINING = Path(__file__).parents[2] / "training"
CHANGELOG = TRAINING.with_name("CHANGELOG.md")


@pytest.fixture(scope="module")
def write_study(toy_lexicon, tiny):
    def write(folder, **changes):
        shutil.copy(toy_lexicon, folder / "toy.tsv")
        study = {
            "variants": ["copy", {"name": "plain", "variant": "vanilla", "dropout": 0.2}],
            "conditions": ["30L_70NL"],
            "runs": ["1_1", "1_2"],
            "lexicon": "toy.tsv",
            "verbs": 10,
            "recipe": tiny | {"beams": 1},
        }
        (path := folder / "study.yaml").write_text(yaml.safe_dump(study | changes))
        return path

    return write


def start(file, out, *options):
    command = [
        sys.executable,
        "-m",
        "lshape_hf",
        "study",
        file,
        "--out",
        out,
        "--jobs",
        "2",
        "--no-report",
        *options,
    ]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(process):
    _, errors = process.communicate(timeout=600)
    return process.returncode, errors


def results(out):
    names = ("metrics.json", "predictions.tsv", "model.safetensors")
    return {path.relative_to(out): path.read_bytes() for name in names for path in out.glob(f"runs/*/*/{name}")}


@pytest.fixture(scope="module")
def undisturbed(write_study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    status, errors = finish(start(write_study(folder), folder / "out"))
    assert status == 0, errors
    assert len(results(folder / "out")) == 12
    return folder / "out"


def test_a_study_killed_three_times_ends_the_same(write_study, undisturbed, tmp_path):
    file, out, random, finished = write_study(tmp_path), tmp_path / "out", Random(0), {}
    for _ in range(3):
        before = {log: log.stat().st_mtime_ns for log in out.glob("logs/*/*.log")}
        process = start(file, out)
        while process.poll() is None and before == {log: log.stat().st_mtime_ns for log in out.glob("logs/*/*.log")}:
            time.sleep(0.05)
        time.sleep(random.uniform(0.5, 5))
        process.send_signal(signal.SIGKILL)
        finish(process)  # Its pipes close only if no worker outlives it.
        finished = {path: path.stat().st_mtime_ns for path in out.glob("runs/*/*/metrics.json")} | finished
    assert finish(start(file, out))[0] == 0
    assert results(out) == results(undisturbed)
    assert {path: path.stat().st_mtime_ns for path in finished} == finished


def test_results_of_another_recipe_or_lexicon_are_refused(write_study, undisturbed, tiny, tmp_path):
    def pending(**changes):
        return [job.name for job in pending_jobs(Study.read(write_study(tmp_path, **changes)), undisturbed)]

    assert pending(runs=["1_1", "1_2", "3_1"]) == ["copy/30L_70NL_3_1", "plain/30L_70NL_3_1"]
    with pytest.raises(InputError, match=r"another recipe \(steps 12, not 13\)"):
        pending(recipe=tiny | {"beams": 1, "steps": 13})
    with pytest.raises(InputError, match="does not list"):
        pending(variants=["copy"])
    file = write_study(tmp_path)
    (tmp_path / "toy.tsv").write_text((tmp_path / "toy.tsv").read_text().replace("ɡ", "k"))
    with pytest.raises(InputError, match="other data"):
        pending_jobs(Study.read(file), undisturbed)
    with pytest.raises(InputError, match="not a study's folder"):
        pending_jobs(Study.read(file), tmp_path)


def test_a_study_with_the_first_releases_copy_goes_on_as_the_changelog_says(write_study, undisturbed, tmp_path):
    out = shutil.copytree(undisturbed, tmp_path / "out")
    for file in out.glob("runs/*/*/run.json"):
        record = json.loads(file.read_text())
        del record["recipe"]["favour_rare"], record["recipe"]["least_context"]
        if record["variant"] == "copy":
            record["recipe"] |= {"invented_stems": 0.5, "invented_alternations": 0.1}
        file.write_text(json.dumps(record))
    earlier = yaml.safe_load(re.search(r"`(\{invented_stems.*?\})`", CHANGELOG.read_text(encoding="utf-8"))[1])

    def pending(options):
        variants = [{"variant": "copy"} | options, {"name": "plain", "variant": "vanilla", "dropout": 0.2}]
        return pending_jobs(Study.read(write_study(tmp_path, variants=variants)), out)

    assert pending(earlier) == []
    with pytest.raises(InputError, match=r"favour_rare 0.0, not 0.7"):
        pending(earlier | {"favour_rare": 0.7})


def test_a_failed_run_stops_no_other_and_shows_in_the_status(lshape, write_study, tmp_path):
    broken = {"variant": "feature-geometric", "feature_table": {"SG": []}}
    file = write_study(tmp_path, variants=[broken, "analogy"], runs=["1_1"])
    outcome = lshape("study", file, "--out", tmp_path / "out", "--jobs", 1)
    assert outcome.status == 1
    assert "feature-geometric/30L_70NL_1_1 failed: the feature table lacks" in outcome.err
    assert json.loads((tmp_path / "out/runs/analogy/30L_70NL_1_1/metrics.json").read_text())["accuracy"] > 0.5
    assert Path(outcome.out.splitlines()[-1]).is_file()


def test_dry_run_lists_runs_and_writes_nothing(lshape, write_study, tmp_path):
    file = write_study(tmp_path, variants=["vanilla", "analogy"])
    lines = lshape("study", file, "--out", tmp_path / "out", "--dry-run").out.splitlines()
    assert [line.split("\t")[0] for line in lines[:2]] == ["vanilla/30L_70NL_1_1", "analogy/30L_70NL_1_1"]
    assert lines[-1].startswith("4 of 4 runs to do, in about 0:0")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("variants: [copy]\nconditons: [10L_90NL]", "unknown option 'conditons'; did you mean 'conditions'"),
        ("variants: [vanila]", "did you mean 'vanilla'"),
        ("variants: [copy, copy]", "copy is listed twice"),
        ("variants: [{variant: copy, name: ../up}]", "name"),
        ("variants: [{variant: copy, pointr: no}]", "did you mean 'pointer'"),
        ("variants: [copy\nruns: all", r"study.yaml:2: is not valid YAML"),
        ("", "variants"),
    ],
)
def test_faults_in_the_file_are_named(tmp_path, text, message):
    (file := tmp_path / "study.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        Study.read(file)


def test_the_shipped_studies_are_valid():
    counts = {path.stem: len(Study.read(path).jobs()) for path in TRAINING.glob("*.yaml")}
    assert (counts["paper"], counts["variants"]) == (180, 81)


@pytest.mark.skipif(not os.environ.get("LSHAPE_TEST_SLURM"), reason="run tests/runs/with_slurm.sh")
def test_slurm_gives_the_local_results(write_study, undisturbed, tmp_path):
    threads = max(1, len(os.sched_getaffinity(0)) // 2)
    file = write_study(tmp_path, slurm={"cpus_per_task": threads, "time": 10})
    status, errors = finish(start(file, tmp_path / "out", "--slurm"))
    assert status == 0, errors
    assert results(tmp_path / "out") == results(undisturbed)
