"""Items as the lines that the tokenizer takes."""

from collections.abc import Collection, Iterable

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import features_of, resolve_cell
from lshape_hf.paradigms.forms import clean_form, normalised
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.paradigms.segmentation import Splitter, join_segments, segments, tied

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


def item_of_line(line: str, cells: Collection[str]) -> Item:
    """The reverse of `line_of`. A tag may be any spelling of one of `cells`."""
    parts = [part.split() for part in normalised(line).split(" # ")]
    has_tags = all(tokens and tokens[-1][0] + tokens[-1][-1] == "<>" for tokens in parts)
    if not has_tags or len(parts) < 2 or len(parts[-1]) > 1 or any(len(tokens) < 2 for tokens in parts[:-1]):
        raise InputError("expected a line such as 'p o n e <TAG> # p o n ɡ o <TAG> # <TAG>'")
    *sources, wanted = (
        Source(clean_form(unspaced(map(tied, tokens))), tag[1:-1] if tag[1:-1] in cells else resolve_cell(tag, cells))
        for *tokens, tag in parts
    )
    return Item(tuple(sources), wanted.cell)
