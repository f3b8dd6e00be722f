import json
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

import datasets
import pytest
from huggingface_hub import DatasetCard, ModelCard, constants
from stand_in import READ_TOKEN, TOKEN, Repo

import lshape_hf
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.modular.inflector import ModularInflector
from lshape_hf.paradigms.data import DataSpec
from lshape_hf.paradigms.dataset_builder import build_dataset
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.runs.training import Run, train

FORMS = {"1SG.IND": "pˈonɡo", "2SG.IND": "pˈones"}
CODE = [
    f"{part}_lshape.py" for part in ("configuration", "embeddings", "kernels", "layers", "modeling", "tokenization")
]
MODEL_FILES = {
    *("README.md", "paradigm.png", "wug.png", "metrics.json", "wug.json", "lshape.json", "model.safetensors"),
    *("config.json", "generation_config.json", "tokenizer_config.json", *CODE),
}


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def small():
    """The arguments of a run that takes a moment."""
    return ["--condition", "30L_70NL", "--verbs", 10, "--variant", "ldl"]


@pytest.fixture
def metric():
    """The cheapest thing to push."""
    return lshape_hf.metric_path("stem_accuracy")


@pytest.fixture(scope="module")
def analogy(toy_data, tmp_path_factory):
    train(Run(toy_data, "analogy"), folder := tmp_path_factory.mktemp("analogy"))
    return folder


@pytest.fixture
def no_network(monkeypatch):
    with socket.socket() as closed:  # Bound, so that nothing else takes the port, but not listening.
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield


def test_a_model_goes_up_private_with_only_the_listed_files(lshape, hub, demo_model, tmp_path, run_card):
    folder = shutil.copytree(demo_model, tmp_path / "model")
    (folder / "checkpoints").mkdir()
    for name in "checkpoints/optimizer.pt", ".env", "notes.json", "my_lshape.py", "README.md", "analogy.json":
        (folder / name).write_text("secret")
    record, wug = (json.loads((folder / name).read_text()) for name in ("run.json", "wug.json"))
    record |= {"preset": "secret", "recipe": record["recipe"] | {"verb_frequencies": {"secret": 1}}}
    record["data"] |= {"splits": "secret", "lexicon": str(tmp_path / "secret.tsv")}
    (folder / "run.json").write_text(json.dumps(record))
    (folder / "wug.json").write_text(json.dumps(wug | {"unreadable_verbs": {"secret": "too long"}}))
    before = snapshot(folder)

    listed = dict(line.split("\t") for line in lshape("push", folder, "ana/model", "--dry-run").out.splitlines())
    assert (set(listed), hub.requests) == (MODEL_FILES, [])
    assert lshape("push", folder, "ana/model").out.startswith(f"{hub.url}/ana/model/commit/")
    files = hub.files("ana/model")
    assert hub.repos["model", "ana/model"].private
    assert {name: str(len(data)) for name, data in files.items()} == listed
    for private in "secret", TOKEN, str(tmp_path), str(demo_model.parent):
        assert not [name for name, data in files.items() if private.encode() in data]
    assert "lfs_put" in hub.requests
    assert files["model.safetensors"] == before[folder / "model.safetensors"]
    assert snapshot(folder) == before
    assert run_card(files["README.md"]) == 8


def test_large_files_go_through_xet_where_it_is_on(lshape, hub, demo_model, monkeypatch):
    pytest.importorskip("hf_xet")
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    outcome = lshape("push", demo_model, "ana/xet")
    assert outcome.status == 0, outcome.err
    assert "xet_xorb" in hub.requests and "lfs_put" not in hub.requests
    assert hub.files("ana/xet")["model.safetensors"] == (demo_model / "model.safetensors").read_bytes()


def test_a_refused_weights_file_commits_nothing_and_can_be_sent_again(lshape, hub, demo_model):
    hub.refused["lfs_put"] = 403
    outcome = lshape("push", demo_model, "ana/again")
    assert (outcome.status, hub.files("ana/again")) == (2, {})
    assert "the Hub refused (403" in outcome.err
    hub.refused.clear()
    assert lshape("push", demo_model, "ana/again").status == 0
    assert set(hub.files("ana/again")) == MODEL_FILES


