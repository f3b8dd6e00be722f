import json
import tarfile
from itertools import product

import datasets
import pytest

from lshape_hf.paradigms.data import DataSpec
from lshape_hf.paradigms.dataset_builder import build_dataset

CELLS = "1SG.IND 2SG.IND 3SG.IND 1SG.SBJV"


@pytest.fixture
def lexicon(tmp_path):
    """Twenty verbs with a velar in the L cells and twenty without."""
    rows = [["lemma", *CELLS.split()]]
    for index, stem in enumerate(map("".join, product("ptkbd", "aeio", "nl"))):
        l_stem = stem + "g" * (index % 2)
        rows.append([stem + "er", l_stem + "o", stem + "es", stem + "e", l_stem + "a"])
    path = tmp_path / "verbs.tsv"
    path.write_text("".join("\t".join(row) + "\n" for row in rows))
    return path


def findings(outcome):
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


def test_describe_counts_the_sets_of_cells(lshape, lexicon):
    found = findings(lshape("data", "describe", "--lexicon", lexicon, "--json"))
    assert (found["shapes"], found["verbs_with_one_stem"]) == ({"L": 20, "NL": 20}, 20)
    assert [shared["verbs"] for shared in found["shared_stems"]] == [20, 20]
    assert "2 cells; baler: balg- (∅ ~ g)" in lshape("data", "describe", "--lexicon", lexicon).out


def test_audit_finds_planted_faults(lshape, tmp_path):
    (tmp_path / "verbs.tsv").write_text(
        f"lemma shape {CELLS}\n"
        "poner L pongo pones pone ponga\nsuponer L supongo supones supone suponga\n"
        "creer L creo crees cree crea\ncrear NL creo creas crea -\n".replace(" ", "\t")
    )
    listed = [
        ("train", "poner"),
        ("train", "creer"),
        ("dev", "crear"),
        ("test", "suponer"),
        ("test", "creer"),
    ]
    (tmp_path / "splits.csv").write_text(
        "condition,run,split,lemma\n" + "".join(f"mine,1,{part},{lemma}\n" for part, lemma in listed)
    )
    data = ["--lexicon", tmp_path / "verbs.tsv", "--splits", tmp_path / "splits.csv", "--condition", "mine"]
    found = findings(lshape("data", "audit", *data, "--json"))
    assert found["leaks"] == {"creer": ["train", "test"]}
    assert found["relatives"] == [{"poner": ["train"], "suponer": ["test"]}]
    assert set(found["shared_forms"]) == {"creo", "crea"}
    assert (found["contradicted_shapes"], found["missing_cells"]) == ({"creer": "L"}, 1)
    assert "Verbs in two parts (leaks): 1\n  creer (train and test)" in lshape("data", "audit", *data).out


def test_audit_finds_the_leak_in_the_authors_splits(lshape, shared):
    data = ["--lexicon", shared / "spanish/lexicon.tsv", "--splits", shared / "spanish/splits.tsv"]
    found = findings(lshape("data", "audit", *data, "--condition", "50L_50NL", "--json"))
    places = list(found["leaks"].values())
    assert (places.count(["train", "test"]), places.count(["dev", "test"])) == (17, 3)
    assert "-amos" not in found["classes_by_shape"]["L"]


def test_audit_finds_the_authors_misaligned_dev_file(lshape, shared, tmp_path):
    with tarfile.open(shared / "spanish/original_10L_90NL_run1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    sound, misaligned = (next(tmp_path.rglob(f"dev.*_{subsample}.src")) for subsample in (4, 2))
    found = findings(lshape("data", "audit", "--train", sound, "--dev", misaligned, "--json"))
    assert [found["parts"][part]["foreign_targets"] for part in ("train", "dev")] == [0, 31 * 165]
    assert [found["parts"][part]["misaligned"] for part in ("train", "dev")] == [False, True]
    assert (len(found["leaks"]), found["contradicted_shapes"]) == (34, {})


def test_exported_and_built_datasets_agree_and_follow_a_changed_lexicon(lshape, lexicon, tmp_path):
    out, cache = tmp_path / "out", str(tmp_path / "cache")
    for vowel in "oʊ":
        lexicon.write_text(lexicon.read_text().replace("o", vowel))
        outcome = lshape("data", "export", "--lexicon", lexicon, "--verbs", 20, "--out", out, "--overwrite")
        assert outcome.out.startswith("36 configurations")
        loaded = datasets.load_dataset(str(out), "50L_50NL_2_3", cache_dir=cache)
        built = build_dataset(DataSpec(lexicon=str(lexicon), verbs=20, condition="50L_50NL", run="2_3"), cache)
        assert loaded.num_rows == {"train": 14 * 3, "validation": 2 * 3, "test": 4 * 12}
        assert all(loaded[split].to_list() == built[split].to_list() for split in loaded)
        assert any(target.endswith(vowel) for target in loaded["test"]["target"])
    assert len(datasets.load_dataset(str(out), "10L_90NL", cache_dir=cache)) == 3


def test_export_replaces_only_an_export_and_only_when_asked(lshape, lexicon, tmp_path):
    command = ["data", "export", "--lexicon", lexicon, "--verbs", 20, "--condition", "natural", "--out"]
    assert lshape(*command, tmp_path / "out").out.startswith("12 configurations")
    assert "already exists" in lshape(*command, tmp_path / "out").err
    assert lshape(*command, tmp_path, "--overwrite").status == 2
    assert lexicon.exists()


def test_a_failed_export_leaves_nothing(lshape, lexicon, tmp_path):
    outcome = lshape("data", "export", "--lexicon", lexicon, "--verbs", 30, "--out", tmp_path / "out")
    assert (outcome.status, [*tmp_path.iterdir()]) == (2, [lexicon])
    assert "needs 27 NL verbs, but there are 20" in outcome.err
