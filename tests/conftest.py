import logging
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
lazy import torch
lazy import transformers
lazy from tokenizers.pre_tokenizers import ByteLevel

from lshape_hf import cli
from lshape_hf.paradigms.cells import PRESENT_CELLS
from lshape_hf.paradigms.data import DataSpec
lazy from lshape_hf.runs.training import Run, train

SHARED = Path(__file__).parents[2] / "shared" / "data"
os.environ["LSHAPE_EXPERIMENT_DATA"] = str(SHARED / "human")  # No test downloads an experiment.


@pytest.fixture(scope="session")
def shared():
    """Other people's data, kept beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("the reference data is not beside the checkout")
    return SHARED


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def lshape(monkeypatch, capsys):
    """Run the command line in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["lshape", *map(str, arguments)])
        monkeypatch.setattr(logging.getLogger("lshape_hf"), "handlers", [])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


TINY = {"width": 32, "feedforward": 64, "layers": 1, "heads": 2, "batch_size": 32, "warmup_steps": 10}


@pytest.fixture(scope="session")
def tiny():
    """Recipe options for a network that trains in a second or two."""
    return TINY | {"steps": 12, "evaluations": 3}


@pytest.fixture(scope="session")
def toy_lexicon(tmp_path_factory):
    """Forty made-up verbs in Spanish-like IPA; the first twelve add ɡ to the stem in the L cells."""
    endings = ["o", "es", "e", "ˈemos", "ˈejs", "en", "a", "as", "a", "ˈamos", "ˈajs", "an"]
    stems = [
        f"{onset}ˈ{vowel}{coda}" for coda in "nlst" for onset, vowel in zip("pbtdkfmxɾʃ", "aeiouaeiou", strict=True)
    ]
    rows = [["lemma", *PRESENT_CELLS]]
    for index, stem in enumerate(stems):
        forms = [
            (stem.replace("ˈ", "") if "ˈ" in ending else stem) + "ɡ" * (index < 12 and cell not in range(1, 6)) + ending
            for cell, ending in enumerate(endings)
        ]
        rows.append([stem.replace("ˈ", "") + "ˈeɾ", *forms])
    path = tmp_path_factory.mktemp("lexicon") / "toy.tsv"
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def toy_data(toy_lexicon):
    return DataSpec(lexicon=str(toy_lexicon), condition="30L_70NL", verbs=10)


@pytest.fixture(scope="session")
def demo_model(tmp_path_factory):
    """A small `copy` model, trained on the built-in lexicon until it is mostly right."""

    # Beside the workers' own folders, so that parallel test processes share one.
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if base.name.startswith("popen") else base) / "demo"
    options = TINY | {"steps": 400, "evaluations": 1, "learning_rate": 0.02}
    train(Run(DataSpec(verbs=40, condition="50L_50NL"), "copy", options=options), folder, show_progress=False)
    return folder


@pytest.fixture(autouse=True)
def _only_built_in_learners(monkeypatch):
    monkeypatch.setattr("lshape_hf.models.registry._registered", {})


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory):
    """An untrained T5 that reads bytes. Like ByT5, it has an output layer of its own."""
    transformers.set_seed(0)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 2, "vocab_size": 259}
    config = transformers.T5Config(**sizes, decoder_start_token_id=0, tie_word_embeddings=False)
    model = transformers.T5ForConditionalGeneration(config)
    model.lm_head.weight = torch.nn.Parameter(0.1 * torch.randn(259, 16))
    model.save_pretrained(folder := tmp_path_factory.mktemp("tiny-t5"))
    transformers.ByT5Tokenizer(extra_ids=0).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_lm(tmp_path_factory):
    """An untrained Llama, with a byte-level tokenizer that has a few longer tokens."""
    transformers.set_seed(0)
    tokens = ["<|endoftext|>", *sorted(ByteLevel.alphabet()), "an", "es", "SG"]
    vocabulary = {token: index for index, token in enumerate(tokens)}
    tokenizer = transformers.GPT2Tokenizer(vocab=vocabulary, merges=[tuple(token) for token in tokens[-3:]])
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.LlamaConfig(**sizes, vocab_size=len(tokens), initializer_range=0.3)
    transformers.LlamaForCausalLM(config).save_pretrained(folder := tmp_path_factory.mktemp("tiny-lm"))
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture
def trial_options(request):
    """What a learner needs for the conformance checks, besides its own trial options."""

    def options(variant):
        if model := {"fine-tuned": "tiny_t5", "prompted": "tiny_lm"}.get(variant):
            return {"init_from": str(request.getfixturevalue(model))}
        table = {feature: [feature] for feature in ("LEMMA", "V", "NEG", "PST")}
        return {"feature_table": table} if variant == "feature-geometric" else {}

    return options
