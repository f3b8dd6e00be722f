"""What both pretrained learners share: items as text, and a tokenizer that must be able to spell them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from math import inf
from operator import itemgetter
from typing import Any, Self

from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Exposure, Hypothesis, Inflector
from lshape_hf.models.options import Options
from lshape_hf.models.starts import ModelName
from lshape_hf.paradigms.cells import gloss
from lshape_hf.paradigms.forms import MAX_FORM_LENGTH, describe_symbol, normalised
from lshape_hf.paradigms.items import Item

_SHOWN_SYMBOLS = 12
_LEAST_ANSWER_TOKENS = 16


class PretrainedOptions(Options):
    init_from: ModelName
    """The pretrained model: OWNER/NAME on the Hub, or a folder."""

    @classmethod
    def parse(cls, options: Mapping[str, Any], where: object = "") -> Self:
        if not options.get("init_from"):
            raise InputError("this variant needs a pretrained model: --init-from MODEL, or init_from in a file", where)
        return super().parse(options, where)


def question(item: Item) -> str:
    """Stored models were trained on this format.

    >>> from lshape_hf.paradigms.items import Source
    >>> question(Item((Source("pongo", "V;IND;PRS;1;SG"),), "V;SBJV;PRS;2;SG"))
    '1SG.IND: pongo, 2SG.SBJV:'
    """
    return "".join(f"{gloss(cell)}: {form}, " for form, cell in item.sources) + f"{gloss(item.target_cell)}:"


def answer_limit(token_counts: Iterable[int]) -> int:
    """The most tokens in an answer, from those of the training answers."""
    return max(_LEAST_ANSWER_TOKENS, 2 * max(token_counts))


def as_form(text: str) -> str:
    """Whatever a model wrote, as a form that an item file can hold."""
    printable = "".join(character if character >= " " else " " for character in text)
    return normalised(printable)[:MAX_FORM_LENGTH].strip()


def ranked(forms: Sequence[Iterable[str]], scores: Iterable[float], nbest: int) -> list[list[Hypothesis]]:
    """Each item's best forms; `scores` has those of all the forms, in order."""
    remaining = iter(scores)
    answers = ([Hypothesis(form, next(remaining)) for form in own] for own in forms)
    return [sorted(own, key=itemgetter(1), reverse=True)[:nbest] for own in answers]


class PretrainedInflector(Inflector):
    """A form's probability is that of the tokens into which the tokenizer splits it, with the end of the answer."""

    def __init__(self, model: Any, tokenizer: Any, exposure: Exposure) -> None:
        super().__init__(exposure)
        self.model, self.tokenizer = model, tokenizer
        self._spells = cache(self._round_trips)

    def tokens(self, text: str, framed: bool = False) -> list[int]:
        """`framed` adds the tokenizer's start and end. Text that looks like a special token stays text."""
        return self.tokenizer(text, add_special_tokens=framed, split_special_tokens=True, verbose=False).input_ids

    def text(self, tokens: Sequence[int]) -> str:
        return self.tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)

    def _round_trips(self, text: str) -> bool:
        return normalised(self.text(self.tokens(text))) == normalised(text)

    def _misspelt(self, text: str) -> list[str]:
        """The symbols that the tokenizer drops or changes; the whole text if it does so only in combination."""
        if self._spells(text):
            return []
        return [symbol for symbol in self.exposure.segments(text) if not self._spells(symbol)] or [text]

    def require_spelling(self, items: Sequence[Item], where: str) -> None:
        forms = {form for item in items for form in (item.targets[0], *(source.form for source in item.sources))}
        texts = forms.union(map(gloss, self.exposure.cells))
        if symbols := sorted({symbol for text in texts for symbol in self._misspelt(text)}):
            shown = ", ".join(map(describe_symbol, symbols[:_SHOWN_SYMBOLS]))
            more = f" and {len(symbols) - _SHOWN_SYMBOLS:,} more" if len(symbols) > _SHOWN_SYMBOLS else ""
            advice = "use a model that reads bytes, such as google/byt5-small"
            raise InputError(f"its tokenizer cannot spell {shown}{more}; {advice}", where)

    def form_obstacle(self, form: str) -> str | None:
        if symbols := self._misspelt(form):
            return f"the model's tokenizer cannot spell {describe_symbol(symbols[0])} of {form!r}"
        return super().form_obstacle(form)

    def mention_unwritable(self, items: Sequence[Item]) -> None:
        """It can write whatever its tokenizer spells, whether or not training showed it."""
        if found := [item for item in items if item.targets and not any(map(self._spells, item.targets))]:
            cause = InputError(str(self.form_obstacle(found[0].targets[0])), found[0].where)
            self._notice(f"targets that the model cannot write: {len(found):,} of {len(items):,} ({cause})")

    def if_spelt(self, candidates: Sequence[str], scores: Iterable[float]) -> list[float]:
        """Otherwise a form would get the score of another, or of the unknown token."""
        return [score if self._spells(form) else -inf for form, score in zip(candidates, scores, strict=True)]
