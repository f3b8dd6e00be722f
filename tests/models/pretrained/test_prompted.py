import json
import shutil
from random import Random

import pytest
import torch
import transformers

import lshape_hf
from lshape_hf.errors import InputError
from lshape_hf.models.pretrained.continuations import Packed, Separate, packing_limit
from lshape_hf.models.pretrained.prompted import chosen_examples
from lshape_hf.paradigms.data import training_parts
from lshape_hf.paradigms.item_files import read_items
from lshape_hf.runs.grid import Study

SIZES = {
    "vocab_size": 40,
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "initializer_range": 0.3,
}
NETWORKS = {
    "llama": ({"intermediate_size": 8}, float("inf")),
    "gpt2": ({}, float("inf")),
    "mistral": ({"intermediate_size": 8, "num_key_value_heads": 1, "sliding_window": 30}, 30),
    "bloom": ({}, 0),
}


@pytest.fixture(scope="module")
def prompted(tiny_lm, files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prompted")
    return lshape_hf.fit("prompted", init_from=tiny_lm, out=folder, examples=3, **files), folder


@pytest.mark.parametrize("name", NETWORKS)
def test_each_way_of_reading_gives_what_the_model_gives_for_the_whole_text(name):
    options, limit = NETWORKS[name]
    transformers.set_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(
        transformers.AutoConfig.for_model(name, **SIZES, **options)
    ).eval()
    assert packing_limit(model, [*range(3, 12)]) == limit
    random, prompt = Random(0), [5, 6, 7, 8]
    for reader in [Separate(model, prompt), *([Packed(model, prompt)] if limit else [])]:
        for call in range(4):
            paths = [tuple(random.choices(range(3), k=random.randint(1, 4))) for _ in range(12)]
            expected = [model(torch.tensor([[*prompt, *path]])).logits[0, -1].log_softmax(-1) for path in paths]
            torch.testing.assert_close(reader.after(paths), torch.stack(expected), atol=1e-4, rtol=0)
            if call == 1:
                reader.forget()


def test_scores_and_greedy_answers_are_those_of_stock_transformers(prompted, tiny_lm, files):
    inflector, folder = prompted
    lines = json.loads((folder / "prompts.json").read_text())["content"]["by_cell"]["V;PST"]
    assert len(lines) == 3 and all(line.endswith("ɡo") for line in lines)
    text = "\n".join([*lines, "LEMMA: pan, V;PST:"])
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny_lm)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_lm)
    asked, whole = (tokenizer(text + rest, return_tensors="pt").input_ids for rest in ("", " panɡo\n"))
    steps = model(whole).logits[0, :-1].log_softmax(-1).gather(1, whole[0, 1:, None])
    items = read_items(files["test"])
    assert inflector.score(items, ["panɡo"] * 4)[0] == pytest.approx(steps[asked.shape[1] - 1 :].sum().item(), abs=1e-3)
    written = model.generate(asked, max_new_tokens=inflector.prompts.answer_tokens, eos_token_id=0, do_sample=False)
    line = tokenizer.decode(written[0, asked.shape[1] :], skip_special_tokens=True).partition("\n")[0]
    assert inflector.predict(items, beams=1)[0][0].form.replace(" ", "") == "".join(c for c in line if c > " ")


def test_examples_ask_for_the_cell_and_show_different_verbs(toy_data):
    items = training_parts(toy_data).train
    cell, verbs = items[0].target_cell, {item.lemma for item in items}
    first, again, other = (chosen_examples(items, [cell, "X"], len(verbs), seed) for seed in (0, 0, 1))
    assert first == again != other
    assert {item.lemma for item in first[cell]} == verbs and {item.target_cell for item in first[cell]} == {cell}
    assert len(first["X"]) == len(verbs)


def test_a_prompt_that_is_too_long_is_refused(tiny_lm, toy_data):
    with pytest.raises(InputError, match=r"reads at most 2,048 tokens.*--set fewer examples"):
        lshape_hf.fit(
            "prompted", init_from=tiny_lm, lexicon=toy_data.lexicon, condition="30L_70NL", verbs=10, examples=99
        )


def test_it_is_pushed_with_consent_and_keeps_to_its_commit(lshape, hub, tiny_lm, tiny_t5, flags, tmp_path, run_card):
    commit = hub.put("lab/causal", tiny_lm).sha
    assert lshape("train", "--variant", "prompted", "--init-from", "lab/causal", "--out", tmp_path, *flags).status == 0
    assert not [*tmp_path.glob("*.safetensors")]
    assert "--with-training-forms" in lshape("push", tmp_path, "ana/prompted").err
    assert lshape("push", tmp_path, "ana/prompted", "--with-training-forms").status == 0
    hub.put("lab/causal", tiny_t5)
    pushed = hub.files("ana/prompted")
    assert json.loads(pushed["prompts.json"])["content"]["model"] == f"lab/causal@{commit}"
    assert run_card(pushed["README.md"]) == 3


def test_a_local_language_model_must_stay_as_it_was_and_is_not_published(lshape, hub, tiny_lm, files, tmp_path):
    base = shutil.copytree(tiny_lm, tmp_path / "base")
    lshape_hf.fit("prompted", init_from=base, out=tmp_path / "run", examples=1, **files)
    assert "only on this machine" in lshape("push", tmp_path / "run", "ana/lm", "--with-training-forms").err
    assert not hub.repos
    (base / "generation_config.json").write_text("{}")
    with pytest.raises(InputError, match="has changed since"):
        lshape_hf.load(tmp_path / "run")


def test_a_study_finds_variants_and_folders_and_its_report_cautions(lshape, hub, tiny_t5, tiny_lm, files, tmp_path):
    hub.put("lab/t5", tiny_t5)
    shutil.copytree(tiny_lm, tmp_path / "models/lm")
    variants = [{"name": "t5", "init_from": "lab/t5"}, {"variant": "prompted", "init_from": "models/lm"}]
    (path := tmp_path / "study.yaml").write_text(json.dumps({"variants": variants, **files}))
    runs = [job.run for job in Study.read(path).jobs()]
    assert [(run.variant, run.recipe().init_from) for run in runs] == [
        ("fine-tuned", "lab/t5"),
        ("prompted", str(tmp_path / "models/lm")),
    ]
    lshape_hf.fit("prompted", init_from=tiny_lm, out=tmp_path / "run", examples=1, **files)
    assert lshape("report", tmp_path / "run", "--out", tmp_path / "report").status == 0
    page = (tmp_path / "report/index.html").read_text()
    assert "training data could not be checked" in page and str(tiny_lm) not in page
