import json
import os
import re
import subprocess
import sys

import pytest
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from lshape_hf import LShapeConfig, LShapeForConditionalGeneration
from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.presets import resolve_recipe
from lshape_hf.models.transformer.coder import line_of
from lshape_hf.models.transformer.features import geometric_table, onehot_table
from lshape_hf.models.transformer.inflector import TransformerInflector
from lshape_hf.models.transformer.network.kernels_lshape import Kernels, Linear, dropout
from lshape_hf.models.transformer.network.layers_lshape import Layer
from lshape_hf.models.transformer.recipe import VARIANTS
from lshape_hf.paradigms.cells import PRESENT_CELLS
from lshape_hf.paradigms.items import Item, Source

LINE = "p ˈ o n ɡ o <V;IND;PRS;1;SG> # p ˈ o n e s <V;IND;PRS;2;SG> # <V;SBJV;PRS;2;SG>"
SHORT = "s e <V;IND;PRS;1;SG> # e s <V;IND;PRS;2;SG> # <V;IND;PRS;3;PL>"
EXPOSURE = Exposure(list(PRESENT_CELLS), sorted("pˈonɡesa# "), [2], True)


def untrained(variant, **options):
    torch.manual_seed(0)
    recipe = resolve_recipe(variant, "quick", {"width": 16, "feedforward": 32} | options)
    inflector = TransformerInflector.untrained(EXPOSURE, 8, **recipe.network_options())
    inflector.model.eval()
    return inflector


def logits(inflector, lines, **options):
    batch = inflector.tokenizer(lines, return_tensors="pt", padding=True, **options)
    labels = inflector.tokenizer(text_target=["p ˈ o n ɡ a s"] * len(lines), return_tensors="pt").input_ids
    return inflector.model(**batch, labels=labels).logits.detach()


@pytest.mark.parametrize("variant", list(VARIANTS)[:5])
def test_paper_preset_has_the_published_size(variant):
    model = TransformerInflector.untrained(EXPOSURE, 8, **resolve_recipe(variant, "paper").network_options()).model
    assert round(model.num_parameters() / 1e6, 1) == 7.4


def test_decoder_layer_equals_torchs_own():
    torch.manual_seed(0)
    ours = Layer(LShapeConfig(hidden_size=16, intermediate_size=32), 0, True).eval()
    theirs = torch.nn.TransformerDecoderLayer(16, 4, 32, batch_first=True, norm_first=True).eval()
    for own, other in (ours.self_attention, theirs.self_attn), (ours.cross_attention, theirs.multihead_attn):
        parts = [part for part in own.children() if part is not own.output]
        other.in_proj_weight.data = torch.cat([part.weight for part in parts])
        other.in_proj_bias.data = torch.cat([part.bias for part in parts])
        other.out_proj.load_state_dict(own.output.state_dict())
    theirs.linear1, theirs.linear2 = ours.expand, ours.contract
    target, source, future = torch.randn(3, 5, 16), torch.randn(3, 7, 16), torch.full((5, 5), -1e9).triu(1)
    expected = theirs(target, source, future)
    torch.testing.assert_close(ours(target, future, source), expected)
    torch.testing.assert_close(ours(target, future, source, self_record=[], cross_record=[]), expected)


def test_dropout_has_its_rate_and_follows_the_seed():
    torch.manual_seed(1)
    first, second = (dropout(torch.ones(200_001), 0.3, True) for _ in range(2))
    assert (first == 0).float().mean() == pytest.approx(0.3, abs=0.004)
    assert first.mean() == pytest.approx(1, abs=0.006)
    assert not first.equal(second)
    torch.manual_seed(1)
    assert dropout(torch.ones(200_001), 0.3, True).equal(first)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16, torch.float64])
def test_the_fused_activation_has_the_values_and_gradients_of_its_two_steps(dtype):
    states, weights = torch.randn(7, 33, dtype=dtype, requires_grad=True), torch.randn(7, 33, dtype=dtype)
    torch.manual_seed(1)
    fused = Kernels.relu_dropout(states, 0.3, True)
    torch.manual_seed(1)
    plain = dropout(states.relu(), 0.3, True)
    assert fused.equal(plain)
    first = [torch.autograd.grad(each**2, states, weights, create_graph=True)[0] for each in (fused, plain)]
    assert first[0].equal(first[1])
    torch.testing.assert_close(*(torch.autograd.grad(each.sum(), states) for each in first))
    torch.testing.assert_close(fused[fused > 0], states[fused > 0] / 0.7)