def test_loading_from_the_hub_runs_none_of_its_code(lshape, hub, demo_model):
    files = {path.name: data for path, data in snapshot(demo_model).items()}
    files |= dict.fromkeys([*CODE, "custom_generate/generate.py"], b"raise SystemExit('code from the Hub ran')")
    kernel = dict.fromkeys(("attn_implementation", "_attn_implementation"), "ana/kernel")
    files["config.json"] = json.dumps(json.loads(files["config.json"]) | kernel).encode()
    hub.repos["model", "ana/edited"] = Repo(True, files)
    loaded = lshape_hf.load("ana/edited")
    assert loaded.model.config._attn_implementation == "eager"
    assert loaded.inflect(FORMS) == lshape_hf.load(demo_model).inflect(FORMS)
    assert lshape("inflect", "ana/edited", "1SG.IND=pongo", "2SG.IND=pones").status == 0
    assert "no model on the Hub" in lshape("inflect", "ana/missing", "1SG.IND=pongo").err


def test_public_needs_the_flag_each_time_and_never_opens_a_private_repository(lshape, hub, metric):
    assert lshape("push", metric, "ana/open", "--public").status == 0
    first = hub.repos["space", "ana/open"]
    assert not first.private
    outcome = lshape("push", metric, "ana/open", "--overwrite")
    assert (outcome.status, hub.repos["space", "ana/open"].sha) == (2, first.sha)
    assert "is public; pass --public" in outcome.err
    assert lshape("push", metric, "ana/open", "--public").status == 0
    lshape("push", metric, "ana/closed")
    assert "stays private" in lshape("push", metric, "ana/closed", "--public").err
    assert hub.repos["space", "ana/closed"].private


def test_training_forms_need_consent_and_leave_with_their_model(lshape, hub, analogy, demo_model, run_card):
    outcome = lshape("push", analogy, "ana/forms")
    assert (outcome.status, hub.requests) == (2, [])
    assert "--with-training-forms" in outcome.err
    assert lshape("push", analogy, "ana/forms", "--with-training-forms").status == 0
    assert b"stores training forms" in (card := hub.files("ana/forms")["README.md"])
    assert run_card(card) == 3
    assert "would remove (1, such as analogy.json)" in lshape("push", demo_model, "ana/forms").err
    assert lshape("push", demo_model, "ana/forms", "--overwrite").status == 0
    assert set(hub.files("ana/forms")) == MODEL_FILES


def test_ldl_of_the_users_own_verbs_needs_consent(lshape, hub, small, toy_lexicon, tmp_path):
    outcome = lshape("train", *small, "--lexicon", toy_lexicon, "--out", tmp_path, "--push-to-hub", "ana/own")
    assert (outcome.status, hub.repos) == (2, {})
    assert "--with-training-forms" in outcome.err
    assert lshape("push", tmp_path, "ana/own", "--with-training-forms").status == 0
    assert b"stores training forms" in hub.files("ana/own")["README.md"]


def test_a_modular_network_goes_up_whole(lshape, hub, tmp_path):
    items = [Item((Source(stem, "LEMMA"),), "V;PST", (stem + "t",)) for stem in ("kip", "pak")]
    ModularInflector.untrained(Exposure.of(items), items, {}).save(tmp_path)
    assert lshape("push", tmp_path, "ana/network").status == 0
    assert set(hub.files("ana/network")) == {"README.md", *(path.name for path in tmp_path.iterdir())}


def test_a_baseline_takes_no_file_that_is_named_like_a_networks(lshape, hub, analogy, tmp_path):
    folder = shutil.copytree(analogy, tmp_path / "model")
    for name in "config.json", "model.safetensors", "modeling_lshape.py":
        (folder / name).write_text("secret")
    assert lshape("push", folder, "ana/baseline", "--with-training-forms").status == 0
    assert not [name for name, data in hub.files("ana/baseline").items() if b"secret" in data]


