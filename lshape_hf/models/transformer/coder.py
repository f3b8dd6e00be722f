"""Items as the Transformer's token ids, and back."""

from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import Any

from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.transformer.network import LShapeTokenizer
from lshape_hf.models.transformer.network.configuration_lshape import SEPARATOR_ID
from lshape_hf.paradigms.cells import features_of, gloss
from lshape_hf.paradigms.forms import INVISIBLE
from lshape_hf.paradigms.items import Item
from lshape_hf.paradigms.lines import line_of as line_of
from lshape_hf.paradigms.lines import segment_token as segment_token
from lshape_hf.paradigms.lines import spaced as spaced
from lshape_hf.paradigms.lines import tag_of as tag_of
from lshape_hf.paradigms.lines import unspaced as unspaced
from lshape_hf.paradigms.segmentation import SEGMENT, Splitter, marked_letters, segments, untied


def reading_options(exposure: Exposure) -> dict[str, Any]:
    """What a tokenizer must save in order to read as the package does."""
    places: dict[str, int] = {}
    for cell in exposure.cells:
        for place, feature in enumerate(features_of(cell)):
            places[f"<{feature}>"] = max(place, places.get(f"<{feature}>", 0))
    glosses = {f"<{gloss(cell)}>": tag_of(cell) for cell in exposure.cells}
    ties = {untied(symbol): symbol for symbol in exposure.symbols if exposure.format > 1}
    return {
        "segment_pattern": SEGMENT.pattern if exposure.format > 1 else None,
        "ignored_characters": INVISIBLE,
        "spellings": {
            typed: token
            for typed, token in (glosses | ties).items()
            if typed != token and typed not in exposure.symbols
        },
        "feature_order": sorted(places, key=places.__getitem__),
    }


def splitter_of(tokenizer: LShapeTokenizer) -> Splitter:
    return segments if tokenizer.segment_pattern else marked_letters


class Coder:
    """Gives what the tokenizer gives for `line_of(item)`, but tokenises each form and tag only once."""

    def __init__(self, tokenizer: LShapeTokenizer) -> None:
        self.tokenizer = tokenizer
        self.end = tokenizer.eos_token_id
        self.form = cache(lambda form: self._ids(spaced(form, splitter_of(tokenizer))))
        self.cell = cache(lambda cell: self._ids(tag_of(cell)))
        self.text = cache(self._text)

    def _ids(self, text: str) -> list[int]:
        try:
            return self.tokenizer.convert_tokens_to_ids(self.tokenizer.tokenize(text, split_special_tokens=True))
        except ValueError as error:
            raise InputError(str(error)) from error

    def _text(self, ids: tuple[int, ...]) -> str:
        return unspaced(self.tokenizer.convert_ids_to_tokens(list(takewhile(self.end.__lt__, ids))))

    def source(self, item: Item, forms: Sequence[list[int]] | None = None) -> list[int]:
        """An item's input ids; `forms` stands in for the ids of its source forms."""
        ids: list[int] = []
        for index, (form, cell) in enumerate(item.sources):
            ids += (*(forms[index] if forms else self.form(form)), *self.cell(cell), SEPARATOR_ID)
        return [*ids, *self.cell(item.target_cell), self.end]

    def target(self, form: str) -> list[int]:
        return [*self.form(form), self.end]
