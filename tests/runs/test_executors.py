import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from lshape_hf.errors import InputError
from lshape_hf.runs import executors
from lshape_hf.runs.grid import Study
from lshape_hf.runs.sbatch import sbatch_parameters

on_a_cluster = pytest.mark.skipif(not os.environ.get("LSHAPE_TEST_SLURM"), reason="run tests/runs/with_slurm.sh")


@pytest.fixture
def study_file(toy_lexicon, tmp_path):
    def write(slurm="", **changes):
        study = {"variants": ["analogy"], "conditions": ["30L_70NL"], "runs": ["1_1", "1_2"], "verbs": 10}
        text = yaml.safe_dump(study | {"lexicon": str(toy_lexicon)} | changes)
        (path := tmp_path / "study.yaml").write_text(text + (f"slurm:\n{slurm}" if slurm else ""))
        return path

    return write


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """Stand-ins for Slurm's commands, in a folder where they keep the script and their calls."""
    (folder := tmp_path / "bin").mkdir()
    scripts = {
        "srun": "exit 1",
        "sbatch": 'cp "$1" script; echo Submitted batch job 7',
        # The controller fails once; then the first task ends, and much later the second.
        "squeue": 'echo "$SQUEUE_STATES" >> looks; case $(($(wc -l < looks))) in 1) exit 1;; 7) ;; *) echo 7_1;; esac',
        "scancel": 'echo "$@" >> cancelled',
    }
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\ncd {shlex.quote(str(folder))}\n{script}\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return folder


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr(executors, "time", SimpleNamespace(sleep=(taken := []).append))
    return taken


def submit(file):
    study = Study.read(file)
    return executors.run_on_slurm(study.jobs(), file.with_name("out"), None, study.slurm)


def test_each_option_is_one_line_and_flags_are_bare(study_file, commands, pauses):
    options = """\
  comment: |
    first try
    echo second line
  exclusive: true
  contiguous:
  --hold: no
  kill_on_invalid_dep: yes
  job-name: mine
  partition: short
"""
    list(submit(study_file(options)))
    lines = (commands / "script").read_text().splitlines()
    given = [line.removeprefix("#SBATCH --") for line in lines if line.startswith("#SBATCH")]
    assert lines[3 : 3 + len(given)] == [f"#SBATCH --{option}" for option in given]
    assert [option for option in given if not option.startswith(("output=", "error="))] == [
        *("array=0-1%2", "comment='first try echo second line'", "contiguous", "cpus-per-task=4", "exclusive"),
        *("job-name=mine", "kill-on-invalid-dep=yes", "nodes=1", "open-mode=append", "partition=short", "requeue"),
        *("signal=USR2@60", "time=720"),
    ]


def test_defaults_give_way_to_options_that_exclude_them():
    assert sbatch_parameters({"cpus_per_gpu": "2", "requeue": "no"}) == {
        "time": "720",
        "cpus_per_gpu": "2",
        "no_requeue": True,
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ('  "a\\necho b": c', "is not the long name"),
        ("  p: short", "is not the long name"),
        ('  comment: "a\\0b"', "cannot be printed"),
        ("  array: 1-9", "array cannot be set"),
        ("  mail-type: END\n  mail_type: ALL", "twice"),
    ],
)
def test_faulty_options_are_refused_before_anything_is_written(lshape, study_file, commands, options, message):
    file = study_file(options)
    outcome = lshape("study", file, "--out", file.with_name("out"), "--slurm")
    assert (outcome.status, file.with_name("out").exists()) == (2, False)
    assert message in outcome.err and "study.yaml" in outcome.err


def test_a_study_of_too_many_runs_is_refused(study_file):
    with pytest.raises(InputError, match="has 10,001 runs; the limit is 10,000"):
        Study.read(study_file(runs=[f"{split + 1}_1" for split in range(10_001)]))