def test_other_work_in_a_repository_is_not_replaced_unasked(lshape, hub, metric):
    hub.repos["space", "ana/work"] = Repo(True, theirs := {"README.md": b"mine", "app.py": b"mine"})
    assert "holds something other than a metric" in lshape("push", metric, "ana/work").err
    assert hub.files("ana/work", "space") == theirs
    assert lshape("push", metric, "ana/work", "--overwrite").status == 0
    assert set(hub.files("ana/work", "space")) == {"README.md", "app.py", "work.py"}


@pytest.mark.parametrize(
    ("token", "message"),
    [("", "there is no Hub token"), ("expired", "refused (401"), (READ_TOKEN, "needs write access")],
)
def test_a_bad_token_is_explained(lshape, hub, metric, monkeypatch, token, message):
    monkeypatch.setenv("HF_TOKEN", token)
    outcome = lshape("push", metric, "ana/metric")
    assert (outcome.status, outcome.out, hub.repos) == (2, "", {})
    assert message in outcome.err
    assert outcome.err.count("\n") == 1


@pytest.mark.parametrize(
    ("folder", "repo", "message"),
    [
        ("missing", "ana/x", "is not a folder"),
        (".", "ana/x", "is no training folder"),
        ("unfinished", "ana/x", "is not a finished model"),
        ("stem_accuracy", "x", "write OWNER/NAME"),
        ("stem_accuracy", "ana/x y", "write OWNER/NAME"),
        ("stem_accuracy", "ana/x.y", "no dot"),
    ],
)
def test_bad_arguments_are_refused_before_any_request(lshape, hub, tmp_path, monkeypatch, folder, repo, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "unfinished").mkdir()
    (tmp_path / "unfinished/run.json").write_text("{}")
    outcome = lshape("push", folder, repo)
    assert (outcome.status, hub.requests) == (2, [])
    assert message in outcome.err


def test_train_pushes_after_scoring(lshape, hub, small, tmp_path, run_card):
    outcome = lshape("train", *small, "--out", tmp_path, "--push-to-hub", "ana/trained", "--json")
    card = hub.files("ana/trained")["README.md"]
    reported = ModelCard(card.decode()).data.eval_results[0]
    assert (reported.metric_type, reported.metric_value) == ("accuracy", round(json.loads(outcome.out)["accuracy"], 4))
    assert run_card(card) == 3


def test_train_finds_a_bad_token_or_a_public_repository_first(lshape, hub, small, tmp_path, monkeypatch):
    hub.repos["model", "ana/open"] = Repo(False)
    command = ["train", *small, "--out", tmp_path / "out"]
    assert "is public" in lshape(*command, "--push-to-hub", "ana/open").err
    assert "no effect without --push-to-hub" in lshape(*command, "--public").err
    for token, message in ("", "there is no Hub token"), (READ_TOKEN, "may only read"), ("expired", "refused (401"):
        monkeypatch.setenv("HF_TOKEN", token)
        assert message in lshape(*command, "--push-to-hub", "ana/new").err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("route", "pushed"), [("whoami", True), ("info", False)])
def test_a_busy_hub_does_not_stop_training(lshape, hub, small, tmp_path, route, pushed):
    hub.refused[route] = 429
    outcome = lshape("train", *small, "--out", tmp_path, "--push-to-hub", "ana/busy")
    assert route in hub.requests and (tmp_path / "metrics.json").is_file()
    assert (outcome.status, bool(hub.repos)) == (0 if pushed else 2, pushed)


def test_without_a_network_the_model_is_kept_and_pushed_later(lshape, hub, small, tmp_path, no_network, monkeypatch):
    outcome = lshape("train", *small, "--out", tmp_path / "my model", "--push-to-hub", "ana/later")
    assert outcome.status == 2
    assert "cannot be reached" in outcome.err
    assert "accuracy" in outcome.out
    monkeypatch.setattr(constants, "ENDPOINT", hub.url)
    assert lshape(*shlex.split(outcome.err.rpartition(": lshape ")[2])).status == 0
    assert "ldl.safetensors" in hub.files("ana/later")


