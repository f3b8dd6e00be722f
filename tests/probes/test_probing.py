import json
from collections import Counter

import numpy as np
import pytest
import torch

from lshape_hf.models.inflector import Exposure
from lshape_hf.models.transformer.inflector import TransformerInflector
from lshape_hf.paradigms.data import DataSpec, training_parts
from lshape_hf.paradigms.item_files import write_items
from lshape_hf.paradigms.lexicons.spanish import SPANISH_ENDINGS
from lshape_hf.probes import probing
from lshape_hf.probes.states import attention_of, mean_states
from lshape_hf.scoring.wug import wug_test

NONCE = [("bam", "bal"), ("tif", "tid")]


@pytest.fixture(scope="module")
def items(toy_lexicon):
    return training_parts(DataSpec(lexicon=str(toy_lexicon), condition="30L_70NL", verbs=40)).train


@pytest.fixture(scope="module")
def untrained(items):
    torch.manual_seed(0)
    inflector = TransformerInflector.untrained(
        Exposure.of(items), 10, hidden_size=16, intermediate_size=16, num_hidden_layers=1, num_attention_heads=2
    )
    inflector.model.eval().generation_config.max_length = 14
    return inflector


def stems(item):
    return {SPANISH_ENDINGS.stem(*source) for source in item.sources}


def test_the_sample_is_even_over_verbs(untrained, items):
    counts = Counter(item.lemma for item in probing.sample_items(untrained, items[100:], 100))
    assert counts.total() == 100 and set(counts.values()) == {3, 4}


def test_padding_does_not_reach_the_states(untrained, items):
    short, long = (pick(items, key=lambda item: len(str(item.sources))) for pick in (min, max))
    together = mean_states(untrained, [short, long], ["pa", "panamos"])
    assert list(together) == ["encoder 0", "encoder 1", "decoder 0", "decoder 1"]
    for layer, states in mean_states(untrained, [short], ["pa"]).items():
        assert states[0] == pytest.approx(together[layer][0], abs=1e-5)


def test_attention_has_a_row_for_each_written_token(untrained, items):
    weights, inputs, outputs = attention_of(untrained, items[0])
    assert weights.shape == (1, 2, len(outputs), len(inputs))
    assert weights.sum(-1) == pytest.approx(1, abs=1e-5)
    assert "".join(inputs).startswith(items[0].sources[0].form)


def test_controls_have_each_stem_throughout(untrained):
    asked, controls = probing.nonce_items(wug_test(untrained, verbs=NONCE).responses)
    assert len(asked) == 2 * 14
    for item, first, second in zip(asked, controls[::2], controls[1::2], strict=True):
        assert len(stems(first)) == len(stems(second)) == 1
        assert stems(first) | stems(second) == stems(item)


@pytest.mark.parametrize(("sees_alternation", "auc"), [(True, 1), (False, 0.5)])
def test_the_nonce_figure_can_succeed_and_fail(untrained, items, monkeypatch, sees_alternation, auc):
    def planted(inflector, asked, answers):
        rows = [[len(stems(item)) * sees_alternation, "ɡ" in str(item.sources)] for item in asked]
        return {"encoder 1": np.array(rows, float)}

    monkeypatch.setattr(probing, "mean_states", planted)
    result = probing.probe(untrained, probing.sample_items(untrained, items, 200), NONCE)
    assert result["questions"]["verb_shown"]["layers"]["encoder 1"]["accuracy"]["mean"] == 1
    assert {cell["all"]["layers"]["encoder 1"]["auc"] for cell in result["nonce"].values()} == {auc}


def test_command(lshape, untrained, items, tmp_path):
    model, out = tmp_path / "model", tmp_path / "out"
    untrained.save(model)
    assert "name a file of items" in lshape("probe", model).err
    write_items(model / "predictions.tsv", items[::10])
    done = lshape("probe", model, "--sample", 150, "--out", out)
    assert done.status == 0 and "Nonce verbs at encoder 1" in done.out
    assert json.loads((out / "probe.json").read_text())["questions"]["verb"]["items"] == 150
    assert all((out / name).read_bytes().startswith(b"\x89PNG") for name in ("probe.png", "attention.png"))
    assert "already exists" in lshape("probe", model, "--out", out).err
    assert "--show, --to and --out" in lshape("probe", model, "--to", "1SG.IND").err
    write_items(tmp_path / "one.tsv", items[:20])
    refused = lshape("probe", model, tmp_path / "one.tsv")
    assert refused.status == 2 and "one.tsv: a probe needs at least two verbs" in refused.err
