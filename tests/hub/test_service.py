"""Pushing and loading while the Hub fails, studies of many files, revisions, and the names in cards."""

import json
import tomllib
from pathlib import Path

import pytest
from huggingface_hub import DatasetCard, ModelCard, get_session
from transformers import AutoModelForSeq2SeqLM

import lshape_hf
import lshape_hf.models.transformer
from lshape_hf.errors import InputError
from lshape_hf.hub.contents import Upload, model_layout
from lshape_hf.hub.repository import Repository

ROOT = Path(__file__).parents[2]
READY = ROOT / "model_cards"


def test_a_whole_study_goes_up_in_parts_and_goes_on_after_a_failure(hub):
    names = ["lshape.json", *(f"{number}.json" for number in range(14))]
    files = {"README.md": b"front"} | {
        f"copy/{run}/{name}": f"{run}{name}".encode() for run in range(180) for name in names
    }
    hub.hiccups["commit"] = [None] * 10 + [502] * 6
    with pytest.raises(InputError, match=r"a fault of its own \(502\)"):
        Repository("ana/study").push(Upload(model_layout(is_study=True), files))
    held = hub.files("ana/study")
    assert set(held) == {f"copy/{run}/{name}" for run in range(60) for name in names}
    Repository("ana/study").push(Upload(model_layout(is_study=True), files))
    assert hub.files("ana/study") == files
    assert (len(hub.commits), max(map(len, hub.commits)), sum(map(len, hub.commits))) == (30, 91, 2701)


@pytest.mark.parametrize("route", ["info", "create", "validate", "preupload", "commit"])
def test_each_request_of_a_push_is_tried_again(lshape, hub, waits, route):
    hub.hiccups[route] = [502, 429, 503]
    assert lshape("push", "stem_accuracy", "ana/metric").status == 0
    assert "metric.py" in hub.files("ana/metric", "space")
    assert waits == [1, 42, 4]  # The second is the Hub's own figure, and a second more.
    assert not {"get", "post"} & vars(get_session()).keys()


@pytest.mark.parametrize("route", ["create", "commit"])
def test_a_lost_answer_does_no_harm(lshape, hub, route):
    hub.hiccups[route] = ["lost"]
    assert lshape("push", "stem_accuracy", "ana/metric").status == 0
    assert hub.repos["space", "ana/metric"].private and "metric.py" in hub.files("ana/metric", "space")


@pytest.mark.parametrize(("status", "message"), [(502, "has a fault of its own (502)"), (429, "is limiting requests")])
@pytest.mark.parametrize("route", ["info", "tree", "download"])
def test_a_failing_hub_is_not_blamed_on_the_user(lshape, hub, route, status, message):
    name = f"ana/{route}-{status}"
    hub.put(name, READY / "copy")
    hub.refused[route] = status
    said = lshape("inflect", name, "1SG.IND=pongo", "2SG.IND=pones").err.splitlines()[-1]
    assert said.startswith(f"error: {name}: the Hub {message}")
    assert hub.requests.count(route) > 5


def test_a_model_id_takes_a_revision(lshape, hub):
    first = hub.revisions["v1"] = hub.put("ana/cited", READY / "copy", "", "copy/1/")
    hub.put("ana/cited", READY / "vanilla", "", "copy/1/")
    for revision in "@v1", f"@{first.sha}", "@v1:copy/1", ":copy/1@v1":
        assert lshape_hf.load(f"ana/cited{revision}").model.config.pointer
    assert not lshape_hf.load("ana/cited").model.config.pointer
    assert "pˈonɡas" in lshape("inflect", "ana/cited@v1", "1SG.IND=pongo", "2SG.IND=pones").out
    outcome = lshape("inflect", "ana/cited@v2", "1SG.IND=pongo")
    assert (outcome.status, "has no tag, branch or commit 'v2'" in outcome.err) == (2, True)


def test_stock_calls_carry_the_manifest_from_the_hub_and_back(hub, tmp_path):
    hub.revisions["v1"] = hub.put("ana/first", READY / "copy", "copy/1/")
    hub.put("ana/first", READY / "vanilla")
    model = AutoModelForSeq2SeqLM.from_pretrained("ana/first", revision="v1", subfolder="copy/1")
    model.save_pretrained(tmp_path, push_to_hub=True, repo_id="ana/second", private=True)
    assert json.loads(hub.files("ana/second")["lshape.json"]) == json.loads((READY / "copy/lshape.json").read_text())


def test_a_card_names_a_configuration_and_split_that_the_export_has(lshape, toy_lexicon, tmp_path):
    data = ["--lexicon", toy_lexicon, "--verbs", 10, "--condition", "30L_70NL"]
    assert lshape("data", "export", *data, "--out", tmp_path / "data").status == 0
    configs = {each["config_name"]: each for each in DatasetCard.load(tmp_path / "data/README.md").data["configs"]}
    for run in "1_1", "2_3":
        lshape("train", *data, "--run", run, "--variant", "analogy", "--out", tmp_path / run)
        lshape("cards", tmp_path / run, "--out", tmp_path / f"card-{run}")
        card = ModelCard.load(tmp_path / f"card-{run}/README.md").data
        result = card.eval_results[0]
        config = configs[result.dataset_config]
        assert result.dataset_split in [files["split"] for files in config["data_files"]]
        assert config["data_files"][0]["path"].endswith(f"train_{run}.parquet")
        assert result.dataset_args["verbs"] == 10


def test_a_metrics_card_installs_on_the_python_that_the_package_needs(lshape, hub):
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"].removeprefix(">=")
    lshape("push", "stem_accuracy", "ana/metric")
    assert f"\npython{needed} -m pip install path/".encode() in hub.files("ana/metric", "space")["README.md"]
