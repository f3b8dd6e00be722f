import json
import os
import shutil
from pathlib import Path

import pytest
import torch
from huggingface_hub import ModelCard
from safetensors.torch import load_file
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, BartConfig, BartForConditionalGeneration, T5Tokenizer

import lshape_hf
from lshape_hf.errors import InputError
from lshape_hf.models.pretrained.weights import open_pretrained
from lshape_hf.models.starts import find_start
from lshape_hf.paradigms.item_files import read_items

BRIEF = {"steps": 2, "batch_size": 4, "evaluations": 1, "beams": 1, "precision": "fp32"}
BRIEF_FLAGS = [word for name, value in BRIEF.items() for word in ("--set", f"{name}={value}")]


@pytest.fixture(scope="module")
def tuned(tiny_t5, files, tmp_path_factory):
    options = BRIEF | {"steps": 60, "learning_rate": 0.03, "warmup_steps": 5, "batch_size": 12}
    folder = tmp_path_factory.mktemp("tuned")
    return lshape_hf.fit(init_from=tiny_t5, out=folder, **files, **options), folder


@pytest.fixture
def copy(tiny_t5, tmp_path):
    return Path(shutil.copytree(tiny_t5, tmp_path / "base"))


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_it_learns_and_stock_transformers_gives_its_answers_and_scores(tuned, files):
    inflector, folder = tuned
    items = read_items(files["train"])
    forms = [item.targets[0] for item in items]
    scores = inflector.score(items, forms)
    assert min(right - wrong for right, wrong in zip(scores, inflector.score(items, ["ooo"] * 12), strict=True)) > 0
    model, tokenizer = AutoModelForSeq2SeqLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    assert not model.lm_head.weight.equal(model.shared.weight)
    batch = tokenizer(["LEMMA: pat, V;PST:"], text_target=["patɡo"], return_tensors="pt")
    assert scores[0] == pytest.approx(-model(**batch).loss.item() * batch.pop("labels").numel(), abs=1e-3)
    stock = tokenizer.batch_decode(model.generate(**batch), skip_special_tokens=True)
    assert stock == [lshape_hf.load(folder).inflect({"LEMMA": "pat"}, to="V;PST")]


def test_bart_loses_its_summarisers_settings(tiny_t5, files, copy):
    sizes = {
        f"{side}_{name}": 2 for side in ("encoder", "decoder") for name in ("layers", "attention_heads", "ffn_dim")
    }
    model = BartForConditionalGeneration(BartConfig(vocab_size=259, d_model=8, pad_token_id=0, **sizes))
    model.generation_config.no_repeat_ngram_size = 1
    model.save_pretrained(copy)
    inflector = lshape_hf.fit(init_from=copy, **files, **BRIEF)
    assert not inflector.model.generation_config.no_repeat_ngram_size
    items = read_items(files["test"])
    together = inflector.score(items, ["a", "panes", "tesɡo", "tess"])
    assert together[0] == pytest.approx(inflector.score(items[:1], ["a"])[0], abs=1e-4)


def test_a_hub_model_is_named_on_the_card_and_the_pushed_model_opens(lshape, hub, tiny_t5, flags, tmp_path, run_card):
    commit = hub.put("lab/bytes", tiny_t5).sha
    outcome = lshape("train", "--init-from", "lab/bytes", "--out", tmp_path, *flags, *BRIEF_FLAGS)
    assert outcome.status == 0 and "may have met the test items" in outcome.err
    assert lshape("push", tmp_path, "ana/tuned").status == 0
    card = hub.files("ana/tuned")["README.md"].decode()
    assert ModelCard(card).data.base_model == "lab/bytes" and f"lab/bytes at commit {commit}" in card
    assert run_card(card) > 4


def test_nothing_published_names_a_local_folder(lshape, hub, tuned, tiny_t5):
    assert lshape("push", tuned[1], "ana/local").status == 0
    assert [name for name, content in hub.files("ana/local").items() if tiny_t5.name.encode() in content] == []


