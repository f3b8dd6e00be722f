"""Installations outside the checkout. These take minutes, so only `make test-installs` runs them."""

import json
import os
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from lshape_hf.models.lines import line_of, spaced
from lshape_hf.paradigms.item_files import read_items

pytestmark = pytest.mark.installs
ROOT = Path(__file__).parents[1]
DECLARED = [*map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])]
STACK = [each for each in DECLARED if each.name in ("transformers", "huggingface-hub", "accelerate", "datasets")]
PIP = [sys.executable, "-m", "pip", "--quiet"]

GENERATE = """
import importlib.util, json, sys
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

assert importlib.util.find_spec("lshape_hf") is None
answers = []
for repo, subfolder, lines in json.load(sys.stdin):
    model = AutoModelForSeq2SeqLM.from_pretrained(repo, subfolder=subfolder, trust_remote_code=True)
    tokenizer = AutoTokenizer.from_pretrained(repo, subfolder=subfolder, trust_remote_code=True)
    output = model.generate(**tokenizer(lines, padding=True, return_tensors="pt"))
    answers.append(tokenizer.batch_decode(output, skip_special_tokens=True))
print(json.dumps(answers))
"""


def call(*command, cwd, stdin=None, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    done = subprocess.run([*map(str, command)], cwd=cwd, env=environment, input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-3000:]
    return done.stdout


def new_environment(folder, requirements):
    """A virtual environment with links to these installed packages and what they need; torch is too big to copy."""
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    waiting, seen = list(requirements), set()
    while waiting:
        requirement = waiting.pop()
        for extra in "", *requirement.extras:
            if (key := (canonicalize_name(requirement.name), extra)) in seen:
                continue
            seen.add(key)
            package = distribution(requirement.name)
            needs = map(Requirement, package.requires or ())
            waiting += [need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})]
            for name in {path.parts[0] for path in package.files} - {"..", "__pycache__"}:
                if not (site / name).exists():
                    (site / name).symlink_to(package.locate_file(name))
    return folder / "bin"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installation_trains_scores_and_reports(source, tiny, tmp_path):
    scripts = new_environment(tmp_path / "venv", [*DECLARED, Requirement("setuptools")])
    wanted, offline = f"git+{ROOT.as_uri()}", ["--no-index", "--no-build-isolation"]
    if source == "wheel":
        call(*PIP, "wheel", *offline, "--no-deps", wanted, cwd=tmp_path)
        (wanted,) = tmp_path.glob("*.whl")
    call(*PIP, "--python", scripts / "python", "install", *offline, wanted, cwd=tmp_path)

    def lshape(*arguments):
        return call(scripts / "lshape", *arguments, cwd=tmp_path, HF_HOME=str(tmp_path / "home"))

    origin = call(scripts / "python", "-c", "import lshape_hf; print(lshape_hf.__file__)", cwd=tmp_path)
    assert origin.startswith(str(tmp_path / "venv"))
    installed = Path(origin.strip()).parents[1]
    committed = call("git", "ls-tree", "-r", "--name-only", "HEAD", "lshape_hf", cwd=ROOT).splitlines()
    assert committed and [name for name in committed if not (installed / name).is_file()] == []
    recipe = [f"--set={name}={value}" for name, value in (tiny | {"beams": 1}).items()]
    pushed = ["--push-to-hub", f"ana/{source}"]
    trained = json.loads(lshape("train", "--out", "run", "--verbs", 10, *recipe, *pushed, "--json"))
    assert json.loads(lshape("score", "run/predictions.tsv", "--json")).items() <= trained.items()
    lshape("report", "run")
    assert "Wug test" in (tmp_path / "run/report/index.html").read_text()


def test_pushed_variants_generate_our_predictions_without_this_package(lshape, hub, tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # More threads only slow so small a network.
    study = yaml.load((ROOT / "training/model_cards.yaml").read_text(), yaml.BaseLoader)
    recipe = tiny | {"steps": 150, "evaluations": 1, "learning_rate": 0.02}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(study | {"verbs": 10, "recipe": recipe}))
    assert lshape("study", tmp_path / "study.yaml", "--out", tmp_path / "study", "--no-report", "--jobs", 1).status == 0
    assert lshape("cards", tmp_path / "study", "--out", tmp_path / "model_cards").status == 0
    assert lshape("push", tmp_path / "study", "ana/study").status == 0
    asked, expected = [], []
    for variant in study["variants"]:
        assert lshape("push", tmp_path / "model_cards" / variant, f"ana/{variant}").status == 0
        run = f"{variant}/10L_90NL_1_1"
        predicted = read_items(tmp_path / "study/runs" / run / "predictions.tsv")
        items = [item for item in predicted if item.prediction][::22]  # An unreadable item has none.
        assert len(items) >= 20
        asked += [(*place, [*map(line_of, items)]) for place in ((f"ana/{variant}", ""), ("ana/study", run))]
        expected += [[spaced(item.prediction) for item in items]] * 2
    scripts = new_environment(tmp_path / "venv", map(Requirement, ("torch", "transformers")))
    assert json.loads(call(scripts / "python", "-c", GENERATE, cwd=tmp_path, stdin=json.dumps(asked))) == expected


def planned(*arguments, cwd):
    """Name → version of what pip would add to this environment, whatever constraints it is configured with."""
    report = call(*PIP, "install", "--dry-run", "--report", "-", *arguments, cwd=cwd, PIP_CONSTRAINT=os.devnull)
    return {package["metadata"]["name"]: package["metadata"]["version"] for package in json.loads(report)["install"]}


@pytest.mark.parametrize("age", ["oldest", "newest"])
def test_the_ends_of_the_allowed_versions(age, tmp_path):
    if age == "oldest":
        ends = {each.name: bound.version for each in STACK for bound in each.specifier if bound.operator == ">="}
    else:  # Asked for alone, since beside other packages pip may settle for an earlier one.
        ends = planned("--no-deps", "--ignore-installed", *(r for r in STACK if r.name == "transformers"), cwd=tmp_path)
    wanted = [f"{each.name}=={ends[each.name]}" if each.name in ends else each for each in STACK]
    # Only what differs from this environment is installed, into a folder that comes first on the path.
    pins = [f"{name}=={version}" for name, version in planned("--upgrade", *wanted, cwd=tmp_path).items()]
    print(age, pins)
    assert not [pin for pin in pins if pin.startswith("torch")]
    if pins:
        target = ["--no-deps", "--no-compile", "--target", tmp_path / "stack"]
        call(*PIP, "install", *target, *pins, cwd=tmp_path, PIP_CONSTRAINT=os.devnull)
    path = os.pathsep.join([str(tmp_path / "stack"), str(ROOT)])
    used = call(sys.executable, "-c", "import transformers; print(transformers.__version__)", cwd=ROOT, PYTHONPATH=path)
    assert Version(used) == Version(ends["transformers"])
    if not pins:
        pytest.skip(f"the {age} versions are the installed ones, which `make test` and the other checks here use")
    # The installed huggingface_hub announces a plugin that an older one lacks.
    options = ["-q", "--tb=short", "--disable-warnings", "-p", "no:huggingface_hub"]
    everything_else = ["-m", "", "-k", "not test_the_ends_of_the_allowed_versions"]
    print(call(sys.executable, "-m", "pytest", *options, *everything_else, cwd=ROOT, PYTHONPATH=path))
