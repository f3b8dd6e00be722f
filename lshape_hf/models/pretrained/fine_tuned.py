"""A pretrained sequence-to-sequence model, trained further on the items."""

from collections.abc import Sequence
from functools import cache
from itertools import batched
from pathlib import Path
from typing import Self

lazy import torch
lazy from transformers import GenerationConfig, set_seed

from lshape_hf.errors import InputError
from lshape_hf.models.accounts import CardFacts, CardText
from lshape_hf.models.inflector import Exposure, Hypothesis
from lshape_hf.models.networks import quiet_progress, require_nbest
from lshape_hf.models.options import Variant
from lshape_hf.models.pretrained.text import (
    PretrainedInflector,
    PretrainedOptions,
    answer_limit,
    as_form,
    question,
    ranked,
)
from lshape_hf.models.seq2seq.options import TrainerOptions
from lshape_hf.models.starts import CONFIG, TOKENIZER_FILES, Start, find_start
from lshape_hf.models.training import Training
from lshape_hf.paradigms.items import Item
lazy from lshape_hf.models.pretrained.trainer import (
    FineTuningTrainer,
    encoder_inputs,
    forced_inputs,
    passes,
    token_losses,
)
lazy from lshape_hf.models.pretrained.weights import open_pretrained
lazy from lshape_hf.models.seq2seq.batches import Example, StepBatches
lazy from lshape_hf.models.seq2seq.timing import seconds_needed
lazy from lshape_hf.models.seq2seq.trainer import require_training_memory

_DESCRIPTION = "A pretrained sequence-to-sequence model, such as ByT5, that is trained further on the items."
_USUAL = frozendict(steps=2000, batch_size=32, learning_rate=0.0005, warmup_steps=100, schedule="linear", evaluations=5)
_SEARCH = frozendict(num_beams=5, length_penalty=0.0, use_cache=True)
_USAGE = """With Transformers alone:

```python
>>> from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
>>> model = AutoModelForSeq2SeqLM.from_pretrained({address})
>>> tokenizer = AutoTokenizer.from_pretrained({address})
>>> output = model.generate(**tokenizer([{line!r}], return_tensors='pt'))
>>> answers = tokenizer.batch_decode(output, skip_special_tokens=True)
```"""


class FineTuning(TrainerOptions, PretrainedOptions):
    pass


class FineTunedInflector(PretrainedInflector):
    kind = "fine-tuned"
    Options = FineTuning
    variants = frozendict({kind: Variant(_DESCRIPTION, _USUAL)})
    trial_options = frozendict(steps=6, batch_size=4, evaluations=3, warmup_steps=1)
    uses_dev = True
    preload = ("lshape_hf.models.pretrained.trainer", "lshape_hf.models.pretrained.weights")
    files = ("model.safetensors", CONFIG, "generation_config.json", *TOKENIZER_FILES)
    rating = "log-probability of the candidate's tokens and the end token"
    stores_training_forms = False

    @classmethod
    def variant_for(cls, start: Start) -> str | None:
        """It claims any outsider's model, and says so if that is of the wrong kind."""
        return cls.kind if start.kind in (None, cls.kind) else None

    @classmethod
    def trainer(cls, training: Training) -> FineTuningTrainer:
        start = find_start(training.options.init_from)
        if not cls.variant_for(start):
            raise InputError(f"is a model of the kind {start.kind}; leave out --variant to go on from it", start.name)
        model, tokenizer = open_pretrained(start, causal=False)
        require_training_memory(model.num_parameters())
        inflector = cls(model, tokenizer, training.exposure)
        inflector.require_spelling(training.items, start.name)
        examples = inflector._examples(training.items, [item.targets[0] for item in training.items])
        first = model.generation_config.decoder_start_token_id
        if first is None or tokenizer.pad_token_id is None or examples[0].target[-1] != tokenizer.eos_token_id:
            raise InputError("lacks a token to start, end or pad an answer", start.name)
        # Its own settings are for another task. A summariser's forbid repeated letters, say.
        model.generation_config = GenerationConfig(
            max_new_tokens=answer_limit(len(example.target) for example in examples),
            **_SEARCH,
            decoder_start_token_id=first,
            eos_token_id=tokenizer.eos_token_id,
            pad_token_id=tokenizer.pad_token_id,
        )
        set_seed(training.seed)
        return FineTuningTrainer(inflector, StepBatches(examples, training.options, training.seed), training)

    @classmethod
    def fit(cls, training: Training) -> Self:
        return cls.trainer(training).fit()

    @classmethod
    def seconds_needed(cls, training: Training, test: Sequence[Item]) -> float:
        return seconds_needed(cls.trainer(training), len(test))

    def _examples(self, items: Sequence[Item], forms: Sequence[str]) -> list[Example]:
        tokens = cache(lambda text: self.tokens(text, framed=True))
        return [Example(tokens(question(item)), tokens(form)) for item, form in zip(items, forms, strict=True)]

    def predict(self, items: Sequence[Item], beams: int = 5, nbest: int = 1) -> list[list[Hypothesis]]:
        """The search may reach a form by other tokens than its own, so the forms that it finds are scored anew."""
        require_nbest(nbest, beams)
        sources = [self.tokens(question(item), framed=True) for item in items]
        search = {"num_beams": beams, "num_return_sequences": nbest, "length_penalty": 0.0 if beams > 1 else 1.0}
        forms: list[list[str]] = [[] for _ in items]
        for group in passes([*map(len, sources)], self.model, beams):
            inputs = encoder_inputs([sources[index] for index in group], self.model)
            rows = self.model.generate(**inputs, **search)[:, 1:].tolist()
            for index, own in zip(group, batched(rows, nbest, strict=True), strict=True):
                forms[index] = [*dict.fromkeys(as_form(self.text(row)) for row in own)]
        asked = [item for item, own in zip(items, forms, strict=True) for _ in own]
        return ranked(forms, self.score(asked, [form for own in forms for form in own]), nbest)

    def score(self, items: Sequence[Item], candidates: Sequence[str]) -> list[float]:
        examples, scores = self._examples(items, candidates), [0.0] * len(items)
        for group in passes([len(source) + len(target) for source, target in examples], self.model):
            with torch.inference_mode():
                losses = token_losses(
                    self.model, 0.0, **forced_inputs([examples[index] for index in group], self.model)
                )
            for index, loss in zip(group, losses.sum(1).tolist(), strict=True):
                scores[index] = -loss
        return self.if_spelt(candidates, scores)

    @quiet_progress()
    def to_folder(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    @classmethod
    def from_folder(cls, folder: Path, exposure: Exposure) -> Self:
        start = Start(str(folder), folder)
        if not ((folder / "model.safetensors").is_file() and start.read("generation_config.json")):
            raise InputError("lacks model.safetensors or generation_config.json", folder)
        model, tokenizer = open_pretrained(start, causal=False)
        # Other settings could change the answers, or name code for `generate` to fetch.
        kept = ("max_new_tokens", "decoder_start_token_id", "eos_token_id", "pad_token_id")
        settings = {name: getattr(model.generation_config, name) for name in kept}
        model.generation_config = GenerationConfig(**_SEARCH, **settings)
        return cls(model, tokenizer, exposure)

    def card_text(self, facts: CardFacts) -> CardText:
        return CardText(
            usage=_USAGE.format(address=facts.address, line=question(facts.example)) if facts.example else "",
            stored="No training or test item is stored here, but a network of this size may know its items by heart.",
            library="transformers",
        )
