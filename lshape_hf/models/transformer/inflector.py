"""The Transformer behind the common protocol."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any, Self

lazy import torch
lazy from transformers import GenerationConfig

from lshape_hf.errors import InputError
from lshape_hf.models.accounts import CardFacts, CardText
from lshape_hf.models.inflector import Exposure, Hypothesis, Inflector
from lshape_hf.models.networks import load_network, network_files, padded, quiet_progress, require_nbest
from lshape_hf.models.starts import Start
from lshape_hf.models.training import Training
from lshape_hf.models.transformer.card import card_text
from lshape_hf.models.transformer.features import geometric_table, onehot_table
from lshape_hf.models.transformer.recipe import KIND, VARIANTS, Recipe, variant_of
from lshape_hf.paradigms.cells import features_of
from lshape_hf.paradigms.items import Item
from lshape_hf.paradigms.lines import segment_token, tag_of, unspaced
lazy from lshape_hf.models.seq2seq.timing import seconds_needed
lazy from lshape_hf.models.transformer.coder import Coder, reading_options
lazy from lshape_hf.models.transformer.network import LShapeConfig, LShapeForConditionalGeneration, LShapeTokenizer
lazy from lshape_hf.models.transformer.network.layers_lshape import BLOCKED
lazy from lshape_hf.models.transformer.network.tokenization_lshape import tag_tokens
lazy from lshape_hf.models.transformer.search import search
lazy from lshape_hf.models.transformer.trainer import build_trainer
lazy from lshape_hf.paradigms.stems import is_from_lemma

SPARE_IDS = 1024
_LEAST_MAX_LENGTH = 32
# Source tokens × width in one batch: what stays near a CPU's cache, and what fills a GPU.
_CPU_BATCH_VALUES, _GPU_BATCH_VALUES = 1 << 20, 1 << 26


class TransformerInflector(Inflector):
    kind = KIND
    Options = Recipe
    variants = VARIANTS
    trial_options = frozendict(width=16, feedforward=32, layers=1, heads=2, steps=9, batch_size=8, evaluations=3)
    uses_dev = True
    preload = ("lshape_hf.models.transformer.trainer",)
    files = (*network_files(Path(__file__).with_name("network")), "generation_config.json", "tokenizer_config.json")
    stores_training_forms = False

    def __init__(self, model: LShapeForConditionalGeneration, tokenizer: LShapeTokenizer, exposure: Exposure) -> None:
        super().__init__(exposure)
        self.model, self.tokenizer = model, tokenizer
        self.copies_unseen_symbols = model.config.pointer

    @classmethod
    def usual_preset(cls, items: Sequence[Item]) -> str:
        return "inflection" if items and all(map(is_from_lemma, items)) else "quick"

    @classmethod
    def variant_for(cls, start: Start) -> str | None:
        return variant_of(start) if start.kind == cls.kind else None

    @classmethod
    def fit(cls, training: Training) -> Self:
        return build_trainer(training, cls).fit()

    @classmethod
    def seconds_needed(cls, training: Training, test: Sequence[Item]) -> float:
        return seconds_needed(build_trainer(training, cls), len(test))

    def card_text(self, facts: CardFacts) -> CardText:
        return card_text(facts, self.exposure)

    @classmethod
    def untrained(
        cls,
        exposure: Exposure,
        longest_form: int,
        feature_table: Mapping[str, Sequence[str]] | None = None,
        **options: Any,
    ) -> Self:
        """A new model whose vocabulary is what `exposure` lists; `options` are `LShapeConfig`'s."""
        representation = options.get("tag_representation")
        separated = representation == "separated"
        tags = list(dict.fromkeys(token for cell in exposure.cells for token in tag_tokens(tag_of(cell), separated)))
        if representation == "onehot":
            options["tag_features"] = onehot_table(exposure.cells)
        elif representation == "geometric":
            options["tag_features"] = geometric_table(exposure.cells, feature_table)
        spare = SPARE_IDS if options.get("pointer") else 0
        config = LShapeConfig(num_tags=len(tags), num_segments=len(exposure.symbols), num_spare_ids=spare, **options)
        model = LShapeForConditionalGeneration(config)
        model.generation_config = GenerationConfig(
            max_length=max(_LEAST_MAX_LENGTH, 2 * longest_form),
            num_beams=5,
            length_penalty=0.0,
            **{name: getattr(config, name) for name in ("pad_token_id", "decoder_start_token_id", "eos_token_id")},
        )
        tokenizer = LShapeTokenizer(
            tags, [*map(segment_token, exposure.symbols)], separated, spare, **reading_options(exposure)
        )
        return cls(model, tokenizer, exposure)

    def cell_obstacle(self, cell: str) -> str | None:
        if not self.tokenizer.separate_features:
            return super().cell_obstacle(cell)
        vocabulary = self.tokenizer.get_vocab()
        unseen = [feature for feature in features_of(cell) if f"<{feature}>" not in vocabulary]
        return f"the model never saw the feature {unseen[0]} of the tag {cell}" if unseen else None

    def form_obstacle(self, form: str) -> str | None:
        length, limit = len(self.exposure.segments(form)), self.model.generation_config.max_length - 2
        if length > limit:
            return f"{form!r} has {length} segments, and this model writes at most {limit}"
        return super().form_obstacle(form)

    def coder(self) -> Coder:
        self.tokenizer.forget_unseen_segments()
        return Coder(self.tokenizer)

    def _batches(self, sources: Sequence[list[int]], copies: int = 1) -> Iterator[tuple[list[int], torch.Tensor]]:
        """Indices and input ids, longest first, so that there is almost no padding. A search holds `copies` of each."""
        order = sorted(range(len(sources)), key=lambda index: -len(sources[index]))
        values = _CPU_BATCH_VALUES if self.model.device.type == "cpu" else _GPU_BATCH_VALUES
        start = 0
        while start < len(order):
            size = max(1, values // (copies * self.model.config.hidden_size * len(sources[order[start]])))
            indices = order[start : start + size]
            yield indices, padded([sources[index] for index in indices]).to(self.model.device)
            start += size

    def predict(self, items: Sequence[Item], beams: int = 5, nbest: int = 1) -> list[list[Hypothesis]]:
        require_nbest(nbest, beams)
        coder = self.coder()
        answers: list[list[Hypothesis]] = [[] for _ in items]
        copies = beams if nbest > 1 else -(-beams // 5)  # For one answer, few items need more than the greedy one.
        for indices, input_ids in self._batches([coder.source(item) for item in items], copies):
            found = search(self.model, input_ids, beams, nbest)
            for index, rows, scores in zip(indices, found.tokens.tolist(), found.scores.tolist(), strict=True):
                answers[index] = [
                    Hypothesis(coder.text(tuple(row)), score)
                    for row, score in zip(rows, scores, strict=True)
                    if score > -inf
                ]
        return answers

    def score(self, items: Sequence[Item], candidates: Sequence[str]) -> list[float]:
        model, coder = self.model, self.coder()
        writable = [
            index
            for index, (_, form) in enumerate(zip(items, candidates, strict=True))
            if self.copies_unseen_symbols or not self.exposure.unseen_symbols(form)
        ]
        scores = [-inf] * len(items)
        for positions, input_ids in self._batches([coder.source(items[index]) for index in writable]):
            indices = [writable[position] for position in positions]
            labels = padded([coder.target(candidates[index]) for index in indices]).to(model.device)
            with torch.inference_mode():
                source = model.encoder(input_ids)
                states = model.decode(model.prepare_decoder_input_ids_from_labels(labels), source)[-1]
                totals = model.label_log_probs(model.output_log_probs(states, source), labels).sum(1)
            for index, total in zip(indices, totals.tolist(), strict=True):
                scores[index] = total if total > BLOCKED / 2 else -inf
        return scores

    @quiet_progress()
    def to_folder(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    @classmethod
    @quiet_progress()
    def from_folder(cls, folder: Path, exposure: Exposure) -> Self:
        model = load_network(LShapeForConditionalGeneration, folder, "generation_config.json", "tokenizer_config.json")
        tokenizer = LShapeTokenizer.from_pretrained(folder)
        symbols = [unspaced([token]) for token in tokenizer.init_kwargs["segments"]]
        config = model.config
        if (
            not len(exposure.symbols) <= len(symbols) <= config.num_segments
            or tokenizer.eos_token_id != config.eos_token_id
            or tokenizer.num_spare_ids != config.num_spare_ids
        ):
            raise InputError("the weights, configuration and tokenizer are not of one model", folder)
        # After stock calls the tokenizer may have new segments, and the model ids that stand for none.
        model.resize_token_embeddings(tokenizer.vocab_size)
        generation = model.generation_config  # A trainer may have put its own in its place.
        generation.max_length = generation.max_length or 1 + (generation.max_new_tokens or _LEAST_MAX_LENGTH)
        exposure = replace(exposure, symbols=[*exposure.symbols, *symbols[len(exposure.symbols) :]])
        return cls(model.to("cuda" if torch.cuda.is_available() else "cpu"), tokenizer, exposure)