@pytest.mark.parametrize("variant", VARIANTS)
def test_moving_a_tag_changes_sequential_variants_only(variant):
    inflector = untrained(variant)
    moved = "<V;IND;PRS;1;SG> p ˈ o n ɡ o # p ˈ o n e s <V;IND;PRS;2;SG> # <V;SBJV;PRS;2;SG>"
    same = torch.allclose(logits(inflector, [LINE]), logits(inflector, [moved]), atol=1e-5)
    assert same == (variant not in ("vanilla", "character-separated"))


@pytest.mark.parametrize("variant", list(VARIANTS)[2:])
def test_fixed_positions_hide_which_tag_is_the_target_unless_bound(variant):
    inflector = untrained(variant)
    swapped = "p ˈ o n ɡ o <V;SBJV;PRS;2;SG> # p ˈ o n e s <V;IND;PRS;2;SG> # <V;IND;PRS;1;SG>"
    assert torch.allclose(logits(inflector, [LINE]), logits(inflector, [swapped]), atol=1e-5) == (variant != "copy")


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_padding_changes_nothing(variant, side):
    inflector = untrained(variant)
    batched = logits(inflector, [LINE, SHORT], padding_side=side)
    torch.testing.assert_close(batched[1], logits(inflector, [SHORT])[0], atol=1e-5, rtol=1e-5)


