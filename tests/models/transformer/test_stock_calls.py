"""Transformers' own trainer, saving and resizing, on each variant."""

from pathlib import Path

import pytest
import torch
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    GenerationConfig,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
)
from transformers.trainer_pt_utils import LabelSmoother

import lshape_hf
import lshape_hf.models.transformer
from lshape_hf.paradigms.item_files import read_items

READY = Path(__file__).parents[3] / "model_cards"
VARIANTS = sorted(path.name for path in READY.iterdir() if path.is_dir())
LINE = "p ˈ o n ɡ o <V;IND;PRS;1;SG> # p ˈ o n e s <V;IND;PRS;2;SG> # <V;SBJV;PRS;2;SG>"
FORMS = {"1SG.IND": "pongo", "2SG.IND": "pones"}


def opened(folder):
    return AutoModelForSeq2SeqLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)


def generated(model, tokenizer, line=LINE):
    ids = model.eval().generate(**tokenizer([line], return_tensors="pt"))
    return tokenizer.decode(ids[0], skip_special_tokens=True)


def trainer(model, tokenizer, out, line=LINE, target="p ˈ o n ɡ a s", **options):
    rows = [dict(tokenizer(line, text_target=target))] * 2
    arguments = Seq2SeqTrainingArguments(out, label_smoothing_factor=0.1, report_to="none", use_cpu=True, **options)
    return Seq2SeqTrainer(
        model, arguments, DataCollatorForSeq2Seq(tokenizer, model), rows, rows, processing_class=tokenizer
    )


@pytest.mark.parametrize("variant", VARIANTS)
def test_what_the_stock_trainer_saves_opens_both_ways(variant, lshape, tmp_path):
    model, tokenizer = opened(READY / variant)
    stock = trainer(model, tokenizer, tmp_path, max_steps=2, save_steps=1, predict_with_generate=True)
    assert stock.train().training_loss < 6
    assert stock.evaluate()["eval_loss"] < 6
    stock.save_model(tmp_path / "final")
    answer = generated(model, tokenizer)
    assert generated(*opened(tmp_path / "final")) == answer
    assert lshape_hf.load(tmp_path / "final").inflect(FORMS, to="2SG.SBJV") == answer.replace(" ", "")
    outcome = lshape("predict", tmp_path / "checkpoint-1", READY / variant / "examples.tsv")
    assert outcome.status == 0, outcome.err


def test_a_model_saved_with_the_users_generation_settings_opens(tmp_path):
    settings = GenerationConfig(max_new_tokens=20, decoder_start_token_id=1)
    trainer(*opened(READY / "copy"), tmp_path, generation_config=settings).save_model(tmp_path)
    assert lshape_hf.load(tmp_path).inflect(FORMS, to="2SG.SBJV") == "pˈonɡas"


@pytest.mark.parametrize("variant", ["copy", "vanilla"])
def test_stock_smoothing_has_the_gradient_of_our_own(variant):
    model, tokenizer = opened(READY / variant)
    rows = [dict(tokenizer(LINE, text_target=target)) for target in ("p ˈ o n ɡ a s", "p ˈ o n")]
    batch = DataCollatorForSeq2Seq(tokenizer, model)(rows)
    output = model(**batch, label_smoothing=0.1)
    weights = model.get_input_embeddings().weight
    stock, own = (
        torch.autograd.grad(loss, weights, retain_graph=True)[0]
        for loss in (LabelSmoother(0.1)(output, batch["labels"]), output.loss)
    )
    torch.testing.assert_close(stock, own, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_resized_model_answers_as_before(variant, tmp_path):
    model, tokenizer = opened(READY / variant)
    before, size = generated(model, tokenizer), model.config.vocab_size
    model.resize_token_embeddings(size + 1, pad_to_multiple_of=8)
    assert model.config.vocab_size in range(size + 1, size + 9) and model.config.vocab_size % 8 == 0
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    assert generated(model, tokenizer) == generated(*opened(tmp_path)) == before
    items = read_items(READY / variant / "examples.tsv")
    assert lshape_hf.load(tmp_path).predict(items) == lshape_hf.load(READY / variant).predict(items)


@pytest.mark.parametrize("variant", ["copy", "vanilla"])
def test_an_added_segment_can_be_learned(variant, tmp_path):
    model, tokenizer = opened(READY / variant)
    assert tokenizer.add_tokens(["θ", "a"]) == 1
    model.resize_token_embeddings(len(tokenizer))
    stock = trainer(model, tokenizer, tmp_path, target="p ˈ o n θ a s", max_steps=30, learning_rate=3e-3)
    stock.train()
    stock.save_model(tmp_path)
    inflector = lshape_hf.load(tmp_path)
    assert inflector.inflect(FORMS, to="2SG.SBJV") == "pˈonθas"
    assert "θ" in inflector.exposure.symbols
