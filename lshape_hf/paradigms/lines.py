"""Items as the lines that the tokenizer takes."""

from collections.abc import Iterable

from lshape_hf.paradigms.cells import features_of
from lshape_hf.paradigms.items import Item
from lshape_hf.paradigms.segmentation import Splitter, join_segments, segments

# The line format uses these two itself.
_ESCAPES = {" ": "\\s", "#": "\\#"}
_UNESCAPES = {token: segment for segment, token in _ESCAPES.items()}


def segment_token(segment: str) -> str:
    return _ESCAPES.get(segment[0], segment[0]) + segment[1:]


def tag_of(cell: str) -> str:
    return f"<{';'.join(features_of(cell))}>"


def spaced(form: str, split: Splitter = segments) -> str:
    return " ".join(map(segment_token, split(form)))


def unspaced(tokens: Iterable[str]) -> str:
    return join_segments(_UNESCAPES.get(token[:2], token[:2]) + token[2:] for token in tokens)


def line_of(item: Item, split: Splitter = segments) -> str:
    """The text that the tokenizer takes."""
    sources = (f"{spaced(form, split)} {tag_of(cell)}" for form, cell in item.sources)
    return " # ".join([*sources, tag_of(item.target_cell)])