def test_the_papers_study_asks_for_a_gpu():
    assert sbatch_parameters(Study.read(Path(__file__).parents[2] / "training/paper.yaml").slurm)["gres"] == "gpu:1"


def test_the_queue_is_asked_ever_less_often(study_file, commands, pauses, monkeypatch):
    monkeypatch.setenv("SQUEUE_STATES", "RUNNING")
    ended = [(job.name[-3:], len(pauses)) for job in submit(study_file())]
    assert ended == [("1_1", 2), ("1_2", 7)]
    assert pauses == [10, 20, 40, 60, 60, 60, 60]
    assert (commands / "looks").read_text() == "\n" * 7
    assert not (commands / "cancelled").exists()


def test_an_interrupted_study_cancels_its_array_in_one_call(study_file, commands, pauses):
    next(ended := submit(study_file()))
    ended.close()
    assert (commands / "cancelled").read_text() == "7\n"


def test_spawned_workers_do_a_run_as_on_macos_and_windows(lshape, study_file, tmp_path, monkeypatch):
    monkeypatch.setattr(executors, "START_METHOD", "spawn")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    file = study_file(runs=["1_1"])
    assert lshape("study", file, "--out", tmp_path / "ʃ", "--no-report").status == 0
    assert json.loads((tmp_path / "ʃ/runs/analogy/30L_70NL_1_1/metrics.json").read_text())["accuracy"] > 0.5


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def wait_until(condition):
    deadline = time.monotonic() + 400
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


@on_a_cluster
def test_slurm_requeues_a_run_at_its_time_limit_and_when_preempted(study_file, tiny, tmp_path):
    comment = """it's "a" \\ $(b) #c"""
    file = study_file(
        f"  time: 10\n  cpus_per_task: 1\n  exclusive: true\n  comment: {json.dumps(comment)}",
        variants=["vanilla"],
        runs=["1_1"],
        recipe=tiny | {"steps": 600, "evaluations": 12, "beams": 1},
    )
    command = [sys.executable, "-m", "lshape_hf", "study", file, "--no-report", "--out"]
    study = subprocess.Popen([*command, tmp_path / "out", "--slurm"])
    run = Path("runs/vanilla/30L_70NL_1_1")

    def step():
        states = (tmp_path / "out").glob("**/checkpoint-*/trainer_state.json")
        return max((int(state.parent.name.partition("-")[2]) for state in states), default=0)

    def job():
        return slurm("scontrol", "show", "job", name)

    def start_again(restarts):
        wait_until(lambda: f"Restarts={restarts}" in job() and "JobState=PENDING" in job())
        reached = step()
        slurm("scontrol", "update", f"JobId={name}", "TimeLimit=10", "StartTime=now")
        wait_until(lambda: step() > reached)

    try:
        wait_until(step)
        name = slurm("squeue", "--noheader", "--name=lshape", "--format=%i").strip()
        assert f"Comment={comment}" in job() and "OverSubscribe=NO" in job()
        # Held still, so that the run cannot end before Slurm acts, which wakes it.
        slurm("scancel", "--signal=STOP", name)
        slurm("scontrol", "update", f"JobId={name}", "TimeLimit=2")
        start_again(1)
        slurm("scancel", "--signal=STOP", name)
        slurm("sbatch", "--partition=urgent", "--exclusive", "--output=/dev/null", "--wrap=true")
        wait_until(lambda: "Restarts=2" in job())
        slurm("scontrol", "update", f"JobId={name}", "StartTime=now")
        assert study.wait(timeout=600) == 0
    finally:
        study.kill()
    assert "Restarts=2" in job()
    assert json.loads((tmp_path / "out" / run / "run.json").read_text())["training_seconds"] is None  # It resumed.
    subprocess.run([*command, tmp_path / "local"], env=os.environ | {"OMP_NUM_THREADS": "1"}, check=True)
    weights = [(tmp_path / out / run / "model.safetensors").read_bytes() for out in ("out", "local")]
    assert weights[0] == weights[1]
