"""A causal language model that is shown training examples in its prompt. No weight changes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import batched, chain, islice
from math import inf
from pathlib import Path
from random import Random
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field
lazy import torch

from lshape_hf.errors import InputError
from lshape_hf.models.accounts import CardFacts, CardText
from lshape_hf.models.inflector import Exposure, Hypothesis
from lshape_hf.models.networks import require_nbest
from lshape_hf.models.pretrained.text import (
    PretrainedInflector,
    PretrainedOptions,
    answer_limit,
    as_form,
    question,
    ranked,
)
from lshape_hf.models.starts import Start, find_start
from lshape_hf.models.stored import read_stored, write_stored
from lshape_hf.models.training import Training
from lshape_hf.paradigms.items import Item, verbs_of
lazy from lshape_hf.models.pretrained.continuations import Packed, Separate, Tokens, packing_limit
lazy from lshape_hf.models.pretrained.weights import open_pretrained

PROMPTS_FILE = "prompts.json"
# In one pass. More would lengthen the packed sequence, all of which each token is compared with.
_HYPOTHESES, _CANDIDATES = 64, 48
_LINE_BEFORE = "a\n"
_MOST_ANSWER_TOKENS = 2000


class Prompting(PretrainedOptions):
    examples: Annotated[int, Field(ge=1, le=10_000)] = 32
    """The training items in each prompt."""
    beams: Annotated[int, Field(ge=1, le=1000)] = 1
    """How many partial answers the search keeps for each test item."""


class Prompts(BaseModel):
    model: str
    """A Hub id with its commit, or a folder."""
    digest: str
    answer_tokens: Annotated[int, Field(ge=1, le=_MOST_ANSWER_TOKENS)]
    by_cell: dict[str, Annotated[list[str], Field(min_length=1)]]
    """Target cell → the lines of its prompt."""


def _verbs_in_turn(pairs: Sequence[tuple[str, Item]]) -> list[Item]:
    """An item of each verb, then a second of each, and so on."""
    seen, turns = Counter[str](), []
    for verb, _ in pairs:
        turns.append(seen[verb])
        seen[verb] += 1
    return [pairs[index][1] for index in sorted(range(len(pairs)), key=turns.__getitem__)]


def chosen_examples(items: Sequence[Item], cells: Sequence[str], count: int, seed: int) -> dict[str, list[Item]]:
    """For each cell, random items that ask for it. If they are too few, others stand before them."""
    pairs = [*zip(verbs_of(items), items, strict=True)]
    Random(seed).shuffle(pairs)
    by_cell = defaultdict(list)
    for verb, item in pairs:
        by_cell[item.target_cell].append((verb, item))
    anyone, chosen = _verbs_in_turn(pairs), {}
    for cell in cells:
        others = (item for item in anyone if item.target_cell != cell)
        chosen[cell] = [*islice(chain(_verbs_in_turn(by_cell[cell]), others), count)][::-1]
    return chosen


class PromptedInflector(PretrainedInflector):
    """A causal language model that is shown training examples in its prompt, and is not trained."""

    kind = "prompted"
    Options = Prompting
    trial_options = frozendict(examples=3)
    preload = ("lshape_hf.models.pretrained.continuations", "lshape_hf.models.pretrained.weights")
    files = (PROMPTS_FILE,)
    rating = "log-probability of the candidate's tokens and the line break, after the prompt"
    prompts: Prompts

    def __init__(self, start: Start, exposure: Exposure) -> None:
        super().__init__(*open_pretrained(start, causal=True), exposure)
        self.start = start
        if not start.on_hub:
            self.unpublishable = "needs a language model that is only on this machine; prompt one of the Hub's"
        self._ends = cache(lambda token: token == self.tokenizer.eos_token_id or "\n" in self.text([token]))
        self._last: tuple[Any, Separate] | None = None

    @classmethod
    def fit(cls, training: Training) -> Self:
        start = find_start(training.options.init_from)
        inflector = cls(start, training.exposure)
        inflector.require_spelling(training.items, start.name)
        if "\n" not in inflector.text(inflector.tokens(_LINE_BEFORE)):
            raise InputError("its tokenizer cannot spell the line break that ends an answer", start.name)
        examples = chosen_examples(training.items, training.exposure.cells, training.options.examples, training.seed)
        shown = [item for own in examples.values() for item in own]
        inflector.prompts = Prompts(
            model=str(start.on_hub or start.name),
            digest=start.digest,
            answer_tokens=answer_limit(len(inflector._answer(item, item.targets[0])) for item in shown),
            by_cell={cell: [f"{question(item)} {item.targets[0]}" for item in own] for cell, own in examples.items()},
        )
        for cell, own in examples.items():
            inflector._require_room(len(inflector._prompt(cell)) + len(inflector._question(own[-1])))
        inflector.facts = {"parameters": inflector.model.num_parameters()}
        return inflector

    def _following(self, before: str, text: str) -> Tokens:
        """Some tokenizers split the start of a text otherwise than its middle."""
        head, whole = self.tokens(before), self.tokens(before + text)
        return tuple(whole[len(head) :] if whole[: len(head)] == head else self.tokens(text))

    def _prompt(self, cell: str) -> list[int]:
        start = [token for token in self.tokens("a", framed=True)[:1] if token == self.tokenizer.bos_token_id]
        return start + self.tokens("".join(f"{line}\n" for line in self.prompts.by_cell[cell]))

    def _question(self, item: Item) -> Tokens:
        return self._following(_LINE_BEFORE, question(item))

    def _answer(self, item: Item, form: str) -> Tokens:
        return self._following(question(item), f" {form}\n")

    def _require_room(self, asked: int, answer: int = 0) -> int:
        length = asked + max(answer, self.prompts.answer_tokens)
        limit = getattr(self.model.config.get_text_config(decoder=True), "max_position_embeddings", None) or inf
        if length > limit:
            cause = f"reads at most {limit:,} tokens, and a prompt with its answer takes {length:,}"
            raise InputError(f"{cause}; --set fewer examples", self.start.name)
        return length

    @cached_property
    def _packing_limit(self) -> float:
        return packing_limit(self.model, self.tokens("1 and 2 make 3, as a rule."))

    def _groups(
        self, items: Sequence[Item], size: int, longest_answer: int = 0
    ) -> Iterator[tuple[Separate, tuple[int, ...], list[Tokens]]]:
        """Items that share a prompt, a few at a time: the prompt's reader, their indices and their questions."""
        by_cell: dict[str, list[int]] = defaultdict(list)
        for index in sorted(range(len(items)), key=lambda index: items[index].sources):
            by_cell[items[index].target_cell].append(index)
        for cell, indices in by_cell.items():
            prompt = self._prompt(cell)
            for group in batched(indices, size, strict=False):
                questions = [self._question(items[index]) for index in group]
                length = self._require_room(len(prompt) + max(map(len, questions)), longest_answer)
                reader = Packed if length <= self._packing_limit else Separate
                if not self._last or self._last[0] != (cell, reader):
                    self._last = (cell, reader), reader(self.model, prompt)
                self._last[1].forget()
                yield self._last[1], group, questions

    def _search(self, reader: Separate, questions: Sequence[Tokens], beams: int, nbest: int) -> list[list[str]]:
        """Beam search, until a line break. A score only falls, so a hypothesis below `nbest` answers is dropped."""
        live: list[list[tuple[float, Tokens]]] = [[(0.0, ())] for _ in questions]
        done: list[dict[str, float]] = [{} for _ in questions]
        for left in reversed(range(self.prompts.answer_tokens)):
            paths = [asked + tokens for asked, own in zip(questions, live, strict=True) for _, tokens in own]
            if not paths:
                break
            top = reader.after(paths)[:, : len(self.tokenizer)].topk(beams)
            rows = map(zip, top.values.tolist(), top.indices.tolist(), strict=True)
            for own, answers in zip(live, done, strict=True):
                longer = [(score + step, (*tokens, token)) for score, tokens in own for step, token in next(rows)]
                own.clear()
                for score, tokens in sorted(longer, reverse=True)[:beams]:
                    if self._ends(tokens[-1]) or not left:
                        form = as_form(self.text(tokens).partition("\n")[0])
                        answers[form] = max(score, answers.get(form, -inf))
                    elif sum(other > score for other in answers.values()) < nbest:
                        own.append((score, tokens))
        return [sorted(answers, key=answers.__getitem__, reverse=True)[:nbest] for answers in done]

    def _scores(self, reader: Separate, pairs: Sequence[tuple[Tokens, Tokens]]) -> list[float]:
        """Of each answer after its question."""
        rows: dict[Tokens, int] = {}
        places = [
            rows.setdefault(asked + answer[:end], len(rows)) for asked, answer in pairs for end in range(len(answer))
        ]
        steps = reader.after([*rows])[places, [token for _, answer in pairs for token in answer]]
        return torch.stack([own.sum() for own in steps.split([len(answer) for _, answer in pairs])]).tolist()

    def predict(self, items: Sequence[Item], beams: int = 5, nbest: int = 1) -> list[list[Hypothesis]]:
        """The search may reach a form by other tokens than its own, so the forms that it finds are scored anew."""
        require_nbest(nbest, beams)
        answers: dict[int, list[Hypothesis]] = {}
        for reader, group, questions in self._groups(items, max(1, _HYPOTHESES // max(beams, 2))):
            forms = self._search(reader, questions, beams, nbest)
            pairs = [
                (asked, self._answer(items[index], form))
                for index, asked, own in zip(group, questions, forms, strict=True)
                for form in own
            ]
            # An answer that was cut off has no line break, and no room for one.
            limit = self.prompts.answer_tokens
            found = self._scores(reader, [(asked, answer[:limit]) for asked, answer in pairs])
            ended = [score if len(answer) <= limit else -inf for score, (_, answer) in zip(found, pairs, strict=True)]
            scores = self.if_spelt([*chain.from_iterable(forms)], ended)
            answers.update(zip(group, ranked(forms, scores, nbest), strict=True))
        return [answers[index] for index in range(len(items))]

    def score(self, items: Sequence[Item], candidates: Sequence[str]) -> list[float]:
        answers = [self._answer(item, form) for item, form in zip(items, candidates, strict=True)]
        scores: dict[int, float] = {}
        for reader, group, questions in self._groups(items, _CANDIDATES, max(map(len, answers), default=0)):
            pairs = [(asked, answers[index]) for index, asked in zip(group, questions, strict=True)]
            scores.update(zip(group, self._scores(reader, pairs), strict=True))
        return self.if_spelt(candidates, (scores[index] for index in range(len(items))))

    def to_folder(self, folder: Path) -> None:
        write_stored(folder / PROMPTS_FILE, self.prompts.model_dump())

    @classmethod
    def from_folder(cls, folder: Path, exposure: Exposure) -> Self:
        prompts = read_stored(folder / PROMPTS_FILE, Prompts)
        if prompts.by_cell.keys() != set(exposure.cells):
            raise InputError("is damaged (its cells are not the model's)", folder / PROMPTS_FILE)
        try:
            start = find_start(prompts.model)
        except InputError as error:
            raise type(error)(f"needs its language model. {error}", folder) from error
        if start.digest != prompts.digest:
            raise InputError(f"was made with {prompts.model}, which has changed since", folder)
        inflector = cls(start, exposure)
        inflector.prompts = prompts
        return inflector

    def card_text(self, facts: CardFacts) -> CardText:
        limit = "The language model's weights are not here. It sees only the few training items in its prompts."
        return CardText(["Learning from examples in a prompt is after Brown et al. (2020)."], [limit])