@pytest.mark.parametrize("beams", [1, 4])
@pytest.mark.parametrize("variant", ["vanilla", "copy"])
def test_the_cache_changes_nothing(variant, beams):
    inflector = untrained(variant)
    batch = inflector.tokenizer([LINE, SHORT], return_tensors="pt", padding=True)
    options = {
        "num_beams": beams,
        "min_new_tokens": 5,
        "output_logits": True,
        "return_dict_in_generate": True,
    }
    cached, uncached = (inflector.model.generate(**batch, **options, use_cache=use) for use in (True, False))
    assert cached.sequences.equal(uncached.sequences)
    torch.testing.assert_close(cached.logits, uncached.logits, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("rows", [[0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 0], [0, 0, 1], [1, 1]])
@pytest.mark.parametrize("altered", [False, True])
def test_repeated_sources_give_what_each_gives_alone(rows, altered):
    inflector = untrained("copy")
    model, batch = inflector.model, inflector.tokenizer([LINE, SHORT], return_tensors="pt", padding=True)
    prefixes = model.config.eos_token_id + 1 + torch.arange(3 * len(rows)).view(-1, 3) % 4
    with torch.no_grad():
        source = model.encoder(batch.input_ids[rows])
        source.last_hidden_state[1] += altered
        together = model(encoder_outputs=source, decoder_input_ids=prefixes).logits
        for row in torch.arange(len(rows))[:, None]:
            alone = model(encoder_outputs=source.rows(row), decoder_input_ids=prefixes[row]).logits
            torch.testing.assert_close(together[row], alone, atol=1e-4, rtol=1e-4)


def test_the_saved_pattern_of_a_segment_needs_no_new_python():
    parsed = repr(re._parser.parse(untrained("copy").tokenizer.segment_pattern))
    assert "MAX_REPEAT" in parsed and "POSSESSIVE" not in parsed and "ATOMIC" not in parsed


def test_label_smoothing_is_torchs_applied_once():
    inflector = untrained("vanilla")
    batch = inflector.tokenizer([LINE, SHORT], text_target=["p o", "s e s o"], return_tensors="pt", padding=True)
    end = inflector.model.config.eos_token_id
    labels = (batch.labels - end).masked_fill(batch.labels == 0, -100)
    for smoothing in 0.0, 0.1:
        output = inflector.model(**batch, label_smoothing=smoothing)
        expected = torch.nn.functional.cross_entropy(output.logits[..., end:].mT, labels, label_smoothing=smoothing)
        torch.testing.assert_close(output.loss, expected)


def test_feature_tables_are_the_studys():
    onehot, geometric = onehot_table(PRESENT_CELLS), geometric_table(PRESENT_CELLS)
    assert {(len(row), sum(row)) for row in onehot} == {(7, 3)}
    # author, indicative, participant, plural
    assert [geometric[index] for index in (0, 1, 2, 9)] == [
        [1, 1, 1, 0],
        [0, 1, 1, 0],
        [0, 1, 0, 0],
        [1, 0, 1, 1],
    ]
    with pytest.raises(InputError, match="lacks DU"):
        geometric_table([*PRESENT_CELLS, "V;IND;PRS;1;DU"])


def test_unknown_names_are_refused():
    tokenizer = untrained("vanilla").tokenizer
    with pytest.raises(ValueError, match=r"'g' \(U\+0067\)"):
        tokenizer(LINE.replace("ɡ", "g"))
    with pytest.raises(ValueError, match="<V;IND;PST;1;SG>"):
        tokenizer(LINE.replace("PRS", "PST"))
    with pytest.raises(ValueError, match="<PST>"):
        untrained("character-separated").tokenizer(LINE.replace("PRS", "PST"))
    with pytest.raises(ValueError, match="spaces between"):
        untrained("copy").tokenizer("pongo <V;IND;PRS;1;SG>")
    with pytest.raises(ValueError, match="tag_postion"):
        LShapeConfig(tag_postion="fixed")
    with pytest.raises(ValueError, match="'fixd'"):
        LShapeConfig(tag_position="fixd")


def test_tokenizer_reads_features_in_any_order_and_stops_at_the_end_token():
    tokenizer = untrained("vanilla").tokenizer
    assert tokenizer("<v;1;sg;prs;ind>").input_ids == tokenizer("<V;IND;PRS;1;SG>").input_ids
    assert tokenizer.decode(tokenizer("p o").input_ids + tokenizer("s").input_ids, skip_special_tokens=True) == "p o"
    assert len(untrained("character-separated").tokenizer(LINE).input_ids) == len(tokenizer(LINE).input_ids) + 12


@pytest.mark.parametrize("variant", ["character-separated", "copy"])
def test_coder_agrees_with_the_tokenizer_on_awkward_forms(variant):
    inflector = untrained(variant)
    item = Item((Source("se #po", PRESENT_CELLS[0]), Source("#", PRESENT_CELLS[1])), PRESENT_CELLS[2])
    coder = inflector.coder()
    assert coder.source(item) == inflector.tokenizer(line_of(item)).input_ids
    assert coder.text(tuple(coder.target("se #po"))) == "se #po"


def test_checkpoints_load_through_the_auto_classes_in_a_process_without_the_package(tmp_path):
    expected = {}
    for variant in VARIANTS:
        inflector = untrained(variant)
        inflector.save(tmp_path / variant)
        expected[variant] = logits(inflector, [LINE]).tolist()
    script = f"""
import json, sys
sys.modules["lshape_hf"] = None
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
found = {{}}
for variant in {list(VARIANTS)}:
    model = AutoModelForSeq2SeqLM.from_pretrained(variant, trust_remote_code=True)
    tokenizer = AutoTokenizer.from_pretrained(variant, trust_remote_code=True)
    found[variant] = model(**tokenizer([{LINE!r}], text_target=["p ˈ o n ɡ a s"], return_tensors="pt")).logits.tolist()
print(json.dumps(found))
"""
    environment = os.environ | {"HF_MODULES_CACHE": str(tmp_path / "modules")}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == expected
    assert type(AutoModelForSeq2SeqLM.from_pretrained(tmp_path / "copy")) is LShapeForConditionalGeneration
    assert AutoTokenizer.from_pretrained(tmp_path / "copy")(LINE) == inflector.tokenizer(LINE)


@pytest.mark.parametrize("sizes", [(96, 320), (320, 96)])
def test_large_products_equal_torchs_own(sizes):
    torch.manual_seed(0)
    layer, states = Linear(*sizes), torch.randn(40, 23, sizes[0], requires_grad=True)
    ours, theirs = layer(states), torch.nn.functional.linear(states, layer.weight, layer.bias)
    torch.testing.assert_close(ours, theirs)
    gradients = [torch.autograd.grad(each.sin().mean(), [states, *layer.parameters()]) for each in (ours, theirs)]
    torch.testing.assert_close(*gradients, atol=1e-7, rtol=1e-4)


@pytest.mark.parametrize("mimetic", [False, True])
def test_mimetic_cross_attention_starts_by_passing_on_what_it_finds(mimetic):
    attention = untrained("vanilla", mimetic_init=mimetic).model.decoder_layers[0].cross_attention
    source = torch.randn(1, 1, 16)
    assert attention(torch.randn(1, 1, 16), source, None, None, None).allclose(source, atol=1e-5) == mimetic
