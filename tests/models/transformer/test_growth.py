import json
import shutil
import tarfile
from pathlib import Path

import pytest
import torch

import lshape_hf
from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.presets import resolve_recipe
from lshape_hf.models.starts import find_start, implied_variant
from lshape_hf.models.transformer.features import PERSON_NUMBER_MOOD
from lshape_hf.models.transformer.growth import continued
from lshape_hf.models.transformer.inflector import TransformerInflector
from lshape_hf.models.transformer.recipe import VARIANTS
from lshape_hf.paradigms.cells import PRESENT_CELLS
from lshape_hf.paradigms.item_files import read_items, write_items
from lshape_hf.paradigms.items import Item, Source

FIRST, SECOND, THIRD, PLURAL = PRESENT_CELLS[1], PRESENT_CELLS[2], PRESENT_CELLS[7], PRESENT_CELLS[3]
OLD = [Item((Source("pones", FIRST), Source("pone", SECOND)), THIRD, ("ponas",))]
NEW = [Item((Source("bäkes", FIRST), Source("bäko", PLURAL)), "V;IND;PST;2;SG", ("büc",))]
TABLE = {**PERSON_NUMBER_MOOD, "PRS": [], "PST": ["past"]}
BRIEF = {"steps": 2, "batch_size": 4, "evaluations": 1, "beams": 1}


def saved(variant, folder, tiny):
    torch.manual_seed(0)
    options = resolve_recipe(variant, "quick", tiny).network_options()
    (model := TransformerInflector.untrained(Exposure.of(OLD), 5, **options)).save(folder)
    model.model.eval()
    return model


def grown(folder, items, **options):
    recipe = resolve_recipe(implied_variant(str(folder)), "paper", {"init_from": str(folder), **options})
    model, _ = continued(TransformerInflector, find_start(str(folder)), items, Exposure.of(items), recipe)
    model.model.eval()
    return model


def odds(model, item):
    """Of each old symbol against the end, at each step. New symbols take a share from all alike."""
    coder, network = model.coder(), model.model
    labels = torch.tensor([coder.target(item.targets[0])])
    logits = network(torch.tensor([coder.source(item)]), labels=labels).logits[0]
    return logits[:, coder.form("aenops")] - logits[:, [coder.end]]


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_grown_model_weighs_old_items_as_it_did_and_reads_new_ones(variant, tiny, tmp_path):
    old = saved(variant, tmp_path / "old", tiny)
    assert implied_variant(str(tmp_path / "old")) == variant
    options = {"feature_table": TABLE} if variant == "feature-geometric" else {}
    grown(tmp_path / "old", NEW, **options).save(tmp_path / "new")
    new = grown(tmp_path / "new", [NEW[0]._replace(target_cell=PRESENT_CELLS[0], targets=("d",))], **options)
    torch.testing.assert_close(odds(new, OLD[0]), odds(old, OLD[0]), atol=1e-4, rtol=0)
    assert old.obstacles(NEW) != [None] == new.obstacles(NEW)
    assert new.score(NEW, ["büc"])[0] > -100


def test_what_would_change_the_model_is_refused(tiny, tmp_path):
    saved("feature-geometric", tmp_path, tiny)
    assert grown(tmp_path, OLD, width="32").model.config.num_hidden_layers == 1
    with pytest.raises(InputError, match="has width 32, which cannot change"):
        grown(tmp_path, OLD, width="64")
    with pytest.raises(InputError, match="would read its own cells otherwise"):
        grown(tmp_path, NEW, feature_table=TABLE | {"PRS": ["indicative"], "SBJV": ["irrealis"]})
    with pytest.raises(InputError, match="is of the variant feature-geometric, not copy"):
        resolve_recipe("copy", None, {"init_from": str(tmp_path)})


def test_a_trained_model_on_the_hub_keeps_its_answers(demo_model, hub):
    hub.put("ana/earlier", demo_model)
    items = read_items(demo_model / "predictions.tsv")[::40]
    answers = grown("ana/earlier", NEW).predict(items)
    assert [ranked[0].form for ranked in answers] == [item.prediction for item in items]


def test_a_model_of_format_1_goes_on_with_its_own_segments(tmp_path):
    with tarfile.open(Path(__file__).parents[2] / "stored/format-1.tar.xz") as archive:
        archive.extractall(tmp_path)
    items = read_items(tmp_path / "tie-bar/predictions.tsv")
    new = [
        items[0]._replace(
            sources=tuple(Source(f"{stem}aː", cell) for _, cell in items[0].sources),
            targets=(f"{stem}aːd͡ʒ",),
            lemma=stem,
            prediction=None,
        )
        for stem in ("q", "qw", "wq", "ww")
    ]
    assert [ranked[0].form for ranked in grown(tmp_path / "tie-bar", new).predict(items)] == [
        i.prediction for i in items
    ]
    write_items(tmp_path / "new.tsv", new)
    options = BRIEF | {"invented_stems": 0.9}
    lshape_hf.fit(init_from=tmp_path / "tie-bar", train=tmp_path / "new.tsv", out=tmp_path / "run", **options)
    exposure = lshape_hf.load(tmp_path / "run").exposure
    assert exposure.format == 1 and "ː" in exposure.symbols


def test_test_items_that_an_earlier_model_was_trained_on_are_a_leak(lshape, tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, stems in {
        "a": "pa ap ppa app",
        "b": "pi ip ppi ipp",
        "c": "pai pia api",
        "old": "pa ap ppa app aa",
    }.items():
        Path(f"{name}.tsv").write_text("".join(f"{stem}\t{stem}s\tV;PST\n" for stem in stems.split()))
    lshape_hf.fit("vanilla", train="a.tsv", out="first", **tiny | BRIEF)
    lshape_hf.fit(init_from="first", train="b.tsv", test="c.tsv", out="second", **BRIEF)
    record = json.loads(Path("second/run.json").read_text())
    assert (record["variant"], record["start_audit"]) == ("vanilla", {"leaks": 0, "complete": True})
    third = ["train", "--init-from", "second", "--train", "c.tsv", "--test", "old.tsv", "--steps", 1, "--out", "third"]
    refused = lshape(*third)
    assert refused.status == 2 and "leak: it was trained on 3 test items" in refused.err
    assert "so the scores are too high" in lshape(*third, "--on-leak", "keep").err
    shutil.rmtree("first")
    assert "may have met the test items" in lshape(*third, "--overwrite").err