def test_a_run_is_known_by_its_models_weights_and_not_their_place(lshape, tiny_t5, tuned, copy, flags, tmp_path):
    def train(model):
        return lshape("train", "--init-from", model, "--out", tmp_path / "run", *flags, *BRIEF_FLAGS)

    assert train(tiny_t5).status == 0
    assert "already holds this run" in train(copy).err
    shutil.copy(tuned[1] / "model.safetensors", copy)
    assert "holds a run with another model to start from" in train(copy).err


def test_a_tokenizer_that_cannot_spell_the_data_is_refused_with_the_symbols(copy, files):
    (copy / "tokenizer_config.json").unlink()
    pieces = ["<pad>", "</s>", "<unk>", "▁", *"aeioptnslmkLEMAVPSTFU;:,"]
    T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0).save_pretrained(copy)
    with pytest.raises(InputError, match=r"cannot spell 'u' \(U\+0075\), 'ɡ' \(U\+0261\); use .*google/byt5-small"):
        lshape_hf.fit(init_from=copy, **files, **BRIEF)


def test_a_model_that_is_missing_or_of_the_wrong_kind_gets_a_short_message(lshape, hub, tiny_t5, tiny_lm, copy, flags):
    edit(copy / "config.json", model_type="bert", is_encoder_decoder=False)
    cases = {
        ("--init-from", "byt5-small"): "does not exist; a model is a folder, or OWNER/NAME",
        ("--init-from", "lab/absent"): "no model on the Hub",
        ("--init-from", copy.parent): "has no config.json",
        ("--init-from", tiny_lm): "add --variant prompted",
        ("--init-from", tiny_t5, "--variant", "prompted"): "leave out --variant to fine-tune it",
        ("--init-from", tiny_t5, "--variant", "copy"): "is no Transformer of this package",
        ("--init-from", tiny_t5, "--variant", "analogy"): "unknown option 'init_from'",
        ("--init-from", copy, "--variant", "prompted"): "is neither",
        ("--variant", "fine-tuned"): "needs a pretrained model",
    }
    for arguments, message in cases.items():
        outcome = lshape("train", *arguments, *flags, "--out", copy.parent / "run")
        assert outcome.status == 2 and message in outcome.err, arguments


class Trap:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_a_pickle_is_read_only_for_its_tensors_and_only_if_there_is_nothing_else(copy, tmp_path):
    weights = load_file(copy / "model.safetensors")
    torch.save(weights | {"trap": Trap(tmp_path / "ran")}, copy / "pytorch_model.bin")
    open_pretrained(find_start(str(copy)), causal=False)
    (copy / "model.safetensors").unlink()
    with pytest.raises(InputError, match="holds more than tensors"):
        open_pretrained(find_start(str(copy)), causal=False)
    assert not (tmp_path / "ran").exists()
    torch.save(weights, copy / "pytorch_model.bin")
    assert open_pretrained(find_start(str(copy)), causal=False)[0].lm_head.weight.equal(weights["lm_head.weight"])


def test_no_code_or_kernel_that_a_model_names_is_run(hub, tuned, tmp_path):
    folder = Path(shutil.copytree(tuned[1], tmp_path / "theirs"))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModelForSeq2SeqLM": "own.Model"}
    edit(folder / "config.json", auto_map=classes, attn_implementation="lab/kernel", _attn_implementation="lab/kernel")
    edit(folder / "tokenizer_config.json", auto_map={"AutoTokenizer": ["own.Tokenizer", None]})
    edit(folder / "generation_config.json", num_beam_groups=5, diversity_penalty=1.0)
    assert lshape_hf.load(folder).inflect({"LEMMA": "pat"}) == tuned[0].inflect({"LEMMA": "pat"})
    for change, message in (
        ({"transformers_weights": "adapter_model.bin"}, "names a weights file"),
        ({"model_type": "own"}, "its own code is never run"),
    ):
        edit(folder / "config.json", **change)
        with pytest.raises(InputError, match=message):
            lshape_hf.load(folder)
    assert not (tmp_path / "ran").exists() and not hub.requests