def test_a_study_has_a_subfolder_a_run(lshape, hub, demo_model, analogy, tmp_path, run_card):
    (tmp_path / "study.json").write_text(json.dumps({"study": {"lexicon": str(tmp_path)}}))
    shutil.copytree(demo_model, tmp_path / "runs/copy/50L_50NL_1_1")
    shutil.copytree(analogy, tmp_path / "runs/analogy/30L_70NL_1_1")
    (tmp_path / "runs/copy/50L_50NL_2_1").mkdir()
    outcome = lshape("push", tmp_path, "ana/study")
    assert "unfinished: 1" in outcome.err and "left out: analogy/30L_70NL_1_1" in outcome.err
    files = hub.files("ana/study")
    assert set(files) == {"README.md", *CODE, *(f"copy/50L_50NL_1_1/{name}" for name in MODEL_FILES)}
    assert (run_card(files["README.md"]), run_card(files["copy/50L_50NL_1_1/README.md"])) == (2, 8)
    assert lshape("push", tmp_path, "ana/study", "--with-training-forms").status == 0
    assert lshape_hf.load("ana/study:analogy/30L_70NL_1_1").inflect(FORMS) == lshape_hf.load(analogy).inflect(FORMS)


def test_a_pushed_dataset_has_the_builders_rows_and_follows_a_change(lshape, hub, toy_lexicon, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "USE_PARQUET_EXPORT", False)  # It asks another host.
    lexicon, out = tmp_path / "verbs.tsv", tmp_path / "data"
    rows = [line.split("\t") for line in toy_lexicon.read_text().splitlines()]
    for vowel in "oʊ":
        lexicon.write_text("".join("\t".join(row[:4] + row[7:8]) + "\n" for row in rows).replace("o", vowel))
        lshape("data", "export", "--lexicon", lexicon, "--verbs", 12, "--out", out, "--overwrite")
        (out / "data/10L_90NL/mine.parquet").write_text("secret")
        assert lshape("push", out, "ana/data").status == 0
        loaded, built = (
            datasets.load_dataset("ana/data", "10L_90NL"),
            build_dataset(DataSpec(lexicon=str(lexicon), verbs=12)),
        )
        assert list(loaded) == ["train", "validation", "test"]
        assert all(loaded[split].to_list() == built[split].to_list() for split in loaded)
        assert any(target.endswith(vowel) for target in loaded["test"]["target"])
    files = hub.files("ana/data", "dataset")
    assert hub.repos["dataset", "ana/data"].private
    assert not [name for name, data in files.items() if b"secret" in data or str(tmp_path).encode() in data]
    card = DatasetCard(files["README.md"].decode())
    assert len(names := [config["config_name"] for config in card.data["configs"]]) == 36
    assert all(f"| `{name}` |" in card.text for name in names)
    assert "| `10L_90NL` | {train} | {validation} | {test} |".format(**loaded.num_rows) in card.text
    (out / "data/10L_90NL/test_1.parquet").unlink()
    assert "test_1.parquet, which is no table" in lshape("push", out, "ana/data").err
    (out / "lshape-data.json").write_text('{"format": 2}')
    assert "needs a newer" in lshape("push", out, "ana/data").err


def test_the_export_script_says_how_to_repeat_a_failed_push(tmp_path):
    (command := tmp_path / "lshape").write_text('#!/bin/sh\nprintf "%s|" "$@"\n[ "$1" != push ]\n')
    command.chmod(0o755)
    script = Path(__file__).parents[2] / "datasets_scripts/export.sh"
    done = subprocess.run([script, "my data", "ana/data", "--public"], env={"PATH": tmp_path}, capture_output=True)
    assert done.stdout == b"data|export|--out|my data|--lexicon|spanish|push|my data|ana/data|--public|"
    assert (done.returncode, done.stderr.rpartition(b": ")[2]) == (2, b"lshape push 'my data' ana/data --public\n")


@pytest.mark.parametrize("name", ["stem_accuracy", "paradigm_shape"])
def test_a_pushed_metric_loads_by_its_repository(lshape, hub, run_card, name):
    repo = f"ana/my-{name}"
    assert lshape("push", name, repo).status == 0
    assert run_card(hub.files(repo, "space")["README.md"]) == 4
